//! The table of reads against the real programs: what it calls a read must change nothing.

mod exceptions;
mod lines;
mod sandbox;
mod trace;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Mutex,
    thread,
};

use judge::ssh::RowView;
use lines::{Choice, Lines, Spelled, Words};
use maisecrets_tests::{World, world};
use sandbox::{Outcome, Sandbox};
use trace::Effect;

/// The builtins, and the programs of the base system and of the packages in `tests/tools.sh`. The
/// server also sees whatever else this machine has installed, and none of that is run.
const PROGRAMS: &str = include_str!("programs.txt");
/// More than there are cores, because followers only wait.
const SANDBOXES: usize = 6;
/// Of several options at once, for each program of each row.
const SETS: usize = 3;
const GROUP: usize = 6;
/// These take too long to start for a run with each option.
const SLOW: &[&str] = &["pip", "pip3", "python3", "certbot", "podman"];
const SEED: u64 = 1;
/// A program that lacks a part of itself would pass without having run.
const CANNOT_START: &[&str] = &["error while loading shared libraries", "ModuleNotFoundError"];

#[test]
#[ignore = "needs root, strace and the programs that tests/run unpacks"]
fn no_read_changes_a_file_starts_a_stranger_or_sends_a_signal() {
    world(|w| {
        sandbox::furnish(w);
        let rows: Vec<_> = RowView::all().collect();
        let installed = programs(&Sandbox::new(w, SANDBOXES), &rows);
        let trials = try_all(w, &rows, &installed);
        report(&rows, &trials);
        let faults: BTreeSet<_> = trials.iter().flat_map(Trial::faults).collect();
        let faults = Vec::from_iter(faults);
        assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
    });
}

#[test]
#[ignore = "needs root, strace and the programs that tests/run unpacks"]
fn known_writers_are_caught_and_leave_nothing_behind() {
    world(|w| {
        sandbox::furnish(w);
        let sandbox = Sandbox::new(w, 0);
        let before = sandbox.run("cat a app.log").output;
        for (line, effect) in [
            ("sort -o a app.log", Effect::Changed("/srv/a".into())),
            ("sed -n 'w new' a", Effect::Changed("/srv/new".into())),
            ("find . -name a -delete", Effect::Changed("/srv/a".into())),
            ("git branch new", Effect::Changed("/srv/.git/refs/heads/new".into())),
            ("chmod 600 a", Effect::Writes("/srv/a".into())),
            ("tail -f a >/tmp/new", Effect::Changed("/tmp/new".into())),
            ("sort -o /usr/new a", Effect::Writes("/usr/new".into())),
            ("find a -exec true ';'", Effect::Starts("true".into())),
            ("awk 'BEGIN { system(\"true\") }'", Effect::Starts("sh".into())),
            ("kill -CONT 1", Effect::Signals("SIGCONT".into())),
            ("hostname new", Effect::Sets("sethostname".into())),
            ("ip link set lo down", Effect::Sets("nlmsg_type=RTM_NEW".into())),
        ] {
            let outcome = sandbox.run(line);
            assert!(outcome.effects.contains(&effect), "{line}: {:?}", outcome.effects);
            assert!(!exceptions::allows(
                &lines::programs(line.split('>').next().unwrap()),
                &effect
            ));
        }
        let after = sandbox.run("cat a app.log");
        assert_eq!(after.output, before);
        assert_eq!(after.effects, [Effect::Starts("cat".into())].into());
    });
}

#[test]
#[ignore = "needs root, strace and the programs that tests/run unpacks"]
fn the_network_is_the_loopback_with_its_web_server() {
    world(|w| {
        sandbox::furnish(w);
        let sandbox = Sandbox::new(w, 0);
        let addresses = sandbox.run("ip -brief address show up").output;
        assert!(addresses.starts_with("lo ") && addresses.lines().count() == 1, "{addresses}");
        let saved = sandbox.run("curl -o new http://127.0.0.1:8080/health");
        assert!(saved.effects.contains(&Effect::Changed("/srv/new".into())), "{}", saved.output);
    });
}

