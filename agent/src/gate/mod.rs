//! The gate: our binary under the names `ssh`, `scp` and `sftp`, first on an agent's `PATH`.
//!
//! The hook leaves a note for each *run* (one run of one line), which holds its ticket. The gate
//! keeps a *journal* of each run's writes, from which the hook learns what was stopped. A sandboxed
//! command can write a journal, so nothing in one ever permits anything.

mod connect;
mod copier;
pub(crate) mod journal;
mod keeper;
mod lineage;
mod mark;
pub(crate) mod memory;
pub(crate) mod real;
pub(crate) mod recorder;
pub(crate) mod report;
pub(crate) mod runs;
#[cfg(unix)]
mod script;
pub(crate) mod startup;
#[cfg(test)]
#[cfg(unix)]
mod tests;

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use jiff::{SignedDuration, Timestamp};
use serde::{Serialize, de::DeserializeOwned};

use crate::sys::files;

#[cfg(unix)]
pub(crate) use connect::main;
pub(crate) use connect::verdict;
pub(crate) use mark::Mark;

const MAX_BYTES: usize = 4 << 20;
/// A question may stand open over a weekend.
const KEPT: SignedDuration = SignedDuration::from_hours(4 * 24);

pub(crate) fn folder(user_dir: &Path) -> PathBuf {
    user_dir.join("gate")
}

/// Clears away the notes and journals of runs that are long over.
pub(crate) fn sweep(user_dir: &Path, now: Timestamp) {
    runs::sweep(user_dir, now);
    journal::sweep(user_dir, now);
    memory::sweep(user_dir, now);
}

/// A file that does not open says nothing.
fn load<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&files::read(path, MAX_BYTES).ok()??).ok()
}

/// A reader sees the old file, the new one, or none that opens. It is not synced: losing it costs
/// only a retry.
fn save(path: &Path, value: &impl Serialize) -> io::Result<()> {
    let bytes = serde_json::to_vec(value)?;
    // Every command gets a new note, which needs no rename.
    if let Ok(mut new) = files::private_file().create_new(true).open(path) {
        return new.write_all(&bytes);
    }
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    files::private_dir(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&bytes)?;
    file.persist(path)?;
    Ok(())
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}

fn is_older(path: &Path, age: SignedDuration, now: Timestamp) -> bool {
    let changed = path.symlink_metadata().and_then(|file| file.modified()).ok();
    let changed = changed.and_then(|time| Timestamp::try_from(time).ok());
    changed.is_some_and(|then| now.duration_since(then) > age)
}

fn remove_older(paths: impl Iterator<Item = PathBuf>, age: SignedDuration, now: Timestamp) {
    for path in paths.filter(|path| is_older(path, age, now)) {
        // Another sweep may have been faster.
        let _ = std::fs::remove_file(path);
    }
}
