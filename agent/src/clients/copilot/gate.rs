//! Which of Copilot CLI's calls are led to the gate.

use super::{CLIENT, SETTINGS, switches::read_settings};
use crate::clients::{
    CallStart, EventKind, HookEvent, Tool,
    history::rows_with,
    setup::{Places, inspect::is},
    shells::Shells,
};

pub(super) const SHELLS: Shells =
    Shells { start: CallStart::Prefix { is_wanted }, could_leave_note };

fn is_wanted(event: &HookEvent<'_>) -> bool {
    let is_posix =
        |shell: &crate::clients::Shell<'_>| shell.dialect == judge::shell::Dialect::Posix;
    matches!(&event.kind, EventKind::Tool(Tool::Shell(shell)) if is_posix(shell))
        && allows_all(event)
}

/// In any other mode, the client would ask about the command that we put before the line.
fn allows_all(event: &HookEvent<'_>) -> bool {
    let rows = event.transcript.iter();
    let last = rows.flat_map(|path| rows_with(path, 0, "\"session.permissions_changed\"")).last();
    last.is_some_and(|row| is(&row, "/data/allowAllPermissions", true))
}

fn could_leave_note(places: &Places, event: &HookEvent<'_>) -> bool {
    let settings = read_settings(&places.folder(CLIENT).join(SETTINGS));
    allows_all(event) && !is(&settings, "/sandbox/enabled", true)
}
