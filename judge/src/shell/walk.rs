//! Walks a tree in the order in which a shell would run it, and notes each command.

use std::{
    cell::OnceCell,
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    rc::Rc,
    sync::Arc,
};

use super::{
    Arg, Assignment, Blind, Budget, Context, Dialect, MAX_BYTES, MAX_NESTING, Place, Reading,
    Stream, Write,
    expand::is_local,
    launch::Run,
    options::has,
    parser, powershell,
    scripts::Written,
    tree::{self, Direction, Failure, Node, Redirect, Simple, Word},
};

/// What a command costs besides its text.
const COMMAND_WORK: usize = 64;
const MAX_FOLDERS: usize = 16;
const SAYS: &str = "echo printf logger tput exit return true false : [ test";

pub(super) struct Walker<'a> {
    pub context: &'a Context<'a>,
    pub reading: Reading,
    pub scope: Scope,
    pub origin: Origin,
    /// The variables of the loops that we are in, with this round's values.
    pub rounds: Vec<(String, String)>,
    /// Each variable's likely value. A subshell's changes stay, as this is only a guess.
    pub guesses: BTreeMap<String, Option<String>>,
    /// The variables whose guess is [`Arg::unsure`].
    pub unsure: BTreeSet<String>,
    pub functions: BTreeMap<String, Rc<Function>>,
    pub aliases: BTreeMap<String, String>,
    pub written: BTreeMap<PathBuf, Written>,
    /// What the present command writes by its own doing, as `cp` and `tee` do.
    pub own_writes: Vec<Write>,
    /// The scripts and functions that were read, each with the circumstances.
    pub visited: BTreeSet<String>,
    /// Those of them that are being read now.
    pub active: Vec<String>,
    /// Whether the present command may be skipped.
    pub conditional: bool,
    /// Those of `~/bin` and `~/.local/bin` that exist.
    pub own_folders: OnceCell<Vec<PathBuf>>,
    depth: usize,
    pub budget: &'a Budget<'a>,
}

/// What a subshell inherits and cannot hand back.
#[derive(Clone)]
pub(super) struct Scope {
    pub cwds: Rc<[PathBuf]>,
    /// Before the last `cd`.
    pub earlier_cwds: Rc<[PathBuf]>,
    pub stdin: Stream,
    pub doubt: Option<&'static str>,
    /// The shell may be a plain `sh`.
    pub plain_sh: bool,
    /// `$0`, `$1` and so on.
    pub parameters: Rc<[Arg]>,
}

/// The source that is being walked.
#[derive(Clone, Default)]
pub(super) struct Origin {
    /// The line or script, without comments.
    pub code: Rc<str>,
    /// The script that it is, or is a string in.
    pub place: Option<Place>,
    /// The script's real path.
    pub script: Option<Rc<Path>>,
    /// Whether its lines are the script's lines.
    pub counts_lines: bool,
}

pub(super) struct Function {
    pub body: Arc<Node>,
    pub origin: Origin,
    /// It prints its arguments, and can do nothing else with them.
    pub only_says: bool,
}

pub(super) fn read(
    line: &str,
    stdin: Stream,
    context: &Context<'_>,
    budget: &Budget<'_>,
) -> Reading {
    let cwds: Rc<[PathBuf]> = [context.cwd.to_owned()].into();
    let mut walker = Walker {
        context,
        reading: Reading::default(),
        scope: Scope {
            earlier_cwds: cwds.clone(),
            cwds,
            stdin,
            doubt: None,
            plain_sh: false,
            parameters: [].into(),
        },
        origin: Origin::default(),
        rounds: Vec::new(),
        guesses: BTreeMap::new(),
        unsure: BTreeSet::new(),
        functions: BTreeMap::new(),
        aliases: BTreeMap::new(),
        written: BTreeMap::new(),
        own_writes: Vec::new(),
        visited: BTreeSet::new(),
        active: Vec::new(),
        conditional: false,
        own_folders: OnceCell::new(),
        depth: 0,
        budget,
    };
    match context.dialect {
        _ if line.len() > MAX_BYTES => walker.stop("the line is longer than 1 MiB"),
        Dialect::Posix => drop(walker.code(line)),
        Dialect::PowerShell => powershell::read(&mut walker, line),
    }
    walker.reading
}

