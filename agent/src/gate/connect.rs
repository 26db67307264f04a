//! The gate as a process: it judges one connection, and then becomes the real program.

use std::{
    cell::OnceCell,
    env,
    ffi::OsString,
    io::{self, Write},
    path::{Path, PathBuf},
    process::{Command, ExitCode},
    time::Duration,
};

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use judge::{
    Aliases, Purpose, Situation,
    gate::{Attempt, Decision, Decisions, Leave, Passage, Surroundings},
    ssh::Route,
    text::{digest, printable},
};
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
        SshConfig, SystemClock,
        dirs::{Dirs, Options},
    },
    values::{self, ValueMasker},
};

const NAMES: [&str; 3] = ["ssh", "scp", "sftp"];
/// What ssh exits with when it cannot connect.
const NO_CONNECTION: u8 = 255;
/// What `gate check` exits with for [`Stdin::Closed`].
const RUN_WITHOUT_INPUT: u8 = 3;
/// Past this many connections of one run, the hook folds the rest into a few records.
const OWN_RECORDS: usize = 16;
/// For `ssh -G`. No client is waiting, and hundreds of connections may be starting at once.
const CONFIG_TIME: Duration = Duration::from_secs(60);
/// From our scp or sftp to our ssh: the path of the real one, and its command line.
const COPIER: &str = "MAISECRETS_COPIER";
const COPY: &str = "MAISECRETS_COPY";
/// The connection that is in the journal already, when a wrapper brings it to the gate again.
const NOTED: &str = "MAISECRETS_NOTED";

/// What a connection that may start gets on stdin.
enum Stdin {
    AsGiven,
    Closed,
}

/// Runs the gate, if the binary was started under one of its names.
#[cfg(unix)]
pub(crate) fn main(started_as: &Path, args: &[OsString]) -> Option<ExitCode> {
    let name = NAMES.into_iter().find(|name| started_as.ends_with(name))?;
    let Err(error) =
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| pass(name, started_as, args)))
            .unwrap_or_else(|_| Err(anyhow::anyhow!("an internal error")));
    Some(refuse(error))
}

/// `maisecrets gate check ARGUMENTS…`: the same decision, for a script that starts ssh itself.
pub(crate) fn verdict(args: &[OsString]) -> ExitCode {
    let decide = || {
        let bin = real::search_path().into_iter().find(|folder| real::is_gate_folder(folder));
        let words: Vec<_> = args.iter().map(|arg| arg.to_string_lossy().into_owned()).collect();
        check(&bin.context("it is not on the PATH")?, &words, args, &mut Command::new("ssh"))
    };
    match decide() {
        Ok(Stdin::AsGiven) => ExitCode::SUCCESS,
        Ok(Stdin::Closed) => ExitCode::from(RUN_WITHOUT_INPUT),
        Err(error) => refuse(error),
    }
}

fn refuse(error: anyhow::Error) -> ExitCode {
    let message = match error.downcast::<Held>() {
        Ok(Held(message)) => message,
        Err(error) => {
            printable(&format!("maisecrets: refused, as the gate cannot decide: {error:#}"))
        }
    };
    // The exit code tells, whether or not anyone reads this.
    let _ = writeln!(io::stderr(), "{message}");
    ExitCode::from(NO_CONNECTION)
}

/// The message for a connection that must not start.
#[derive(Debug)]
struct Held(String);

