//! What Claude Code's transcript tells of a prompt or a call.

use std::{
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom},
    path::Path,
};

use judge::{shell::Dialect, ssh::McpCall};
use memchr::memmem;
use serde_json::Value;

use super::{CLIENT, events::dialect};
use crate::{
    clients::{
        PromptOrigin,
        history::{PastLine, PastSession, text},
    },
    sys::files,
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
pub(super) fn is_result_of(row: &[u8], call: &str) -> bool {
    let row: Value = serde_json::from_slice(row).unwrap_or_default();
    blocks(&row).filter_map(|block| block.get("tool_use_id")).any(|id| id == call)
}

/// Whether a row from `offset` on has the call's result. Without a call, any answer of the model counts.
pub(super) fn has_answered(path: &Path, offset: u64, call: Option<&str>) -> bool {
    let Ok(mut file) = files::open(path) else { return false };
    let limit = if file.seek(SeekFrom::Start(offset)).is_ok() { WINDOW } else { 0 };
    let needle = memmem::Finder::new(call.unwrap_or("\"assistant\""));
    let answers = |row: &[u8]| match call {
        Some(call) => is_result_of(row, call),
        None => {
            serde_json::from_slice(row).is_ok_and(|row| text(&row, "/type") == Some("assistant"))
        }
    };
    let mut rows = BufReader::new(file.take(limit)).split(b'\n').map_while(Result::ok);
    rows.any(|row| needle.find(&row).is_some() && answers(&row))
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
