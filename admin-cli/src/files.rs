//! The files that commands read and write.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::Path,
};

use anyhow::{Context, Result, bail, ensure};
use policy_schema::{Envelope, MAX_ENVELOPE_BYTES, MAX_TRUST_BYTES, Trust};
use sys::files::{self, Readers};

/// Permission bits, before the umask. Windows has none.
pub(crate) const PRIVATE: u32 = 0o600;
pub(crate) const PUBLIC: u32 = 0o644;

pub(crate) fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(bytes.len() <= limit, "{} is larger than {} KiB", path.display(), limit >> 10);
    Ok(bytes)
}

/// A policy, signed or not. Nothing is verified.
pub(crate) fn read_envelope(path: &Path) -> Result<Envelope> {
    let bytes = read(path, MAX_ENVELOPE_BYTES)?;
    // No TOML file starts with a brace.
    if files::decode(&bytes).trim_ascii().starts_with('{') {
        Envelope::parse(&bytes).with_context(|| path.display().to_string())
    } else {
        Ok(Envelope { payload: bytes, signatures: Vec::new() })
    }
}

/// A trust file, and its bytes.
pub(crate) fn read_trust(path: &Path) -> Result<(Trust, Vec<u8>)> {
    let bytes = read(path, MAX_TRUST_BYTES)?;
    Ok((Trust::parse(&bytes).with_context(|| path.display().to_string())?, bytes))
}

pub(crate) fn ensure_absent(path: &Path) -> Result<()> {
    if path.symlink_metadata().is_ok() {
        bail!("{} exists already, and is left as it is", path.display());
    }
    Ok(())
}

/// Writes a whole new file, and never over another.
pub(crate) fn create(path: &Path, bytes: &[u8], mode: u32) -> Result<()> {
    write_with(files::create, path, bytes, mode)
}

/// Replaces a file atomically, so that a web server never hands out half of it.
pub(crate) fn replace(path: &Path, bytes: &[u8], mode: u32) -> Result<()> {
    write_with(files::replace, path, bytes, mode)
}

/// Makes the folder first, and names the file in an error.
fn write_with(
    write: fn(&Path, &[u8], Readers) -> io::Result<()>,
    path: &Path,
    bytes: &[u8],
    mode: u32,
) -> Result<()> {
    let failure = || format!("cannot write {}", path.display());
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).with_context(failure)?;
    }
    write(path, bytes, Readers::Mode(mode)).with_context(failure)
}
