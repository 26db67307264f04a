//! `maisecrets settings`

use std::process::ExitCode;

use anyhow::Result;
use jiff::Timestamp;

use crate::{
    audit, printable,
    settings::{self, Request},
    store::rules::Rules,
    sys::dirs::Dirs,
};

/// Show or change your settings
///
/// Keys: ssh_consent, ssh_autonomous_hosts, ssh_host_groups, ssh_grant_hours, ssh_read_profiles,
/// ssh_read_commands, ssh_protected_hosts and ssh_denied_hosts. In Claude Code the same words
/// follow /maisecrets:settings.
#[derive(Debug, clap::Args)]
#[command(
    override_usage = "maisecrets settings [KEY [VALUE | add ITEM | remove ITEM | default]]",
    after_help = "Examples:\n  maisecrets settings ssh_consent on\n  \
        maisecrets settings ssh_autonomous_hosts add ops1\n  \
        maisecrets settings ssh_host_groups lab add ops1 ops2\n  \
        maisecrets settings ssh_read_commands add 'appctl status'"
)]
pub(super) struct Args {
    /// A key, and what to do with it
    #[arg(allow_negative_numbers = true)]
    words: Vec<String>,
}

pub(super) fn run(args: Args, dirs: &Dirs) -> Result<ExitCode> {
    let request = match Request::parse(&args.words.iter().map(String::as_str).collect::<Vec<_>>()) {
        Ok(request) => request,
        Err(problem) => {
            eprintln!("maisecrets: {}", printable(&problem));
            return Ok(ExitCode::from(2));
        }
    };
    let now = Timestamp::now();
    let rules = Rules::load(dirs, now);
    let (shown, entry) = settings::perform(&request, &dirs.user, &rules)?;
    if let Err(error) = audit::record(dirs, &rules.state, now, entry.into_iter().collect()) {
        crate::sys::diagnostics::warn(error.context("the change is made, but its record is not"));
    }
    super::print(&shown)
}
