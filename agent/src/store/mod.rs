//! The user folder: settings, sessions and small marks. All of it is private to the user.

pub(crate) mod calls;
pub(crate) mod heartbeat;
mod last_settings;
pub(crate) mod marks;
pub(crate) mod openers;
pub(crate) mod rules;
pub(crate) mod seen;
pub(crate) mod sessions;
pub(crate) mod settings;
pub(crate) mod subagents;
#[cfg(test)]
mod tests;

use std::{fs, path::Path};

use jiff::{SignedDuration, Timestamp};

const SWEEP_EVERY: SignedDuration = SignedDuration::from_hours(1);

/// Clears away what has expired, at most once an hour, so that no folder grows with the years.
pub(crate) fn sweep(user_dir: &Path, now: Timestamp) -> anyhow::Result<()> {
    if heartbeat::touch_if_older(&user_dir.join("swept"), SWEEP_EVERY, now)? {
        sessions::sweep(user_dir, now)?;
        marks::sweep(user_dir, now);
        crate::gate::sweep(user_dir, now);
    }
    Ok(())
}

pub(crate) fn modified(path: &Path) -> Option<Timestamp> {
    fs::metadata(path).ok()?.modified().ok()?.try_into().ok()
}
