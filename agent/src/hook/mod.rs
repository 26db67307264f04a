//! One event in, one reply out. This is where the pure parts meet the stores.

mod answer;
mod codes;
mod fingerprint;
mod gate;
mod grants;
mod ids;
mod names;
mod nested;
mod other_hooks;
mod prompt;
mod records;
mod start;
#[cfg(test)]
mod tests;
mod tool;
mod tool_result;
mod twin;
mod values;
mod ways;

use ::records::{Entry, Record};
use anyhow::Result;
use clients::{Client, EventKind, HookEvent, Output, Reply, Tool};
use jiff::Timestamp;
use judge::{
    consent::{Registration, Session},
    text::{digest, printable},
};
use policy_schema::State;
use sys::{dirs::Dirs, process::ProcessId};

use crate::{
    audit,
    gate::startup,
    ledger::{
        self, CallId, calls,
        notes::{Notes, Parent},
        sessions,
    },
    outcomes::{self, Sessions},
    store,
    values::rewritten,
};

/// How the hook was started.
#[derive(Clone, Copy)]
pub(crate) struct Invocation<'a> {
    pub client: Client,
    pub registration: Registration,
    /// The client ran us without the registration's arguments, as old ones do.
    pub without_args: bool,
    pub dirs: &'a Dirs,
    pub now: Timestamp,
}

/// One event being handled.
struct Hook<'a> {
    run: Invocation<'a>,
    event: &'a HookEvent<'a>,
}

pub(crate) fn handle(run: Invocation<'_>, bytes: &[u8]) -> Result<Output> {
    let mut event = read_event(&run, bytes)?;
    if let EventKind::Tool(Tool::Shell(call)) = &mut event.kind
        && let Some(line) = rewritten::original(&call.line)
    {
        call.line = line;
    }
    if twin::has_judged(&run, &event) {
        return Ok(run.client.render(&event, Reply::default()));
    }
    if !run.client.has_call_ids() {
        ids::give(&run, &mut event);
    }
    // A folder that cannot be written must not stop the user's work; `doctor` shows it.
    let _ = store::heartbeat::beat(&run.dirs.user, run.client, run.now);
    let _ = store::settings::remember(&run.dirs.user);
    let hook = Hook { run, event: &event };
    if matches!(event.kind, EventKind::SessionStart | EventKind::Prompt(_)) {
        hook.note_client();
        // Without them, the person's own `!` counts as the agent's.
        let _ = calls::prepare(&run.dirs.user, &event.session);
    }
    if matches!(event.kind, EventKind::Prompt(_) | EventKind::Stop) {
        hook.settle();
        hook.end_unanswered();
    }
    let reply = match &event.kind {
        EventKind::Tool(tool) => tool::handle(&hook, tool)?,
        EventKind::Expansion(skill) => tool::expansion(&hook, skill),
        EventKind::ToolResult(result) => tool_result::handle(&hook, result),
        EventKind::Prompt(prompt) => values::screen(&hook, prompt, prompt::handle),
        EventKind::SettingsCommand(arguments) => prompt::settings(&hook, arguments),
        EventKind::SessionStart => start::handle(&hook),
        EventKind::Stop => {
            let mut reply = codes::show(&hook)?;
            gate::collect(&hook, &mut reply);
            reply
        }
        EventKind::SessionEnd => {
            crate::gate::recorder::fold_all(run.dirs, run.now);
            outcomes::settle(run.dirs, Sessions::Ended(&event.session), run.now);
            Reply::default()
        }
        EventKind::Question => {
            other_hooks::outlast(&hook);
            Reply::default()
        }
        EventKind::Other => Reply::default(),
    };
    Ok(run.client.render(&event, reply))
}

/// A client may drop a rewritten line that comes with a question. It then runs this second hook,
/// after the Yes, so that the approved run has the gate too.
pub(crate) fn lead_to_gate(run: Invocation<'_>, bytes: &[u8]) -> Result<Output> {
    let (event, mut reply) = (read_event(&run, bytes)?, Reply::default());
    if let EventKind::Tool(Tool::Shell(call)) = &event.kind
        && startup::is_on(run.dirs)
        && startup::without_prefix(run.dirs, &call.line) == call.line
    {
        // Without an id the run has no ticket, and its writes are stopped.
        let id = ids::of_line(&run, &event.session, &call.line).unwrap_or_default();
        let id = CallId::new(run.client, &event.session, &id);
        let line = startup::with_prefix(run.dirs, &id, &event, &call.line);
        reply.replacement = line.map(|line| call.with_line(line)).transpose()?;
    }
    Ok(run.client.render(&event, reply))
}

