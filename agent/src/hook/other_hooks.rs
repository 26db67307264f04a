//! Tells another hook's Yes from the person's, before the call has made a connection.
//!
//! The client takes a hook's Yes at the moment when that hook ends. We are one of the hooks for a
//! question too, so we watch the others and note each such moment. A call that starts just then was
//! answered by a hook, and the gate gives it no ticket. The transcript names such a hook too, but
//! only after the call.
//!
//! A user's hook runs beside the others. A managed hook runs before them, and so leaves
//! `maisecrets watch-hooks` behind.

use std::{
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;
use clients::{Client, Surface, setup::Places};
use jiff::{SignedDuration, Timestamp};
use judge::{consent::Registration, gate::Moment};
use sys::{
    detach, diagnostics,
    dirs::Dirs,
    process::{self, Process, ProcessId},
};

use super::Hook;
use crate::{
    ledger::{
        calls::{self, ToolCall},
        sessions,
    },
    outcomes,
};

/// A hook's Yes starts the call this soon after its end. A person may answer just as a sound ends,
/// so this is short.
const ANSWERS_WITHIN: SignedDuration = SignedDuration::from_millis(400);
/// For this long we look for hooks that start after ours.
const STARTING: Duration = Duration::from_millis(200);
/// A managed hook holds the others back this long. Few people answer just then, so from there on
/// the time that counts as a hook's can be generous.
const MANAGED_WAIT: Duration = Duration::from_secs(8);
const GENEROUS: SignedDuration = SignedDuration::from_millis(1200);
const QUICK_LOOKS: Duration = Duration::from_millis(20);
const SLOW_LOOKS: Duration = Duration::from_millis(100);
/// The client starts the hooks of one event within this many microseconds.
const STARTED_TOGETHER: u64 = 2_000_000;

/// Our question goes to the client. If other hooks may answer it, the gate must wait for our watch.
pub(super) fn expect(hook: &Hook<'_>) {
    if client_with_others(hook).is_some() {
        warn(hook.update_notes(|notes| notes.awaits_other_hooks = true));
    }
}

/// The client is about to show a question, which may be ours.
pub(super) fn handle(hook: &Hook<'_>) {
    let has_asked = !asking_calls(hook.run.dirs, &hook.event.session).is_empty();
    if has_asked && let Some(client) = client_with_others(hook) {
        warn(match hook.run.registration {
            Registration::User => watch_beside(hook, &client),
            Registration::Managed => run_before(hook, &client),
        });
        warn(hook.update_notes(|notes| notes.awaits_other_hooks = false));
    }
}

fn warn(result: Result<()>) {
    if let Err(error) = result {
        diagnostics::warn(format!("cannot watch the client's other hooks: {error:#}"));
    }
}

/// The client's process, if it may have other hooks for a question.
fn client_with_others(hook: &Hook<'_>) -> Option<Process> {
    let (hooks, client) = (hook.run.client.other_hooks()?, hook.run.client.process()?);
    (hooks.may_exist)(&Places::own(&hook.run.dirs.home), &hook.event.cwd, &client).then_some(client)
}

fn watch_beside(hook: &Hook<'_>, client: &Process) -> Result<()> {
    let Hook { run, event, .. } = hook;
    let began = Process::own().map_or_else(process::now, |own| own.id.started);
    // A quick hook has ended before our first look.
    let (from, until) = (calls::time_of(began) - ANSWERS_WITHIN, Timestamp::now() + ANSWERS_WITHIN);
    hook.update_notes(|notes| notes.a_hook_may_answer(from, until))?;
    let (mut running, mut last_look, first_look) = (Vec::new(), from, Instant::now());
    loop {
        let (is_open, look) = (is_asking(run.dirs, &event.session), Timestamp::now());
        let is_early = first_look.elapsed() < STARTING || last_look == from;
        if is_early {
            running.extend(started_with(began, run.client, client));
        }
        let before = running.len();
        running.retain(|other: &ProcessId| other.is_running());
        if running.len() < before {
            let until = Timestamp::now() + ANSWERS_WITHIN;
            hook.update_notes(|notes| notes.a_hook_may_answer(last_look, until))?;
        }
        if !is_open || (running.is_empty() && !is_early) {
            return Ok(());
        }
        last_look = look;
        thread::sleep(QUICK_LOOKS);
    }
}

fn run_before(hook: &Hook<'_>, client: &Process) -> Result<()> {
    let Hook { run, event, .. } = hook;
    let began = Instant::now();
    // Elsewhere the client may show its dialog only after all hooks, or never.
    let shows_dialog = event.surface == Surface::Terminal && !event.in_subagent;
    let places = Places::own(&run.dirs.home);
    if run.client.other_hooks().is_some_and(|hooks| (hooks.is_managed)(&places)) {
        watch_beside(hook, client)?;
    }
    while shows_dialog && began.elapsed() < MANAGED_WAIT && is_asking(run.dirs, &event.session) {
        thread::sleep(SLOW_LOOKS);
    }
    if !is_asking(run.dirs, &event.session) {
        return Ok(());
    }
    let now = Timestamp::now();
    hook.update_notes(|notes| notes.a_hook_may_answer(now, now + GENEROUS))?;
    let (number, from) = (client.id.number.to_string(), now.to_string());
    Ok(detach::spawn(run.dirs, &["watch-hooks", run.client.id(), &number, &from, &event.session])?)
}

/// Follows the hooks that the client starts once a managed hook has ended, which it did at `from`.
pub(crate) fn watch_after(
    dirs: &Dirs,
    client: Client,
    process: &Process,
    session: &str,
    from: Timestamp,
) -> Result<()> {
    let began = calls::moment_of(from);
    let may_start = || process::now().0.saturating_sub(began.0) < STARTED_TOGETHER;
    while process.id.is_running() && is_asking(dirs, session) {
        if !started_with(began, client, process).is_empty() {
            let until = Timestamp::now() + GENEROUS;
            sessions::update_notes(&dirs.user, session, |it| it.a_hook_may_answer(from, until))?;
        } else if !may_start() {
            break;
        }
        thread::sleep(SLOW_LOOKS);
    }
    Ok(())
}

/// The open calls of this session about which we have asked.
fn asking_calls(dirs: &Dirs, session: &str) -> Vec<ToolCall> {
    let mut open = calls::all_open(&calls::folder(&dirs.user, session));
    open.retain(|call| call.records.iter().any(outcomes::is_question));
    open
}

/// Whether one of them has no answer yet.
fn is_asking(dirs: &Dirs, session: &str) -> bool {
    asking_calls(dirs, session).iter().any(|call| call.started().is_none() && !call.is_over())
}

/// The other hooks that the client's process has started at about this moment.
fn started_with(moment: Moment, client: Client, process: &Process) -> Vec<ProcessId> {
    let own_name = Process::own().map(|own| own.name);
    let is_hook = |other: &Process| {
        other.id.started.0.abs_diff(moment.0) < STARTED_TOGETHER
            && Some(&other.name) != own_name.as_ref()
            && (client.signs().line_of)(other).is_none()
    };
    process.children().into_iter().filter(is_hook).map(|other| other.id).collect()
}
