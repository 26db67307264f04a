//! `maisecrets policy`

use std::process::ExitCode;

use crate::dirs::Dirs;

#[derive(Debug, clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args, _: &Dirs) -> anyhow::Result<ExitCode> {
    anyhow::bail!("this command is not built yet")
}
