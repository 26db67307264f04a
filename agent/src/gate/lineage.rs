//! The processes above this one. Unlike its environment, a command cannot choose them.

use jiff::{SignedDuration, Timestamp};

/// Far more than any real chain of processes.
const MAX_DEPTH: usize = 256;

struct Process {
    name: String,
    parent: u32,
    started: Timestamp,
}

/// This process, its parent, and so on, each read when it is wanted.
fn lineage() -> impl Iterator<Item = Process> {
    let mut next = std::process::id();
    std::iter::from_fn(move || process(next).inspect(|found| next = found.parent)).take(MAX_DEPTH)
}

/// When each of them started.
pub(super) fn starts() -> impl Iterator<Item = Timestamp> {
    lineage().map(|process| process.started)
}

/// ssh gives a proxy command to a shell, and not every shell hands its process over.
pub(super) fn started_by_ssh() -> bool {
    let mut names = lineage().skip(1).map(|process| process.name);
    names.next().is_some_and(|parent| {
        parent == "ssh" || (parent.ends_with("sh") && names.next().is_some_and(|it| it == "ssh"))
    })
}

#[cfg(target_os = "linux")]
fn process(id: u32) -> Option<Process> {
    use rustix::time::{ClockId, clock_gettime};

    let stat = std::fs::read(format!("/proc/{id}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    let (name, rest) = stat.split_once('(')?.1.rsplit_once(") ")?;
    // proc(5) numbers the fields from 1, and the name is the second.
    let field = |number: usize| rest.split(' ').nth(number - 3);
    // Rounded up, so that nothing seems older than it is.
    let ticks = field(22)?.parse::<u64>().ok()? + 1;
    let since_boot = ticks * 1000 / rustix::param::clock_ticks_per_second();
    let since_boot = SignedDuration::from_millis(since_boot.try_into().ok()?);
    let uptime = clock_gettime(ClockId::Boottime);
    let uptime = SignedDuration::new(uptime.tv_sec, uptime.tv_nsec.try_into().ok()?);
    let started = Timestamp::now().checked_sub(uptime - since_boot).ok()?;
    Some(Process { name: name.into(), parent: field(4)?.parse().ok()?, started })
}

#[cfg(not(target_os = "linux"))]
fn process(id: u32) -> Option<Process> {
    let mut ps = std::process::Command::new("/bin/ps");
    let output = ps.args(["-o", "ppid=,etime=,ucomm=", "-p", &id.to_string()]).output().ok()?;
    let mut fields = str::from_utf8(&output.stdout).ok()?.split_whitespace();
    let parent = fields.next()?.parse().ok()?;
    // The age is written as [[days-]hours:]minutes:seconds.
    let mut age = 0;
    for (part, seconds) in fields.next()?.rsplit([':', '-']).zip([1, 60, 3600, 86400]) {
        age += part.parse::<i64>().ok()? * seconds;
    }
    let started = Timestamp::now().checked_sub(SignedDuration::from_secs(age)).ok()?;
    Some(Process { name: fields.next()?.into(), parent, started })
}
