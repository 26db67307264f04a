//! The user's `settings.toml`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use policy_schema::Settings;
use sys::files::{self, Readers};

use super::last_settings::{self, MAX_BYTES};

/// Stands in a file that would otherwise look emptied.
const HEADING: &str = "# Settings of maisecrets\n";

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
    match read(user_dir) {
        Ok((_, settings)) => UserSettings { settings, problem: None },
        Err(error) => {
            UserSettings { settings: stand_in(user_dir), problem: Some(format!("{error:#}")) }
        }
    }
}

/// The strictest settings, with the restrictions that can still be found.
fn stand_in(user_dir: &Path) -> Settings {
    let bytes = files::read(&path(user_dir), MAX_BYTES).ok().flatten().unwrap_or_default();
    let copy = last_settings::read(user_dir);
    if !last_settings::is_cut(&bytes, &copy) {
        return Settings::strictest(&bytes);
    }
    let mut settings = Settings::strictest(&copy);
    // We know what the file said, so consent need not come on for someone who had it off.
    if let (Ok(_), Ok(whole)) = (Settings::parse(&bytes), Settings::parse(&copy)) {
        settings.ssh_consent = whole.ssh_consent;
    }
    settings
}

/// Brings the copy up to date with a file that was edited by hand. A damaged file leaves it alone.
pub(crate) fn remember(user_dir: &Path) -> Result<()> {
    let bytes = files::read(&path(user_dir), MAX_BYTES)?.unwrap_or_default();
    let copy = last_settings::read(user_dir);
    if bytes == copy || last_settings::due(&bytes, &Settings::parse(&bytes)?) == copy {
        return Ok(());
    }
    let _lock = files::lock(&user_dir.join("settings.lock"))?;
    let (text, settings) = read(user_dir)?;
    Ok(last_settings::write(user_dir, last_settings::due(text.as_bytes(), &settings))?)
}

/// Replaces the file's text under the lock, and returns the new settings if they differ.
/// A file that does not parse, before or after, or that was cut short, is left alone.
pub(crate) fn update(
    user_dir: &Path,
    edit: impl FnOnce(&str, &Settings) -> Result<String>,
) -> Result<Option<Settings>> {
    let path = path(user_dir);
    let cannot_write = || format!("cannot write {}", path.display());
    files::private_dir(user_dir).with_context(cannot_write)?;
    let _lock = files::lock(&user_dir.join("settings.lock")).with_context(cannot_write)?;
    let (text, before) = read(user_dir).context("nothing changed; mend the file first")?;
    let mut text = edit(&text, &before)?;
    let after = Settings::parse(text.as_bytes())?;
    if after == before {
        return Ok(None);
    }
    if text.trim().is_empty() {
        text = HEADING.into();
    }
    // Beside the old copy, a file without its last setting would look cut short.
    last_settings::write(user_dir, &[]).with_context(cannot_write)?;
    files::replace(&path, text.as_bytes(), Readers::Owner).with_context(cannot_write)?;
    // If this fails, the next hook makes the copy.
    let _ = last_settings::write(user_dir, last_settings::due(text.as_bytes(), &after));
    Ok(Some(after))
}

/// A missing file holds no settings: deleting it is how one starts anew.
fn read(user_dir: &Path) -> Result<(String, Settings)> {
    let path = path(user_dir);
    let parsed = || -> Result<_> {
        let Some(bytes) = files::read(&path, MAX_BYTES)? else {
            ensure!(!path.is_symlink(), "it is a link that leads nowhere");
            return Ok(Default::default());
        };
        ensure!(
            !last_settings::is_cut(&bytes, &last_settings::read(user_dir)),
            "it was emptied or cut short; copy {} over it, or delete that copy if you meant this",
            last_settings::path(user_dir).display()
        );
        let settings = Settings::parse(&bytes)?;
        Ok((String::from_utf8(bytes)?, settings))
    };
    parsed().with_context(|| path.display().to_string())
}
