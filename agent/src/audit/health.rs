//! Whether a user could store a record, found out without trying.

use std::{io, path::Path};

use super::{
    account::{Account, Need},
    progress,
    spool::{self, Spool},
};

/// The first thing in the way, with its path.
pub(super) fn check(spool: &Spool, account: &Account) -> Result<(), String> {
    let require = |need, path: &Path| {
        require(account, need, path).map_err(|error| format!("{}: {error}", path.display()))
    };
    // What is missing would be made in the innermost folder that exists.
    let mut existing = spool.folder().ancestors().filter(|path| path.symlink_metadata().is_ok());
    let Some(innermost) = existing.next() else { return Ok(()) };
    for folder in existing {
        require(Need::Enter, folder)?;
    }
    require(Need::Fill, innermost)?;

    let mut segments = spool.segments().map_err(|error| error.to_string())?;
    let mut files = Vec::from_iter(segments.pop().map(|newest| (Need::Write, spool.path(newest))));
    files.extend(segments.into_iter().map(|number| (Need::Read, spool.path(number))));
    files.extend(
        [spool::LOCK, spool::HEAD, spool::SENDER_LOCK]
            .map(|name| (Need::Write, spool.folder().join(name))),
    );
    files.push((Need::Read, spool.folder().join(progress::FILE)));
    for (need, path) in files.iter().filter(|(_, path)| path.symlink_metadata().is_ok()) {
        require(*need, path)?;
    }
    Ok(())
}

fn require(account: &Account, need: Need, path: &Path) -> io::Result<()> {
    let metadata = path.metadata()?;
    match need {
        Need::Enter | Need::Fill if !metadata.is_dir() => Err(io::Error::other("not a folder")),
        Need::Read | Need::Write if !metadata.is_file() => {
            Err(io::Error::other("not a regular file"))
        }
        _ => account.may(need, path, &metadata),
    }
}
