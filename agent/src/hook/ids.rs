//! Ids for the tool calls of a client that gives none.
//!
//! A call is known by its *subject*: its line, or else its tool and input. Each time it comes, it
//! gets a new id, which starts with the digest of that subject. Its result finds the open call.

use clients::{EventKind, HookEvent, Tool};

use super::Invocation;
use crate::{
    gate::startup,
    ledger::{
        calls::{self, RunKind, ToolCall},
        sessions,
    },
};

/// Both events of a call get one id, and a line that we have rewritten is the agent's own again.
pub(super) fn give(run: &Invocation<'_>, event: &mut HookEvent<'_>) {
    let (user_dir, session) = (&run.dirs.user, event.session.as_str());
    let begin = |subject: &str| {
        let start = clients::id_start(subject);
        let turn = sessions::update_notes(user_dir, session, |notes| {
            notes.take_turn(&start, run.registration, run.now).id
        });
        // Without a shared id, two registrations only record a call twice.
        format!("{start}{}", turn.unwrap_or_else(|_| uuid::Uuid::new_v4().simple().to_string()))
    };
    event.id = match &mut event.kind {
        EventKind::Tool(Tool::Shell(call)) => {
            call.line = startup::without_prefix(run.dirs, &call.line).into();
            begin(&call.line)
        }
        EventKind::Tool(Tool::Other | Tool::Read(_)) => return,
        EventKind::Tool(_) => begin(&event.id),
        EventKind::ToolResult(result) => match result.line() {
            Some(line) => of_line(run, session, startup::without_prefix(run.dirs, &line)),
            None => newest(&calls::all_open(&calls::folder(user_dir, session)), &event.id),
        }
        .unwrap_or_default(),
        _ => return,
    };
}

/// The open call with this line. If another hook has rewritten that, the only call with a shell.
pub(super) fn of_line(run: &Invocation<'_>, session: &str, line: &str) -> Option<String> {
    let folder = calls::folder(&run.dirs.user, session);
    let mut open = calls::all_open(&folder);
    if let Some(id) = newest(&open, line) {
        return Some(id);
    }
    open.retain(|call| {
        (call.is(RunKind::Shell) || call.is(RunKind::Background)) && !call.is_over()
    });
    match open.as_slice() {
        // The hook of the other registration may have ended the call with this line already.
        [only] if !calls::has_ended(&folder, &clients::id_start(line)) => Some(only.call.clone()),
        _ => None,
    }
}

fn newest(open: &[ToolCall], subject: &str) -> Option<String> {
    let began = |call: &&ToolCall| {
        let of_record = call.records.first().map(|record| record.time);
        call.run.as_ref().map(|run| run.noted).or(of_record)
    };
    let fitting = open.iter().filter(|call| clients::is_id_of(&call.call, subject));
    fitting.max_by_key(began).map(|call| call.call.clone())
}
