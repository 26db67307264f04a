//! `maisecrets uninstall`

use std::process::ExitCode;

use anyhow::Result;

use super::install::apply;
use crate::{
    clients::{
        Client,
        setup::{self, Places},
    },
    printable,
    sys::dirs::Dirs,
};

/// Take the hook out of Claude Code and Codex
///
/// It removes what `install` added and nothing else. Settings, records and the policy stay.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  maisecrets uninstall\n  sudo maisecrets uninstall --managed")]
pub(super) struct Args {
    /// The registration for every user of this machine (needs an administrator)
    #[arg(long)]
    managed: bool,
    /// Only this client [default: both]
    #[arg(long, ignore_case = true)]
    client: Option<Client>,
}

pub(super) fn run(Args { managed, client }: Args, dirs: &Dirs) -> Result<ExitCode> {
    let places = Places::own(&dirs.home);
    let mut code = ExitCode::SUCCESS;
    for client in client.map_or(Client::ALL.into(), |client| vec![client]) {
        let file = printable(&places.file(client, managed).to_string_lossy());
        match apply(client, setup::uninstall(client, &places, dirs, managed), managed) {
            Some(true) => {
                super::say(&format!("{client}: removed from {file}; restart open sessions"))
            }
            Some(false) => super::say(&format!("{client}: not registered in {file}")),
            None => code = ExitCode::FAILURE,
        }
    }
    Ok(code)
}
