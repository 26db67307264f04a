//! One file for each session that has grants or codes.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::sys::files::{self, Readers};
use judge::{consent::Session, text::digest};

const FORMAT: u32 = 1;
const MAX_BYTES: usize = 16 << 20;

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    id: String,
    session: Session,
}

fn folder(user_dir: &Path) -> PathBuf {
    user_dir.join("sessions")
}

fn path(user_dir: &Path, id: &str) -> PathBuf {
    folder(user_dir).join(format!("{}.json", digest(&[id])))
}

/// A file that does not open holds no consent.
fn read(path: &Path) -> Option<Stored> {
    let bytes = files::read(path, MAX_BYTES).ok()??;
    serde_json::from_slice(&bytes).ok().filter(|stored: &Stored| stored.format == FORMAT)
}

/// A session as stored, expired parts included.
pub(crate) fn load(user_dir: &Path, id: &str) -> Session {
    read(&path(user_dir, id)).map(|stored| stored.session).unwrap_or_default()
}

/// Every session with something still alive, by id.
pub(crate) fn all(user_dir: &Path, now: Timestamp) -> Vec<(String, Session)> {
    let mut sessions: Vec<_> = paths(user_dir)
        .filter_map(|path| read(&path))
        .map(|stored| (stored.id, stored.session.alive(now)))
        .filter(|(_, session)| *session != Session::default())
        .collect();
    sessions.sort_by(|a, b| a.0.cmp(&b.0));
    sessions
}

/// Changes a session under the lock, and drops what has expired.
pub(crate) fn update<T>(
    user_dir: &Path,
    id: &str,
    now: Timestamp,
    change: impl FnOnce(&mut Session) -> T,
) -> Result<T> {
    let path = path(user_dir, id);
    let locked = || -> Result<T> {
        files::private_dir(&folder(user_dir))?;
        let _lock = files::lock(&user_dir.join("sessions.lock"))?;
        let before = load(user_dir, id);
        let mut session = before.clone().alive(now);
        let result = change(&mut session);
        if session == before {
            return Ok(result);
        }
        if session == Session::default() {
            fs::remove_file(&path)?;
        } else {
            let bytes = serde_json::to_vec(&Stored { format: FORMAT, id: id.into(), session })?;
            files::replace(&path, &bytes, Readers::Owner)?;
        }
        Ok(result)
    };
    locked().with_context(|| format!("cannot write {}", path.display()))
}

pub(super) fn sweep(user_dir: &Path, now: Timestamp) -> Result<()> {
    for stored in paths(user_dir).filter_map(|path| read(&path)) {
        if stored.session.clone().alive(now) != stored.session {
            update(user_dir, &stored.id, now, |_| ())?;
        }
    }
    Ok(())
}

fn paths(user_dir: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(folder(user_dir)).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(|path| path.extension() == Some("json".as_ref()))
}
