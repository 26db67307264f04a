//! `maisecrets settings`

use std::process::ExitCode;

use anyhow::Result;
use clients::{Client, setup::inspect};
use jiff::Timestamp;
use judge::text::printable;
use policy_schema::Key;
use sys::dirs::Dirs;

use crate::{
    audit,
    doctor::users::User,
    gate::startup,
    settings::{self, SettingsCommand},
    store::rules::Rules,
};

const ABOUT: &str = "Show or change your settings";

#[derive(Debug, clap::Args)]
#[command(
    about = ABOUT,
    long_about = long_about(),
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

fn long_about() -> String {
    let [keys @ .., last] = Key::ALL.map(Key::as_str);
    format!(
        "{ABOUT}\n\nKeys: {} and {last}. In Claude Code the same words follow /maisecrets:settings.",
        keys.join(", ")
    )
}

pub(super) fn run(args: Args, dirs: &Dirs) -> Result<ExitCode> {
    let command =
        match SettingsCommand::parse(&args.words.iter().map(String::as_str).collect::<Vec<_>>()) {
            Ok(command) => command,
            Err(problem) => {
                eprintln!("maisecrets: {}", printable(&problem));
                return Ok(ExitCode::from(2));
            }
        };
    let mut shown = perform(&command, dirs)?;
    // The ssh configuration changes only for a user folder that a client uses.
    let is_used = || Client::all().any(|client| inspect::uses_folder(client, dirs));
    if (startup::is_on(dirs) || is_used() || switches_gate_of_other_agents(&command, dirs))
        && let Some(said) = super::prepare::refresh(dirs)
    {
        shown = format!("{shown}\n{said}");
    }
    super::print(&shown)
}

/// No hook sets the gate up for them. Other commands must not undo an `uninstall`.
fn switches_gate_of_other_agents(command: &SettingsCommand, dirs: &Dirs) -> bool {
    matches!(command, SettingsCommand::Edit(edit) if [Key::Consent, Key::Gate].contains(&edit.key))
        && Dirs::find(Default::default()).is_ok_and(|usual| usual.user == dirs.user)
        && User::own(dirs).has_agent_for_the_gate()
}

/// Carries a command out, puts a change on record, and gives what to show.
pub(super) fn perform(command: &SettingsCommand, dirs: &Dirs) -> Result<String> {
    let now = Timestamp::now();
    let rules = Rules::load(dirs, now);
    let (shown, entry) = settings::perform(command, dirs, &rules)?;
    if let Err(error) = audit::record(dirs, &rules.state, now, entry.into_iter().collect()) {
        sys::diagnostics::warn(error.context("the change is made, but its record is not"));
    }
    Ok(shown)
}
