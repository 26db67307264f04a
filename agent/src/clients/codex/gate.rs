//! How Codex starts the shell of a call.

use std::{
    io::{Seek, SeekFrom},
    path::Path,
};

use memchr::memmem;
use serde_json::Value;

use crate::{
    clients::{CallStart, HookEvent, setup::Places, shells::Shells},
    sys::files,
};

pub(super) const SHELLS: Shells = Shells {
    start: CallStart::Variables {
        session: "CODEX_SESSION_ID",
        call: "CODEX_TOOL_CALL_ID",
        launcher: "/shell_snapshots/",
    },
    could_leave_note,
};

/// How much of a transcript's end is searched for the start of the turn.
const TAIL: usize = 1 << 20;

fn could_leave_note(_places: &Places, event: &HookEvent<'_>) -> bool {
    let Some(sandbox) = event.transcript.as_deref().and_then(sandbox_of_turn) else {
        return false;
    };
    match sandbox.get("type").and_then(Value::as_str) {
        Some("danger-full-access") => true,
        Some("workspace-write") => sandbox.get("exclude_slash_tmp") != Some(&Value::Bool(true)),
        _ => false,
    }
}

fn sandbox_of_turn(transcript: &Path) -> Option<Value> {
    let mut file = files::open(transcript).ok()?;
    let start = file.metadata().ok()?.len().saturating_sub(TAIL as u64);
    file.seek(SeekFrom::Start(start)).ok()?;
    let tail = files::read_all(file, 2 * TAIL).ok()?;
    let mut rows = tail.rsplit(|byte| *byte == b'\n');
    let row = rows.find(|row| memmem::find(row, br#""type":"turn_context""#).is_some())?;
    serde_json::from_slice::<Value>(row).ok()?.pointer("/payload/sandbox_policy").cloned()
}
