//! How Codex starts the shell of a call.

use std::path::Path;

use serde_json::Value;

use super::transcript::last_row;
use crate::{CallStart, HookEvent, setup::Places, shells::Shells};

pub(super) const SHELLS: Shells = Shells {
    start: CallStart::Variables {
        session: "CODEX_SESSION_ID",
        call: "CODEX_TOOL_CALL_ID",
        launcher: "/shell_snapshots/",
    },
    could_leave_note,
    own_variables: super::startup::own,
    may_refuse_prefix: false,
};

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
    let turn = last_row(transcript, r#""type":"turn_context""#, |_| true)?;
    turn.pointer("/payload/sandbox_policy").cloned()
}
