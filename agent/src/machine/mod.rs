//! The machine folder: the trust file and the signed policy.

mod access;
mod failure;
mod install;
mod named_files;
mod update;

use std::{fs, io, path::Path};

use jiff::Timestamp;
use policy_schema::{Folder, Found, Label, LabelsFile, MAX_ENVELOPE_BYTES, MAX_TRUST_BYTES, State};

pub(crate) use failure::UpdateFailure;
pub(crate) use install::{Installed, install, preview};
pub(crate) use named_files::due_files;
pub(crate) use update::update;

use sys::{dirs::Dirs, files, identity};

/// The state of the machine's policy. Every fault is a state, so this cannot fail.
pub(crate) fn load(dirs: &Dirs, now: Timestamp) -> State {
    let mut folder = read(dirs);
    // Files read on both sides of an install do not fit together, though each set is sound.
    for _ in 0..3 {
        let state = folder.assess_for(identity::account, now);
        if !matches!(state, State::Broken { .. }) {
            return state;
        }
        let again = read(dirs);
        if again == folder {
            return state;
        }
        folder = again;
    }
    folder.assess_for(identity::account, now)
}

/// The machine's labels, or why they do not count.
pub(crate) fn labels(dirs: &Dirs) -> Result<Vec<Label>, String> {
    read(dirs).own_labels()
}

fn read(dirs: &Dirs) -> Folder {
    let exposed = match fs::metadata(&dirs.machine) {
        Ok(metadata) => access::exposed(dirs, &dirs.machine, &metadata),
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Folder::default(),
        // Each file then fails in the same way, and says so.
        Err(_) => None,
    };
    let find = |name, limit| find(dirs, &dirs.machine.join(name), limit);
    Folder {
        exposed,
        trust: find(Folder::TRUST, MAX_TRUST_BYTES),
        // Before the policy, which it is about to become.
        staged: find(Folder::STAGED, MAX_ENVELOPE_BYTES),
        policy: find(Folder::POLICY, MAX_ENVELOPE_BYTES),
        accepted: find(Folder::ACCEPTED, MAX_ENVELOPE_BYTES),
        labels: find(Folder::LABELS, LabelsFile::MAX_BYTES),
    }
}

fn find(dirs: &Dirs, path: &Path, limit: usize) -> Found {
    let found = files::open(path).and_then(|file| {
        let exposed = access::exposed(dirs, path, &file.metadata()?);
        Ok(Found::Read { bytes: files::read_all(file, limit)?, exposed })
    });
    match found {
        Ok(found) => found,
        // A link that leads nowhere is a fault, not an administrator's wish to manage nothing.
        Err(error) if error.kind() == io::ErrorKind::NotFound && !path.is_symlink() => {
            Found::Missing
        }
        Err(error) => Found::Unreadable(error.to_string()),
    }
}
