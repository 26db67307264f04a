//! Paths as text, without a look at the disk.

use std::path::{Component, Path, PathBuf};

/// The path from a folder, with `.` and `..` resolved as `cd` does.
pub fn join(folder: &Path, path: impl AsRef<Path>) -> PathBuf {
    let mut joined = PathBuf::new();
    for component in folder.join(path).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(joined.pop()),
            other => joined.push(other),
        }
    }
    joined
}