impl Walker<'_> {
    pub(super) fn stop(&mut self, limit: &str) {
        self.reading.past_limit.get_or_insert_with(|| limit.into());
    }

    /// Counts work, and says whether to go on.
    pub(super) fn spend(&mut self, bytes: usize) -> bool {
        if !self.budget.spend(bytes) {
            self.stop("it expands to too many commands");
        }
        self.reading.past_limit.is_none()
    }

    /// Goes one level deeper.
    pub(super) fn nested<T: Default>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= MAX_NESTING {
            self.stop("it nests more than 64 deep");
            return T::default();
        }
        self.depth += 1;
        let result = inside(self);
        self.depth -= 1;
        result
    }

    pub(super) fn subshell<T: Default>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let result = inside(self);
        self.scope = outer;
        result
    }

    pub(super) fn blind(&mut self, shown: String, source: Rc<str>, why: &'static str) {
        let place = self.origin.place.clone();
        self.reading.blind.push(Blind { shown, source, from_variables: false, why, place });
    }

    /// Reads a string of code in the present shell.
    pub(super) fn code(&mut self, text: &str) -> Stream {
        self.source(text, Origin { counts_lines: false, ..self.origin.clone() })
    }

    pub(super) fn source(&mut self, text: &str, origin: Origin) -> Stream {
        // Parsing costs far more than copying.
        if !self.spend(text.len() * 8) {
            return Stream::Nothing;
        }
        let tree = parser::parse(text, self.budget.clock);
        // A string's variables come from the code around it.
        let code = if origin.code.is_empty() { tree.code.into() } else { origin.code.clone() };
        let outer = std::mem::replace(&mut self.origin, Origin { code, ..origin });
        if tree.failure == Some(Failure::TooDeep) {
            self.stop("it is too intricate to parse");
        }
        let unread = if tree.dollar_quotes && self.scope.plain_sh { text } else { &tree.rest };
        if unread.contains(char::is_alphabetic) {
            let shown = self.origin.place.as_ref().map_or(text, |_| "the script").into();
            self.blind(shown, unread.into(), "part of it does not parse");
        }
        let output = self.nested(|this| this.node(&tree.root));
        self.origin = outer;
        output
    }

    /// Notes a node's commands, and gives what it prints.
    pub(super) fn node(&mut self, node: &Node) -> Stream {
        if !self.spend(1) {
            return Stream::Nothing;
        }
        match node {
            Node::Simple(simple) => self.simple(simple),
            Node::Sequence(nodes) => {
                let outputs = nodes.iter().map(|node| self.node(node)).collect();
                self.concatenate(outputs)
            }
            Node::Pipeline(nodes) => self.pipeline(nodes),
            Node::Maybe(node) | Node::Loop(node) => self.maybe(|this| this.node(node)),
            Node::Subshell(node) => self.nested(|this| this.subshell(|this| this.node(node))),
            Node::Redirected(node, redirects) => {
                let (stdin, writes) = self.redirects(redirects);
                let outer = std::mem::replace(&mut self.scope.stdin, stdin);
                let output = self.nested(|this| this.node(node));
                self.scope.stdin = outer;
                self.note(&[], &Run { writes, ..Run::default() }, output.clone());
                output
            }
            Node::For(name, words, body) => self.maybe(|this| this.rounds(name, words, body)),
            Node::Function(names, body) => {
                let function = Rc::new(Function {
                    body: body.clone(),
                    origin: self.origin.clone(),
                    only_says: self.only_says(body),
                });
                self.functions.extend(names.iter().map(|name| (name.clone(), function.clone())));
                // It may be called from anywhere: a trap, a child, a later line.
                self.subshell(|this| this.function(&function, &[]));
                Stream::Nothing
            }
            Node::Data(words) => {
                self.expand_all(words);
                Stream::Nothing
            }
        }
    }

    /// Afterwards the shell may be in any folder that it was in before or after.
    pub(super) fn maybe(&mut self, inside: impl FnOnce(&mut Self) -> Stream) -> Stream {
        let before = self.scope.cwds.clone();
        let outer = std::mem::replace(&mut self.conditional, true);
        let output = self.nested(inside);
        self.conditional = outer;
        self.also_in(&before);
        output
    }

    pub(super) fn also_in(&mut self, folders: &[PathBuf]) {
        let now = self.scope.cwds.clone();
        if folders.iter().any(|folder| !now.contains(folder)) {
            // Past the limit the line's own folder stays, with the newest others.
            let (own, others): (Vec<_>, Vec<_>) =
                (now.iter().chain(folders.iter().filter(|it| !now.contains(it))))
                    .cloned()
                    .partition(|folder| folder == self.context.cwd);
            self.scope.cwds = others.into_iter().take(MAX_FOLDERS).chain(own).collect();
        }
    }

    fn pipeline(&mut self, nodes: &[Node]) -> Stream {
        let outer = self.scope.stdin.clone();
        let mut flow = outer.clone();
        for (index, node) in nodes.iter().enumerate() {
            self.scope.stdin = flow;
            // zsh runs the last command in the present shell.
            let output = if index + 1 == nodes.len() {
                self.maybe(|this| this.node(node))
            } else {
                self.nested(|this| this.subshell(|this| this.node(node)))
            };
            flow = if output == Stream::Nothing { Stream::made("") } else { output };
        }
        self.scope.stdin = outer;
        flow
    }

    fn only_says(&self, body: &Node) -> bool {
        let says = |word: &Word| {
            tree::literal(word).is_some_and(|name| {
                has(SAYS, &name) || self.functions.get(&name).is_some_and(|it| it.only_says)
            })
        };
        !body.any(&|node| matches!(node, Node::Simple(it) if !it.assignments.is_empty() || !it.words.first().is_some_and(says)))
    }

    pub(super) fn function(&mut self, function: &Function, args: &[Arg]) -> Stream {
        let zero = self.scope.parameters.first().cloned().unwrap_or_else(|| Arg::unknown("$0"));
        let parameters = std::mem::replace(
            &mut self.scope.parameters,
            [zero].into_iter().chain(args.to_vec()).collect(),
        );
        let origin = std::mem::replace(&mut self.origin, function.origin.clone());
        // It may run after the loop around it has ended.
        let rounds = std::mem::take(&mut self.rounds);
        let output = self.maybe(|this| this.node(&function.body));
        (self.scope.parameters, self.origin, self.rounds) = (parameters, origin, rounds);
        output
    }

    pub(super) fn assign(&mut self, name: &str, value: Arg) {
        let old = self.guesses.insert(name.into(), value.path().map(str::to_owned));
        if value.unsure || (self.conditional && old.is_some_and(|old| !is_local(old.as_deref()))) {
            self.unsure.insert(name.into());
        } else if !self.conditional {
            self.unsure.remove(name);
        }
        self.reading.assignments.push(Assignment {
            name: name.into(),
            value,
            place: self.origin.place.clone(),
        });
    }

    fn simple(&mut self, simple: &Simple) -> Stream {
        if let Some(place) = self.origin.place.as_mut().filter(|_| self.origin.counts_lines) {
            place.line = simple.line;
        }
        let args = self.expand_all(&simple.words);
        let (stdin, writes) = self.redirects(&simple.redirects);
        for (name, word) in &simple.assignments {
            let value = self.expand(word);
            // `IFS= read` leaves the splitting of later words alone.
            if name != "IFS" || args.is_empty() {
                self.assign(name, value);
            }
        }
        self.spend(COMMAND_WORK + stdin.source().len());
        let outer = std::mem::replace(&mut self.scope.stdin, stdin);
        let output = self.run(&args, &Run { writes, in_shell: true });
        // `exec <file` redirects the shell itself.
        if !matches!(args.as_slice(), [only] if only.text == "exec") {
            self.scope.stdin = outer;
        }
        output
    }

    fn redirects(&mut self, redirects: &[Redirect]) -> (Stream, Vec<(Option<i32>, Write)>) {
        let (mut stdin, mut writes) = (self.scope.stdin.clone(), Vec::new());
        for Redirect { fd, kind, word } in redirects {
            let target = self.expand(word);
            let input = match kind {
                Direction::Text => Some(Stream::Text(target.text.as_str().into())),
                Direction::Read | Direction::Both if target.text == "/dev/null" => {
                    Some(Stream::Nothing)
                }
                Direction::Read | Direction::Both => Some(self.contents(&target)),
                Direction::Copy if *fd == Some(0) && target.text == "-" => Some(Stream::Nothing),
                Direction::Copy if *fd == Some(0) => Some(Stream::made(&self.origin.code)),
                Direction::Copy | Direction::Write | Direction::Append => None,
            };
            match input {
                // zsh joins a pipe and a redirection, so `/dev/null` does not empty a pipe.
                Some(Stream::Nothing) if matches!(stdin, Stream::Made(..) | Stream::Text(_)) => {}
                Some(input) if fd.is_none_or(|fd| fd == 0) => stdin = input,
                // Anything may read another descriptor later, so treat it as a variable.
                Some(input) => self.assign("<", Arg::literal(input.source())),
                None => {}
            }
            if matches!(kind, Direction::Write | Direction::Append | Direction::Both) {
                writes.push((
                    *fd,
                    Write { target, content: Stream::Nothing, append: *kind != Direction::Write },
                ));
            }
        }
        (stdin, writes)
    }

    pub(super) fn concatenate(&mut self, outputs: Vec<Stream>) -> Stream {
        let joined = Stream::concatenate(outputs);
        self.spend(joined.source().len() / 8);
        joined
    }
}
