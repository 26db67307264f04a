//! Ids for the tool calls of a client that gives none.
//!
//! A call is known by its *subject*: its line, or else its tool and input. Each time it comes, it
//! gets a new id, and its result finds the newest. The notes lie among the marks, and are swept with them.

use std::{
    io::{self, Read, Seek, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use jiff::{SignedDuration, Timestamp};
use judge::{consent::Registration, text::digest};
use serde::{Deserialize, Serialize};

use super::marks;
use crate::sys::files;

/// Within this time, the hook of the other registration is taken to have the same call.
const TWIN_DELAY: SignedDuration = SignedDuration::from_secs(10);
const LOCK_WAIT: Duration = Duration::from_secs(3);
const MAX_BYTES: usize = 1024;

#[derive(Serialize, Deserialize)]
struct Note {
    id: String,
    at: Timestamp,
    /// The registration that began it, until the other has joined.
    by: Option<Registration>,
}

fn path(user_dir: &Path, session: &str, subject: &str) -> PathBuf {
    marks::path(user_dir, &[session, subject.trim(), "call"])
}

/// An id that nothing else knows. It starts with the digest of its subject.
pub(crate) fn new_id(subject: &str) -> String {
    format!("{}.{}", digest(&[subject.trim()]), uuid::Uuid::new_v4().simple())
}

/// Whether a call with this id had this subject, as a transcript shows it.
pub(crate) fn is_of(id: &str, subject: &str) -> bool {
    id.starts_with(&digest(&[subject.trim()]))
}

pub(crate) fn begin(
    user_dir: &Path,
    (session, subject): (&str, &str),
    by: Registration,
    now: Timestamp,
) -> io::Result<String> {
    let path = path(user_dir, session, subject);
    path.parent().map(files::private_dir).transpose()?;
    let file = files::private_file().read(true).create(true).truncate(false).open(path)?;
    let (mut file, mut bytes) = (files::wait_for_lock(file, LOCK_WAIT)?, Vec::new());
    (&file).take(MAX_BYTES as u64).read_to_end(&mut bytes)?;
    let is_twins =
        |old: &Note| old.by.is_some_and(|it| it != by) && now.duration_since(old.at) < TWIN_DELAY;
    let note = match serde_json::from_slice(&bytes).ok().filter(is_twins) {
        Some(old) => Note { by: None, ..old },
        None => Note { id: new_id(subject), at: now, by: Some(by) },
    };
    file.set_len(0)?;
    file.rewind()?;
    file.write_all(&serde_json::to_vec(&note)?)?;
    Ok(note.id)
}

pub(crate) fn newest(user_dir: &Path, session: &str, subject: &str) -> Option<String> {
    let bytes = files::read(&path(user_dir, session, subject), MAX_BYTES).ok()??;
    serde_json::from_slice::<Note>(&bytes).ok().map(|note| note.id)
}

#[cfg(test)]
mod tests {
    use super::*;
    use Registration::{Managed, User};

    #[test]
    fn twin_hooks_share_an_id_and_a_repeated_call_gets_a_new_one() {
        let (dir, now) = (tempfile::tempdir().unwrap(), Timestamp::now());
        let [a, b, c, d] = [User, Managed, User, User]
            .map(|by| begin(dir.path(), ("s", "make"), by, now).unwrap());
        assert!(a == b && b != c && c != d);
        assert!(is_of(&a, "make") && !is_of(&a, "make all"));
        assert_eq!(newest(dir.path(), "s", "make"), Some(d));
    }
}
