//! The real files, for the judge.

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use judge::shell::{Files, MAX_BYTES};

use super::files;

/// Enough to tell a shell script from another file.
const HEAD_BYTES: u64 = 512;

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

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_fifo_or_a_device_is_not_read() {
        let folder = tempfile::tempdir().unwrap();
        let pipe = folder.path().join("pipe");
        nix::unistd::mkfifo(&pipe, nix::sys::stat::Mode::S_IRWXU).unwrap();
        for path in [&pipe, Path::new("/dev/zero"), Path::new("/dev/tty")] {
            assert_eq!(Disk.text(path, &|_| true), None);
        }
    }
}
