//! Tells another hook's Yes from the person's, before the call has made a connection.
//!
//! The client runs all the hooks that may answer a question at once, and we are one of them. It takes
//! a person's Yes at any time, but a hook's Yes only at the moment when the last hook has ended. So
//! this hook ends last, and notes when. A call that starts just then was answered by a hook, and the
//! gate gives it no ticket. The transcript names such a hook too, but only after the call.
//!
//! Managed hooks run before all others. So a managed hook leaves `maisecrets watch-hooks` behind,
//! which keeps that moment open for as long as those others run.

use std::{
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;
use clients::{Client, Surface, setup::Places};
use jiff::Timestamp;
use judge::{consent::Registration, gate::Moment};
use sys::{
    detach, diagnostics,
    dirs::Dirs,
    process::{self, Process},
};

use super::Hook;
use crate::{
    ledger::{
        calls::{self, ToolCall},
        sessions,
    },
    outcomes,
};

/// While the person sees the dialog. Few answer just as this ends, and so are taken for a hook.
const LEAST_WAIT: Duration = Duration::from_secs(8);
const BETWEEN_LOOKS: Duration = Duration::from_millis(100);
/// The client starts the hooks of one event within this many microseconds.
const STARTED_TOGETHER: u64 = 2_000_000;

/// The client is about to show a question, which may be ours.
pub(super) fn outlast(hook: &Hook<'_>) {
    let Hook { run, event, .. } = hook;
    let is_asking = || is_asking(run.dirs, &event.session);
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
    let began = Process::own().map_or_else(process::now, |own| own.id.started);
    let others = started_with(began, run.client, &client);
    while Instant::now() < wait_until || others.iter().any(|other| other.id.is_running()) {
        if !is_asking() {
            return;
        }
        thread::sleep(BETWEEN_LOOKS);
    }
    let now = Timestamp::now();
    if let Err(error) = hook.update_notes(|notes| notes.other_hooks_may_end(now, now)) {
        diagnostics::warn(error);
    }
    if run.registration == Registration::Managed {
        let (number, from) = (client.id.number.to_string(), now.to_string());
        let args = ["watch-hooks", run.client.id(), &number, &from, &event.session];
        if let Err(error) = detach::spawn(run.dirs, &args) {
            diagnostics::warn(format!("cannot watch the other hooks: {error}"));
        }
    }
}

/// Follows the hooks that the client starts once ours has ended, which it did at `from`.
pub(crate) fn watch(
    dirs: &Dirs,
    client: Client,
    process: &Process,
    session: &str,
    from: Timestamp,
) -> Result<()> {
    let began = calls::moment_of(from);
    let may_start = || process::now().0.saturating_sub(began.0) < STARTED_TOGETHER;
    while process.id.is_running() && is_asking(dirs, session) {
        let now = Timestamp::now();
        if !started_with(began, client, process).is_empty() {
            sessions::update_notes(&dirs.user, session, |it| it.other_hooks_may_end(from, now))?;
        } else if !may_start() {
            break;
        }
        thread::sleep(BETWEEN_LOOKS);
    }
    Ok(())
}

/// Whether a question of ours is open in this session.
fn is_asking(dirs: &Dirs, session: &str) -> bool {
    let is_waiting = |call: &ToolCall| {
        call.records.iter().any(outcomes::is_question)
            && call.started().is_none()
            && !call.is_over()
    };
    calls::all_open(&calls::folder(&dirs.user, session)).iter().any(is_waiting)
}

/// The other hooks that the client's process has started at about this moment.
fn started_with(moment: Moment, client: Client, process: &Process) -> Vec<Process> {
    let own_name = Process::own().map(|own| own.name);
    let mut others = process.children();
    others.retain(|other| {
        other.id.started.0.abs_diff(moment.0) < STARTED_TOGETHER
            && Some(&other.name) != own_name.as_ref()
            && (client.signs().line_of)(other).is_none()
    });
    others
}
