//! `maisecrets gate enter CLIENT SESSION GATE_FOLDER WRAPPER` and `gate check`, which only our own
//! scripts run.
//!
//! The first prints the mark of the call that a shell is about to run, and nothing for the person's own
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
    match words {
        [gate, enter, arguments @ ..] if gate == "gate" && enter == "enter" => {
            Some(print_mark(arguments).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS))
        }
        [gate, check, arguments @ ..] if gate == "gate" && check == "check" => {
            Some(crate::gate::verdict(arguments))
        }
        _ => None,
    }
}

fn print_mark(arguments: &[OsString]) -> Option<()> {
    let [client, session, folder, wrapper] = arguments else { return None };
    let client = Client::with_id(client.to_str()?)?;
    let CallStart::File { line_in, .. } = client.shells().start else { return None };
    // Git Bash has its own spelling of the folder, in which this copy of the binary lies.
    let own = std::env::current_exe().ok().filter(|_| cfg!(windows));
    let folder = own.as_deref().and_then(Path::parent).unwrap_or(Path::new(folder));
    let user_dir = Some(folder.parent()?.into());
    let dirs = Dirs::find_or_do_without(dirs::Options { user_dir, machine_dir: None }).ok()?;
    let line = wrapper.to_str().and_then(line_in);
    match runs::claim(&dirs, client, session.to_str()?, line.as_deref(), Timestamp::now()) {
        Some(mark) => writeln!(io::stdout(), "{mark}").ok(),
        None => Some(()),
    }
}
