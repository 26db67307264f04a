//! `maisecrets gate enter CLIENT SESSION GATE_FOLDER WRAPPER`, which only our start-up scripts run.
//!
//! It prints the mark of the call that a shell is about to run, and nothing for the person's own
//! command. It runs before every command, so it does without clap.

use std::{
    ffi::OsString,
    io::{self, Write},
    path::Path,
    process::ExitCode,
};

use jiff::Timestamp;

use crate::{
    clients::{CallStart, Client},
    gate::runs,
    sys::dirs::{self, Dirs},
};

/// `None` when the arguments are those of another command. After a failure, the script takes the
/// shell for the agent's.
pub(super) fn run(words: &[OsString]) -> Option<ExitCode> {
    let [gate, enter, arguments @ ..] = words else { return None };
    if gate != "gate" || enter != "enter" {
        return None;
    }
    Some(print_mark(arguments).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS))
}

fn print_mark(arguments: &[OsString]) -> Option<()> {
    let [client, session, folder, wrapper] = arguments else { return None };
    let client = Client::with_id(client.to_str()?)?;
    let CallStart::File { line_in, .. } = client.shells().start else { return None };
    let user_dir = Some(Path::new(folder).parent()?.into());
    let dirs = Dirs::find_or_do_without(dirs::Options { user_dir, machine_dir: None }).ok()?;
    let line = wrapper.to_str().and_then(line_in);
    match runs::claim(&dirs, client, session.to_str()?, line.as_deref(), Timestamp::now()) {
        Some(mark) => writeln!(io::stdout(), "{mark}").ok(),
        None => Some(()),
    }
}
