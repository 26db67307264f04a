//! The processes above the hook. Windows tells of none, and macOS of the parent alone.

use std::{fs, iter};

/// Far more than any real chain of parents.
const MAX_DEPTH: usize = 256;

/// A running process. Its session tells it from a later one that gets the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Process {
    id: i32,
    session: i32,
}

impl Process {
    #[cfg(unix)]
    pub(crate) fn parent() -> Option<Self> {
        Self::with_id(std::os::unix::process::parent_id().try_into().ok()?)
    }

    #[cfg(not(unix))]
    pub(crate) fn parent() -> Option<Self> {
        None
    }

    #[cfg(unix)]
    pub(crate) fn with_id(id: i32) -> Option<Self> {
        // Unlike rustix, nix takes the 0 of a session that began outside our pid namespace.
        let pid = Some(nix::unistd::Pid::from_raw(id)).filter(|_| id > 0)?;
        Some(Self { id, session: nix::unistd::getsid(Some(pid)).ok()?.as_raw() })
    }

    #[cfg(not(unix))]
    pub(crate) fn with_id(_: i32) -> Option<Self> {
        None
    }

    pub(crate) fn id(self) -> i32 {
        self.id
    }

    /// Its command line. Outside Linux, an argument with spaces comes apart.
    pub(crate) fn words(self) -> Vec<String> {
        let (bytes, separator) = if cfg!(target_os = "linux") {
            (fs::read(format!("/proc/{}/cmdline", self.id)), '\0')
        } else {
            let mut ps = std::process::Command::new("/bin/ps");
            let printed = ps.args(["-o", "args=", "-p", &self.id.to_string()]).output();
            (printed.map(|output| output.stdout), ' ')
        };
        let line = String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned();
        line.trim_end_matches([separator, '\n']).split(separator).map(Into::into).collect()
    }

    pub(crate) fn is_running(self) -> bool {
        // An ended process keeps its id until its parent collects it, which some never do.
        let is_zombie = || self.status("State:").is_some_and(|state| state.starts_with('Z'));
        Self::with_id(self.id) == Some(self) && !is_zombie()
    }

    pub(crate) fn ancestors(self) -> impl Iterator<Item = Self> {
        let parent = |process: &Self| Self::with_id(process.status("PPid:")?.parse().ok()?);
        iter::successors(parent(&self), parent).take(MAX_DEPTH)
    }

    /// One field of what Linux tells about the process.
    fn status(self, label: &str) -> Option<String> {
        let status = fs::read(format!("/proc/{}/status", self.id)).ok()?;
        let status = String::from_utf8_lossy(&status);
        Some(status.lines().find_map(|line| line.strip_prefix(label))?.trim().to_owned())
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::process::{Command, Stdio};

    use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};

    use super::Process;

    #[test]
    fn a_killed_process_has_ended_before_its_parent_collects_it() {
        let mut child = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
        let process = Process::with_id(child.id().try_into().unwrap()).unwrap();
        assert!(process.is_running());
        assert_eq!(process.ancestors().next().unwrap().id().cast_unsigned(), std::process::id());

        child.kill().unwrap();
        let without_collecting = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        waitid(WaitId::Pid(Pid::from_child(&child)), without_collecting).unwrap();
        assert!(!process.is_running());
        child.wait().unwrap();
    }
}
