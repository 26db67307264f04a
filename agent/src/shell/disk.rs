//! The files that a line may run. The only I/O in this module.

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use super::MAX_BYTES;
use crate::files;

/// Enough to tell a shell script from another file.
const HEAD_BYTES: u64 = 512;

pub(crate) trait Files {
    /// A regular file's text, if its first bytes are `wanted`. It is cut just past the limit.
    fn text(&self, path: &Path, wanted: &dyn Fn(&[u8]) -> bool) -> Option<String>;

    /// The names in a folder, or `None` when it is none.
    fn list(&self, folder: &Path) -> Option<Vec<String>>;

    fn is_folder(&self, path: &Path) -> bool;

    /// The path with symbolic links followed.
    fn real(&self, path: &Path) -> Option<PathBuf>;

    /// The folders of `PATH`.
    fn search_path(&self) -> Vec<PathBuf>;
}

pub(crate) struct Disk;

impl Files for Disk {
    fn text(&self, path: &Path, wanted: &dyn Fn(&[u8]) -> bool) -> Option<String> {
        let file = files::open(path).ok()?;
        let mut bytes = Vec::new();
        (&file).take(HEAD_BYTES).read_to_end(&mut bytes).ok()?;
        wanted(&bytes).then_some(())?;
        file.take(MAX_BYTES as u64).read_to_end(&mut bytes).ok()?;
        Some(String::from_utf8_lossy(&bytes).into())
    }

    fn list(&self, folder: &Path) -> Option<Vec<String>> {
        Some(
            folder
                .read_dir()
                .ok()?
                .flatten()
                .map(|entry| entry.file_name().to_string_lossy().into())
                .collect(),
        )
    }

    fn is_folder(&self, path: &Path) -> bool {
        path.is_dir()
    }

    fn real(&self, path: &Path) -> Option<PathBuf> {
        // Most paths lead nowhere, which one call tells.
        path.exists().then(|| path.canonicalize().ok())?
    }

    fn search_path(&self) -> Vec<PathBuf> {
        std::env::var_os("PATH").iter().flat_map(std::env::split_paths).collect()
    }
}

pub(crate) struct NoFiles;

impl Files for NoFiles {
    fn text(&self, _: &Path, _: &dyn Fn(&[u8]) -> bool) -> Option<String> {
        None
    }

    fn list(&self, _: &Path) -> Option<Vec<String>> {
        None
    }

    fn is_folder(&self, _: &Path) -> bool {
        false
    }

    fn real(&self, _: &Path) -> Option<PathBuf> {
        None
    }

    fn search_path(&self) -> Vec<PathBuf> {
        Vec::new()
    }
}
