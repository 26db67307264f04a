//! Windows shows the caller's rights alone, and only on a file that is opened.

use std::{
    fs::{File, Metadata},
    io,
    path::Path,
};

use sys::dirs::Dirs;

use super::Need;

pub(crate) struct Account {
    pub uid: u32,
}

impl Account {
    pub(crate) fn own() -> Self {
        Self { uid: 0 }
    }

    pub(crate) fn of(_: &Dirs) -> Self {
        Self::own()
    }

    /// Each user has a temporary folder of their own.
    pub(crate) fn alone_has(&self, _: &Metadata) -> bool {
        true
    }

    pub(in crate::audit) fn may(&self, need: Need, path: &Path, _: &Metadata) -> io::Result<()> {
        match need {
            Need::Enter => Ok(()),
            Need::Fill => path.read_dir().map(drop),
            Need::Read => File::open(path).map(drop),
            Need::Write => File::options().read(true).write(true).open(path).map(drop),
        }
    }
}
