//! Whether each client's newest session really had the gate, for `doctor`.
//!
//! A shell that gets the gate leaves a sign: an empty file that is named for its session.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{exports, session};
use crate::{
    clients::{CallStart, Client, EventKind, HookEvent, setup::Places},
    gate::{self, journal},
    sys::{dirs::Dirs, files},
};

const SIGN: &str = "shell";

/// What the hook found after a session's latest shell call.
#[derive(PartialEq, Serialize, Deserialize)]
struct Finding {
    session: String,
    /// `None` where a sandbox may have kept the shell from leaving its sign.
    had_gate: Option<bool>,
}

/// Looks for the sign of a shell that has just run while the gate was on.
pub(crate) fn after_call(dirs: &Dirs, client: Client, event: &HookEvent<'_>) -> io::Result<()> {
    let (shells, session) = (client.shells(), event.session.clone());
    let lacks_our_line = || {
        matches!(shells.start, CallStart::File { .. })
            && !session::own_file(&dirs.user, &session).exists()
    };
    let had_gate = if has_sign(&dirs.user, client, &session) {
        Some(true)
    } else if lacks_our_line() || (shells.could_leave_note)(&Places::own(&dirs.home), event) {
        // Variables leave no sign, but the client tells which line it has run.
        let EventKind::ToolResult(result) = &event.kind else { return Ok(()) };
        Some(result.line().is_some_and(|line| exports::strip(&dirs.user, &line).is_some()))
    } else {
        None
    };
    let (file, finding) = (finding_file(&dirs.user, client), Finding { session, had_gate });
    if crate::sys::notes::load(&file).as_ref() == Some(&finding) {
        return Ok(());
    }
    crate::sys::notes::save(&file, &finding)
}

/// Whether the newest session that ran a command had the gate, and when that was found. `None`
/// when there was no such session, or its sandbox hides the answer.
pub(crate) fn last_session(user_dir: &Path, client: Client) -> Option<(bool, Timestamp)> {
    let file = finding_file(user_dir, client);
    let finding: Finding = crate::sys::notes::load(&file)?;
    let time = fs::metadata(file).ok()?.modified().ok()?.try_into().ok()?;
    // The shell of a background call may start after the hook has looked.
    let had_gate = has_sign(user_dir, client, &finding.session) || finding.had_gate?;
    Some((had_gate, time))
}

/// A sandboxed shell cannot make the folder for its sign without starting a process.
pub(super) fn make_room(user_dir: &Path) {
    for folder in journal::note_folders(user_dir) {
        // The other folder may do.
        let _ = files::private_dir(&folder);
    }
}

fn has_sign(user_dir: &Path, client: Client, session: &str) -> bool {
    let name = format!("{}.{session}.{SIGN}", client.id());
    journal::note_folders(user_dir).iter().any(|folder| folder.join(&name).exists())
}

fn finding_file(user_dir: &Path, client: Client) -> PathBuf {
    gate::folder(user_dir).join("seen").join(client.id())
}
