//! Commands whose effect on the shell, on files or on their output we follow.

use std::path::{Path, is_separator};

use super::Walker;
use crate::{
    Arg, Stream, Write,
    options::{Grammar, NO_OPTIONS, Parsed, Roles, valued},
    paths,
    programs::{self, FileOption, Writes},
    variables::Variables,
};

/// Of the files that one pattern matches.
const MAX_COPIES: usize = 64;
/// Programs that print something made from the file in their last argument.
const FILTERS: &[&str] =
    &["sed", "awk", "grep", "head", "tail", "sort", "cut", "tr", "envsubst", "m4"];
const PRINTF: Grammar<'_, ()> = Grammar::exact(&[valued((), &["-v"])]);

impl Walker<'_> {
    /// Follows what the command does, and gives what it prints if we know that.
    pub(super) fn builtin(&mut self, program: &str, args: &[Arg]) -> Option<Stream> {
        self.set_by(program, args);
        // Code may start with a dash of its own.
        let code = args.get(usize::from(args.first().is_some_and(|first| first.text == "--"))..)?;
        match program {
            "eval" => return Some(self.until_break(|this| this.eval(code))),
            "source" | "." => return Some(self.until_break(|this| this.source_file(code))),
            "trap" => self.trap(code),
            "alias" => self.alias(args),
            "cd" | "pushd" => self.cd(args),
            "popd" => self.go_back(),
            "break" | "continue" => leave(&mut self.scope.at_break, &self.scope.variables),
            "return" => leave(&mut self.scope.at_return, &self.scope.variables),
            "exit" | "true" | "false" | ":" | "export" | "declare" | "typeset" | "local"
            | "readonly" | "read" | "mapfile" | "readarray" | "set" | "shift" => {}
            "cat" => return Some(self.cat(args)),
            "echo" | "print" => return echo(args),
            "printf" => return printf(PRINTF.leading(args).rest),
            _ => return self.tool(program, args),
        }
        Some(Stream::Nothing)
    }

    /// As [`Self::builtin`], for a program that is no part of the shell.
    fn tool(&mut self, program: &str, args: &[Arg]) -> Option<Stream> {
        let facts = programs::find(program);
        let parsed = || facts.file_options.permuted(args);
        match facts.writes {
            Writes::Input => return Some(self.tee(parsed())),
            Writes::Copies | Writes::Moves => self.copy(&parsed()),
            _ if program == "ln" => self.copy(&parsed()),
            Writes::InPlace if parsed().has(FileOption::InPlace) => {
                let content = Stream::made(&Arg::join(args));
                self.write(&Write { target: args.last()?.clone(), content, append: true });
            }
            _ => return Some(Stream::Text((self.likely_line(program, args)? + "\n").into())),
        }
        Some(Stream::Nothing)
    }

    /// The one line that a program likely prints, for those with which scripts build paths.
    fn likely_line(&self, program: &str, args: &[Arg]) -> Option<String> {
        let (cwd, files) = (self.scope.cwds.first()?, self.context.files);
        let last = || operands(args).last()?.path().map(str::to_owned);
        let path = match program {
            "date" => return has_no_colon(args.last()?.as_literal()?).then(|| "date".into()),
            "which" => return Some(format!("/usr/bin/{}", last()?)),
            "mktemp" => return Some(format!("/tmp/tmp.{}", self.reading.commands.len())),
            "pwd" => cwd.clone(),
            "cygpath" => last()?.into(),
            "dirname" => match Path::new(&last()?).parent()? {
                parent if parent.as_os_str().is_empty() => ".".into(),
                parent => parent.into(),
            },
            "realpath" | "readlink" => {
                let path = paths::join(cwd, &last()?);
                files.real(&path).unwrap_or(path)
            }
            "git" if Arg::join(args) == "rev-parse --show-toplevel" => {
                cwd.ancestors().find(|folder| files.real(&folder.join(".git")).is_some())?.into()
            }
            _ => return None,
        };
        Some(paths::in_bash(&path))
    }

    fn eval(&mut self, code: &[Arg]) -> Stream {
        if code.iter().all(Arg::is_literal) {
            return self.joined(code);
        }
        // What is built at run time may be any code, at any place in the string.
        self.scope.variables.doubt_all();
        let output = self.joined(code);
        self.lose_track();
        output
    }

    /// A trap's code runs at any later time, with the variables of that time.
    fn trap(&mut self, args: &[Arg]) {
        let was_unseen = std::mem::take(&mut self.calls.unseen);
        let (before, after) = self.subshell(|this| {
            // By then the line may also have set what splits words.
            this.scope.variables.unset("IFS");
            this.scope.variables.distrust_all();
            this.scope.may_run_later = true;
            let before = this.scope.variables.clone();
            let outer = std::mem::replace(&mut this.conditional, true);
            this.nested(|this| this.joined(args.get(..1).unwrap_or_default()));
            this.conditional = outer;
            (before, this.scope.variables.clone())
        });
        // In zsh, a function's `EXIT` is the end of that function.
        let is_last = args.iter().skip(1).all(|signal| matches!(&*signal.text, "EXIT" | "0"))
            && !before.in_function();
        if !is_last {
            self.scope.variables.unsettle_changed(&before, &after);
        }
        if !is_last && self.calls.unseen {
            self.scope.variables.unsettle_all();
        }
        self.calls.unseen |= was_unseen;
    }

    fn alias(&mut self, args: &[Arg]) {
        for (name, code) in args.iter().filter_map(|arg| arg.text.split_once('=')) {
            self.aliases.insert(name.into(), code.into());
        }
    }

    fn cd(&mut self, args: &[Arg]) {
        match operands(args).first() {
            Some(back) if back.text == "-" => self.go_back(),
            Some(folder) => self.change_folder(folder),
            None => self.change_folder(&Arg::literal(self.context.home.to_string_lossy())),
        }
    }

    fn cat(&mut self, args: &[Arg]) -> Stream {
        if args.is_empty() {
            return self.scope.stdin.clone();
        }
        let parts = operands(args).iter().map(|file| self.contents(file)).collect();
        self.concatenate(parts)
    }

    fn tee(&mut self, parsed: Parsed<FileOption>) -> Stream {
        let (content, append) = (self.scope.stdin.clone(), parsed.has(FileOption::Append));
        for target in parsed.operands {
            self.write_as_command(Write { target, content: content.clone(), append });
        }
        content
    }

    pub(super) fn change_folder(&mut self, folder: &Arg) {
        // After a `cd` that we cannot follow, the old folder is still the best guess.
        let Some(folder) = folder.path() else { return };
        let before = self.scope.cwds.clone();
        let mut after: Vec<_> = before.iter().map(|cwd| paths::join(cwd, folder)).collect();
        after.dedup();
        let fails = !after.iter().all(|folder| self.context.files.is_folder(folder));
        self.spend(after.iter().map(|folder| folder.as_os_str().len()).sum());
        self.scope.cwds = after.into();
        if fails {
            self.also_in(&before);
        }
        self.scope.earlier_cwds = before;
    }

    fn go_back(&mut self) {
        let scope = &mut self.scope;
        std::mem::swap(&mut scope.cwds, &mut scope.earlier_cwds);
        // Only one step back is remembered.
        self.also_in(&[self.context.cwd.to_owned()]);
    }

    fn write_as_command(&mut self, write: Write) {
        self.write(&write);
        self.own_writes.push(write);
    }

    fn copy(&mut self, parsed: &Parsed<FileOption>) {
        let mut sources = parsed.operands.clone();
        let Some(target) =
            parsed.values(FileOption::TargetFolder).next().cloned().or_else(|| sources.pop())
        else {
            return;
        };
        let matches = |source: &Arg| {
            let patterns = if source.glob { self.paths(source) } else { Vec::new() };
            let paths = patterns.into_iter().flat_map(|path| self.matching(path, true));
            paths
                .take(MAX_COPIES)
                .map(|path| Arg::literal(path.to_string_lossy()))
                .chain([source.clone()])
                .collect::<Vec<_>>()
        };
        for source in &sources.iter().flat_map(matches).collect::<Vec<_>>() {
            let content = self.contents(source);
            let name = source
                .likely()
                .trim_end_matches(is_separator)
                .rsplit(is_separator)
                .next()
                .unwrap_or_default();
            for target in [target.likely().to_owned(), format!("{}/{name}", target.likely())] {
                self.write_as_command(Write {
                    target: Arg::literal(target),
                    content: content.clone(),
                    append: false,
                });
            }
        }
    }

    /// What any other program prints: something made from its arguments and its input.
    pub(super) fn filtered(&mut self, program: &str, args: &[Arg]) -> Stream {
        let mut inputs = vec![Stream::made(&Arg::join(args)), self.scope.stdin.clone()];
        if FILTERS.contains(&program) {
            inputs.extend(args.iter().skip(1).last().map(|file| self.contents(file)));
        }
        self.concatenate(inputs)
    }
}

