//! The files that commands read and write.

use std::{
    fs::File,
    io::{self, Read, Write},
    path::Path,
};

use anyhow::{Context, Result, bail, ensure};
use policy_schema::{Envelope, MAX_ENVELOPE_BYTES, MAX_TRUST_BYTES, Trust};
use tempfile::NamedTempFile;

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
    if bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii().starts_with(b"{") {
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
    let created = draft(path, bytes, mode).and_then(|file| Ok(file.persist_noclobber(path)?));
    created.map(drop).with_context(|| format!("cannot write {}", path.display()))
}

/// Replaces a file atomically, so that a web server never hands out half of it.
pub(crate) fn replace(path: &Path, bytes: &[u8], mode: u32) -> Result<()> {
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let replaced = draft(&target, bytes, mode).and_then(|file| Ok(file.persist(target)?));
    replaced.map(drop).with_context(|| format!("cannot write {}", path.display()))
}

#[cfg_attr(not(unix), expect(unused_variables, unused_mut))]
fn draft(path: &Path, bytes: &[u8], mode: u32) -> io::Result<NamedTempFile> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    std::fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
    let mut file = builder.tempfile_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file)
}
