//! What Claude Code's transcript tells of a prompt or a call.

use std::{
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom},
    path::Path,
};

use jiff::Timestamp;
use judge::ssh::McpCall;
use memchr::memmem;
use records::Ending;
use serde_json::Value;
use shell::Dialect;
use sys::files;

use super::{CLIENT, tools::dialect};
use crate::{
    PromptOrigin,
    history::{PastLine, PastSession, rows_with, text},
};

/// The row follows its prompt closely. This bounds one look; the next goes on from there.
const WINDOW: u64 = 32 << 20;

/// The origin of the first row from `offset` on that holds exactly this prompt.
pub(super) fn origin(path: &Path, offset: u64, prompt: &str) -> PromptOrigin {
    find_origin(path, offset, prompt).unwrap_or(PromptOrigin::NotYet(offset))
}

fn find_origin(path: &Path, offset: u64, prompt: &str) -> io::Result<PromptOrigin> {
    let mut file = files::open(path)?;
    file.seek(SeekFrom::Start(offset))?;
    let mut rows = BufReader::new(file.take(WINDOW));
    let needle = memmem::Finder::new(prompt.split([':', ' ']).next().unwrap_or_default());
    let (mut row, mut offset) = (Vec::new(), offset);
    loop {
        row.clear();
        let length = rows.read_until(b'\n', &mut row)? as u64;
        if needle.find(&row).is_some()
            && let Ok(row) = serde_json::from_slice(&row)
            && let Some(origin) = row_origin(&row, prompt)
        {
            return Ok(origin);
        }
        if !row.ends_with(b"\n") && length < WINDOW {
            return Ok(PromptOrigin::NotYet(offset));
        }
        offset += length;
    }
}

/// Whether a row is the result of a tool call, which a No has too.
pub(super) fn is_result_of(row: &Value, call: &str) -> bool {
    text(row, "/type") == Some("user")
        && blocks(row).filter_map(|block| block.get("tool_use_id")).any(|id| id == call)
}

/// Whether a row from `offset` on has the call's result. Without a call, any answer of the model counts.
pub(super) fn has_answered(path: &Path, offset: u64, call: Option<&str>) -> bool {
    rows_with(path, offset, call.unwrap_or("\"assistant\"")).any(|row| match call {
        Some(call) => is_result_of(&row, call),
        None => text(&row, "/type") == Some("assistant"),
    })
}

pub(super) fn ending(path: &Path, offset: u64, call: &str) -> Option<(Ending, Option<Timestamp>)> {
    let row = rows_with(path, offset, call).find(|row| is_result_of(row, call))?;
    let ending = match text(&row, "/toolDenialKind") {
        _ if text(&row, "/toolCallEnded") == Some("stopped_during_run") => Ending::Ran(None),
        Some(kind) => denial(&row, kind),
        None => match row.get("toolUseResult")? {
            // Any other error may have come before the command started.
            error @ Value::String(_) => Ending::Ran(Some(exit_code(error)?)),
            result => Ending::Ran(exit_code(result)),
        },
    };
    Some((ending, text(&row, "/timestamp").and_then(|time| time.parse().ok())))
}

fn denial(row: &Value, kind: &str) -> Ending {
    match (text(row, "/permissionDecision/source"), text(row, "/entrypoint")) {
        (Some(source), _) if source.starts_with("user") => Ending::Declined,
        _ if row.get("toolDenialByPerson").is_some_and(|it| *it == true) => Ending::Declined,
        _ if kind != "user-rejected" => Ending::Refused,
        (None, Some("cli")) => Ending::Declined,
        (_, Some(entry_point)) if entry_point.starts_with("sdk") => Ending::Unattended,
        _ => Ending::Refused,
    }
}

/// From the result of a shell tool, which is text when it has failed.
pub(super) fn exit_code(result: &Value) -> Option<i32> {
    if let Some(error) = result.as_str() {
        let code = error.trim_start_matches("Error: ").strip_prefix("Exit code ")?;
        return code.lines().next()?.trim().parse().ok();
    }
    // The last of these stands where the client takes a code such as grep's 1 for success.
    let is_open =
        ["backgroundTaskId", "returnCodeInterpretation"].iter().any(|it| result.get(it).is_some());
    (*result.get("interrupted")? == false && !is_open).then_some(0)
}

/// The shell lines and the uses of ssh MCP tools in a row.
pub(super) fn lines(row: &Value, file: &mut PastSession) -> Vec<PastLine> {
    let calls = blocks(row).filter(|block| text(block, "/type") == Some("tool_use"));
    let line = |call: &Value| {
        let name = text(call, "/name")?;
        let mcp = McpCall::is_for_ssh(name)
            .then(|| McpCall::of(name, call.get("input")?.clone()))
            .flatten();
        let (line, dialect) = match &mcp {
            Some(mcp) => (mcp.shown(), Dialect::Posix),
            None => (text(call, "/input/command")?.into(), dialect(name)?),
        };
        Some(PastLine {
            id: text(call, "/id").unwrap_or_default().into(),
            session: PastSession {
                client: CLIENT,
                id: text(row, "/sessionId").unwrap_or(&file.id).into(),
                cwd: text(row, "/cwd").unwrap_or_default().into(),
            },
            time: text(row, "/timestamp").and_then(|time| time.parse().ok()),
            dialect,
            line,
            mcp,
        })
    };
    calls.filter_map(line).collect()
}

fn blocks(row: &Value) -> impl Iterator<Item = &Value> {
    row.pointer("/message/content").and_then(Value::as_array).into_iter().flatten()
}

fn row_origin(row: &Value, prompt: &str) -> Option<PromptOrigin> {
    let at = |pointer| row.pointer(pointer).unwrap_or(&Value::Null);
    let text = match at("/message/content") {
        Value::Array(blocks) if let [block] = blocks.as_slice() => block.get("text")?,
        text => text,
    };
    if at("/type") != "user" || text.as_str()?.trim() != prompt {
        return None;
    }
    let by_agent =
        at("/isSidechain") == true || at("/isMeta") == true || at("/turnOrigin") == "scheduled";
    Some(match at("/origin/kind") {
        _ if by_agent => PromptOrigin::Agent,
        kind if kind == "human" => PromptOrigin::Person,
        Value::Null => PromptOrigin::Unknown,
        _ => PromptOrigin::Agent,
    })
}
