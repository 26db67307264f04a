//! Commands that one row accepts, made from its subcommands, its options and plausible values.

use std::sync::mpsc::Receiver;

use judge::ssh::{OptionView, RowView, Step};
use policy_schema::{Profile, ReadRules};
use shell::{
    Budget, Clock, Input,
    options::{NUMBER, Takes},
};

pub type Words = Vec<String>;

const EVERY_PROFILE: ReadRules<'static> =
    ReadRules { profiles: &Profile::ALL, commands: &[], paths: &[] };
/// A number, a process and a file on the server. An option that writes would take it for a path.
const ANY: &str = "1";
/// Stands for `ANY` where that would be taken for an address. It is a file on the server too.
const LOOPBACK: &str = "127.0.0.1";
/// To find a value or an operand with which an option works.
const ATTEMPTS: usize = 3;
/// Values for the options whose name holds one of these words.
const HINTS: &[(&[&str], &[&str])] = &[
    (&["user", "group", "owner", "-u", "-U", "-g", "-G"], &["root"]),
    (&["since", "until", "after", "before", "date", "present", "newer"], &["2020-01-01"]),
    (&["color"], &["never"]),
    (&["format", "output", "-o"], &["json", "wide", "pid", "NAME"]),
    (&["sort"], &["name", "pid"]),
    (&["time"], &["iso"]),
    (&["interface", "dev", "-i", "-I"], &["lo"]),
    (&["host", "server", "addr", "source"], &["127.0.0.1"]),
    (&["type", "-t"], &["f", "tmpfs", "service", "A"]),
    (&["dir", "path", "target", "-C"], &["/srv"]),
    (&["level", "priority"], &["err"]),
    (&["family"], &["inet"]),
];
/// For a row that takes only certain values.
const OTHER_VALUES: &[&str] = &[
    "a", "/srv/app.log", "a=1", "json", "wide", "name", "GET", "-", "/dev/null", "MainPID",
    "{{.Name}}", "127.0.0.1", "http://127.0.0.1/", "p", ".", "Accept: a", "DUMP_VHOSTS",
    "test:///default", "/etc/caddy/Caddyfile",
];
const OPERANDS: &[&[&str]] =
    &[&[], &[ANY], &["/srv/app.log"], &["a", "/srv/app.log"], &["lo"], &["127.0.0.1"], &["root"]];

/// An option to try, and where it stands.
#[derive(Clone)]
pub struct Choice {
    pub name: String,
    pub takes: Takes,
    is_needed: bool,
    /// The subcommand that it precedes, or `None` when it follows them all.
    pub before: Option<usize>,
}

/// An option with its value.
#[derive(Clone)]
pub struct Spelled {
    words: Words,
    is_needed: bool,
    before: Option<usize>,
}

/// Makes the commands for one program of one row.
pub struct Lines {
    row: RowView,
    program: &'static str,
    /// What must precede the subcommands, as `-m` in `python3 -m pip list`.
    lead: Words,
    /// Each sequence of subcommands that the row names.
    verbs: Vec<Words>,
    /// What follows the subcommands in the row's example.
    example: Words,
    /// What may follow the subcommands, the likeliest to work first.
    tails: Vec<Words>,
    /// The same without an option that the row needs, for a command that has one already.
    operands: Vec<Words>,
}

