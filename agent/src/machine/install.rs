//! Carries out the steps that install a policy.

use std::{fs, io, path::PathBuf};

use anyhow::{Result, anyhow};
use policy_schema::{Folder, Label, LabelsFile, Offer, Plan, PlanError, Policy, Step};
use sys::{
    dirs::Dirs,
    files::{self, Readers},
};

use super::access;

const LOCK: &str = "policy.lock";

/// The policy in force after an install, and whether that takes any change.
#[derive(Debug)]
pub(crate) struct Installed {
    pub policy: Policy,
    pub changed: bool,
    /// The offered trust file was older than the machine's, which stays.
    pub kept_trust: bool,
}

/// The labels that an install gives the machine. With `None` it keeps its own.
pub(crate) type NewLabels<'a> = Option<&'a [Label]>;

/// What [`install`] would answer. It writes nothing.
pub(crate) fn preview(dirs: &Dirs, offer: Offer<'_>, labels: NewLabels<'_>) -> Result<Installed> {
    let (folder, labels) = (super::read(dirs), labels.map(LabelsFile::text));
    let Plan { policy, steps } = plan(dirs, &folder, offer, labels.as_deref())?;
    let changed = !steps.is_empty() || hidden(dirs).next().is_some();
    Ok(Installed { policy, changed, kept_trust: folder.keeps_trust(offer) })
}

/// Verifies a policy and puts it in force. A refused one leaves no trace.
pub(crate) fn install(dirs: &Dirs, offer: Offer<'_>, labels: NewLabels<'_>) -> Result<Installed> {
    let previewed = preview(dirs, offer, labels)?;
    if !previewed.changed {
        return Ok(previewed);
    }
    let unwritable = |error: io::Error| {
        let denied = error.kind() == io::ErrorKind::PermissionDenied;
        let hint = if denied { "; run this as the administrator" } else { "" };
        anyhow!("cannot write to {}: {error}{hint}", dirs.machine.display())
    };
    if !dirs.machine.exists() {
        let made = files::private_dir(&dirs.machine).and_then(|()| access::publish(&dirs.machine));
        made.map_err(unwritable)?;
    }
    let _lock = files::lock(&dirs.machine.join(LOCK)).map_err(unwritable)?;
    // Another install may have raised the floor before we had the lock.
    let (folder, labels) = (super::read(dirs), labels.map(LabelsFile::text));
    let Plan { policy, steps } = plan(dirs, &folder, offer, labels.as_deref())?;
    for step in steps {
        match step {
            Step::Write(name, bytes) => {
                files::replace(&dirs.machine.join(name), bytes, Readers::Everyone)
            }
            Step::Remove(name) => fs::remove_file(dirs.machine.join(name)),
        }
        .map_err(unwritable)?;
    }
    hidden(dirs).try_for_each(|path| access::publish(&path)).map_err(unwritable)?;
    Ok(Installed { policy, changed: true, kept_trust: folder.keeps_trust(offer) })
}

fn plan<'a>(
    dirs: &Dirs,
    folder: &'a Folder,
    offer: Offer<'a>,
    labels_file: Option<&'a str>,
) -> Result<Plan<'a>> {
    let mut plan = folder.plan(offer).map_err(|error| match error {
        PlanError::Exposed(_) => {
            anyhow!("{error}; let the administrator alone write {}", dirs.machine.display())
        }
        _ if folder.keeps_trust(offer) => anyhow!(
            "the machine keeps its newer trust file and has no policy for it, and {error}; \
             install a current bundle"
        ),
        _ => error.into(),
    })?;
    // Labels go first, so that a new machine never has the policy without its sections.
    plan.steps.splice(..0, labels_file.and_then(|text| folder.relabel(text)));
    Ok(plan)
}

/// What an administrator's umask keeps from the users' hooks. A moved folder may be one user's.
fn hidden(dirs: &Dirs) -> impl Iterator<Item = PathBuf> {
    ["", Folder::TRUST, Folder::POLICY, Folder::ACCEPTED, Folder::LABELS]
        .into_iter()
        .map(|name| dirs.machine.join(name))
        .filter(|path| !dirs.machine_is_moved() && access::is_hidden(path))
}
