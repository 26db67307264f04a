//! What the ssh configuration says about a host, from `ssh -G`.

use std::{
    cell::{OnceCell, RefCell},
    collections::HashMap,
    io,
    process::{Command, Stdio},
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use policy_schema::Host;

use crate::sys::files;
use judge::{Aliases, ssh::Route};

/// For all hosts of a line together. A `Match exec` in the configuration can hang.
const TIME_LIMIT: Duration = Duration::from_secs(3);
const MAX_OUTPUT: usize = 1 << 20;

/// Asks ssh, once for each host.
#[derive(Default)]
pub(crate) struct SshConfig {
    start: OnceCell<Instant>,
    known: RefCell<HashMap<Host, Result<String, String>>>,
}

impl SshConfig {
    pub(crate) fn option(&self, host: &Host, name: &str) -> Result<Option<String>, String> {
        Ok(self.options(host, name)?.into_iter().next())
    }

    /// The values of one option for a host, as `ssh -G` prints them.
    pub(crate) fn options(&self, host: &Host, name: &str) -> Result<Vec<String>, String> {
        let printed = self.printed(host)?;
        let values = printed.lines().filter_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
        Ok(values.map(|value| value.trim().to_owned()).collect())
    }

    fn printed(&self, host: &Host) -> Result<String, String> {
        let mut known = self.known.borrow_mut();
        let printed = known.entry(host.clone()).or_insert_with(|| {
            let left = TIME_LIMIT.saturating_sub(self.start.get_or_init(Instant::now).elapsed());
            print_config(host, left).map_err(|error| format!("`ssh -G` failed: {error}"))
        });
        printed.clone()
    }
}

impl Aliases for SshConfig {
    fn route(&self, host: &Host) -> Result<Route, String> {
        Route::parse(&self.printed(host)?).ok_or_else(|| "`ssh -G` printed no host name".into())
    }
}

fn print_config(host: &Host, time: Duration) -> io::Result<String> {
    let timed_out = || io::Error::new(io::ErrorKind::TimedOut, "it took too long");
    if time.is_zero() {
        return Err(timed_out());
    }
    // The configuration can match on user and port. Nothing else of the call is passed on,
    // because its own options could start a program before the user has agreed.
    let mut ssh = Command::new("ssh")
        .arg("-G")
        .args(host.user().into_iter().flat_map(|user| ["-l", user]))
        .args(host.port().into_iter().flat_map(|port| ["-p".into(), port.to_string()]))
        .args(["--", host.name()])
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let stdout = ssh.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(files::read_all(stdout, MAX_OUTPUT)));
    let output = receiver.recv_timeout(time).unwrap_or_else(|_| Err(timed_out()));
    if output.is_err() {
        ssh.kill()?;
    }
    let status = ssh.wait()?;
    let output = output?;
    if !status.success() {
        return Err(io::Error::other(status.to_string()));
    }
    Ok(String::from_utf8_lossy(&output).into_owned())
}
