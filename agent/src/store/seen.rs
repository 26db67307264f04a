//! What a session's calls have shown so far. It only makes answers more helpful and permits
//! nothing, so a note that cannot be written is done without.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use judge::text::unique;
use policy_schema::Host;

use super::marks;
use crate::sys::files;

const MAX_BYTES: usize = 64 << 10;

/// A file with a host on each line. It lies among the marks, and is swept with them.
pub(crate) struct Seen(PathBuf);

impl Seen {
    /// The hosts that the session's calls have named.
    pub(crate) fn called(user_dir: &Path, session: &str) -> Self {
        Self(marks::path(user_dir, &[session, "called"]))
    }

    /// The hosts for which a question has offered a grant, while the agent waits for it.
    pub(crate) fn offered(user_dir: &Path, session: &str) -> Self {
        Self(marks::path(user_dir, &[session, "offered"]))
    }

    pub(crate) fn hosts(&self) -> Vec<Host> {
        let bytes = files::read(&self.0, MAX_BYTES).ok().flatten().unwrap_or_default();
        String::from_utf8_lossy(&bytes).lines().filter_map(|line| line.parse().ok()).collect()
    }

    pub(crate) fn add<'h>(&self, hosts: impl IntoIterator<Item = &'h Host>) {
        let known = self.hosts();
        let new = unique(hosts).into_iter().filter(|host| !known.contains(host));
        let lines: String = new.map(|host| format!("{host}\n")).collect();
        if !lines.is_empty() {
            let _ = self.append(&lines);
        }
    }

    pub(crate) fn clear(&self) {
        let _ = fs::remove_file(&self.0);
    }

    fn append(&self, lines: &str) -> io::Result<()> {
        self.0.parent().map(files::private_dir).transpose()?;
        let mut file = files::private_file().create(true).append(true).open(&self.0)?;
        let has_room = file.metadata()?.len() + lines.len() as u64 <= MAX_BYTES as u64;
        if has_room { file.write_all(lines.as_bytes()) } else { Ok(()) }
    }
}