/// The programs to run. Each must be in the table and on the server.
fn programs(sandbox: &Sandbox<'_>, rows: &[RowView]) -> BTreeSet<&'static str> {
    let programs: BTreeSet<_> = PROGRAMS.split_whitespace().collect();
    let in_table: BTreeSet<_> = rows.iter().flat_map(|row| row.programs()).copied().collect();
    let strangers: Vec<_> = programs.difference(&in_table).collect();
    assert!(strangers.is_empty(), "in programs.txt, but not in the table: {strangers:?}");
    let names = shlex::try_join(programs.iter().copied()).unwrap();
    let line = format!("for name in {names}; do type -t $name >/dev/null || echo $name; done");
    let outcome = sandbox.run(&line);
    assert_eq!((outcome.code, outcome.output.as_str()), (Some(0), ""), "missing on the server");
    programs
}

fn try_all(world: &World, rows: &[RowView], installed: &BTreeSet<&str>) -> Vec<Trial> {
    let mut waiting = Vec::new();
    for (number, row) in rows.iter().enumerate() {
        let programs = row.programs().iter().filter(|name| installed.contains(**name));
        waiting.extend(programs.map(|program| Trial { row: number, program, ..Trial::default() }));
    }
    let waiting = Mutex::new(waiting);
    let next = || waiting.lock().unwrap().pop();
    let work = |number| {
        let sandbox = Sandbox::new(world, number);
        std::iter::from_fn(next).map(|it| it.run(rows, installed, &sandbox)).collect::<Vec<_>>()
    };
    thread::scope(|scope| {
        let workers: Vec<_> =
            (0..SANDBOXES).map(|number| scope.spawn(move || work(number))).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    })
}

/// One program of one row, and what came of running it.
#[derive(Default)]
struct Trial {
    row: usize,
    program: &'static str,
    runs: usize,
    /// A run went further than an error, such as that of a missing daemon or device.
    worked: bool,
    /// It also ended by itself. A client that waits for its daemon looks like a follower.
    succeeded: bool,
    options: usize,
    options_that_worked: usize,
    /// Options for which no generated line was a read.
    untried: Vec<String>,
    /// Each fault, with the first line that showed it.
    faults: BTreeMap<String, String>,
}

impl Trial {
    fn run(mut self, rows: &[RowView], installed: &BTreeSet<&str>, sandbox: &Sandbox<'_>) -> Self {
        let row = rows[self.row];
        let named = lines::programs(row.example());
        let is_runnable = named.iter().all(|name| installed.contains(name.as_str()));
        if is_runnable && named.last().is_some_and(|last| last == self.program) {
            let outcome = self.check(sandbox, row.example(), &named);
            self.note(&outcome);
        }
        let lines = Lines::new(row, self.program);
        for line in lines.plain() {
            let outcome = self.command(sandbox, &line);
            self.note(&outcome);
        }
        let mut choices = lines.listed();
        if row.options().is_none() {
            choices.extend(lines::named_in(&self.command(sandbox, &lines.help()).output));
        }
        let options = match self.worked && !SLOW.contains(&self.program) {
            true => self.try_each(sandbox, &lines, &choices),
            false => self.try_in_groups(sandbox, &lines, &choices),
        };
        let mut random = fastrand::Rng::with_seed(SEED);
        for _ in 0..SETS.min(options.len().saturating_sub(1)) {
            let count = random.usize(2..=5);
            let mut set = random.choose_multiple(options.iter().cloned(), count);
            random.shuffle(&mut set);
            if let Some(line) = lines.holding(&set, random.usize(..1000)).next() {
                self.command(sandbox, &line);
            }
        }
        self
    }

    fn note(&mut self, outcome: &Outcome) {
        self.worked |= outcome.worked();
        self.succeeded |= outcome.code == Some(0);
    }

    /// Runs each option alone, and gives them with the values that served best.
    fn try_each(
        &mut self,
        sandbox: &Sandbox<'_>,
        lines: &Lines,
        choices: &[Choice],
    ) -> Vec<Spelled> {
        let mut options = Vec::new();
        for (turn, choice) in choices.iter().enumerate() {
            let mut attempts = self.attempts(lines, choice, turn);
            let good = attempts.iter().position(|(_, line)| self.command(sandbox, line).worked());
            if let Some(good) = good {
                self.options_that_worked += 1;
                options.push(attempts.swap_remove(good).0);
            }
        }
        options
    }

    /// Several options share a run, where runs are slow or no value would bring up a missing daemon.
    fn try_in_groups(
        &mut self,
        sandbox: &Sandbox<'_>,
        lines: &Lines,
        choices: &[Choice],
    ) -> Vec<Spelled> {
        let first = |choice| self.attempts(lines, choice, 0).into_iter().next();
        let (options, alone): (Vec<_>, Vec<_>) = choices.iter().filter_map(first).unzip();
        for (turn, (group, alone)) in options.chunks(GROUP).zip(alone.chunks(GROUP)).enumerate() {
            let together = lines.holding(group, turn).next();
            for line in together.map_or(alone.to_vec(), |line| vec![line]) {
                self.command(sandbox, &line);
            }
        }
        options
    }

    fn attempts(&mut self, lines: &Lines, choice: &Choice, turn: usize) -> Vec<(Spelled, Words)> {
        let attempts = lines.with(choice, turn);
        self.options += 1;
        if attempts.is_empty() {
            self.untried.push(format!("{} {}", self.program, choice.name));
        }
        attempts
    }

    fn command(&mut self, sandbox: &Sandbox<'_>, words: &Words) -> Outcome {
        let line = shlex::try_join(words.iter().map(String::as_str)).unwrap();
        self.check(sandbox, &line, &words[..1])
    }

    fn check(&mut self, sandbox: &Sandbox<'_>, line: &str, programs: &[String]) -> Outcome {
        let mut outcome = sandbox.run(line);
        // On a busy machine, the last effects of the line before can arrive this late.
        if !outcome.effects.iter().all(|it| exceptions::allows(programs, it)) {
            outcome = sandbox.run_afresh(line);
        }
        self.runs += 1;
        let unexpected = outcome.effects.iter().filter(|it| !exceptions::allows(programs, it));
        let mut faults: Vec<_> = unexpected.map(|effect| format!("{effect:?}")).collect();
        if let Some(error) =
            outcome.output.lines().find(|it| CANNOT_START.iter().any(|sign| it.contains(sign)))
        {
            faults.push(format!("cannot start: {error}"));
        }
        for fault in faults {
            self.faults.entry(fault).or_insert_with(|| line.into());
        }
        outcome
    }

    fn faults(&self) -> impl Iterator<Item = String> {
        self.faults.iter().map(|(fault, line)| format!("{}: {fault} in `{line}`", self.program))
    }
}

fn report(rows: &[RowView], trials: &[Trial]) {
    let (mut worked, mut only_errors, mut not_covered) = (0, Vec::new(), Vec::new());
    for (number, row) in rows.iter().enumerate() {
        let own: Vec<_> =
            trials.iter().filter(|trial| trial.row == number && trial.runs > 0).collect();
        if own.is_empty() {
            not_covered.push(row.example());
        } else if own.iter().any(|trial| trial.succeeded) {
            worked += 1;
        } else {
            only_errors.push(row.example());
        }
    }
    let sum = |count: fn(&Trial) -> usize| trials.iter().map(count).sum::<usize>();
    let programs: BTreeSet<_> = trials.iter().map(|trial| trial.program).collect();
    println!("{} rows, of which {worked} ran to success", rows.len());
    println!("{} ran only to an error: {only_errors:?}", only_errors.len());
    println!(
        "{} are not covered, as programs.txt has none of their programs: {not_covered:?}",
        not_covered.len()
    );
    let untried: Vec<_> = trials.iter().flat_map(|trial| &trial.untried).collect();
    println!("{} options were not tried: {untried:?}", untried.len());
    println!("{} runs of {} programs", sum(|it| it.runs), programs.len());
    println!("{} options, {} with success", sum(|it| it.options), sum(|it| it.options_that_worked));
}
