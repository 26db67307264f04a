//! A tool has run: mask its output, and record its outcome.

use std::{thread, time::Duration};

use judge::gate::Passage;
use records::{Ending, Entry, Event};

use super::{Hook, codes, gate, values};
use crate::{
    audit::{self, outcomes::Awaited},
    clients::{ExitCode, Reply, ToolResult},
    gate::{journal, report, startup},
    machine,
    store::marks::Asked,
};

/// A client may write the transcript's row a moment after it has sent the event.
const LOOKS_FOR_A_ROW: usize = 5;
const BETWEEN_LOOKS: Duration = Duration::from_millis(20);

pub(super) fn handle(hook: &Hook<'_>, result: &ToolResult<'_>) -> Reply {
    let mut reply = Reply::default();
    values::mask(hook, result, &mut reply);
    let user_dir = &hook.run.dirs.user;
    let asked = hook.mark("").take();
    let awaited = Awaited::take(user_dir, &hook.event.session, &hook.event.id);
    if result.cut_off && !journal::was_outside_sandbox(user_dir, &gate::mark(hook)) {
        codes::give_back(hook, &mut reply);
    } else {
        if asked.is_some() {
            codes::withdraw(hook);
            hook.offered().clear();
        }
        let entries = ran(hook, result, awaited, asked);
        if !entries.is_empty() {
            hook.record(&machine::load(hook.run.dirs, hook.run.now), entries, &mut reply);
        }
    }
    if startup::is_on(hook.run.dirs) {
        gate::close(hook);
        gate::collect(hook, &mut reply);
        // On Windows, only the shell of a run that the hook has noted was to get the gate.
        let was_due =
            || cfg!(unix) || crate::gate::runs::find(user_dir, &gate::mark(hook)).is_some();
        if result.line().is_some() && was_due() {
            // Only `doctor` misses this, and it reports a folder that cannot be written.
            let _ = startup::after_call(hook.run.dirs, hook.run.client, hook.event);
        }
    }
    reply
}

fn ran(
    hook: &Hook<'_>,
    result: &ToolResult<'_>,
    awaited: Option<Awaited>,
    asked: Option<Asked>,
) -> Vec<Entry> {
    if let Some(awaited) = awaited {
        let offset = awaited.transcript.as_ref().map_or(0, |(_, offset)| *offset);
        return awaited.entries(Ending::Ran(exit_code(hook, result, offset)), None);
    }
    let entry = match asked.filter(|asked| !asked.is_awaited) {
        Some(Asked { id, hosts, programs, observed, .. }) => Some(Entry {
            question: Some(id),
            hosts,
            programs,
            observed,
            ..audit::entry(Event::WriteRan)
        }),
        None => seen_by_gate_alone(hook, result),
    };
    let command = result.shown().map(|it| startup::without_prefix(&hook.run.dirs.user, &it).into());
    Vec::from_iter(entry.map(|entry| Entry { command, ..entry }))
}

/// The outcome of a line whose writes its text did not show.
fn seen_by_gate_alone(hook: &Hook<'_>, result: &ToolResult<'_>) -> Option<Entry> {
    let (user_dir, mark) = (&hook.run.dirs.user, gate::mark(hook));
    let rows = startup::is_on(hook.run.dirs).then(|| journal::passed(user_dir, &mark))?;
    rows.first()?;
    let run = crate::gate::runs::find(user_dir, &mark).filter(|run| !run.is_awaited)?;
    if run.ended.is_some() || !hook.is_first("ran") {
        return None;
    }
    let Entry { hosts, real_hosts, protected, programs, grant_reason, .. } =
        report::entry(Passage::Free, &Vec::from_iter(&rows));
    Some(Entry {
        hosts,
        real_hosts,
        protected,
        programs,
        grant_reason,
        observed: rows.iter().any(|row| row.observed),
        exit_code: exit_code(hook, result, run.transcript.map_or(0, |(_, offset)| offset)),
        ..audit::entry(Event::WriteRan)
    })
}

fn exit_code(hook: &Hook<'_>, result: &ToolResult<'_>, offset: u64) -> Option<i32> {
    match result.exit_code {
        ExitCode::Told(code) => return Some(code),
        ExitCode::Unknown => return None,
        ExitCode::InTranscript => {}
    }
    let transcript = hook.event.transcript.as_deref().filter(|path| path.exists())?;
    for _ in 0..LOOKS_FOR_A_ROW {
        if let Some((Ending::Ran(code), _)) =
            hook.run.client.ending(transcript, offset, &hook.event.id)
        {
            return code;
        }
        thread::sleep(BETWEEN_LOOKS);
    }
    None
}
