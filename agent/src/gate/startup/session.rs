//! What a session's shells need from the hook when the session starts.

use std::{
    env, fs,
    io::{self, Write},
    path::Path,
};

use clients::{
    CallStart, Client, HookEvent,
    setup::{Places, inspect},
    startup::VARIABLES,
    startup::claiming_line,
};
use sys::{
    dirs::{Dirs, gate_folder},
    files,
};

use super::{
    evidence,
    folder::{for_bash, write_scripts},
    own_files::{OWN, write},
};
use crate::ledger;

/// Serves a shell that does not know its session.
const NEWEST: &str = "newest";

/// Also while the gate is off, as it may be turned on later in the session.
pub(crate) fn session_start(dirs: &Dirs, client: Client, event: &HookEvent<'_>) -> io::Result<()> {
    if !client.has_gate() || !(cfg!(unix) || super::is_on(dirs)) {
        return Ok(());
    }
    let (folder, session) = (gate_folder(&dirs.user), &event.session);
    let is_ready = match client.shells().start {
        CallStart::Prefix { .. } => return Ok(()),
        // The line goes first. It is the one thing that no later call can mend.
        CallStart::File { variable, .. } => match env::var_os(variable) {
            Some(file) => {
                let calls = for_bash(&ledger::calls::folder(&dirs.user, session))?;
                let line = claiming_line(&for_bash(&folder)?, client, session, &calls);
                add_line(Path::new(&file), &line)?;
                true
            }
            None => false,
        },
        CallStart::Variables { .. } => {
            let (places, own) = (Places::own(&dirs.home), own_values(dirs, client));
            write(&folder.join(OWN).join(NEWEST), &own)?;
            write(&folder.join(OWN).join(session.replace('/', "_")), &own)?;
            evidence::make_room(&dirs.user);
            inspect::user(client, &places, Some(&event.cwd)).gate.is_none()
        }
    };
    write_scripts(&folder)?;
    evidence::note_start(dirs, client, session, is_ready)
}

/// The person's `BASH_ENV` and `ZDOTDIR`, on a line each.
fn own_values(dirs: &Dirs, client: Client) -> String {
    let configured = (client.shells().own_variables)(&Places::own(&dirs.home));
    let mut lines = String::new();
    for (configured, (variable, ours)) in configured.into_iter().zip(VARIABLES) {
        let mut values = configured.into_iter().chain(env::var(variable));
        let value = values.find(|value| !value.ends_with(ours) && !value.contains('\n'));
        lines += &value.unwrap_or_default();
        lines.push('\n');
    }
    lines
}

/// Other hooks may have written to the file, and so may we before the session was resumed.
fn add_line(file: &Path, line: &str) -> io::Result<()> {
    if fs::read_to_string(file).is_ok_and(|old| old.lines().any(|old| old == line)) {
        return Ok(());
    }
    let mut file = files::private_file().create(true).append(true).open(file)?;
    let length = file.metadata()?.len();
    // Half a line, as a full disk leaves it, would break every command of the session.
    file.write_all(format!("\n{line}\n").as_bytes()).inspect_err(|_| drop(file.set_len(length)))
}
