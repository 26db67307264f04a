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
        line.trim_end().split(separator).map(Into::into).collect()
    }

    pub(crate) fn is_running(self) -> bool {
        Self::with_id(self.id) == Some(self)
    }

    pub(crate) fn ancestors(self) -> impl Iterator<Item = Self> {
        let parent = |process: &Self| {
            let status = fs::read(format!("/proc/{}/status", process.id)).ok()?;
            let status = String::from_utf8_lossy(&status);
            let id = status.lines().find_map(|line| line.strip_prefix("PPid:"))?;
            Self::with_id(id.trim().parse().ok()?)
        };
        iter::successors(parent(&self), parent).take(MAX_DEPTH)
    }
}
