//! When each client last ran the hook, for `doctor`.

use std::{
    io,
    path::{Path, PathBuf},
};

use clients::Client;
use jiff::{SignedDuration, Timestamp};
use sys::{files, notes::modified};

/// Most events then cost one `stat` and no write.
const PRECISION: SignedDuration = SignedDuration::from_mins(1);

fn path(user_dir: &Path, client: Client) -> PathBuf {
    user_dir.join("fired").join(client.id())
}

pub(crate) fn beat(user_dir: &Path, client: Client, now: Timestamp) -> io::Result<()> {
    touch_if_older(&path(user_dir, client), PRECISION, now).map(drop)
}

pub(crate) fn last(user_dir: &Path, client: Client) -> Option<Timestamp> {
    modified(&path(user_dir, client))
}

/// Sets a file's time to now unless it is recent, and says whether it did.
pub(crate) fn touch_if_older(path: &Path, age: SignedDuration, now: Timestamp) -> io::Result<bool> {
    if modified(path).is_some_and(|then| now.duration_since(then).abs() < age) {
        return Ok(false);
    }
    path.parent().map(files::private_dir).transpose()?;
    files::private_file()
        .create(true)
        .open(path)?
        .set_modified(now.try_into().map_err(io::Error::other)?)?;
    Ok(true)
}
