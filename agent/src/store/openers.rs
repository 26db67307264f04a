//! Which process of a client has which session open. The notes lie among the marks, and are swept
//! with them.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use judge::text::digest;

use super::marks;
use crate::sys::{files, process::Process};

const MAX_BYTES: usize = 1 << 20;

pub(crate) struct Openers(PathBuf);

impl Openers {
    pub(crate) fn of(user_dir: &Path) -> Self {
        Self(marks::folder(user_dir))
    }

    /// Notes that the process is now in this session, and in no other.
    pub(crate) fn note(&self, process: Process, session: &str) -> io::Result<()> {
        files::private_dir(&self.0)?;
        let open = |path| files::private_file().create(true).append(true).open(path);
        let line = format!("{}\n", serde_json::to_string(&process)?);
        // Written in place, so that a twin hook never finds it empty. All digests are equally long.
        let mut own = files::private_file()
            .create(true)
            .write(true)
            .truncate(false)
            .open(self.own(process))?;
        own.write_all(digest(&[session]).as_bytes())?;
        if self.listed(session).contains(&process) {
            return Ok(());
        }
        open(self.list(session))?.write_all(line.as_bytes())
    }

    /// Of the running processes that are in the session, the one that came first.
    pub(crate) fn first(&self, session: &str) -> Option<Process> {
        let is_in = |process| read(&self.own(process)) == digest(&[session]).as_bytes();
        self.listed(session).into_iter().find(|&process| process.is_running() && is_in(process))
    }

    /// Whether processes were in the session, and none is any more.
    pub(crate) fn have_all_ended(&self, session: &str) -> bool {
        !self.listed(session).is_empty() && self.first(session).is_none()
    }

    pub(crate) fn is_client(&self, process: Process) -> bool {
        self.own(process).exists()
    }

    fn listed(&self, session: &str) -> Vec<Process> {
        let bytes = read(&self.list(session));
        let lines = bytes.split(|&byte| byte == b'\n');
        lines.filter_map(|line| serde_json::from_slice(line).ok()).collect()
    }

    fn list(&self, session: &str) -> PathBuf {
        self.0.join(digest(&[session, "openers"]))
    }

    fn own(&self, process: Process) -> PathBuf {
        self.0.join(digest(&[&format!("{process:?}"), "session"]))
    }
}

fn read(path: &Path) -> Vec<u8> {
    files::read(path, MAX_BYTES).ok().flatten().unwrap_or_default()
}
