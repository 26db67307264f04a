//! Whether Codex ran a call without a network. A command can print anything, so its output is
//! only the reason to look: the proof is in Codex's own files, which its sandbox cannot write.

use std::{fs, path::Path};

use serde_json::Value;
use sys::files;

use super::transcript::last_row;
use crate::{
    history::text,
    tool_input::{CommandInput, input},
    wire::Wire,
};

/// What ssh says in the sandbox, for an address and for a name.
const FAILURES: [&str; 3] = [
    "socket: Operation not permitted", "ssh: connect to host ", "ssh: Could not resolve hostname ",
];
const MAX_RULES_BYTES: usize = 1 << 20;

/// False in any doubt.
pub(super) fn was_cut_off(wire: &Wire<'_>) -> bool {
    let proven = || {
        let output: String = input(wire.tool_response?).ok()?;
        output.lines().find(|line| FAILURES.iter().any(|start| line.starts_with(start)))?;
        let (_, raw) = wire.tool().ok().filter(|(name, _)| *name == "Bash")?;
        let CommandInput { command } = input(raw).ok()?;
        let (transcript, call) = (wire.transcript_path.as_deref()?, wire.tool_use_id.as_deref()?);
        let turn = last_row(transcript, r#""type":"turn_context""#, |_| true)?;
        let home = transcript.ancestors().find(|it| it.ends_with("sessions"))?.parent()?;
        let projects = Path::new(text(&turn, "/payload/cwd")?).ancestors();
        let folders =
            projects.map(|it| it.join(".codex")).chain([home.into(), "/etc/codex".into()]);
        let has_rule = folders.map(|it| it.join("rules")).any(|it| may_have_rule(&it, &command));
        Some(has_no_network(&turn) && stays_inside(transcript, call) && !has_rule)
    };
    proven().unwrap_or(false)
}

/// Under other approval policies, Codex itself repeats a failed call outside the sandbox.
fn has_no_network(turn: &Value) -> bool {
    let network = turn.pointer("/payload/sandbox_policy/network_access");
    matches!(text(turn, "/payload/sandbox_policy/type"), Some("workspace-write" | "read-only"))
        && network.is_none_or(|access| access == false)
        && matches!(text(turn, "/payload/approval_policy"), Some("on-request" | "never"))
}

/// Whether the model asked for no more than the sandbox gives.
fn stays_inside(transcript: &Path, call: &str) -> bool {
    let row = if call.starts_with("exec-") {
        // A call from JavaScript has no row of its own before it ends.
        last_row(transcript, r#""type":"custom_tool_call""#, |it| {
            text(it, "/payload/name") == Some("exec")
        })
    } else {
        last_row(transcript, r#""type":"function_call""#, |it| {
            text(it, "/payload/call_id") == Some(call)
        })
    };
    let Some(row) = row else { return false };
    let arguments = text(&row, "/payload/arguments").and_then(|it| it.parse::<Value>().ok());
    let asked = arguments.map(|it| it.to_string()).or(text(&row, "/payload/input").map(Into::into));
    asked.is_some_and(|it| !it.contains("_escalated") && !it.contains("additional_permissions"))
}

/// A rule that allows a command runs it outside the sandbox. Any that names a word of it may.
fn may_have_rule(folder: &Path, line: &str) -> bool {
    let words = |text: &str| -> Vec<String> {
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        words.map(Into::into).collect()
    };
    let own = words(&format!("{line} bash zsh sh"));
    fs::read_dir(folder).into_iter().flatten().flatten().any(|file| {
        let Ok(Some(rules)) = files::read(&file.path(), MAX_RULES_BYTES) else { return true };
        words(&String::from_utf8_lossy(&rules)).iter().any(|word| own.contains(word))
    })
}
