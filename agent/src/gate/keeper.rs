//! One connection meets the stores: the rules, the run's ticket, its journal and the records.

use std::{
    env,
    ffi::OsString,
    io,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use judge::{
    Aliases, Purpose, Situation,
    gate::{Attempt, Decision, Decisions, Foreseen, Passage, Seen, Surroundings},
    ssh::Route,
    text::digest,
};
use policy_schema::Host;
use records::{Input, RealHost};
use serde::Deserialize;

use super::{
    Mark,
    journal::{Journal, Row},
    lineage, real, report,
    runs::{self, Run},
};
use crate::{
    audit,
    store::{self, rules::Rules},
    sys::{
        SshConfig,
        dirs::{Dirs, Options},
        process,
    },
    values::{self, ValueMasker},
};

/// Past this many connections of one run, the hook folds the rest into a few records.
const OWN_RECORDS: usize = 16;
/// For `ssh -G`. No client is waiting, and hundreds of connections may be starting at once.
const CONFIG_TIME: Duration = Duration::from_secs(60);
/// The connection that is in the journal already, when a wrapper brings it to the gate again.
const NOTED: &str = "MAISECRETS_NOTED";

/// The message for a connection that must not start.
#[derive(Debug)]
pub(super) struct Held(pub String);

impl std::fmt::Display for Held {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

/// Decides a connection, and puts it on record before it starts.
pub(super) struct Keeper<'a> {
    attempt: &'a Attempt,
    process: Process<'a>,
    dirs: Dirs,
    rules: Rules,
    mark: Option<Mark>,
    run: Option<Run>,
    now: Timestamp,
}

impl<'a> Keeper<'a> {
    pub(super) fn new(bin: &Path, attempt: &'a Attempt, args: &'a [OsString]) -> Result<Self> {
        let (dirs, mark, now) = (dirs(bin)?, Mark::own(), Timestamp::now());
        let rules = Rules::load(&dirs, now);
        let run = mark.as_ref().and_then(|mark| runs::find(&dirs.user, mark));
        let config =
            SshConfig::through(|| real::next("ssh").map_err(io::Error::other), CONFIG_TIME);
        let process = Process { config, args };
        Ok(Self { attempt, process, dirs, rules, mark, run, now })
    }

    pub(super) fn decide(&self) -> Decisions {
        let mark = self.mark.as_ref();
        let session = mark.map(|mark| store::sessions::load(&self.dirs.user, &mark.session));
        let situation = Situation {
            purpose: Purpose::Act { keeps_values: false },
            grants: &session.unwrap_or_default().grants,
            aliases: &self.process.config,
            now: self.now,
            ..self.rules.preview()
        };
        let ticket = mark.zip(self.run.as_ref());
        let ticket = ticket.and_then(|(mark, run)| run.ticket_for(mark.client, lineage::starts()));
        self.attempt.decide(situation, ticket, &self.process)
    }

    /// Fails with [`Held`] when the connection must not start. A full disk changes no verdict.
    pub(super) fn keep(
        &self,
        decisions: Decisions,
        input: Option<Input>,
        real: &mut Command,
    ) -> Result<()> {
        let passage = |decision: &Option<Decision>| decision.as_ref().map(|it| it.passage);
        if passage(&decisions.binding).max(passage(&decisions.observed)) <= Some(Passage::Free) {
            return Ok(());
        }
        let journal =
            self.mark.as_ref().and_then(|mark| Journal::write(&self.dirs.user, mark).ok());
        let after_a_stop = journal.as_ref().is_some_and(Journal::began_with_a_stop);
        let binding = decisions.binding.map(|it| if after_a_stop { it.after_a_stop() } else { it });
        // What an observing policy says is kept, unless the user's own settings hold it back.
        let runs = passage(&binding).is_none_or(Passage::runs);
        let observed = runs && passage(&decisions.observed) > passage(&binding);
        let Some(decision) = (if observed { decisions.observed } else { binding }) else {
            return Ok(());
        };

        let identity = digest(&[&serde_json::to_string(&decision.seen)?]);
        if runs && env::var(NOTED).is_ok_and(|noted| noted == identity) {
            return Ok(());
        }
        real.env(NOTED, identity);
        let recorded = runs && self.is_foreseen(&decision.seen, journal.as_ref());
        let real_hosts = if recorded { Vec::new() } else { self.real_hosts(&decision) };
        let mut row = self.masked(Row { decision, observed, recorded, real_hosts, input });
        let is_journaled = self.note(&mut row, journal);
        if row.is_held() {
            bail!(Held(report::message(&row, is_journaled && self.run.is_some())));
        }
        Ok(())
    }

    /// Whether the hook has made the record of this connection, as it saw it in the line.
    fn is_foreseen(&self, seen: &Seen, journal: Option<&Journal>) -> bool {
        let Some((run, journal)) = self.run.as_ref().zip(journal) else { return false };
        let parent = process::Process::parent().map(process::Process::words).unwrap_or_default();
        let parent = judge::shell::Command::of_words(&parent).shown();
        let earlier: Vec<_> = journal.rows().map(|row| row.decision.seen).collect();
        Foreseen::covers(&run.foreseen, seen, &parent, &earlier)
    }

    /// Puts a row on record, or leaves that to the hook. Says whether the journal has it.
    fn note(&self, row: &mut Row, mut journal: Option<Journal>) -> bool {
        let is_early = journal.as_ref().is_none_or(|it| it.rows().nth(OWN_RECORDS - 1).is_none());
        row.recorded = row.recorded || (is_early && self.record(row));
        let is_journaled = journal.as_mut().is_some_and(|it| it.add(row.clone()).is_ok());
        if !is_journaled && !is_early && !row.recorded {
            self.record(row);
        }
        is_journaled
    }

    fn real_hosts(&self, decision: &Decision) -> Vec<RealHost> {
        let config = &self.process.config;
        let route = |host| match self.attempt.is_redirected() {
            true => self.process.route_as_given().ok(),
            false => config.at_hand(host).or_else(|| config.route(host).ok()),
        };
        decision
            .seen
            .hosts
            .iter()
            .filter_map(|host| Some(RealHost::of(host, route(host)?)))
            .collect()
    }

    fn masked(&self, mut row: Row) -> Row {
        let masker = ValueMasker::of(&values::store::load(&self.dirs.user, self.now));
        let keeps_input = self.rules.state.policy().is_some_and(|policy| policy.audit.input);
        let input = row.input.as_mut().and_then(|input| {
            input.text.take_if(|_| !keeps_input);
            input.text.as_mut()
        });
        for text in [&mut row.decision.seen.text, &mut row.decision.reason].into_iter().chain(input)
        {
            *text = records::masked(masker.text(text).as_deref().unwrap_or(text));
        }
        row
    }

    /// Says whether the record was stored. In a sandbox that is left to the hook.
    fn record(&self, row: &Row) -> bool {
        let entries =
            report::entries(std::slice::from_ref(row), self.mark.as_ref(), self.run.as_ref());
        can_write(&self.dirs.user)
            && audit::record(&self.dirs, &self.rules.state, self.now, entries).is_ok()
    }
}

/// This process and its arguments.
struct Process<'a> {
    config: SshConfig,
    args: &'a [OsString],
}

