//! Copilot CLI's transcripts: `session-state/ID/events.jsonl`, with the rows of its subagents.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use judge::ssh::McpCall;
use records::Ending;
use serde_json::Value;
use shell::Dialect;

use super::{CLIENT, mcp, tools};
use crate::{
    history::{self, PastLine, PastSession, rows_with, text},
    setup::Places,
};

const CALL: &str = "tool.execution_start";
/// A call's row may be written just before our hook runs.
const LOOK_BACK: u64 = 1 << 20;

pub(super) fn path(places: &Places, session: &str) -> Option<PathBuf> {
    let is_plain = session.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    is_plain.then(|| history::folder(CLIENT, places).join(session).join("events.jsonl"))
}

pub(super) fn ending(path: &Path, offset: u64, call: &str) -> Option<(Ending, Option<Timestamp>)> {
    let id_if_same = |row: Value| {
        let data = row.get("data").filter(|_| text(&row, "/type") == Some(CALL))?;
        let subject = tools::subject_of(text(data, "/toolName")?, data.get("arguments")?.clone());
        text(data, "/toolCallId").filter(|_| crate::is_id_of(call, &subject)).map(String::from)
    };
    let rows = rows_with(path, offset.saturating_sub(LOOK_BACK), CALL);
    let ids: Vec<_> = rows.filter_map(id_if_same).collect();
    rows_with(path, offset, "complete")
        .filter(|row| ids.iter().any(|id| text(row, "/data/toolCallId") == Some(id)))
        .find_map(|row| Some((ending_in(&row)?, time(&row))))
}

fn ending_in(row: &Value) -> Option<Ending> {
    match text(row, "/type")? {
        "permission.completed" => match text(row, "/data/result/kind")? {
            "denied-interactively-by-user" | "cancelled" => Some(Ending::Declined),
            "denied-no-approval-rule-and-could-not-request-from-user" => Some(Ending::Unattended),
            kind => kind.starts_with("denied").then_some(Ending::Refused),
        },
        "tool.execution_complete" => Some(match text(row, "/data/error/code") {
            Some("rejected") => Ending::Declined,
            Some("denied") => Ending::Refused,
            _ => {
                let code = row.pointer("/data/shellExecution/exitCode").and_then(Value::as_i64);
                Ending::Ran(code.and_then(|code| code.try_into().ok()))
            }
        }),
        _ => None,
    }
}

fn time(row: &Value) -> Option<Timestamp> {
    text(row, "/timestamp")?.parse().ok()
}

pub(super) fn lines(row: &Value, session: &mut PastSession) -> Vec<PastLine> {
    match text(row, "/type") {
        Some(CALL) => return Vec::from_iter(line(row, session)),
        Some("session.start" | "session.resume" | "session.context_changed") => {
            if let Some(id) = text(row, "/data/sessionId") {
                session.id = id.into();
            }
            if let Some(cwd) = text(row, "/data/context/cwd").or(text(row, "/data/cwd")) {
                session.cwd = cwd.into();
            }
        }
        _ => {}
    }
    Vec::new()
}

fn line(row: &Value, session: &PastSession) -> Option<PastLine> {
    let data = row.get("data")?;
    let (name, args) = (text(data, "/toolName")?, data.get("arguments")?);
    let (line, dialect, mcp) = match tools::dialect(name) {
        Some(dialect) => (text(args, "/command")?.into(), dialect, None),
        None => {
            let server = Vec::from_iter(text(data, "/mcpServerName").map(String::from));
            let call = McpCall::of(&mcp::shared_name(name, &server), args.clone())?;
            (call.shown(), Dialect::Posix, Some(call))
        }
    };
    // The row's own id, as a model may give calls of different sessions the same one.
    let id = text(row, "/id").unwrap_or_default().into();
    Some(PastLine { id, session: session.clone(), time: time(row), line, dialect, mcp })
}
