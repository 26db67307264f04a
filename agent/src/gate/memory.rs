//! The lines that were stopped, remembered for their folder so that later runs ask up front.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use jiff::{SignedDuration, Timestamp};
use judge::{gate::Seen, text::digest};
use serde::{Deserialize, Serialize};

use super::{entries, load, remove_older, save};

const FORMAT: u32 = 1;
/// A line that is forgotten is stopped once more.
const KEPT: SignedDuration = SignedDuration::from_hours(180 * 24);
const MAX_COMMANDS_OF_A_HOST: usize = 4;
const MAX_CONNECTIONS: usize = 256;

#[derive(Serialize, Deserialize)]
struct Remembered {
    format: u32,
    /// With masked commands.
    stopped: Vec<Seen>,
}

pub(crate) fn key(cwd: &Path, line: &str) -> String {
    digest(&[&cwd.to_string_lossy(), line.trim()])
}

fn path(user_dir: &Path, key: &str) -> PathBuf {
    super::folder(user_dir).join("lines").join(format!("{key}.json"))
}

pub(crate) fn stopped(user_dir: &Path, key: &str) -> Vec<Seen> {
    let remembered = load::<Remembered>(&path(user_dir, key)).filter(|it| it.format == FORMAT);
    remembered.map(|it| it.stopped).unwrap_or_default()
}

/// The newest come first, so that a full list never hides what was just stopped.
pub(crate) fn remember(user_dir: &Path, key: &str, new: Vec<Seen>) -> io::Result<()> {
    let (before, mut stopped) = (stopped(user_dir, key), Vec::<Seen>::new());
    for seen in new.into_iter().chain(before.iter().cloned()) {
        let same_way =
            |it: &&Seen| (&it.hosts, &it.via, it.unsure) == (&seen.hosts, &seen.via, seen.unsure);
        let has_room = stopped.len() < MAX_CONNECTIONS
            && stopped.iter().filter(same_way).count() < MAX_COMMANDS_OF_A_HOST;
        if has_room && !stopped.contains(&seen) {
            stopped.push(seen);
        }
    }
    if stopped == before {
        return Ok(());
    }
    save(&path(user_dir, key), &Remembered { format: FORMAT, stopped })
}

pub(crate) fn forget(user_dir: &Path, key: &str) {
    // The hook of the other registration may have been faster.
    let _ = fs::remove_file(path(user_dir, key));
}

pub(super) fn sweep(user_dir: &Path, now: Timestamp) {
    remove_older(entries(&super::folder(user_dir).join("lines")), KEPT, now);
}