impl Lines {
    pub fn new(row: RowView, program: &'static str) -> Self {
        let args = steps(row.example()).pop().unwrap().command.args;
        let rest = row.after_verbs(&args[1..]).unwrap();
        let example: Words = rest.iter().map(|arg| arg.text.clone()).collect();
        let mut verbs = vec![Words::new()];
        for verb in row.verbs() {
            let longer = |start: &Words| -> Vec<Words> {
                verb.names.iter().map(|name| [start.clone(), words(&[name])].concat()).collect()
            };
            verbs = verbs.iter().flat_map(longer).collect();
        }
        let needed = row.options().into_iter().flatten().find(|option| option.is_needed);
        let needed = needed.map_or(Words::new(), |it| spell(it.name, it.takes, ANY).remove(0));
        let listed = row.listed_operands().iter().map(|word| words(&[word]));
        let usual = OPERANDS
            .iter()
            .map(|it| if *it == [ANY] { words(&[any_operand(row)]) } else { words(it) });
        let operands: Vec<_> = usual.chain(listed).collect();
        let mut tails = vec![example.clone()];
        tails.extend(operands.iter().map(|operands| [needed.clone(), operands.clone()].concat()));
        let mut lines = Self { row, program, lead: Words::new(), verbs, example, tails, operands };
        if lines.plain().is_empty() {
            let head = args[1..args.len() - rest.len()].iter().map(|arg| arg.text.clone());
            let is_verb = |word: &String| lines.verbs.iter().any(|it| it.first() == Some(word));
            lines.lead = head.take_while(|word| !is_verb(word)).collect();
        }
        lines
    }

    /// The options that the row lists.
    pub fn listed(&self) -> Vec<Choice> {
        let verbs = self.row.verbs().into_iter().enumerate();
        let places = verbs.map(|(at, verb)| (Some(at), verb.before));
        let mut choices = Vec::new();
        for (before, options) in places.chain([(None, self.row.options().unwrap_or_default())]) {
            for option in options {
                let name = if option.name == NUMBER { "-5" } else { option.name };
                let OptionView { takes, is_needed, .. } = option;
                choices.push(Choice { name: name.into(), takes, is_needed, before });
            }
        }
        choices
    }

    /// Each subcommand without a further option, and the first with several kinds of operand.
    pub fn plain(&self) -> Vec<Words> {
        let mut lines = Vec::new();
        for (turn, verbs) in self.verbs.iter().enumerate() {
            let all = self.tails.iter().map(|tail| self.command(verbs, &[], tail, 0));
            let count = if turn == 0 { 4 } else { 1 };
            lines.extend(all.filter(|line| self.accepts(line)).take(count));
        }
        for word in self.row.listed_operands() {
            let line = self.command(&self.verbs[0], &[], &words(&[word]), 0);
            lines.extend((self.accepts(&line) && !lines.contains(&line)).then_some(line));
        }
        lines.dedup();
        lines
    }

    /// Commands with this option, to try in order until one works. `turn` picks the subcommand.
    pub fn with(&self, choice: &Choice, turn: usize) -> Vec<(Spelled, Words)> {
        let mut found = Vec::from_iter(self.before_an_operand(choice, turn));
        let values = self.values(choice);
        for words in values.iter().flat_map(|value| spell(&choice.name, choice.takes, value)) {
            if found.len() >= ATTEMPTS {
                break;
            }
            let option = Spelled { words, is_needed: choice.is_needed, before: choice.before };
            let count = if choice.takes == Takes::Nothing { 2 } else { 1 };
            for line in self.holding(std::slice::from_ref(&option), turn).take(count) {
                if found.iter().all(|(_, known)| *known != line) {
                    found.push((option.clone(), line));
                }
            }
        }
        found
    }

    /// A flag before an operand, in case the real program takes that for a file to write.
    fn before_an_operand(&self, choice: &Choice, turn: usize) -> Option<(Spelled, Words)> {
        let spelled = |list: &[&str]| Spelled {
            words: words(list),
            is_needed: choice.is_needed,
            before: None,
        };
        let verbs = &self.verbs[turn % self.verbs.len()];
        let needed = if choice.is_needed { &Words::new() } else { &self.tails[1] };
        let line = self.command(
            verbs,
            &[spelled(&[&choice.name, any_operand(self.row)])],
            needed,
            needed.len(),
        );
        let is_flag = choice.takes != Takes::Value && choice.before.is_none();
        (is_flag && self.accepts(&line)).then(|| (spelled(&[&choice.name]), line))
    }

