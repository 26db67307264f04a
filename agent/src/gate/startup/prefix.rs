//! The command that goes before a line, where nothing else leads a client's shell to the gate.

use std::path::Path;

use super::{
    exports,
    scripts::{LIBRARY, within_quotes},
};
use crate::{
    clients::{CallStart, EventKind, HookEvent, Tool},
    gate,
    ledger::CallId,
    sys::dirs::Dirs,
};
use judge::shell::Dialect;

fn start(user_dir: &Path) -> String {
    let library = gate::folder(user_dir).join(LIBRARY);
    format!(". '{}' call ", within_quotes(&library.to_string_lossy()))
}

/// The line that begins this call and then runs the agent's, if the client needs that.
pub(crate) fn with_prefix(
    dirs: &Dirs,
    mark: &CallId,
    event: &HookEvent<'_>,
    line: &str,
) -> Option<String> {
    // Only a mark that parses is plain enough for a shell.
    let mark = CallId::parse(&mark.to_string())?;
    let is_posix =
        matches!(&event.kind, EventKind::Tool(Tool::Shell(call)) if call.dialect == Dialect::Posix);
    match mark.client.shells().start {
        CallStart::Prefix { is_wanted } if is_wanted(event) => {
            Some(format!("{}{mark}\n{line}", start(&dirs.user)))
        }
        CallStart::Exports if is_posix => Some(exports::line(&dirs.user, &mark) + line),
        _ => None,
    }
}

/// The agent's own line. Another hook of ours may have rewritten it, or the model copied that.
pub(crate) fn without_prefix<'a>(user_dir: &Path, mut line: &'a str) -> &'a str {
    while let Some(rest) = exports::strip(user_dir, line) {
        line = rest;
    }
    let start = start(user_dir);
    while let Some((mark, rest)) = line.strip_prefix(&start).and_then(|it| it.split_once('\n'))
        && CallId::parse(mark).is_some()
    {
        line = rest;
    }
    line
}
