//! What an approval is tied to, so that it fits no other call.

use std::{
    io::{self, Read},
    path::Path,
};

use clients::{EventKind, HookEvent, Tool};
use judge::{
    Intent,
    consent::meaning,
    text::{digest, unique},
};
use shell::Dialect;
use sys::{SystemClock, files};

/// Past this much of a file, its size and time stand for the rest.
const MAX_READ: u64 = 8 << 20;

/// Stands for the call, its folder, its scripts and the files on its input.
pub(super) fn of(event: &HookEvent<'_>, subject: &str, intent: &Intent) -> String {
    let (meant, exact) = match &event.kind {
        EventKind::Tool(Tool::Shell(call)) if call.dialect == Dialect::Posix => {
            (meaning(&call.line, &SystemClock), None)
        }
        // The subject leaves out what an MCP tool uploads.
        EventKind::Tool(Tool::Mcp(call)) => (None, Some(call.exact())),
        _ => (None, None),
    };
    let inputs = unique(intent.calls.iter().flat_map(|call| call.input.files()));
    let inputs: Vec<_> = inputs.into_iter().map(|path| content(path).unwrap_or_default()).collect();
    let cwd = event.cwd.to_string_lossy();
    // No line is empty, so none can pass for the meaning of another.
    let mut parts = meant.as_deref().map_or(vec![subject, &cwd], |meant| vec!["", meant, &cwd]);
    parts.extend(intent.reading.scripts.iter().map(|script| &**script));
    parts.extend(intent.calls.iter().flat_map(|call| &call.sources).map(|source| &**source));
    parts.extend(exact.iter().chain(&inputs).map(String::as_str));
    digest(&parts)
}

fn content(path: &Path) -> io::Result<String> {
    let (file, mut start) = (files::open(path)?, Vec::new());
    let about = file.metadata()?;
    file.take(MAX_READ).read_to_end(&mut start)?;
    let rest = (about.len() > MAX_READ).then(|| (about.len(), about.modified().ok()));
    Ok(digest(&[&start.escape_ascii().to_string(), &format!("{rest:?}")]))
}
