//! The certificates and headers that come with a policy, and go into the machine folder.

use std::{fs, io, path::Path};

use anyhow::{Context, Result};
use policy_schema::{Envelope, MAX_NAMED_FILE_BYTES, Policy};
use sys::{
    dirs::Dirs,
    files::{self, Readers},
};

use super::access;

/// A file that the machine lacks, or has in another version.
pub(crate) struct DueFile<'a> {
    /// Within the machine folder.
    path: &'a Path,
    bytes: Vec<u8>,
}

/// The files in `source`, each named by its key, that the policy in force needs. An offer that a
/// newer policy has overtaken only fills gaps, as its token or certificate may be out of date.
pub(crate) fn due_files<'a>(
    dirs: &Dirs,
    source: &Path,
    signed_offer: &[u8],
    in_force: &'a Policy,
) -> Result<Vec<DueFile<'a>>> {
    let offered = Policy::parse(&Envelope::parse(signed_offer)?.payload)?;
    let mut due = Vec::new();
    for file in in_force.named_files() {
        if !file.can_be_installed() || !offered.named_files().contains(&file) {
            continue;
        }
        let given = source.join(file.key);
        let bytes = files::read(&given, MAX_NAMED_FILE_BYTES)
            .with_context(|| format!("cannot read {}", given.display()))?;
        let Some(bytes) = bytes else { continue };
        let target = dirs.machine.join(file.path);
        let is_due = match files::read(&target, MAX_NAMED_FILE_BYTES).ok().flatten() {
            Some(present) => offered == *in_force && present != bytes,
            None => true,
        };
        if is_due {
            due.push(DueFile { path: file.path, bytes });
        }
    }
    Ok(due)
}

impl DueFile<'_> {
    /// Every user can read it, because the sender of records runs as the user.
    pub(crate) fn install(&self, dirs: &Dirs) -> Result<()> {
        let target = dirs.machine.join(self.path);
        let write = || -> io::Result<()> {
            let mut folder = dirs.machine.clone();
            for part in self.path.parent().into_iter().flatten() {
                folder.push(part);
                if !folder.exists() {
                    fs::create_dir(&folder)?;
                    access::publish(&folder)?;
                }
            }
            files::replace(&target, &self.bytes, Readers::Everyone)
        };
        write().with_context(|| format!("cannot write {}", target.display()))
    }
}
