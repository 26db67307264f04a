//! The note that a failing `policy update` leaves for `status` and `doctor`.

use std::{fmt, fs, io};

use jiff::Timestamp;
use policy_schema::State;
use serde::{Deserialize, Serialize};
use sys::{
    dirs::Dirs,
    files::{self, Readers},
};

use super::access;

const FILE: &str = "update.failed.json";
const MAX_BYTES: usize = 64 << 10;
/// A cause can quote what the server sent.
const MAX_CAUSE_CHARS: usize = 500;

/// Updates that have failed with no success between them. Every user can read it.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct UpdateFailure {
    /// When the first one failed.
    pub since: Timestamp,
    /// Why the last one failed.
    pub cause: String,
}

impl UpdateFailure {
    /// `None` when the last update succeeded, or the policy asks for none.
    pub(crate) fn current(dirs: &Dirs, state: &State) -> Option<Self> {
        state.policy()?.update.as_ref()?;
        Self::load(dirs)
    }

    fn load(dirs: &Dirs) -> Option<Self> {
        serde_json::from_slice(&files::read(&dirs.machine.join(FILE), MAX_BYTES).ok()??).ok()
    }

    pub(super) fn store(dirs: &Dirs, now: Timestamp, cause: &str) -> io::Result<()> {
        // Whoever can write the folder could lead our write elsewhere with a link.
        if let Some(how) = access::exposed(dirs, &dirs.machine, &fs::metadata(&dirs.machine)?) {
            return Err(io::Error::other(format!("others can write the folder ({how})")));
        }
        let since = match Self::load(dirs) {
            Some(earlier) => earlier.since,
            None => Timestamp::from_second(now.as_second()).unwrap_or(now),
        };
        let failure = Self { since, cause: cause.chars().take(MAX_CAUSE_CHARS).collect() };
        files::replace(&dirs.machine.join(FILE), &serde_json::to_vec(&failure)?, Readers::Everyone)
    }

    pub(super) fn clear(dirs: &Dirs) -> io::Result<()> {
        match fs::remove_file(dirs.machine.join(FILE)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed,
        }
    }
}

impl fmt::Display for UpdateFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "policy updates have failed since {}: {}", self.since, self.cause)
    }
}
