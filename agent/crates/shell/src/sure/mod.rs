//! Lines of which we know every command that can run.
//!
//! The walker looks for calls, and passes over what it does not understand. This reader serves
//! reads, so it works the other way round: it gives up at the first thing that it is not sure of.

mod builtins;
mod names;
mod outputs;
mod syntax;
mod value;
mod words;

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use super::{
    Arg, Budget, MAX_NESTING,
    tree::{Direction, Node, Redirect, Simple, Word},
};
pub use builtins::SHELL_OPTIONS;
pub use names::{HARMLESS_VARIABLES, SYSTEM_FOLDERS, is_harmless_setting};
use value::SureValue;

/// Loops multiply a line's commands.
const MAX_COMMANDS: usize = 4096;
const MAX_FOLDERS: usize = 8;
/// What a command costs besides its text.
const COMMAND_WORK: usize = 64;
const TOO_MUCH: &str = "it expands to too many commands";
const NOT_PLAIN: &str = "it uses shell syntax that we do not follow";
const WRITES: &str = "it writes to a file";

/// What is wrong with a line, in words for a question.
type Outcome<T = ()> = Result<T, &'static str>;

/// One command that such a line can run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sure {
    pub args: Vec<Arg>,
    pub input: Input,
    /// What `$(…)` would make of its stdin, where something is sure about that.
    pub piped: Option<Arg>,
    /// Every folder that it may run in.
    pub folders: Rc<[Arg]>,
}

/// What a command finds on stdin.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    Nothing,
    /// What another command of the line prints.
    Piped,
    /// The text that the whole line was given.
    Script(Rc<str>),
}

impl Sure {
    /// A command in the home folder.
    pub fn at_login(args: Vec<Arg>, input: Input) -> Self {
        Self { args, input, piped: None, folders: [Arg::literal("~")].into() }
    }

    /// Whether it finds at most an empty line on stdin. [`Input::Nothing`] does not say so: it
    /// could still get the rest of the script that its shell is reading.
    pub fn is_unfed(&self) -> bool {
        self.piped.as_ref().is_some_and(|it| it.text.is_empty())
    }

    /// The commands of a line that this command gives to a new shell.
    pub fn shell(&self, line: &str, budget: &Budget<'_>) -> Outcome<Vec<Self>> {
        let mut reader = SureReader {
            budget,
            commands: Vec::new(),
            state: SureState {
                folders: self.folders.clone(),
                variables: Rc::default(),
                assigned: Rc::default(),
            },
            input: self.input.clone(),
            after_cd: None,
            left_early: None,
            has_twists: false,
            depth: 0,
        };
        reader.source(line)?;
        Ok(reader.commands)
    }
}

struct SureReader<'a> {
    budget: &'a Budget<'a>,
    commands: Vec<Sure>,
    state: SureState,
    input: Input,
    /// Where the shell is if the last command was `cd` and succeeded.
    after_cd: Option<Rc<[Arg]>>,
    /// The states in which `break` or `continue` has cut a round short, joined.
    left_early: Option<SureState>,
    /// The line has `!` or `|&`, which the tree does not show.
    has_twists: bool,
    depth: usize,
}

/// What one command hands to the next.
#[derive(Clone, PartialEq)]
struct SureState {
    folders: Rc<[Arg]>,
    /// A variable that is missing may hold anything.
    variables: Rc<BTreeMap<String, SureValue>>,
    /// The variables that the line has surely set, so that none holds the server's own value.
    assigned: Rc<BTreeSet<String>>,
}

impl SureState {
    /// The shell may be in either state.
    fn join(&mut self, other: &Self) {
        if self.folders != other.folders {
            let more = other.folders.iter().filter(|folder| !self.folders.contains(folder));
            let all: Rc<[Arg]> = self.folders.iter().chain(more).cloned().collect();
            let is_lost = all.len() > MAX_FOLDERS || all.contains(&Arg::any_words());
            self.folders = if is_lost { [Arg::any_words()].into() } else { all };
        }
        if !Rc::ptr_eq(&self.assigned, &other.assigned) {
            Rc::make_mut(&mut self.assigned).retain(|name| other.assigned.contains(name));
        }
        if !Rc::ptr_eq(&self.variables, &other.variables) {
            let variables = Rc::make_mut(&mut self.variables);
            for (name, value) in other.variables.iter() {
                if variables.get(name) != Some(value) {
                    variables.insert(name.clone(), SureValue::anything());
                }
            }
            for (name, value) in variables {
                if !other.variables.contains_key(name) {
                    *value = SureValue::anything();
                }
            }
        }
    }
}

