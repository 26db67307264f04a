//! The shell lines in Codex's transcript.

use std::{
    io::{Seek, SeekFrom},
    path::Path,
};

use jiff::Timestamp;
use judge::ssh::McpCall;
use memchr::memmem;
use records::Ending;
use reqwest::Url;
use serde_json::Value;
use sys::files;

use crate::history::{PastLine, PastSession, rows_with, text};

/// How much of a transcript's end is searched for a row of the running turn.
const TAIL: usize = 1 << 20;

/// The latest row that holds `sign` and is `wanted`.
pub(super) fn last_row(
    transcript: &Path,
    sign: &str,
    wanted: impl Fn(&Value) -> bool,
) -> Option<Value> {
    let mut file = files::open(transcript).ok()?;
    let start = file.metadata().ok()?.len().saturating_sub(TAIL as u64);
    file.seek(SeekFrom::Start(start)).ok()?;
    let tail = files::read_all(file, 2 * TAIL).ok()?;
    let rows = tail.rsplit(|byte| *byte == b'\n');
    let rows = rows.filter(|row| memmem::find(row, sign.as_bytes()).is_some());
    rows.filter_map(|row| serde_json::from_slice(row).ok()).find(wanted)
}

pub(super) fn ending(path: &Path, offset: u64, call: &str) -> Option<(Ending, Option<Timestamp>)> {
    let row = rows_with(path, offset, call).find(|row| {
        text(row, "/payload/type") == Some("item_completed")
            && text(row, "/payload/item/type") == Some("CommandExecution")
            && text(row, "/payload/item/id") == Some(call)
    })?;
    let code = row.pointer("/payload/item/exit_code").and_then(Value::as_i64);
    let ending = match text(&row, "/payload/item/status") {
        // The question was Codex's own, or one of its rules forbade it.
        Some("declined") => Ending::Refused,
        _ => Ending::Ran(code.and_then(|code| code.try_into().ok()).filter(|code| *code >= 0)),
    };
    Some((ending, text(&row, "/timestamp").and_then(|time| time.parse().ok())))
}

pub(super) fn lines(row: &Value, session: &mut PastSession) -> Vec<PastLine> {
    Vec::from_iter(
        line(row, session).or_else(|| line_from_code(row, session)).or_else(|| mcp(row, session)),
    )
}

/// The use of an ssh MCP tool: by the model itself, or from its JavaScript.
fn mcp(row: &Value, session: &PastSession) -> Option<PastLine> {
    let payload = row.get("payload")?;
    let (id, mcp) = if let Some(item) = payload.get("item") {
        let id = text(item, "/id").filter(|id| id.starts_with("exec-"))?;
        let name = format!("mcp__{}__{}", text(item, "/server")?, text(item, "/tool")?);
        (id, McpCall::of(&name, item.get("arguments")?.clone())?)
    } else {
        let name = match (text(payload, "/namespace"), text(payload, "/name")?) {
            (Some(server), tool) => format!("{}__{tool}", server.trim_end_matches('_')),
            (None, name) => name.into(),
        };
        let input = text(payload, "/arguments")?.parse().unwrap_or_default();
        (text(payload, "/call_id")?, McpCall::of(&name, input)?)
    };
    Some(PastLine {
        id: id.into(),
        session: session.clone(),
        time: text(row, "/timestamp").and_then(|time| time.parse().ok()),
        line: mcp.shown(),
        dialect: super::DIALECT,
        mcp: Some(mcp),
    })
}

/// Newer models call the shell from JavaScript, so only the row of what ran has the line.
fn line_from_code(row: &Value, session: &PastSession) -> Option<PastLine> {
    let item = row.pointer("/payload/item")?;
    // A direct call has such a row too, under the id of the call, which is counted already.
    let id = text(item, "/id").filter(|id| id.starts_with("exec-"))?;
    if text(item, "/type")? != "CommandExecution" {
        return None;
    }
    // The words before the line are the shell and its options.
    let line = item.get("command")?.as_array()?.last()?.as_str()?;
    let folder = text(item, "/cwd").and_then(|url| Url::parse(url).ok()?.to_file_path().ok());
    Some(PastLine {
        id: id.into(),
        session: PastSession {
            cwd: folder.unwrap_or_else(|| session.cwd.clone()),
            ..session.clone()
        },
        time: text(row, "/timestamp").and_then(|time| time.parse().ok()),
        line: line.into(),
        dialect: super::DIALECT,
        mcp: None,
    })
}

/// The line in a row, if any. Other rows say which session and folder the later ones belong to.
fn line(row: &Value, session: &mut PastSession) -> Option<PastLine> {
    let payload = row.get("payload")?;
    if let Some(kind @ ("session_meta" | "turn_context")) = text(row, "/type") {
        if kind == "session_meta" {
            session.id = text(payload, "/session_id").or(text(payload, "/id"))?.into();
        }
        session.cwd = text(payload, "/cwd")?.into();
        return None;
    }
    let input = match (text(payload, "/type")?, text(payload, "/name")) {
        ("function_call", Some("exec_command" | "shell_command" | "shell" | "container.exec")) => {
            serde_json::from_str(text(payload, "/arguments")?).ok()?
        }
        ("local_shell_call", _) => payload.get("action")?.clone(),
        _ => return None,
    };
    let line = match input.get("cmd").or(input.get("command"))? {
        Value::Array(words) => shlex::try_join(words.iter().filter_map(Value::as_str)).ok()?,
        line => line.as_str()?.into(),
    };
    let folder = text(&input, "/workdir").or(text(&input, "/working_directory"));
    let cwd = folder.map_or_else(|| session.cwd.clone(), |folder| session.cwd.join(folder));
    Some(PastLine {
        id: text(payload, "/call_id").unwrap_or_default().into(),
        session: PastSession { cwd, ..session.clone() },
        time: text(row, "/timestamp").and_then(|time| time.parse().ok()),
        line,
        dialect: super::DIALECT,
        mcp: None,
    })
}
