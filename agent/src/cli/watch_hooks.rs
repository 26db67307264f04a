//! `maisecrets watch-hooks`, which a managed hook leaves behind while a question is open.

use std::process::ExitCode;

use anyhow::Result;
use clients::Client;
use jiff::Timestamp;
use sys::{detach, dirs::Dirs, process::Process};

use crate::hook;

/// Note for how long a client's other hooks may still answer our question
#[derive(Debug, clap::Args)]
#[command(
    hide = true,
    after_help = "Example:\n  maisecrets watch-hooks claude-code 4242 2027-01-01T10:00:00Z SESSION"
)]
pub(super) struct Args {
    /// The client that asks
    client: Client,
    /// The number of its process
    process: u32,
    /// When our own hook ended
    from: Timestamp,
    /// The session with the open question
    session: String,
}

pub(super) fn run(args: &Args, dirs: &Dirs) -> Result<ExitCode> {
    detach::let_go(dirs);
    if let Some(process) = Process::with_number(args.process) {
        hook::watch_after(dirs, args.client, &process, &args.session, args.from)?;
    }
    Ok(ExitCode::SUCCESS)
}
