//! The count of records that could not be stored.
//!
//! It is the length of a file that holds no data, so a full disk can keep it. The file lies in
//! the first of several folders that takes it.

use std::{
    fs::{self, File, Metadata},
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use sys::{dirs::Dirs, files};

use super::{account::Account, digest};

const LOCK_WAIT: Duration = Duration::from_secs(2);

pub(super) fn add(dirs: &Dirs, count: u64) -> io::Result<()> {
    let mut result = Ok(());
    for path in paths(dirs, &Account::own()) {
        result = lock(&path).and_then(|file| file.set_len(file.metadata()?.len() + count));
        if result.is_ok() {
            break;
        }
    }
    result
}

pub(super) fn count(dirs: &Dirs, account: &Account) -> u64 {
    paths(dirs, account).iter().map(|path| count_at(path, account)).fold(0, u64::saturating_add)
}

/// Hands each count to `store`, in one process alone, and forgets it once that has worked.
pub(super) fn report(dirs: &Dirs, store: impl Fn(u64) -> io::Result<()>) -> io::Result<()> {
    let own = Account::own();
    for path in paths(dirs, &own).iter().filter(|path| count_at(path, &own) > 0) {
        // A count that we cannot take now stays for a later record.
        let Ok(file) = lock(path) else { continue };
        let count = file.metadata()?.len();
        if count > 0 {
            store(count)?;
            file.set_len(0)?;
            file.sync_all()?;
        }
    }
    Ok(())
}

fn paths(dirs: &Dirs, account: &Account) -> Vec<PathBuf> {
    // No variable chooses them on Unix, so that root finds another user's count.
    let shared = if cfg!(unix) {
        ["/var/tmp", "/tmp", "/dev/shm"].map(PathBuf::from).into()
    } else {
        vec![std::env::temp_dir()]
    };
    let user: PathBuf = dirs.user.components().collect();
    let folder = digest::extend(digest::EMPTY, user.as_os_str().as_encoded_bytes());
    let name = format!("maisecrets-lost-{}-{folder:016x}", account.uid);
    let mut paths = vec![user.join(format!("lost-{}", account.uid))];
    paths.extend(shared.iter().map(|folder| folder.join(&name)));
    paths
}

fn count_at(path: &Path, account: &Account) -> u64 {
    let metadata = fs::symlink_metadata(path).ok().filter(|file| is_counter(file, account));
    metadata.map_or(0, |metadata| metadata.len())
}

/// In a shared folder, someone else may have put a file or a link under our name.
fn is_counter(metadata: &Metadata, account: &Account) -> bool {
    metadata.is_file() && account.alone_has(metadata)
}

fn lock(path: &Path) -> io::Result<File> {
    let mut options = files::private_file();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(
        &mut options,
        (rustix::fs::OFlags::NOFOLLOW | rustix::fs::OFlags::NONBLOCK).bits().cast_signed(),
    );
    let file = options.create(true).open(path)?;
    if !is_counter(&file.metadata()?, &Account::own()) {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    files::wait_for_lock(file, LOCK_WAIT)
}
