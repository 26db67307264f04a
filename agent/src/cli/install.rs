//! `maisecrets install`

use std::{env, io, path::PathBuf, process::ExitCode};

use anyhow::{Context, Result, ensure};
use judge::text::join;

use crate::{
    clients::{
        Client,
        setup::{self, Installation, Places, SetupPlan},
    },
    printable,
    sys::dirs::Dirs,
};

const DETAILS: &str =
    "Every other setting of the clients stays as it is. Run it again after moving the binary.";

fn about() -> String {
    format!("Register the hook with {}", Client::names(" and "))
}

#[derive(Debug, clap::Args)]
#[command(about = about(), long_about = format!("{}\n\n{DETAILS}", about()))]
#[command(after_help = "Examples:\n  maisecrets install\n  sudo maisecrets install --managed")]
pub(super) struct Args {
    /// For every user of this machine, in settings that they cannot change (needs an administrator)
    #[arg(long)]
    managed: bool,
    /// Only this client [default: those found; with --managed, both]
    #[arg(long, ignore_case = true)]
    client: Option<Client>,
    /// Switch off all hooks of users and projects, so that none can answer our question or change
    /// a command after us. Later installs keep the choice
    #[arg(long, requires = "managed", value_name = "BOOL")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    only_managed_hooks: Option<bool>,
}

pub(super) fn run(args: Args, dirs: &Dirs) -> Result<ExitCode> {
    let Args { managed, client, only_managed_hooks } = args;
    let places = Places::own(&dirs.home);
    let wanted =
        |other: &Client| client.map_or_else(|| managed || places.has(*other), |c| c == *other);
    let clients: Vec<_> = Client::all().filter(wanted).collect();
    ensure!(
        !clients.is_empty(),
        "found neither {}; name one with --client {}",
        Client::names(" nor "),
        join(Client::all().map(Client::id), " or --client ")
    );
    let installation =
        Installation { binary: &binary(managed)?, dirs, managed, only_managed_hooks };
    let mut registered = Vec::new();
    for &client in &clients {
        if let Some(changed) = apply(client, setup::install(client, &places, installation), managed)
        {
            let file = printable(&places.file(client, managed).to_string_lossy());
            super::say(&format!(
                "{client}: {}registered in {file}",
                if changed { "" } else { "already " }
            ));
            registered.push(client);
        }
    }
    if !registered.is_empty() {
        super::say("\nNext:");
        next_steps(&registered, managed).iter().for_each(|step| super::say(&format!("  {step}")));
    }
    Ok(if registered == clients { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Carries out one client's plan. A failure is reported, and does not stop the other clients'.
pub(super) fn apply(client: Client, plan: Result<SetupPlan>, managed: bool) -> Option<bool> {
    let plan = plan.map_err(|error| format!("{error:#}. Nothing was changed for {client}."));
    let done = plan.and_then(|plan| {
        plan.apply().map_err(|error| {
            let cause = error.downcast_ref::<io::Error>().map(io::Error::kind);
            let denied = managed && cause == Some(io::ErrorKind::PermissionDenied);
            format!("{error:#}{}", if denied { "; run this as an administrator" } else { "" })
        })
    });
    done.inspect_err(|message| eprintln!("maisecrets: {}", printable(message))).ok()
}

/// A package manager's link on the PATH outlasts the versioned file that it leads to.
fn binary(managed: bool) -> Result<PathBuf> {
    let this = env::current_exe().context("cannot find the maisecrets binary")?;
    let link = which::which("maisecrets").ok().filter(|link| {
        !managed && link.is_symlink() && link.canonicalize().ok() == this.canonicalize().ok()
    });
    Ok(link.unwrap_or(this))
}

fn next_steps(clients: &[Client], managed: bool) -> Vec<&'static str> {
    let (first, last) = if managed {
        (
            "Install the signed policy: maisecrets policy install FILE",
            "Check the machine: maisecrets doctor --all-users",
        )
    } else {
        (
            "Turn the questions on: maisecrets settings ssh_consent on",
            "Restart open sessions, then check: maisecrets doctor",
        )
    };
    let advice = clients.iter().filter_map(|client| client.advice(managed));
    [first].into_iter().chain(advice).chain([last]).collect()
}