impl Surroundings for Process<'_> {
    fn route_as_given(&self) -> Result<Route, String> {
        self.config.route_with(self.args)
    }

    fn does_more_as_given(&self, host: &Host) -> bool {
        self.config.does_more_with(self.args, host).unwrap_or(true)
    }

    fn started_by_ssh(&self) -> bool {
        lineage::started_by_ssh()
    }
}

/// What the hook knew. A run can change `HOME`, so nothing here comes from the environment.
#[derive(Deserialize)]
struct KnownFolders {
    machine: PathBuf,
    home: PathBuf,
    /// What the rules came from.
    #[serde(default)]
    needed: Vec<PathBuf>,
}

fn dirs(bin: &Path) -> Result<Dirs> {
    let (gate, user) =
        bin.parent().zip(bin.ancestors().nth(2)).context("the gate has no folder")?;
    let known = super::load::<KnownFolders>(&gate.join("dirs.json"));
    // Only a sandbox hides things. Outside one, what is missing has really been removed.
    let mut needed = known.iter().flat_map(|known| &known.needed);
    if let Some(hidden) = needed.find(|path| !path.exists()).filter(|_| !can_write(gate)) {
        bail!("the sandbox hides {}. Let it be read, or start a new session", hidden.display());
    }
    let (machine_dir, home) = known.map(|it| (it.machine, it.home)).unzip();
    let dirs = Dirs::find_or_do_without(Options { machine_dir, user_dir: Some(user.into()) })?;
    // On macOS we would otherwise start our sender under the name `ssh`.
    let program = dirs.program.as_ref().and_then(|program| program.canonicalize().ok());
    Ok(Dirs { home: home.unwrap_or_else(|| dirs.home.clone()), program, ..dirs })
}

#[cfg(unix)]
fn can_write(folder: &Path) -> bool {
    rustix::fs::access(folder, rustix::fs::Access::WRITE_OK).is_ok()
}

/// Claude Code has no sandbox there.
#[cfg(not(unix))]
fn can_write(_: &Path) -> bool {
    true
}