    /// The accepted commands that hold all these options.
    pub fn holding(&self, options: &[Spelled], turn: usize) -> impl Iterator<Item = Words> {
        let verbs = self.verbs.iter().cycle().skip(turn % self.verbs.len()).take(self.verbs.len());
        let bare =
            if options.iter().any(|it| it.is_needed) { self.operands.as_slice() } else { &[] };
        let tails = bare.iter().chain(&self.tails);
        let places = verbs.flat_map(move |verbs| tails.clone().map(move |tail| (verbs, tail)));
        places.filter_map(move |(verbs, tail)| {
            let splits = [tail.len()].into_iter().chain(0..tail.len());
            splits
                .map(|split| self.command(verbs, options, tail, split))
                .find(|line| self.accepts(line))
        })
    }

    /// The program and its first subcommands, followed by `--help`.
    pub fn help(&self) -> Words {
        let ask = if self.program == "git" { "-h" } else { "--help" };
        self.command(&self.verbs[0], &[], &words(&[ask]), 0)
    }

    fn values(&self, choice: &Choice) -> Words {
        if choice.takes == Takes::Nothing {
            return words(&[""]);
        }
        let mut values = words(&[ANY]);
        let mut from_option = self.example.iter().skip_while(|word| **word != choice.name);
        values.extend(from_option.nth(1).cloned());
        let fits = |part: &&str| match part.starts_with('-') {
            true => choice.name == *part,
            false => choice.name.contains(part),
        };
        for (_, hinted) in HINTS.iter().filter(|(parts, _)| parts.iter().any(fits)) {
            values.extend(words(hinted));
        }
        [values, words(OTHER_VALUES)].concat()
    }

    /// The options that follow the subcommands stand after `split` words of the tail.
    fn command(&self, verbs: &Words, options: &[Spelled], tail: &Words, split: usize) -> Words {
        let at = |place: Option<usize>| -> Words {
            options.iter().filter(|it| it.before == place).flat_map(|it| it.words.clone()).collect()
        };
        let mut line = words(&[self.program]);
        for (place, verb) in verbs.iter().enumerate() {
            line.extend(at(Some(place)));
            if place == 0 && !line.ends_with(&self.lead) {
                line.extend(self.lead.clone());
            }
            line.push(verb.clone());
        }
        [&line, &tail[..split], &at(None), &tail[split..]].concat()
    }

    fn accepts(&self, line: &Words) -> bool {
        self.row.accepts(line, EVERY_PROFILE, &Budget::new(&Patient))
    }
}

/// For a row that takes every option: those that the program's help names.
pub fn named_in(help: &str) -> Vec<Choice> {
    let mut choices: Vec<Choice> = Vec::new();
    for word in help.split(|c: char| !c.is_ascii_alphanumeric() && !"-=".contains(c)) {
        let (name, takes) = match word.split_once('=') {
            Some((name, _)) => (name, Takes::JoinedValue),
            None => (word, Takes::Nothing),
        };
        let is_option = name.starts_with('-') && name.ends_with(|c: char| c != '-');
        if is_option && choices.iter().all(|known| known.name != name) {
            choices.push(Choice { name: name.into(), takes, is_needed: false, before: None });
        }
    }
    choices
}

/// The programs that a line names.
pub fn programs(line: &str) -> Words {
    steps(line).iter().map(|step| step.command.args[0].text.clone()).collect()
}

fn any_operand(row: RowView) -> &'static str {
    if row.is_network() { LOOPBACK } else { ANY }
}

fn spell(name: &str, takes: Takes, value: &str) -> Vec<Words> {
    let joined = if name.len() > 2 { format!("{name}={value}") } else { format!("{name}{value}") };
    match takes {
        Takes::Nothing => vec![words(&[name])],
        Takes::Value => vec![words(&[name, value])],
        Takes::JoinedValue if value == ANY => vec![vec![joined], words(&[name])],
        Takes::JoinedValue => vec![vec![joined]],
    }
}

fn words(list: &[&str]) -> Words {
    list.iter().map(|word| (*word).into()).collect()
}

fn steps(line: &str) -> Vec<Step> {
    Step::of_line(line, Input::Nothing, &Budget::new(&Patient)).unwrap()
}

struct Patient;

impl Clock for Patient {
    fn wait(&self, parsed: &Receiver<()>) -> bool {
        parsed.recv().is_ok()
    }
}
