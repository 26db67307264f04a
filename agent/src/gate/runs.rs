//! The hook's note on each run. No sandboxed command can write one, so it can hold a ticket.

use std::{
    cmp::Reverse,
    fs, io,
    path::{Path, PathBuf},
};

use jiff::{SignedDuration, Timestamp};
use judge::{
    gate::{Foreseen, Ticket},
    text::digest,
};
use serde::{Deserialize, Serialize};

use super::{KEPT, Mark, entries, load, memory, remove_older, save};
use crate::{clients::Client, sys::dirs::Dirs};

/// A client gives the result of a background call at once, perhaps before its shell has started.
const TIME_TO_START: SignedDuration = SignedDuration::from_secs(30);

/// How much later than it was the system may tell the start of a process.
const ROUNDING: SignedDuration =
    SignedDuration::from_millis(if cfg!(target_os = "linux") { 10 } else { 1000 });

/// One run of one line. It holds digests and no text of the line.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Run {
    pub call: String,
    /// What its shells will run. A skill may have several lines.
    pub lines: Vec<String>,
    /// The line with its folder, under which a stop is remembered.
    pub key: String,
    pub noted: Timestamp,
    /// The transcript that gets the call's result, and how long it was then.
    pub transcript: Option<(PathBuf, u64)>,
    /// It is a slash command, which has no result of its own.
    pub is_expansion: bool,
    pub in_background: bool,
    pub ended: Option<Timestamp>,
    pub attended: Option<bool>,
    pub ticket: Option<Ticket>,
    /// The id of its `ssh.write.asked` record.
    pub question: Option<String>,
    /// It asked because of what was stopped before.
    pub recalled: bool,
    pub foreseen: Vec<Foreseen>,
    /// The hook has put it on record, and that record gets its outcome.
    #[serde(default)]
    pub is_awaited: bool,
}

/// The digest by which a shell finds its run.
pub(crate) fn line_digest(line: &str) -> String {
    digest(&[line.trim()])
}

fn open_folder(user_dir: &Path, session: &str) -> PathBuf {
    super::folder(user_dir).join("open").join(digest(&[session]))
}

fn open_path(user_dir: &Path, mark: &Mark) -> PathBuf {
    open_folder(user_dir, &mark.session).join(mark.file_name())
}

fn closed_path(user_dir: &Path, mark: &Mark) -> PathBuf {
    super::folder(user_dir).join("runs").join(mark.file_name())
}

pub(crate) fn open(user_dir: &Path, mark: &Mark, run: &Run) -> io::Result<()> {
    // A hook that is registered twice notes the run twice. Only the one that made the record knows
    // the question's id, so the other must not replace its note.
    if run.ticket.is_some() && run.question.is_none() && open_path(user_dir, mark).exists() {
        return Ok(());
    }
    save(&open_path(user_dir, mark), run)
}

pub(crate) fn find(user_dir: &Path, mark: &Mark) -> Option<Run> {
    load(&open_path(user_dir, mark)).or_else(|| load(&closed_path(user_dir, mark)))
}

/// The client has the call's result. Gives the run, unless it was closed before.
pub(crate) fn close(user_dir: &Path, mark: &Mark, now: Timestamp) -> io::Result<Option<Run>> {
    let (open, closed) = (open_path(user_dir, mark), closed_path(user_dir, mark));
    let Some(mut run) = load::<Run>(&open).filter(|run| run.ended.is_none()) else {
        return Ok(None);
    };
    run.ended = Some(now);
    if run.in_background {
        save(&open, &run)?;
        return Ok(Some(run));
    }
    if let Some(ticket) = &mut run.ticket {
        ticket.call_ended(now);
    }
    save(&closed, &run)?;
    // The hook of the other registration may have been faster.
    let _ = fs::remove_file(open);
    Ok(Some(run))
}

pub(crate) fn close_all(user_dir: &Path, client: Client, session: &str, now: Timestamp) {
    for Run { call, .. } in entries(&open_folder(user_dir, session)).filter_map(|path| load(&path))
    {
        // The ticket ends by itself too.
        let _ = close(user_dir, &Mark { client, session: session.into(), call }, now);
    }
}

