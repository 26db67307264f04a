//! The commands that were stopped, remembered for their folder so that later lines ask up front.

use std::{
    collections::HashMap,
    fs, io,
    path::{Path, PathBuf},
};

use judge::{
    gate::{Seen, StopOrigin, command_digest},
    text::digest,
};
use serde::{Deserialize, Serialize};
use shell::Reading;
use sys::{
    dirs::gate_folder,
    files,
    notes::{load, save},
};

const FORMAT: u32 = 1;
const MAX_COMMANDS_OF_A_HOST: usize = 4;
const MAX_CONNECTIONS: usize = 256;
/// Of one line and its scripts, and of one stop.
const MAX_KEYS: usize = 512;

#[derive(Serialize, Deserialize)]
struct Remembered {
    format: u32,
    /// With masked commands.
    stopped: Vec<Seen>,
}

/// What was stopped under the keys of one line.
#[derive(Default)]
pub(crate) struct Recalled {
    pub keys: Vec<String>,
    pub stopped: Vec<Seen>,
}

pub(crate) fn folder(user_dir: &Path) -> PathBuf {
    gate_folder(user_dir).join("lines")
}

/// `what` is the digest of a command, or a whole line where its command cannot be told.
pub(crate) fn key(folder: &Path, what: &str) -> String {
    digest(&[&folder.to_string_lossy(), what.trim()])
}

pub(crate) fn keys_of(origin: &StopOrigin) -> Vec<String> {
    let folders = origin.folders.iter().map(|folder| files::real(folder));
    let in_folder = |folder: PathBuf| origin.commands.iter().map(move |it| key(&folder, it));
    folders.flat_map(in_folder).take(MAX_KEYS).collect()
}

fn path(user_dir: &Path, key: &str) -> PathBuf {
    folder(user_dir).join(format!("{key}.json"))
}

/// What was stopped when this line ran, or any command that it holds.
pub(crate) fn recall(user_dir: &Path, line_key: &str, reading: &Reading) -> Recalled {
    let mut recalled = Recalled::default();
    if !folder(user_dir).exists() {
        return recalled;
    }
    let (mut keys, mut real_folders) = (vec![line_key.to_owned()], HashMap::new());
    let (own, of_scripts): (Vec<_>, Vec<_>) =
        reading.commands.iter().partition(|command| command.place.is_none());
    for command in own.into_iter().chain(of_scripts).take(MAX_KEYS) {
        let words = command_digest(command);
        for folder in command.cwds.iter() {
            keys.push(key(
                real_folders.entry(folder).or_insert_with(|| files::real(folder)),
                &words,
            ));
        }
    }
    for key in judge::text::unique(&keys) {
        let found = stopped(user_dir, key);
        if !found.is_empty() {
            recalled.keys.push(key.clone());
        }
        for seen in found {
            if !recalled.stopped.contains(&seen) {
                recalled.stopped.push(seen);
            }
        }
    }
    recalled
}

pub(super) fn stopped(user_dir: &Path, key: &str) -> Vec<Seen> {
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
