//! Tells another hook's Yes from the person's, before the call has made a connection.
//!
//! The client runs all the hooks that may answer a question at once, and we are one of them. It takes
//! a person's Yes at any time, but a hook's Yes only at the moment when the last hook has ended. So
//! this hook ends last, and notes when. A call that starts just then was answered by a hook, and the
//! gate gives it no ticket. The transcript names such a hook too, but only after the call.

use std::{
    thread,
    time::{Duration, Instant},
};

use clients::{Surface, setup::Places};
use jiff::Timestamp;
use sys::{diagnostics, process::Process};

use super::Hook;
use crate::{
    ledger::calls::{self, ToolCall},
    outcomes,
};

/// While the person sees the dialog. Few answer just as this ends, and so are taken for a hook.
const LEAST_WAIT: Duration = Duration::from_secs(8);
const BETWEEN_LOOKS: Duration = Duration::from_millis(100);
/// The client starts the hooks of one event within this many microseconds.
const STARTED_TOGETHER: u64 = 1_000_000;

/// The client is about to show a question, which may be ours.
pub(super) fn outlast(hook: &Hook<'_>) {
    let Hook { run, event, .. } = hook;
    let folder = calls::folder(&run.dirs.user, &event.session);
    let is_waiting = |call: &ToolCall| {
        call.records.iter().any(outcomes::is_question)
            && call.started().is_none()
            && !call.is_over()
    };
    let is_asking = || calls::all_open(&folder).iter().any(is_waiting);
    let (Some(hooks), Some(client)) = (run.client.other_hooks(), run.client.process()) else {
        return;
    };
    if !is_asking() || !(hooks.may_exist)(&Places::own(&run.dirs.home), &event.cwd, &client) {
        return;
    }
    // Elsewhere the client may show its dialog only after all hooks, or never.
    let shows_dialog = event.surface == Surface::Terminal && !event.in_subagent;
    let wait_until = Instant::now() + if shows_dialog { LEAST_WAIT } else { Duration::ZERO };
    thread::sleep(BETWEEN_LOOKS);
    let others = others(hook, &client);
    while Instant::now() < wait_until || others.iter().any(|other| other.id.is_running()) {
        if !is_asking() {
            return;
        }
        thread::sleep(BETWEEN_LOOKS);
    }
    if let Err(error) = hook.update_notes(|notes| notes.other_hooks_have_ended(Timestamp::now())) {
        diagnostics::warn(error);
    }
}

/// The hooks that the client has started together with this one.
fn others(hook: &Hook<'_>, client: &Process) -> Vec<Process> {
    let Some(own) = Process::own() else { return Vec::new() };
    let mut others = client.children();
    others.retain(|other| {
        other.id.started.0.abs_diff(own.id.started.0) < STARTED_TOGETHER
            && other.name != own.name
            && (hook.run.client.signs().line_of)(other).is_none()
    });
    others
}
