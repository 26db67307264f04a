//! `maisecrets hook`

use std::{
    ffi::OsString,
    io::{self, Read, Write},
    panic::{self, AssertUnwindSafe},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{Result, anyhow, ensure};
use jiff::Timestamp;
use judge::consent::Registration;

use crate::{
    clients::{self, Client, Output},
    hook::{self, Invocation},
    printable,
    sys::{
        diagnostics,
        dirs::{self, Dirs},
    },
};

const MAX_EVENT_BYTES: usize = 64 << 20;
/// Blocks a tool call in every client and mode.
const BLOCK: u8 = 2;

/// Answer one event from a client (`install` registers this)
///
/// The event comes on stdin and the reply goes to stdout. When it cannot judge a tool call it
/// exits 2, which blocks that call.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  maisecrets hook --client claude-code < event.json")]
pub(super) struct Args {
    /// The client that sends the event
    #[arg(long, ignore_case = true)]
    client: Client,
}

/// The arguments, if they are as `install` registers them. Setting clap up would take a fifth of
/// the hook's time, so it gets only the other forms.
pub(super) fn as_registered(words: &[OsString]) -> Option<(Args, dirs::Options)> {
    let [hook, option, client, folders @ ..] = words else { return None };
    let client = Client::with_id(client.to_str()?)?;
    let mut options = dirs::Options::default();
    for pair in folders.chunks(2) {
        let (slot, folder) = match pair {
            [name, folder] if name == "--user-dir" => (&mut options.user_dir, folder),
            [name, folder] if name == "--machine-dir" => (&mut options.machine_dir, folder),
            _ => return None,
        };
        *slot = Some(
            Some(PathBuf::from(folder)).filter(|folder| folder.is_absolute() && slot.is_none())?,
        );
    }
    (hook == "hook" && option == "--client").then_some((Args { client }, options))
}

/// Without arguments, the caller is a client that is too old to pass them.
pub(super) fn run(args: Option<Args>, options: dirs::Options) -> ExitCode {
    let mut event = Vec::with_capacity(8192);
    let read = io::stdin().take(MAX_EVENT_BYTES as u64 + 1).read_to_end(&mut event);
    let answered = panic::catch_unwind(AssertUnwindSafe(|| {
        read?;
        ensure!(event.len() <= MAX_EVENT_BYTES, "the event is larger than 64 MiB");
        answer(args.as_ref(), options, &event)
    }));
    let error = match answered.unwrap_or_else(|_| Err(anyhow!("an internal error"))) {
        Ok(code) => return code,
        Err(error) => printable(&format!("{error:#}")),
    };
    if clients::may_be_tool_call(&event) {
        return block(&format!("maisecrets could not judge this call, so it did not run: {error}"));
    }
    diagnostics::warn(error);
    ExitCode::SUCCESS
}

fn answer(args: Option<&Args>, options: dirs::Options, event: &[u8]) -> Result<ExitCode> {
    let registration =
        if options.user_dir.is_some() { Registration::User } else { Registration::Managed };
    let run = Invocation {
        client: args.map_or(Client::WITHOUT_ARGS, |args| args.client),
        registration,
        without_args: args.is_none(),
        dirs: &Dirs::find_or_do_without(options)?,
        now: Timestamp::now(),
    };
    Ok(match hook::handle(run, event)? {
        Output::Stdout(reply) => {
            io::stdout().write_all(reply.as_bytes()).map(|()| ExitCode::SUCCESS)?
        }
        Output::Block(reason) => block(&reason),
    })
}

fn block(reason: &str) -> ExitCode {
    // The exit code blocks, whether or not anyone reads the reason.
    let _ = writeln!(io::stderr(), "{reason}");
    ExitCode::from(BLOCK)
}
