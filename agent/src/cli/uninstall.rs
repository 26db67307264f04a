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

const DETAILS: &str =
    "It removes what `install` added and nothing else. Settings, records and the policy stay.";

fn about() -> String {
    format!("Take the hook out of {}", Client::names(" and "))
}

#[derive(Debug, clap::Args)]
#[command(about = about(), long_about = format!("{}\n\n{DETAILS}", about()))]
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
    for client in Client::all().filter(|other| client.is_none_or(|client| client == *other)) {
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