impl SureReader<'_> {
    fn source(&mut self, text: &str) -> Outcome {
        self.spend(text.len())?;
        let tree = syntax::parse(text, self.budget)?;
        self.has_twists |= tree.rest.contains('!') || tree.rest.contains("|&");
        self.node(&tree.root)
    }

    fn spend(&self, work: usize) -> Outcome {
        let is_within = self.budget.spend(work) && self.commands.len() <= MAX_COMMANDS;
        if is_within { Ok(()) } else { Err(TOO_MUCH) }
    }

    fn node(&mut self, node: &Node) -> Outcome {
        self.spend(COMMAND_WORK + self.state.variables.len())?;
        if self.depth > 4 * MAX_NESTING {
            return Err(TOO_MUCH);
        }
        self.depth += 1;
        let after_cd = self.after_cd.take();
        match node {
            Node::Simple(simple) => self.simple(simple)?,
            Node::Sequence(nodes) => nodes.iter().try_for_each(|node| self.node(node))?,
            Node::Pipeline(nodes) => self.pipeline(nodes)?,
            Node::Maybe(node) => self.maybe(|this| this.node(node))?,
            Node::Then(nodes) => self.maybe(|this| this.on_success(after_cd, nodes))?,
            Node::Either(first, second) => {
                let before = self.state.clone();
                self.node(first)?;
                let after_first = std::mem::replace(&mut self.state, before);
                self.node(second)?;
                self.state.join(&after_first);
            }
            Node::Loop(body) => self.repeat(|this| this.node(body))?,
            Node::For(name, words, body) => self.for_loop(name, words, body)?,
            Node::Subshell(node) => self.subshell(|this| this.node(node))?,
            Node::Redirected(node, redirects) => {
                let input = self.redirects(redirects, &[])?;
                self.with_input(input, |this| this.maybe(|this| this.node(node)))?;
            }
            Node::Data(words) => drop(self.arguments(words)?),
            Node::Function(..) => return Err("it defines a function"),
        }
        if !matches!(node, Node::Simple(_)) {
            self.after_cd = None;
        }
        self.depth -= 1;
        Ok(())
    }

    fn maybe(&mut self, inside: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let before = self.state.clone();
        inside(self)?;
        self.state.join(&before);
        Ok(())
    }

    fn subshell(&mut self, inside: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let before = self.state.clone();
        inside(self)?;
        (self.state, self.after_cd) = (before, None);
        Ok(())
    }

    fn with_input(&mut self, input: Input, inside: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let outer = std::mem::replace(&mut self.input, input);
        inside(self)?;
        self.input = outer;
        Ok(())
    }

    /// The commands after `&&`. Only there is it sure that a `cd` has worked.
    fn on_success(&mut self, mut after_cd: Option<Rc<[Arg]>>, nodes: &[Node]) -> Outcome {
        let mut passed = self.state.clone();
        for node in nodes {
            if let Some(folders) = after_cd.filter(|_| !self.has_twists) {
                self.state.folders = folders;
            }
            self.node(node)?;
            passed.join(&self.state);
            after_cd = self.after_cd.take();
        }
        self.state = passed;
        Ok(())
    }

    fn pipeline(&mut self, nodes: &[Node]) -> Outcome {
        let mut input = self.input.clone();
        let first = self.commands.len();
        for (index, node) in nodes.iter().enumerate() {
            let run = |this: &mut Self| this.with_input(input, |this| this.node(node));
            // zsh runs the last command in the present shell.
            if index + 1 == nodes.len() { self.maybe(run) } else { self.subshell(run) }?;
            input = Input::Piped;
            let (stages, commands) = (nodes.get(..=index), self.commands.get_mut(first..));
            if let (Some(stages), Some(commands), false) = (stages, commands, self.has_twists) {
                outputs::hand_on(stages, commands);
            }
        }
        Ok(())
    }

    /// Reads a loop's round until it starts from every state that it can start from.
    fn repeat(&mut self, mut round: impl FnMut(&mut Self) -> Outcome) -> Outcome {
        loop {
            let before = self.state.clone();
            self.maybe(&mut round)?;
            self.end_round();
            if self.state == before {
                return Ok(());
            }
        }
    }

    fn end_round(&mut self) {
        if let Some(early) = &self.left_early {
            self.state.join(early);
        }
    }

    fn for_loop(&mut self, name: &str, words: &[Word], body: &Node) -> Outcome {
        for item in self.arguments(words)? {
            let is_one = !item.glob && !item.splits;
            let value = SureValue::one_of(item);
            let round = |this: &mut Self| {
                this.assign(name, value.clone())?;
                this.node(body)
            };
            if is_one {
                round(self)?;
                self.end_round();
            } else {
                self.repeat(round)?;
            }
        }
        Ok(())
    }

    fn simple(&mut self, simple: &Simple) -> Outcome {
        let args = self.arguments(&simple.words)?;
        let input = self.redirects(&simple.redirects, &args)?;
        let before = self.state.clone();
        // Any other file would have made it `Piped`.
        let is_from_null = input == Input::Nothing
            && simple.redirects.iter().any(|it| it.kind == Direction::Read && it.fd.is_none());
        let program = args.first().cloned();
        let first = self.commands.len();
        self.with_input(input, |this| this.command(simple, args))?;
        if let Some([own]) = self.commands.get_mut(first..).filter(|_| is_from_null)
            && own.args.first() == program.as_ref()
        {
            own.piped = Some(Arg::literal(""));
        }
        // A redirection that fails skips the command.
        if simple.redirects.iter().any(Redirect::may_fail) {
            self.state.join(&before);
        }
        Ok(())
    }

    fn note(&mut self, args: Vec<Arg>) {
        let (input, folders) = (self.input.clone(), self.state.folders.clone());
        self.commands.push(Sure { args, input, piped: None, folders });
    }

    /// Notes what the redirections of a command do, and gives the input that they leave it.
    fn redirects(&mut self, redirects: &[Redirect], args: &[Arg]) -> Outcome<Input> {
        let mut input = self.input.clone();
        for Redirect { fd, kind, word } in redirects {
            let target = self.argument(word)?;
            let is = |files: &[&str]| target.as_literal().is_some_and(|it| files.contains(&it));
            let port = target.as_literal().and_then(|path| path.strip_prefix("/dev/tcp/"));
            let says_nothing = matches!(args, [only] if matches!(&*only.text, "echo" | ":"));
            match (kind, port.and_then(|port| port.split_once('/'))) {
                // Input from another descriptor could be the script that the shell is reading.
                (Direction::Copy, _) if *fd == Some(0) => return Err(NOT_PLAIN),
                (Direction::Copy, _) => continue,
                (Direction::Both, _) => return Err(WRITES),
                (Direction::Text, _) => {}
                _ if is(&["/dev/null"]) => continue,
                // Opening a port is what `nc -z` does, and opening a file what `cat` does.
                (Direction::Read, Some((host, port))) => self.probe(host, port),
                (_, Some((host, port))) if says_nothing => self.probe(host, port),
                (Direction::Read, None) => self.note(vec![Arg::literal("cat"), target]),
                (Direction::Write | Direction::Append, _) => return Err(WRITES),
            }
            if matches!(kind, Direction::Read | Direction::Text) && fd.is_none_or(|fd| fd == 0) {
                input = Input::Piped;
            }
        }
        Ok(input)
    }

    fn probe(&mut self, host: &str, port: &str) {
        self.note(["nc", "-z", host, port].map(Arg::literal).into());
    }
}
