//! One event in, one reply out. This is where the pure parts meet the stores.

mod answer;
mod codes;
mod fingerprint;
mod gate;
mod grants;
mod names;
mod nested;
mod prompt;
mod records;
mod start;
#[cfg(test)]
mod tests;
mod tool;
mod tool_result;
mod twin;
mod values;

use ::records::{Entry, Record};
use anyhow::Result;
use jiff::Timestamp;
use judge::consent::{Registration, Session};
use policy_schema::State;

use crate::{
    audit::{
        self,
        outcomes::{self, Calls},
    },
    clients::{Client, EventKind, HookEvent, Output, Reply, Tool},
    gate::startup,
    printable,
    store::{
        self, calls,
        marks::Mark,
        seen::Seen,
        subagents::{self, Origin},
    },
    sys::dirs::Dirs,
    values::rewritten,
};

/// The last argument of a registration for [`lead_to_gate`].
pub(crate) const GATE_ONLY: &str = "--gate-only";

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
        give_id(&run, &mut event);
    }
    // A folder that cannot be written must not stop the user's work; `doctor` shows it.
    let _ = store::heartbeat::beat(&run.dirs.user, run.client, run.now);
    let _ = store::settings::remember(&run.dirs.user);
    let hook = Hook { run, event: &event };
    if matches!(event.kind, EventKind::SessionStart | EventKind::Prompt(_)) {
        nested::note_client(&hook);
    }
    if matches!(event.kind, EventKind::Prompt(_) | EventKind::Stop) {
        hook.settle();
        gate::close_unanswered(&hook);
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
            outcomes::settle(run.dirs, Calls::OfEndedSession(&event.session), run.now);
            Reply::default()
        }
        EventKind::Other => Reply::default(),
    };
    Ok(run.client.render(&event, reply))
}

/// A client may drop a rewritten line that comes with a question. It then runs this second hook,
/// after the Yes, so that the approved run has the gate too.
pub(crate) fn lead_to_gate(run: Invocation<'_>, bytes: &[u8]) -> Result<Output> {
    let (mut event, mut reply) = (read_event(&run, bytes)?, Reply::default());
    if let EventKind::Tool(Tool::Shell(call)) = &event.kind
        && startup::is_on(run.dirs)
        && startup::without_prefix(&run.dirs.user, &call.line) == call.line
    {
        // Without an id the run has no ticket, and its writes are stopped.
        let id = calls::newest(&run.dirs.user, &event.session, &call.line);
        event.id = id.unwrap_or_else(|| calls::new_id(&call.line));
        let mark = gate::mark(&Hook { run, event: &event });
        let line = startup::with_prefix(run.dirs, &mark, &event, &call.line);
        reply.replacement = line.map(|line| call.with_line(line)).transpose()?;
    }
    Ok(run.client.render(&event, reply))
}

/// The event, with the session that a subagent works for at any depth.
fn read_event<'a>(run: &Invocation<'_>, bytes: &'a [u8]) -> Result<HookEvent<'a>> {
    let mut event = run.client.parse(bytes)?;
    if let Some(subagent) = &event.subagent {
        let parent = Origin { session: event.session, transcript: event.transcript };
        let origin = subagents::origin(&run.dirs.user, &parent.session).unwrap_or(parent);
        // Without the note, its own subagents only lack the session's grants.
        let _ = subagents::note(&run.dirs.user, subagent, &origin);
        (event.session, event.transcript) = (origin.session, origin.transcript);
    }
    Ok(event)
}

/// Both events of a call get one id, and a line that we have rewritten is the agent's own again.
fn give_id(run: &Invocation<'_>, event: &mut HookEvent<'_>) {
    let (user_dir, session) = (&run.dirs.user, event.session.as_str());
    let begin = |subject: &str| {
        // Without its note, a call only loses its outcome.
        calls::begin(user_dir, (session, subject), run.registration, run.now)
            .unwrap_or_else(|_| calls::new_id(subject))
    };
    event.id = match &mut event.kind {
        EventKind::Tool(Tool::Shell(call)) => {
            call.line = startup::without_prefix(user_dir, &call.line).into();
            begin(&call.line)
        }
        EventKind::Tool(Tool::Other | Tool::Read(_)) => return,
        EventKind::Tool(_) => begin(&event.id),
        EventKind::ToolResult(result) => {
            let line = result.line();
            let subject =
                line.as_deref().map_or(&*event.id, |it| startup::without_prefix(user_dir, it));
            calls::newest(user_dir, session, subject).unwrap_or_default()
        }
        _ => return,
    };
}

impl Hook<'_> {
    fn is_expansion(&self) -> bool {
        matches!(self.event.kind, EventKind::Expansion(_))
    }

    fn session(&self) -> Session {
        store::sessions::load(&self.run.dirs.user, &self.event.session)
    }

    fn update_session<T>(&self, change: impl FnOnce(&mut Session) -> T) -> Result<T> {
        store::sessions::update(&self.run.dirs.user, &self.event.session, self.run.now, change)
    }

    fn called(&self) -> Seen {
        Seen::called(&self.run.dirs.user, &self.event.session)
    }

    fn offered(&self) -> Seen {
        Seen::offered(&self.run.dirs.user, &self.event.session)
    }

    /// The mark of this event, or with a topic, of that part of it.
    fn mark(&self, topic: &str) -> Mark {
        Mark::of(&self.run.dirs.user, &[&self.event.session, &self.event.id, topic])
    }

    /// Whether this hook, and not its twin of the other registration, is the one to act.
    fn is_first(&self, topic: &str) -> bool {
        self.mark(topic).claim(self.run.registration, None).unwrap_or(true)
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
        outcomes::settle(self.run.dirs, Calls::OfSession(&self.event.session), self.run.now);
    }
}
