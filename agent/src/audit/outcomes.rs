//! What became of the calls that are on record.
//!
//! A call that may run waits in a note until its outcome is known: from the client's event, from
//! its transcript, or from the gate. Whoever removes the note records the outcome, so it comes once.

use std::{
    cell::LazyCell,
    fs, io,
    path::{Path, PathBuf},
};

use jiff::{SignedDuration, Timestamp};
use judge::{Aliases, text::digest};
use records::{Ending, Entry, Event, RealHost, Record};
use serde::{Deserialize, Serialize};

use crate::{
    clients::Client,
    gate::{self, journal},
    machine,
    store::openers::Openers,
    sys::{SshConfig, diagnostics, dirs::Dirs, files},
};

/// A question may stand open over a weekend.
const KEPT: SignedDuration = SignedDuration::from_hours(4 * 24);
/// Where no process tells whether a session is open, a call is taken to be over after this long.
const LONGEST_CALL: SignedDuration = SignedDuration::from_hours(8);
const MAX_BYTES: usize = 4 << 20;

/// A call whose outcome has no record yet.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Awaited {
    pub client: Client,
    pub session: String,
    pub call: String,
    /// The transcript, and how long it was when the call began.
    pub transcript: Option<(PathBuf, u64)>,
    /// Those of its writes and of its change to our set-up.
    pub records: Vec<Record>,
}

fn folder(user_dir: &Path) -> PathBuf {
    user_dir.join("awaited")
}

fn path(user_dir: &Path, session: &str, call: &str) -> PathBuf {
    folder(user_dir).join(format!("{}.{}", digest(&[session]), digest(&[call])))
}

fn load(path: &Path) -> Option<Awaited> {
    serde_json::from_slice(&files::read(path, MAX_BYTES).ok()??).ok()
}

impl Awaited {
    /// It is not synced: without it, the call only stays "not seen to run".
    pub(crate) fn save(&self, user_dir: &Path) -> io::Result<()> {
        files::private_dir(&folder(user_dir))?;
        let path = path(user_dir, &self.session, &self.call);
        let mut file = files::private_file().create(true).truncate(true).open(path)?;
        io::Write::write_all(&mut file, &serde_json::to_vec(self)?)
    }

    /// The note on a call. Only one caller gets it.
    pub(crate) fn take(user_dir: &Path, session: &str, call: &str) -> Option<Self> {
        let path = path(user_dir, session, call);
        load(&path).filter(|_| fs::remove_file(&path).is_ok())
    }

    pub(crate) fn in_transcript(&self) -> Option<(Ending, Option<Timestamp>)> {
        let (path, offset) = self.transcript.as_ref()?;
        self.client.ending(path, *offset, &self.call)
    }

    /// The records of this ending, each of which tells the whole story by itself.
    pub(crate) fn entries(self, ending: Ending, time: Option<Timestamp>) -> Vec<Entry> {
        let entry = |call: Record| {
            let event = match (call.event == Event::GuardAsked, ending) {
                (false, Ending::Ran(_)) => Event::WriteRan,
                (false, _) => Event::WriteDeclined,
                (true, Ending::Ran(_)) => Event::GuardRan,
                (true, _) => Event::GuardDeclined,
            };
            Entry {
                time,
                client: Some(self.client.id()),
                session: call.session,
                attended: call.attended,
                hosts: call.hosts,
                real_hosts: call.real_hosts,
                protected: call.protected,
                programs: call.programs,
                command: call.command,
                reason: ending.reason().map(Into::into),
                // A write that a code has allowed answers the question that showed the code.
                question: call.question.or(Some(call.id)),
                grant_reason: call.grant_reason,
                exit_code: if let Ending::Ran(code) = ending { code } else { None },
                observed: call.observed,
                ..super::entry(event)
            }
        };
        self.records.into_iter().map(entry).map(add_real_hosts).collect()
    }

    fn has_connected(&self, user_dir: &Path) -> bool {
        let (session, call) = (self.session.clone(), self.call.clone());
        !journal::passed(user_dir, &gate::Mark { client: self.client, session, call }).is_empty()
    }
}

/// The calls to look at.
#[derive(Clone, Copy)]
pub(crate) enum Calls<'a> {
    All,
    OfSession(&'a str),
    OfEndedSession(&'a str),
}

/// Records the outcomes that no event has told, such as a No.
pub(crate) fn settle(dirs: &Dirs, calls: Calls<'_>, now: Timestamp) {
    let start = match calls {
        Calls::All => String::new(),
        Calls::OfSession(session) | Calls::OfEndedSession(session) => digest(&[session]),
    };
    let notes = fs::read_dir(folder(&dirs.user)).into_iter().flatten().flatten();
    let state = LazyCell::new(|| machine::load(dirs, now));
    for note in notes.filter(|note| note.file_name().to_string_lossy().starts_with(&start)) {
        let path = note.path();
        let age = crate::store::modified(&path).map(|then| now.duration_since(then));
        let found = load(&path).and_then(|awaited| {
            let is_over = matches!(calls, Calls::OfEndedSession(_))
                || age > Some(LONGEST_CALL)
                || Openers::of(&dirs.user).have_all_ended(&awaited.session);
            Some((ending(&awaited, &dirs.user, is_over)?, awaited))
        });
        let Some(((ending, time), awaited)) = found else {
            if age > Some(KEPT) {
                let _ = fs::remove_file(&path);
            }
            continue;
        };
        // The slow steps come before the note goes, as a client gives its last hook little time.
        let (entries, state) = (awaited.entries(ending, time), &*state);
        if fs::remove_file(&path).is_ok()
            && let Err(error) = super::record(dirs, state, now, entries)
        {
            diagnostics::warn(format!("cannot record what became of a call: {error:#}"));
        }
    }
}

fn ending(
    awaited: &Awaited,
    user_dir: &Path,
    is_over: bool,
) -> Option<(Ending, Option<Timestamp>)> {
    match awaited.in_transcript() {
        Some(ran @ (Ending::Ran(_), _)) => Some(ran),
        // An older client writes the same row for a No and for a command that was interrupted.
        Some((_, time)) if awaited.has_connected(user_dir) => Some((Ending::Ran(None), time)),
        Some(declined) => Some(declined),
        None => (is_over && awaited.has_connected(user_dir)).then_some((Ending::Ran(None), None)),
    }
}

/// No question waits now, so ssh may be asked for the names that were not at hand.
fn add_real_hosts(mut entry: Entry) -> Entry {
    let config = SshConfig::default();
    let is_missing = |host: &&String| entry.real_hosts.iter().all(|real| real.host != **host);
    let missing = entry.hosts.iter().filter(is_missing).filter_map(|host| host.parse().ok());
    let found: Vec<_> =
        missing.filter_map(|host| Some(RealHost::of(&host, config.route(&host).ok()?))).collect();
    entry.real_hosts.extend(found);
    entry
}
