//! Short-lived notes about events: which registration handled one, and which question it raised.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::modified;
use crate::sys::files;
use judge::{consent::Registration, text::digest};

/// A question may stand open over a weekend.
const LIFE: SignedDuration = SignedDuration::from_hours(4 * 24);
const MAX_BYTES: usize = 4 << 20;

/// The question that an event raised.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Asked {
    pub id: String,
    pub hosts: Vec<String>,
    pub programs: Vec<String>,
    pub observed: bool,
    /// The call has a note that awaits its outcome. In the first release it had this mark alone.
    #[serde(default)]
    pub is_awaited: bool,
}

#[derive(Serialize, Deserialize)]
struct Note {
    by: Registration,
    asked: Option<Asked>,
}

/// The notes about one event.
pub(crate) struct Mark(PathBuf);

impl Mark {
    pub(crate) fn of(user_dir: &Path, key: &[&str]) -> Self {
        Self(path(user_dir, key))
    }

    /// Notes that `by` handles the event, and says whether it is the first to. With a user-level
    /// and a managed registration the client runs two hooks at once, and only one may record.
    pub(crate) fn claim(&self, by: Registration, asked: Option<Asked>) -> io::Result<bool> {
        let mut line = serde_json::to_vec(&Note { by, asked })?;
        line.push(b'\n');
        self.0.parent().map(files::private_dir).transpose()?;
        files::private_file().create(true).append(true).open(&self.0)?.write_all(&line)?;
        let notes = self.notes();
        Ok(openers(&notes).filter(|(note, _)| note.by == by).last().is_none_or(|(_, opens)| opens))
    }

    /// Whether the event was claimed before.
    pub(crate) fn exists(&self) -> bool {
        self.0.exists()
    }

    /// The question that the event raised. Only one caller gets it.
    pub(crate) fn take(&self) -> Option<Asked> {
        let notes = self.notes();
        let (note, _) = openers(&notes).filter(|(_, opens)| *opens).last()?;
        fs::remove_file(&self.0).ok()?;
        note.asked.clone()
    }

    fn notes(&self) -> Vec<Note> {
        let bytes = files::read(&self.0, MAX_BYTES).ok().flatten().unwrap_or_default();
        bytes
            .split(|&byte| byte == b'\n')
            .filter_map(|line| serde_json::from_slice(line).ok())
            .collect()
    }
}

/// Each note, and whether it opens a round. A key can recur: a note that does not answer the
/// other registration's opening note opens the next round.
fn openers(notes: &[Note]) -> impl Iterator<Item = (&Note, bool)> {
    notes.iter().scan(None, |open, note| {
        let opens = open.is_none_or(|by| by == note.by);
        *open = opens.then_some(note.by);
        Some((note, opens))
    })
}

pub(super) fn folder(user_dir: &Path) -> PathBuf {
    user_dir.join("marks")
}

/// The file of any short-lived note. [`sweep`] removes it when it is old.
pub(super) fn path(user_dir: &Path, key: &[&str]) -> PathBuf {
    folder(user_dir).join(digest(key))
}

pub(super) fn sweep(user_dir: &Path, now: Timestamp) {
    for entry in fs::read_dir(folder(user_dir)).into_iter().flatten().flatten() {
        if modified(&entry.path()).is_some_and(|then| now.duration_since(then) > LIFE) {
            // Another sweep may have been faster.
            let _ = fs::remove_file(entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Registration::{Managed, User};

    #[test]
    fn of_two_registrations_one_is_first_in_each_round() {
        let dir = tempfile::tempdir().unwrap();
        let mark = Mark::of(dir.path(), &["s1", "t1"]);
        let firsts =
            [User, Managed, Managed, User, User, User].map(|by| mark.claim(by, None).unwrap());
        assert_eq!(firsts, [true, false, true, false, true, true]);
    }

    #[test]
    fn the_first_hooks_question_is_taken_once() {
        let dir = tempfile::tempdir().unwrap();
        let mark = Mark::of(dir.path(), &["s1", "t1"]);
        let asked = |id: &str| Asked {
            id: id.into(),
            hosts: vec![],
            programs: vec![],
            observed: false,
            is_awaited: true,
        };
        mark.claim(User, Some(asked("a"))).unwrap();
        mark.claim(Managed, Some(asked("b"))).unwrap();
        assert_eq!([mark.take(), mark.take()], [Some(asked("a")), None]);
    }
}