fn operands(args: &[Arg]) -> Vec<Arg> {
    NO_OPTIONS.permuted(args).operands
}

/// Notes that a round or a function may end here.
fn leave(early: &mut Option<Variables>, now: &Variables) {
    let earlier = early.replace(now.clone());
    if let (Some(early), Some(earlier)) = (early, earlier) {
        early.join(&earlier);
    }
}

/// Whether a format of `date` gives no colon, which would make a file's name look remote.
fn has_no_colon(format: &str) -> bool {
    let gives_colon =
        |part: &str| part.contains(':') || part.starts_with(['T', 'R', 'r', 'c', 'X', '+']);
    format.strip_prefix('+').is_some_and(|format| !format.split('%').any(gives_colon))
}

fn echo(args: &[Arg]) -> Option<Stream> {
    let is_flags = |arg: &&Arg| {
        arg.text.strip_prefix('-').is_some_and(|flags| flags.chars().all(|c| "neEr".contains(c)))
    };
    let (flags, words) = args.split_at(args.iter().take_while(is_flags).count());
    let said = Arg::join(words) + "\n";
    // Unless told to, only some shells act on a backslash.
    let acts = flags.iter().any(|flags| flags.text.contains('e'));
    (acts || !said.contains('\\')).then(|| unescaped(&said))?
}

/// Only `\n` and `\t` are followed; any other escape makes something unknown.
fn unescaped(text: &str) -> Option<Stream> {
    let text = text.replace("\\n", "\n").replace("\\t", "\t");
    (!text.contains('\\')).then(|| Stream::Text(text.into()))
}

/// Only `%s` is followed; any other format makes something unknown.
fn printf(args: &[Arg]) -> Option<Stream> {
    let (format, mut values) = args.split_first()?;
    let format = unescaped(&format.text)?;
    let format = format.source();
    let parts: Vec<_> = format.split("%s").collect();
    if parts.iter().any(|part| part.contains('%')) || format.len() * values.len() > crate::MAX_BYTES
    {
        return None;
    }
    let mut text = String::new();
    loop {
        for (index, part) in parts.iter().enumerate() {
            text.extend(
                (index > 0)
                    .then(|| values.split_off_first())
                    .flatten()
                    .map(|value| value.text.as_str()),
            );
            text.push_str(part);
        }
        if values.is_empty() || parts.len() == 1 {
            return Some(Stream::Text(text.into()));
        }
    }
}
