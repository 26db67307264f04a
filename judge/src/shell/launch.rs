//! One simple command: reads through whatever it wraps or starts, and notes what is left.

use std::rc::Rc;

use super::{
    Arg, Blind, Command, Stream, Write, arg,
    options::{self, Opt, has},
    program_name,
    walk::{Function, Walker},
    wrappers,
};

pub(super) const SHELLS: &str = "sh bash zsh dash ash ksh mksh yash rbash fish csh tcsh";
pub(super) const RICH_SHELLS: &str = "bash zsh ksh mksh rbash";
const BUILT: &str = "the program is built at run time";
/// How deep functions that call each other are read again. Each was read where it was defined.
const MAX_CALL_DEPTH: usize = 16;
const MAX_CALLS: usize = 256;
/// What each wrapper or program costs for each argument.
const ARG_WORK: usize = 24;

/// The circumstances of a command.
#[derive(Clone, Default)]
pub(super) struct Run {
    /// Its redirections into files, each with its descriptor.
    pub writes: Vec<(Option<i32>, Write)>,
    /// The shell runs it, so it may be a function or an alias.
    pub in_shell: bool,
}

impl Walker<'_> {
    pub(super) fn run(&mut self, args: &[Arg], run: &Run) -> Stream {
        if !self.spend(args.len() * ARG_WORK) {
            return Stream::Nothing;
        }
        let Some((first, rest)) = args.split_first() else {
            // `$(<file)`
            let output = if self.scope.stdin.files().is_empty() {
                Stream::Nothing
            } else {
                self.scope.stdin.clone()
            };
            return self.note(&[], run, output);
        };
        if run.in_shell {
            self.call_own(first, rest);
        }
        // A program's name is sure when only its folder is built at run time.
        let name = first.text.rsplit('/').next().unwrap_or_default();
        let is_pattern =
            first.glob && name.contains(['*', '?', ']']) && !matches!(name, "]" | "]]");
        if is_pattern || (!first.is_literal() && name.contains(['$', '{', '}', ')'])) {
            if is_pattern {
                self.run_script(first, rest);
            }
            return self.built_at_run_time(first, args, run);
        }
        if first.text.contains('/') {
            self.run_script(first, rest);
            for original in self.originals(first) {
                self.doubting(BUILT, |this| {
                    this.nested(|this| {
                        this.note(&[&[original], rest].concat(), &Run::default(), Stream::Nothing)
                    })
                });
            }
        } else if let Some(script) = self.on_path(&first.text) {
            self.run_script(&script, rest);
        }
        let program = program_name(&first.text);
        let verb = rest.first().map_or("", |arg| &arg.text);
        let output = match wrappers::find(&program, verb) {
            _ if has(SHELLS, &program) => self.child(|this| {
                this.scope.plain_sh = !has(RICH_SHELLS, &program);
                this.shell(rest)
            }),
            Some(wrapper) => self.nested(|this| this.unwrap(wrapper, &program, rest)),
            None => {
                self.launch(&program, rest);
                let output =
                    self.builtin(&program, rest).unwrap_or_else(|| self.filtered(&program, args));
                let only_says =
                    run.in_shell && self.functions.get(&first.text).is_some_and(|it| it.only_says);
                return self.note(if only_says { &[] } else { args }, run, output);
            }
        };
        self.note(if self.is_own(first, run) { args } else { &[] }, run, output)
    }

    /// Notes a command, and gives what is left of its output after its redirections.
    pub(super) fn note(&mut self, args: &[Arg], run: &Run, mut output: Stream) -> Stream {
        let mut writes = std::mem::take(&mut self.own_writes);
        let whole = output.clone();
        for (fd, write) in &run.writes {
            let is_stdout = fd.is_none_or(|fd| fd == 1);
            let content = if is_stdout { whole.clone() } else { Stream::made("") };
            let write = Write { content, ..write.clone() };
            self.write(&write);
            writes.push(write);
            // zsh also sends it down a pipe, so what it said still counts.
            if is_stdout && output != Stream::Nothing {
                output = Stream::Made(whole.source().into(), whole.files().into());
            }
        }
        if !args.is_empty() || !writes.is_empty() {
            self.reading.commands.push(Command {
                args: args.to_vec(),
                stdin: self.scope.stdin.clone(),
                writes,
                cwds: self.scope.cwds.clone(),
                place: self.origin.place.clone(),
                doubt: self.scope.doubt,
                redefined: args.first().is_some_and(|first| self.is_own(first, run)),
            });
        }
        output
    }

    fn is_own(&self, name: &Arg, run: &Run) -> bool {
        run.in_shell
            && (self.functions.contains_key(&name.text) || self.aliases.contains_key(&name.text))
    }

    /// An alias or a function of the line's own.
    fn call_own(&mut self, name: &Arg, args: &[Arg]) {
        if let Some(value) = self.aliases.remove(&name.text) {
            self.doubting(BUILT, |this| this.code(&format!("{value} {}", arg::shown(args))));
            self.aliases.insert(name.text.clone(), value);
        }
        let Some(function): Option<Rc<Function>> = self.functions.get(&name.text).cloned() else {
            return;
        };
        // Only a folder, an input or a script among the arguments can change what we found.
        let scripts: Vec<_> = args
            .iter()
            .map(Arg::likely)
            .filter(|arg| arg.contains('/') || arg.ends_with(".sh"))
            .collect();
        let circumstances = format!("{:?} {:?} {scripts:?}", self.scope.cwds, self.scope.stdin);
        if self.active.iter().filter(|name| name.ends_with("()")).count() < MAX_CALL_DEPTH
            && self.visited.len() < MAX_CALLS
        {
            self.once(format!("{}()", name.text), &circumstances, |this| {
                this.function(&function, args)
            });
        }
    }

    fn built_at_run_time(&mut self, first: &Arg, args: &[Arg], run: &Run) -> Stream {
        let place = self.origin.place.clone();
        let blind = Blind {
            shown: arg::shown(args),
            source: self.origin.code.clone(),
            from_variables: true,
            why: BUILT,
            place,
        };
        self.reading.blind.push(blind);
        let rest = args.get(1..).unwrap_or_default();
        self.doubting(BUILT, |this| {
            match first.guess.as_ref().filter(|guess| !guess.is_empty()) {
                Some(guess) if guess.contains(char::is_whitespace) => {
                    this.once(guess.clone(), &arg::shown(rest), |this| {
                        this.code(&format!("{guess} {}", arg::shown(rest)))
                    });
                }
                Some(guess) => drop(this.nested(|this| {
                    this.run(&[&[Arg::literal(guess)], rest].concat(), &Run::default())
                })),
                // It may be empty or a wrapper, as in `$SUDO ./deploy.sh`.
                None if first.splits => drop(this.nested(|this| this.run(rest, &Run::default()))),
                None => {}
            }
            if first.text.contains("SHELL") || first.text.contains("BASH") {
                this.child(|this| this.shell(rest));
            }
        });
        let output = self.filtered("", args);
        self.note(args, run, output)
    }

    pub(super) fn doubting<T: Default>(
        &mut self,
        why: &'static str,
        inside: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.subshell(|this| {
            this.scope.doubt.get_or_insert(why);
            inside(this)
        })
    }

    /// A new process, which does not see this shell's loop variables.
    pub(super) fn child<T: Default>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let rounds = std::mem::take(&mut self.rounds);
        let result = self.subshell(|this| {
            this.scope.plain_sh = true;
            inside(this)
        });
        self.rounds = rounds;
        result
    }

    /// Arguments that are joined and read as shell code.
    pub(super) fn joined(&mut self, args: &[Arg]) -> Stream {
        self.code(&Arg::join(
            args.iter()
                .map(|arg| match &arg.guess {
                    // The text of `"$(cat file)"` says nothing, so its likely value is read too.
                    Some(guess) if arg.text == arg::SUBSTITUTION => {
                        Arg::literal(format!("{}\n{guess}\n", arg.text))
                    }
                    _ => arg.clone(),
                })
                .collect::<Vec<_>>()
                .as_slice(),
        ))
    }

    fn shell(&mut self, mut args: &[Arg]) -> Stream {
        let mut options = Vec::new();
        loop {
            let (found, rest, ended) =
                options::leading(args, "-o -O --rcfile --init-file --command");
            options.extend(found);
            args = rest;
            match rest.first().map(|arg| arg.text.as_str()) {
                Some(text) if !ended && (text.starts_with('+') || text == "-") => {
                    args = rest
                        .get(if text.ends_with(['o', 'O']) { 2.. } else { 1.. })
                        .unwrap_or_default();
                }
                _ => break,
            }
        }
        let given = |names| options.iter().any(|option: &Opt| option.is(names));
        for file in options
            .iter()
            .filter(|option| option.is("--rcfile --init-file"))
            .filter_map(|option| option.value.as_ref())
        {
            self.read_script(file, false);
        }
        match (args.split_first(), options.iter().find(|option| option.is("--command"))) {
            _ if given("-n --version --help") && !given("-i") => Stream::Nothing,
            (_, Some(option)) => self.joined(option.value.as_slice()),
            (Some((code, parameters)), _) if given("-c") => {
                self.scope.parameters = parameters.into();
                self.joined(std::slice::from_ref(code))
            }
            (Some((file, _)), _) if !given("-s") => {
                self.scope.parameters = args.into();
                // It may also be an option, as in `bash $FLAGS -c …`.
                if file.known().is_empty() && args.len() > 1 {
                    self.blind(arg::shown(args), Arg::join(args).into(), BUILT);
                }
                self.read_script(file, false)
            }
            _ => self.read_stdin(),
        }
    }
}
