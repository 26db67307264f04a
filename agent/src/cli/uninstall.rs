//! `maisecrets uninstall`

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use clients::{
    Client,
    setup::{self, Places, inspect},
};
use judge::text::printable;
use sys::dirs::Dirs;

use super::install::apply;
use crate::{doctor::users::User, gate::startup, person, values};

const DETAILS: &str = "It removes what `install` added and nothing else. Settings, records, values and the policy stay.";

const REMOVE_VALUES: &str = "`maisecrets value remove --all`";

fn about() -> String {
    format!("Take the hook out of {}", Client::names())
}

#[derive(Debug, clap::Args)]
#[command(about = about(), long_about = format!("{}\n\n{DETAILS}", about()))]
#[command(after_help = "Examples:\n  maisecrets uninstall\n  sudo maisecrets uninstall --managed")]
pub(super) struct Args {
    /// The registration for every user of this machine (needs an administrator)
    #[arg(long)]
    managed: bool,
    /// Only this client [default: all]
    #[arg(long, ignore_case = true)]
    client: Option<Client>,
}

pub(super) fn run(Args { managed, client }: Args, dirs: &Dirs) -> Result<ExitCode> {
    person::must_do("uninstalling", dirs)?;
    let places = Places::own(&dirs.home);
    // A registration may name another user folder than our options do.
    let named = Client::all().filter_map(|client| inspect::user(client, &places, None).user_dir);
    let user_dirs: Vec<PathBuf> =
        named.chain([dirs.user.clone()]).chain(startup::user_dir_in_ssh(&dirs.home)).collect();
    let (mut code, mut removed) = (ExitCode::SUCCESS, Vec::new());
    for client in Client::all().filter(|other| client.is_none_or(|client| client == *other)) {
        let file = printable(&places.file(client, managed).to_string_lossy());
        match apply(client, setup::uninstall(client, &places, dirs, managed), managed) {
            Some(true) => {
                removed.push(client);
                super::say(&format!("{client}: removed from {file}; restart open sessions"));
                if let Some(leftovers) = client.managed_leftovers()
                    && managed
                {
                    super::say(&format!("{client}: {leftovers}"));
                }
            }
            Some(false) => super::say(&format!("{client}: not registered in {file}")),
            None => code = ExitCode::FAILURE,
        }
    }
    if managed {
        super::prepare::for_each_user(dirs);
        // A collector that is down must not hold up the removal of a package.
        if !removed.is_empty()
            && let Err(error) = crate::doctor::report_removal(dirs, &removed)
        {
            super::say(&printable(&format!("The record of this removal was not sent: {error:#}")));
        }
        super::say(&format!("Each user's stored values stay, until they run {REMOVE_VALUES}"));
    } else {
        mention_values(dirs);
        let others_need_gate = client.is_some() && User::own(dirs).has_agent_for_the_gate();
        if !inspect::is_registered(&places) && !others_need_gate {
            for user in user_dirs {
                super::prepare::remove(&Dirs { user, ..dirs.clone() })?;
            }
        }
    }
    Ok(code)
}

/// Without the hook, nothing hides them from an agent or deletes them when they expire.
fn mention_values(dirs: &Dirs) {
    let count = match values::store::placeholders(&dirs.user).len() {
        0 => return,
        1 => "1 stored value stays".into(),
        count => format!("{count} stored values stay"),
    };
    let folder = printable(&dirs.user.to_string_lossy());
    super::say(&format!("{count} in {folder}; to delete all, run {REMOVE_VALUES}"));
}