/// The mark for a shell of a client that tells it no call id. `None` means that no call of the
/// agent is open, so that the shell runs the person's own command.
pub(crate) fn claim(
    dirs: &Dirs,
    client: Client,
    session: &str,
    line: Option<&str>,
    now: Timestamp,
) -> Option<Mark> {
    let folder = open_folder(&dirs.user, session);
    let mut runs: Vec<Run> = entries(&folder).filter_map(|path| load(&path)).collect();
    if runs.len() > 1 {
        let here = std::env::current_dir().ok().zip(line).map(|(cwd, it)| memory::key(&cwd, it));
        sort_for_claim(&mut runs, here.as_deref(), now);
    }
    let mark = |call: &str| Mark::parse(&format!("{}/{session}/{call}", client.id()));
    let line = line.map(line_digest);
    let is_own = |run: &&Run| line.as_ref().is_some_and(|line| run.lines.contains(line));
    let is_open = |run: &&Run| run.is_open(client, now);
    if let Some(own) = runs.iter().filter(is_own).find(is_open).and_then(|run| mark(&run.call)) {
        return Some(own);
    }
    // In doubt it is the agent's, without a ticket.
    let is_doubtful = runs.iter().any(|run| is_open(&run)) || !can_note(&folder);
    let call = format!("unknown-{}", uuid::Uuid::new_v4());
    is_doubtful.then(|| mark(&call).unwrap_or(Mark { client, session: "unknown".into(), call }))
}

/// Calls in parallel can have the same line. A shell takes the one of its own folder, and in doubt
/// one that is starting without a question, so that it never gets a ticket before the Yes.
pub(super) fn sort_for_claim(runs: &mut [Run], key_here: Option<&str>, now: Timestamp) {
    runs.sort_by_key(|run| {
        let is_fresh = run.ended.is_none() && now.duration_since(run.noted) < TIME_TO_START;
        Reverse((Some(&*run.key) == key_here, is_fresh && run.ticket.is_none(), run.noted))
    });
}

/// Where this fails, the hook may have failed to note a call too.
fn can_note(folder: &Path) -> bool {
    let probe = folder.join("probe");
    let written = save(&probe, &true).is_ok();
    let _ = fs::remove_file(probe);
    written
}

impl Run {
    /// The ticket, for a process whose lineage started at these times. A mark can be copied, so
    /// once the call is over its ticket is only for what the run has left behind.
    pub(super) fn ticket_for(
        &self,
        client: Client,
        mut starts: impl Iterator<Item = Timestamp>,
    ) -> Option<&Ticket> {
        let ticket = self.ticket.as_ref()?;
        let belongs = match self.ended {
            Some(ended) => {
                let grace = if self.in_background { TIME_TO_START } else { ROUNDING };
                starts.any(|start| start >= self.noted && start.duration_since(ended) <= grace)
            }
            // After a No the client sends no event, and only its transcript shows the call's end.
            None => self.is_open(client, self.noted),
        };
        belongs.then_some(ticket)
    }

    /// Whether a shell may still start for it. After a No, only the transcript tells.
    fn is_open(&self, client: Client, now: Timestamp) -> bool {
        match (self.ended, &self.transcript) {
            (Some(ended), _) => now.duration_since(ended) < TIME_TO_START,
            (None, Some((path, offset))) => {
                !client.has_answered(path, *offset, (!self.is_expansion).then_some(&self.call))
            }
            (None, None) => true,
        }
    }
}

pub(super) fn sweep(user_dir: &Path, now: Timestamp) {
    let folder = super::folder(user_dir);
    remove_older(entries(&folder.join("runs")), KEPT, now);
    for session in entries(&folder.join("open")) {
        let is_old = super::is_older(&session, KEPT, now);
        remove_older(entries(&session), KEPT, now);
        if is_old {
            // This fails while it holds a run.
            let _ = fs::remove_dir(session);
        }
    }
}
