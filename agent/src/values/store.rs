//! The private folder of values, one file for each.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use jiff::{SignedDuration, Timestamp};
use judge::consent::is_from_the_future;
use serde::{Deserialize, Serialize};
use sys::files::{self, Readers};

use super::Placeholder;

pub(crate) const MAX_VALUE_BYTES: usize = 4096;
const MAX_FILE_BYTES: usize = 64 << 10;
pub(crate) const MAX_LIFE: SignedDuration = SignedDuration::from_hours(30 * 24);
const FORMAT: u32 = 1;

/// It has no `Debug`, so that no message can show the value.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredValue {
    format: u32,
    pub placeholder: Placeholder,
    /// Where a file lacks this, the file's own time stands for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    added: Option<Timestamp>,
    pub expires: Timestamp,
    pub(super) value: String,
}

impl StoredValue {
    /// Whether it has expired, or was added before the clock was set back.
    fn is_over(&self, file: &Path, now: Timestamp) -> bool {
        let added = self.added.or_else(|| sys::notes::modified(file));
        // The caller may have read the clock long ago, and must not delete what was added since.
        let latest = now.max(Timestamp::now());
        self.expires <= now || added.is_some_and(|added| is_from_the_future(added, latest))
    }
}

pub(super) fn folder(user_dir: &Path) -> PathBuf {
    user_dir.join("values")
}

fn path(user_dir: &Path, placeholder: &Placeholder) -> PathBuf {
    folder(user_dir).join(format!("{}.json", placeholder.name()))
}

/// Unlike `load`, it changes nothing.
pub(crate) fn is_empty(user_dir: &Path) -> bool {
    fs::read_dir(folder(user_dir)).into_iter().flatten().next().is_none()
}

/// Every value that is still valid. The others are deleted.
pub(crate) fn load(user_dir: &Path, now: Timestamp) -> Vec<StoredValue> {
    let mut values = Vec::new();
    for entry in fs::read_dir(folder(user_dir)).into_iter().flatten().flatten() {
        let bytes = files::read(&entry.path(), MAX_FILE_BYTES).ok().flatten().unwrap_or_default();
        match serde_json::from_slice::<StoredValue>(&bytes) {
            // Another process may have been quicker.
            Ok(stored) if stored.is_over(&entry.path(), now) => drop(fs::remove_file(entry.path())),
            Ok(stored) if stored.format == FORMAT && !stored.value.is_empty() => {
                values.push(stored)
            }
            // A damaged file, or one of a later format, has no expiry that we can read.
            _ if entry.metadata().and_then(|it| it.modified()).is_ok_and(|then| {
                then.elapsed().is_ok_and(|age| age > MAX_LIFE.unsigned_abs())
            }) =>
            {
                drop(fs::remove_file(entry.path()))
            }
            _ => {}
        }
    }
    values.sort_by(|a, b| a.placeholder.cmp(&b.placeholder));
    values
}

/// Stores what the user typed or piped in, without its line end.
pub(crate) fn add(
    user_dir: &Path,
    kind: &str,
    input: &str,
    now: Timestamp,
    expires: Timestamp,
) -> Result<Placeholder> {
    let input = files::decode(input.as_bytes());
    let value = input.trim_end_matches(['\r', '\n']);
    ensure!(!value.trim().is_empty(), "the value is empty");
    // To grep, each line would be a pattern of its own, and an empty one matches everything.
    ensure!(!value.contains(['\n', '\r', '\0']), "a value is one line of text");
    ensure!(value.len() <= MAX_VALUE_BYTES, "a value has at most {MAX_VALUE_BYTES} bytes");
    files::private_dir(&folder(user_dir))
        .with_context(|| format!("cannot create {}", folder(user_dir).display()))?;
    let _lock = files::lock(&user_dir.join("values.lock"))?;
    let taken: Vec<_> = load(user_dir, now).into_iter().map(|stored| stored.placeholder).collect();
    // Random, so that a placeholder says nothing about its value. Longer ones follow when needed.
    for digits in [2, 2, 2, 2, 4, 4, 8, 8] {
        let tag: String = format!("{:08x}", getrandom::u32()?).chars().take(digits).collect();
        let placeholder = Placeholder::new(kind, &tag).map_err(|problem| anyhow!(problem))?;
        if !taken.contains(&placeholder) {
            let stored = StoredValue {
                format: FORMAT,
                placeholder,
                added: Some(now),
                expires,
                value: value.into(),
            };
            files::replace(
                &path(user_dir, &stored.placeholder),
                &serde_json::to_vec(&stored)?,
                Readers::Owner,
            )?;
            return Ok(stored.placeholder);
        }
    }
    bail!("found no free placeholder; remove some values")
}

/// The placeholder of every file, a damaged one too.
pub(crate) fn placeholders(user_dir: &Path) -> Vec<Placeholder> {
    let files = fs::read_dir(folder(user_dir)).into_iter().flatten().flatten();
    files.filter_map(|file| file.path().file_stem()?.to_str()?.parse().ok()).collect()
}

/// Says whether there was such a value.
pub(crate) fn remove(user_dir: &Path, placeholder: &Placeholder) -> io::Result<bool> {
    match fs::remove_file(path(user_dir, placeholder)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        removed => removed.map(|()| true),
    }
}