/// The event, with the session that a subagent works for at any depth.
fn read_event<'a>(run: &Invocation<'_>, bytes: &'a [u8]) -> Result<HookEvent<'a>> {
    let mut event = run.client.parse(bytes)?;
    if let Some(subagent) = &event.subagent {
        let own = Parent { session: event.session, transcript: event.transcript };
        let parent = sessions::notes(&run.dirs.user, &own.session).works_for.unwrap_or(own);
        // Without the note, its own subagents only lack the session's grants.
        let _ = sessions::update_notes(&run.dirs.user, subagent, |notes| {
            notes.works_for.get_or_insert_with(|| parent.clone());
        });
        (event.session, event.transcript) = (parent.session, parent.transcript);
    }
    Ok(event)
}

impl Hook<'_> {
    fn is_expansion(&self) -> bool {
        matches!(self.event.kind, EventKind::Expansion(_))
    }

    fn session(&self) -> Session {
        sessions::load(&self.run.dirs.user, &self.event.session)
    }

    fn update_session<T>(&self, change: impl FnOnce(&mut Session) -> T) -> Result<T> {
        sessions::update(&self.run.dirs.user, &self.event.session, self.run.now, change)
    }

    fn notes(&self) -> Notes {
        sessions::notes(&self.run.dirs.user, &self.event.session)
    }

    fn update_notes<T>(&self, change: impl FnOnce(&mut Notes) -> T) -> Result<T> {
        sessions::update_notes(&self.run.dirs.user, &self.event.session, change)
    }

    /// The person has moved on from the last question.
    fn end_offer(&self) {
        if !self.notes().offered.is_empty() {
            // An offer permits nothing.
            let _ = self.update_notes(|notes| notes.offered.clear());
        }
    }

    fn call_id(&self) -> CallId {
        CallId::new(self.run.client, &self.event.session, &self.event.id)
    }

    /// Whether the client's dialog proves a person. If not, a Yes takes a code.
    fn can_ask(&self) -> bool {
        let has_other_hooks = self.run.client.other_hooks().is_some();
        self.run.client.can_ask() && !(has_other_hooks && self.notes().answers_by_code)
    }

    /// Notes which process is this session's client, and gives it.
    fn note_client(&self) -> Option<ProcessId> {
        let Invocation { client, dirs, .. } = self.run;
        let process = client.process()?.id;
        // Where this fails, the gate goes by the variables of the client's shells.
        let _ = ledger::processes::note(&dirs.user, client, process, &self.event.session);
        Some(process)
    }

    /// Whether this hook, and not its twin of the other registration, acts on this part of the event.
    fn is_first(&self, topic: &str) -> bool {
        let (key, by) = (digest(&[&self.event.id, topic]), self.run.registration);
        self.update_notes(|notes| notes.take_turn(&key, by, self.run.now).first == by)
            .unwrap_or(true)
    }

    /// True once in a session for each topic.
    fn is_new(&self, topic: &str) -> bool {
        self.update_notes(|notes| notes.is_new(&digest(&[topic]))).unwrap_or(true)
    }

    fn record(&self, state: &State, entries: Vec<Entry>, reply: &mut Reply) {
        self.store(state, entries, reply);
    }

    /// Stores records and gives them. When that fails the reply stands, and the user is told.
    fn store(&self, state: &State, mut entries: Vec<Entry>, reply: &mut Reply) -> Vec<Record> {
        if entries.is_empty() {
            return Vec::new();
        }
        for entry in &mut entries {
            entry.client = Some(self.run.client.id());
            entry.session = Some(self.event.session.clone());
            entry.attended = self.event.attended;
        }
        values::scrub(self, &mut entries);
        let Invocation { dirs, now, .. } = self.run;
        let records: Vec<_> = entries.into_iter().map(|it| audit::seal(it, state, now)).collect();
        if let Err(error) = audit::store(dirs, state, now, &records) {
            reply.tell(&printable(&format!("maisecrets could not write its record: {error:#}")));
        }
        records
    }

    /// Records what has become of this session's earlier calls.
    fn settle(&self) {
        outcomes::settle(self.run.dirs, Sessions::One(&self.event.session), self.run.now);
    }

    /// Between turns, a call without a result was declined, and must not keep its ticket. Only a
    /// client without call ids needs this, as the transcripts of the others tell in time.
    fn end_unanswered(&self) {
        if self.run.client.has_call_ids() || self.event.in_subagent {
            return;
        }
        let user_dir = &self.run.dirs.user;
        for mut call in calls::all_open(&calls::folder(user_dir, &self.event.session)) {
            // The ticket ends by itself too.
            let _ = calls::end(user_dir, &mut call, self.run.now);
        }
    }
}
