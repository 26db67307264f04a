//! A client's text files. Every change is worked out before the first one is made.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use sys::files::{self, Readers};

const MAX_BYTES: usize = 16 << 20;
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A file as it was found. It is written back with the same line ends and byte-order mark.
pub struct TextFile {
    pub path: PathBuf,
    /// With plain line ends and no mark. `None` when there is no such file.
    pub text: Option<String>,
    marked: bool,
    crlf: bool,
}

impl TextFile {
    pub fn read(path: PathBuf) -> Result<Self> {
        let bytes = files::read(&path, MAX_BYTES)
            .with_context(|| format!("cannot read {}", path.display()))?;
        let raw = (bytes.map(String::from_utf8).transpose().ok())
            .with_context(|| format!("{} is not UTF-8; save it as UTF-8", path.display()))?;
        let marked = raw.as_ref().is_some_and(|raw| raw.starts_with(BYTE_ORDER_MARK));
        let crlf = raw.as_ref().is_some_and(|raw| raw.contains("\r\n"));
        let text = raw.map(|raw| raw.trim_start_matches(BYTE_ORDER_MARK).replace("\r\n", "\n"));
        Ok(Self { path, text, marked, crlf })
    }

    pub fn text(&self) -> &str {
        self.text.as_deref().unwrap_or_default()
    }

    /// What the file is to hold when only `theirs` is left of it. One that was all ours goes.
    pub(crate) fn without_ours(&self, theirs: String) -> Option<String> {
        if theirs == self.text() {
            return self.text.clone();
        }
        Some(theirs).filter(|text| !text.is_empty() || self.path.is_symlink())
    }
}

/// Changes to files, in the order in which they are safe to make.
#[derive(Debug, Default)]
pub struct SetupPlan(Vec<SetupStep>);

#[derive(Debug)]
enum SetupStep {
    Write(PathBuf, String, Readers),
    Remove(PathBuf),
    /// Only when it is empty.
    RemoveFolder(PathBuf),
}

impl SetupPlan {
    /// Gives a file a new text, or with `None` removes it.
    pub fn set(&mut self, file: TextFile, text: Option<String>, readers: Readers) {
        if text == file.text {
            return;
        }
        self.0.push(match text {
            Some(text) => {
                let mark = if file.marked { BYTE_ORDER_MARK } else { "" };
                let text = if file.crlf { text.replace('\n', "\r\n") } else { text };
                SetupStep::Write(file.path, format!("{mark}{text}"), readers)
            }
            None => SetupStep::Remove(file.path),
        });
    }

    /// The same for a file that is ours alone, whatever it holds now.
    pub fn own(&mut self, path: PathBuf, text: Option<&str>, readers: Readers) {
        let found = files::read(&path, MAX_BYTES).ok();
        if found.as_ref().map(Option::as_deref) != Some(text.map(str::as_bytes)) {
            self.0.push(match text {
                Some(text) => SetupStep::Write(path, text.into(), readers),
                None => SetupStep::Remove(path),
            });
        }
    }

    /// Puts a new file in the place of one whose owner or mode is wrong.
    pub fn renew(&mut self, path: PathBuf, text: String, readers: Readers) {
        self.0.extend([SetupStep::Remove(path.clone()), SetupStep::Write(path, text, readers)]);
    }

    pub(crate) fn remove_if_empty(&mut self, folder: &Path) {
        self.0.push(SetupStep::RemoveFolder(folder.into()));
    }

    /// Makes the changes, and says whether any file needed one.
    pub fn apply(self) -> Result<bool> {
        let changes = self.0.iter().any(|change| !matches!(change, SetupStep::RemoveFolder(_)));
        for change in self.0 {
            match change {
                SetupStep::Write(path, text, readers) => write(&path, &text, readers)
                    .with_context(|| format!("cannot write {}", path.display()))?,
                SetupStep::Remove(path) => fs::remove_file(&path)
                    .with_context(|| format!("cannot remove {}", path.display()))?,
                SetupStep::RemoveFolder(path) => drop(fs::remove_dir(path)),
            }
        }
        Ok(changes)
    }
}

fn write(path: &Path, text: &str, readers: Readers) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    if readers == Readers::Everyone {
        public_dir(folder)?
    } else {
        files::private_dir(folder)?
    }
    files::replace(path, text.as_bytes(), readers)
}

/// Under a strict umask, no user's client could read the managed settings.
fn public_dir(folder: &Path) -> io::Result<()> {
    if folder.is_dir() {
        return Ok(());
    }
    folder.parent().map(public_dir).transpose()?;
    fs::create_dir(folder)?;
    #[cfg(unix)]
    fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    Ok(())
}
