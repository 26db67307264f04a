//! Processes as proc(5) shows them.

use std::{fs, path::PathBuf};

use judge::gate::Moment;
use rustix::time::{ClockId, clock_gettime};

use super::{Process, ProcessId, texts};

const MICROSECONDS: u64 = 1_000_000;

/// The time since the machine started, which no change of the date moves.
pub fn now() -> Moment {
    let time = clock_gettime(ClockId::Boottime);
    Moment(time.tv_sec.unsigned_abs() * MICROSECONDS + time.tv_nsec.unsigned_abs() / 1000)
}

pub(super) fn find(number: u32) -> Option<Process> {
    let stat = fs::read(format!("/proc/{number}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    let (name, rest) = stat.split_once('(')?.1.rsplit_once(") ")?;
    // The manual numbers the fields from 1, and the name is the second.
    let field = |place: usize| rest.split(' ').nth(place - 3);
    if field(3)? == "Z" {
        return None;
    }
    let ticks: u64 = field(22)?.parse().ok()?;
    let started = Moment(ticks * MICROSECONDS / rustix::param::clock_ticks_per_second());
    Some(Process::new(ProcessId { number, started }, name.into(), field(4)?.parse().ok()?))
}

pub(super) fn numbers() -> Vec<u32> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

pub(super) fn words(number: u32) -> Vec<String> {
    texts(&fs::read(format!("/proc/{number}/cmdline")).unwrap_or_default())
}

pub(super) fn variables(number: u32) -> Vec<String> {
    texts(&fs::read(format!("/proc/{number}/environ")).unwrap_or_default())
}

pub(super) fn program(number: u32) -> Option<PathBuf> {
    fs::read_link(format!("/proc/{number}/exe")).ok()
}

pub(super) fn folder(number: u32) -> Option<PathBuf> {
    fs::read_link(format!("/proc/{number}/cwd")).ok()
}

pub(super) fn opened(number: u32, descriptor: i32) -> Option<PathBuf> {
    fs::read_link(format!("/proc/{number}/fd/{descriptor}")).ok()
}
