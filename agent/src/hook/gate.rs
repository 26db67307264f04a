//! The hook's side of the gate: noting each run, and acting on what the gate did in it.

use std::{io, path::Path};

use jiff::SignedDuration;
use judge::{gate::Seen, shell::Dialect};

use super::Hook;
use crate::{
    clients::{EventKind, Reply, Tool},
    gate::{
        Mark,
        journal::{self, Done, Journal, Row},
        memory, recorder, report,
        runs::{self, Run},
        startup,
    },
    store::rules::Rules,
    sys::diagnostics,
};

/// After this long, nobody is left to tell of another session's stop.
const STALE: SignedDuration = SignedDuration::from_hours(24);

/// The note for a tool call that starts a shell, while the gate is on. The ticket is added later.
pub(super) fn run_of(hook: &Hook<'_>, tool: &Tool<'_>, subject: &str) -> Option<Run> {
    let (lines, in_background) = match tool {
        _ if !hook.run.client.has_gate() => return None,
        Tool::Shell(call) if cfg!(windows) && call.dialect == Dialect::PowerShell => return None,
        Tool::Shell(call) => (vec![call.line.as_str()], call.in_background),
        Tool::Skill(skill) => (skill.lines.iter().map(|it| it.line.as_str()).collect(), false),
        Tool::Edit(_) | Tool::Read(_) | Tool::Delegate(_) | Tool::Mcp(_) | Tool::Other => {
            return None;
        }
    };
    let Hook { run, event } = hook;
    // Consent may have been turned on since the session began.
    if !startup::is_on(run.dirs) && !refresh(hook, &Rules::load(run.dirs, run.now)) {
        return None;
    }
    Some(Run {
        call: event.id.clone(),
        lines: lines.into_iter().map(runs::line_digest).collect(),
        key: memory::key(&event.cwd, subject),
        noted: run.now,
        transcript: event.result_place(),
        is_expansion: hook.is_expansion(),
        in_background,
        attended: event.attended,
        ..Run::default()
    })
}

/// Makes or removes the gate's files, and says whether it is on.
pub(super) fn refresh(hook: &Hook<'_>, rules: &Rules) -> bool {
    startup::refresh(hook.run.dirs, rules).unwrap_or_else(|error| {
        diagnostics::warn(format!("cannot set up the gate: {error}"));
        false
    })
}

/// Without its note a run has no ticket, so a failure here costs a stop and never a write.
pub(super) fn note(hook: &Hook<'_>, run: &Run) {
    if let Err(error) = runs::open(&hook.run.dirs.user, &mark(hook), run) {
        diagnostics::warn(format!("cannot note this call for the gate: {error}"));
    }
}

/// A tool call has its result.
pub(super) fn close(hook: &Hook<'_>) {
    let (dirs, mark) = (hook.run.dirs, mark(hook));
    match runs::close(&dirs.user, &mark, hook.run.now) {
        Ok(Some(run))
            if run.recalled && !run.in_background && !journal::has_write(&dirs.user, &mark) =>
        {
            memory::forget(&dirs.user, &run.key)
        }
        Ok(_) => {}
        Err(error) => diagnostics::warn(format!("cannot close this call for the gate: {error}")),
    }
}

/// Between turns, a call without a result was declined, and must not keep its ticket. Only a client
/// without call ids needs this, as the transcripts of the others tell.
pub(super) fn close_unanswered(hook: &Hook<'_>) {
    if !hook.run.client.has_call_ids() && !hook.event.in_subagent {
        runs::close_all(&hook.run.dirs.user, hook.run.client, &hook.event.session, hook.run.now);
    }
}

pub(super) fn mark(hook: &Hook<'_>) -> Mark {
    Mark {
        client: hook.run.client,
        session: hook.event.session.clone(),
        call: hook.event.id.clone(),
    }
}

/// Remembers, records and tells what the gate has left in its journals.
pub(super) fn collect(hook: &Hook<'_>, reply: &mut Reply) {
    let starts = matches!(hook.event.kind, EventKind::SessionStart);
    for (folder, mark) in journal::flagged(&hook.run.dirs.user) {
        if (starts || mark.session == hook.event.session)
            && let Err(error) = collect_one(hook, &folder, &mark, reply)
        {
            diagnostics::warn(format!("cannot use the gate's journal: {error}"));
        }
    }
}

fn collect_one(hook: &Hook<'_>, folder: &Path, mark: &Mark, reply: &mut Reply) -> io::Result<()> {
    let user_dir = &hook.run.dirs.user;
    let (mut journal, run) = (Journal::read(folder, mark)?, runs::find(user_dir, mark));
    let untold = journal.rows_since(Done::Told);
    if let Some(run) = &run {
        let stopped: Vec<Seen> =
            untold.iter().filter(|row| row.stops()).map(|row| row.decision.seen.clone()).collect();
        memory::remember(user_dir, &run.key, stopped)?;
    }
    // The rest waits for the run's end, so that one run makes one notice and few records.
    let is_over = run.as_ref().is_none_or(|run| run.ended.is_some() || run.is_expansion);
    let may_tell = match hook.event.kind {
        EventKind::ToolResult(_) if is_over => true,
        EventKind::Stop => true,
        EventKind::SessionStart => false,
        _ => return Ok(()),
    };
    recorder::fold(hook.run.dirs, &mut journal, mark, run.as_ref(), hook.run.now)?;
    if may_tell {
        tell(&untold, &journal.rows().collect::<Vec<_>>(), run.is_some(), reply);
        journal.note(Done::Told)?;
    }
    let is_stale = run.is_none_or(|run| hook.run.now.duration_since(run.noted) > STALE);
    if may_tell || is_stale {
        journal.unflag();
    }
    Ok(())
}

fn tell(new: &[Row], all: &[Row], can_be_asked: bool, reply: &mut Reply) {
    let Some(text) = report::told(new, all) else { return };
    reply.tell(&text);
    reply.tell_model(&format!("{text}\n{}", report::advice(new, can_be_asked)));
}
