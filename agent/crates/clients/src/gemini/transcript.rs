//! The tool calls in Gemini CLI's transcript. A message's row is written again whenever it grows.

use std::path::Path;

use jiff::Timestamp;
use records::Ending;
use serde_json::Value;

use super::{DIALECT, SHELL_TOOL, events, gate::own_line, reply::NOBODY_TO_ASK};
use crate::history::{PastLine, PastSession, rows_with, text};

fn tool_calls(row: &Value) -> impl DoubleEndedIterator<Item = &Value> {
    let calls = row.get("toolCalls").filter(|_| text(row, "/type") == Some("gemini"));
    calls.and_then(Value::as_array).into_iter().flatten()
}

fn shell_line(call: &Value) -> Option<&str> {
    text(call, "/args/command").filter(|_| text(call, "/name") == Some(SHELL_TOOL)).map(own_line)
}

fn time(call: &Value) -> Option<Timestamp> {
    text(call, "/timestamp")?.parse().ok()
}

pub(super) fn lines(row: &Value, session: &mut PastSession) -> Vec<PastLine> {
    if let Some(id) = text(row, "/sessionId").filter(|_| row.get("projectHash").is_some()) {
        session.id = id.into();
    }
    let past = |call: &Value| {
        let mcp = events::mcp_by_name(text(call, "/name")?, call.get("args")?.clone());
        Some(PastLine {
            id: text(call, "/id").unwrap_or_default().into(),
            session: session.clone(),
            time: time(call),
            line: mcp.as_ref().map(|it| it.shown()).or_else(|| shell_line(call).map(Into::into))?,
            dialect: DIALECT,
            mcp,
        })
    };
    tool_calls(row).filter_map(past).collect()
}

pub(super) fn ending(path: &Path, offset: u64, id: &str) -> Option<(Ending, Option<Timestamp>)> {
    let is_it = |call: &&Value| match (shell_line(call), text(call, "/name"), call.get("args")) {
        (Some(line), ..) => crate::is_id_of(id, line),
        (_, Some(tool), Some(input)) => crate::is_id_of(id, &events::subject(tool, input)),
        _ => false,
    };
    rows_with(path, offset, "\"toolCalls\"").find_map(|row| {
        let call = tool_calls(&row).rfind(is_it)?;
        let told = |key| text(call, &format!("/result/0/functionResponse/response/{key}"));
        let error = told("error").unwrap_or_default();
        let ending = match text(call, "/status")? {
            "success" => Ending::Ran(told("output").and_then(events::exit_code)),
            "cancelled" if error.contains("User denied") => Ending::Declined,
            "error" if error.contains(NOBODY_TO_ASK) => Ending::Unattended,
            "error" if error.starts_with("Tool execution ") => Ending::Refused,
            // It may have been interrupted while it ran.
            _ => return None,
        };
        Some((ending, time(call)))
    })
}
