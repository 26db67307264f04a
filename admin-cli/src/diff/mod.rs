//! `maisecrets-admin diff`

mod changes;

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;

use crate::files;

/// Say in words what changes between two policies, and mark what gets looser
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  maisecrets-admin diff policy.signed.json policy.toml")]
pub(crate) struct Args {
    /// A policy, or a signed file; signatures are not checked
    old: PathBuf,
    /// The same, for the one that follows it
    new: PathBuf,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let (old, new) = (files::read_policy(&args.old)?, files::read_policy(&args.new)?);
    let changes = changes::between(&old, &new);
    for change in &changes {
        say!("{:8}{}", if change.looser { "LOOSER" } else { "" }, change.text);
    }
    if changes.is_empty() {
        say!("No changes");
    } else if new.name == old.name && new.serial <= old.serial {
        say!("A machine that has serial {} refuses this policy: raise `serial`", old.serial);
    }
    Ok(ExitCode::SUCCESS)
}
