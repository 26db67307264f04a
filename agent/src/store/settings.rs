//! The user's `settings.toml`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use policy_schema::Settings;

use crate::sys::files::{self, Readers};

const MAX_BYTES: usize = 4 << 20;

/// The user's layer.
#[derive(Debug)]
pub(crate) struct UserSettings {
    pub settings: Settings,
    /// Why the file could not be used. The settings are then the strictest.
    pub problem: Option<String>,
}

pub(crate) fn path(user_dir: &Path) -> PathBuf {
    user_dir.join("settings.toml")
}

pub(crate) fn load(user_dir: &Path) -> UserSettings {
    match read(&path(user_dir)) {
        Ok((_, settings)) => UserSettings { settings, problem: None },
        Err(error) => {
            let bytes = files::read(&path(user_dir), MAX_BYTES).ok().flatten().unwrap_or_default();
            UserSettings {
                settings: Settings::strictest(&bytes),
                problem: Some(format!("{error:#}")),
            }
        }
    }
}

/// Replaces the file's text under the lock, and returns the new settings if they differ.
/// A file that does not parse, before or after, is left alone.
pub(crate) fn update(
    user_dir: &Path,
    edit: impl FnOnce(&str, &Settings) -> Result<String>,
) -> Result<Option<Settings>> {
    let path = path(user_dir);
    let cannot_write = || format!("cannot write {}", path.display());
    files::private_dir(user_dir).with_context(cannot_write)?;
    let _lock = files::lock(&user_dir.join("settings.lock")).with_context(cannot_write)?;
    let (text, before) = read(&path).context("nothing changed; mend the file first")?;
    let text = edit(&text, &before)?;
    let after = Settings::parse(text.as_bytes())?;
    if after == before {
        return Ok(None);
    }
    files::replace(&path, text.as_bytes(), Readers::Owner).with_context(cannot_write)?;
    Ok(Some(after))
}

fn read(path: &Path) -> Result<(String, Settings)> {
    let parsed = || -> Result<_> {
        let bytes = files::read(path, MAX_BYTES)?;
        anyhow::ensure!(bytes.is_some() || !path.is_symlink(), "it is a link that leads nowhere");
        let bytes = bytes.unwrap_or_default();
        let settings = Settings::parse(&bytes)?;
        Ok((String::from_utf8(bytes)?, settings))
    };
    parsed().with_context(|| path.display().to_string())
}