impl std::fmt::Display for Held {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

/// Returns only when the real program does not start.
#[cfg(unix)]
fn pass(name: &str, started_as: &Path, args: &[OsString]) -> Result<std::convert::Infallible> {
    let mut real = real::next(name)?;
    let words: Vec<_> = args.iter().map(|arg| arg.to_string_lossy().into_owned()).collect();
    match own_folder(started_as) {
        None => {}
        Some(bin) if name == "ssh" => {
            real = copiers_ssh().unwrap_or(real);
            if let Stdin::Closed = check(&bin, &words, args, &mut real)? {
                real.stdin(std::process::Stdio::null());
            }
        }
        Some(bin) if name == "scp" && is_a_read(&bin, &words, &mut real)? => {}
        // The real ones start ssh by its path, and so would go around us.
        Some(bin) => {
            let shown =
                shlex::try_join([name].into_iter().chain(words.iter().map(String::as_str)))?;
            let copier = real.get_program().to_owned();
            real.arg("-S").arg(bin.join("ssh")).env(COPIER, copier).env(COPY, shown);
        }
    }
    let error = std::os::unix::process::CommandExt::exec(real.args(args));
    Err(error).with_context(|| format!("cannot start {}", real.get_program().display()))
}

/// The gate's `bin` folder, if this process is an agent's.
fn own_folder(started_as: &Path) -> Option<PathBuf> {
    let on_path = real::search_path().into_iter().find(|folder| real::is_gate_folder(folder));
    let by_name = started_as.parent().filter(|folder| real::is_gate_folder(folder));
    let is_agents = on_path.is_some() || Mark::own().is_some();
    by_name.map(Path::to_owned).or(on_path).filter(|_| is_agents)
}

/// The ssh that the real scp or sftp would have started.
fn copiers_ssh() -> Option<Command> {
    let ssh = PathBuf::from(env::var_os(COPIER)?).with_file_name("ssh");
    real::is_other_program(&ssh).then(|| Command::new(ssh))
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

fn check(bin: &Path, words: &[String], args: &[OsString], real: &mut Command) -> Result<Stdin> {
    real.env_remove(COPIER).env_remove(COPY);
    let Some(mut attempt) = Attempt::of(words, &SystemClock) else { return Ok(Stdin::AsGiven) };
    if let Ok(copy) = env::var(COPY) {
        attempt.on_behalf_of(copy.split(' ').next().unwrap_or_default(), &copy);
    }
    let script = if attempt.takes_script() { take_script(real)? } else { None };
    if let Some(text) = script.as_deref().and_then(|bytes| str::from_utf8(bytes).ok()) {
        attempt = Attempt::with_script(words, text, &SystemClock).unwrap_or(attempt);
    }
    let input = script.filter(|bytes| !bytes.is_empty()).map(|bytes| Input::of(&bytes));
    let keeper = Keeper::new(bin, &attempt, args)?;
    let decisions = keeper.decide();
    let is_greeting = attempt.is_greeting() && decisions.binding.is_some();
    keeper.keep(decisions, input, real)?;
    Ok(if is_greeting { Stdin::Closed } else { Stdin::AsGiven })
}

/// The script on stdin. The real program gets the very bytes that are judged.
#[cfg(unix)]
fn take_script(real: &mut Command) -> io::Result<Option<Vec<u8>>> {
    let Some(script) = super::script::take()? else { return Ok(None) };
    real.stdin(script.replacement);
    Ok(Some(script.bytes))
}

#[cfg(not(unix))]
fn take_script(_: &mut Command) -> io::Result<Option<Vec<u8>>> {
    Ok(None)
}

/// Only scp's own arguments show which files it fetches, so such a read is decided here, and its
/// ssh does not come to the gate.
fn is_a_read(bin: &Path, words: &[String], real: &mut Command) -> Result<bool> {
    let Some(attempt) = Attempt::of_download(words, &SystemClock) else { return Ok(false) };
    let keeper = Keeper::new(bin, &attempt, &[])?;
    let decisions = keeper.decide();
    let mut all = decisions.binding.iter().chain(&decisions.observed);
    let is_read = all.all(|decision| decision.passage <= Passage::By(Leave::ReadRule));
    if is_read {
        keeper.keep(decisions, None, real)?;
    }
    Ok(is_read)
}

/// Decides a connection, and puts it on record before it starts.
struct Keeper<'a> {
    attempt: &'a Attempt,
    process: Process<'a>,
    dirs: Dirs,
    rules: Rules,
    mark: Option<Mark>,
    run: Option<Run>,
    now: Timestamp,
}

impl<'a> Keeper<'a> {
    fn new(bin: &Path, attempt: &'a Attempt, args: &'a [OsString]) -> Result<Self> {
        let (dirs, mark, now) = (dirs(bin)?, Mark::own(), Timestamp::now());
        let rules = Rules::load(&dirs, now);
        let run = mark.as_ref().and_then(|mark| runs::find(&dirs.user, mark));
        let config =
            SshConfig::through(|| real::next("ssh").map_err(io::Error::other), CONFIG_TIME);
        let process = Process { config, args, route: OnceCell::new() };
        Ok(Self { attempt, process, dirs, rules, mark, run, now })
    }

    fn decide(&self) -> Decisions {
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
    fn keep(&self, decisions: Decisions, input: Option<Input>, real: &mut Command) -> Result<()> {
        let passage = |decision: &Option<Decision>| decision.as_ref().map(|it| it.passage);
        if passage(&decisions.binding).max(passage(&decisions.observed)) <= Some(Passage::Free) {
            return Ok(());
        }
        let mut journal =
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
        let foreseen = self
            .run
            .as_ref()
            .is_some_and(|run| run.foreseen.iter().any(|it| it.is(&decision.seen)));
        let recorded = runs && foreseen;
        let real_hosts = if recorded { Vec::new() } else { self.real_hosts(&decision) };
        let mut row = self.masked(Row { decision, observed, recorded, real_hosts, input });
        let is_early = journal.as_ref().is_none_or(|it| it.rows().nth(OWN_RECORDS - 1).is_none());
        row.recorded = row.recorded || (is_early && self.record(&row));
        let is_journaled = journal.as_mut().is_some_and(|it| it.add(row.clone()).is_ok());
        if !is_journaled && !is_early && !row.recorded {
            self.record(&row);
        }
        if row.is_held() {
            bail!(Held(report::message(&row, is_journaled && self.run.is_some())));
        }
        Ok(())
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
    route: OnceCell<Result<Route, String>>,
}

impl Surroundings for Process<'_> {
    fn route_as_given(&self) -> Result<Route, String> {
        self.route.get_or_init(|| self.config.route_with(self.args)).clone()
    }

    fn started_by_ssh(&self) -> bool {
        lineage::started_by_ssh()
    }
}
