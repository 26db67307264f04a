//! Commands whose effect on the shell, on files or on their output we follow.

use std::path::Path;

use super::{
    Arg, Stream, Write,
    options::{self, has},
    walk::Walker,
};
use crate::paths;

/// Of the files that one pattern matches.
const MAX_COPIES: usize = 64;

impl Walker<'_> {
    /// What the command prints, if it is one of these.
    pub(super) fn builtin(&mut self, program: &str, args: &[Arg]) -> Option<Stream> {
        let operands = || options::permuted(args, "").operands;
        let text = |text: &str| Some(Stream::Text(format!("{text}\n").into()));
        let cwd = self.scope.cwds.first()?.clone();
        // Code may start with a dash of its own.
        let code = args.get(usize::from(args.first().is_some_and(|first| first.text == "--"))..)?;
        match program {
            "eval" => return Some(self.joined(code)),
            "source" | "." => return Some(self.read_script(operands().first()?, false)),
            "trap" => {
                drop(self.maybe(|this| {
                    this.child(|this| this.joined(code.get(..1).unwrap_or_default()))
                }))
            }
            "alias" => self.aliases.extend(
                args.iter()
                    .filter_map(|arg| arg.text.split_once('='))
                    .map(|(name, code)| (name.into(), code.into())),
            ),
            "cd" | "pushd" => match operands().first() {
                Some(back) if back.text == "-" => self.go_back(),
                Some(folder) => self.change_folder(folder),
                None => self.change_folder(&Arg::literal(self.context.home.to_string_lossy())),
            },
            "shift" => {
                let count =
                    args.first().and_then(|count| count.text.parse().ok()).unwrap_or(1_usize);
                let (zero, rest) = self.scope.parameters.split_first()?;
                self.scope.parameters =
                    [zero].into_iter().chain(rest.iter().skip(count)).cloned().collect();
            }
            "exit" | "return" | "true" | "false" | ":" => {}
            // Only these formats have no colon, which would make a file's name look remote.
            "date"
                if args.last()?.as_literal()?.strip_prefix('+')?.split('%').all(|part| {
                    !part.contains(':') && !part.starts_with(['T', 'R', 'r', 'c', 'X', '+'])
                }) =>
            {
                return text("date");
            }
            "popd" => self.go_back(),
            "export" | "declare" | "typeset" | "local" | "readonly" => {
                args.iter()
                    .filter_map(Arg::assignment)
                    .for_each(|(name, value)| self.assign(name, value));
            }
            "read" | "mapfile" | "readarray" => {
                let value = Arg::unknown(self.scope.stdin.source());
                self.spend(value.text.len() * args.len());
                operands().iter().take(8).for_each(|name| self.assign(&name.text, value.clone()));
            }
            "set" if args.first().is_some_and(|first| first.text == "--") => {
                self.assign("@", Arg::unknown(&Arg::join(args)))
            }
            "echo" | "print" => {
                let is_flags = |arg: &&Arg| {
                    arg.text
                        .strip_prefix('-')
                        .is_some_and(|flags| flags.chars().all(|c| "neEr".contains(c)))
                };
                let words = args.get(args.iter().take_while(is_flags).count()..)?;
                let said = Arg::join(words) + "\n";
                // Unless told to, only some shells act on a backslash.
                let acts = args.iter().take_while(is_flags).any(|flags| flags.text.contains('e'));
                return (acts || !said.contains('\\')).then(|| unescaped(&said))?;
            }
            "printf" => return printf(options::leading(args, "-v").1),
            "cat" if args.is_empty() => return Some(self.scope.stdin.clone()),
            "cat" => {
                let parts = operands().into_iter().map(|file| self.contents(file)).collect();
                return Some(self.concatenate(parts));
            }
            "tee" => {
                let parsed = options::permuted(args, "");
                let (content, append) = (self.scope.stdin.clone(), parsed.has("-a --append"));
                for target in parsed.operands {
                    self.write_as_command(Write {
                        target: target.clone(),
                        content: content.clone(),
                        append,
                    });
                }
                return Some(content);
            }
            "cp" | "mv" | "install" | "ln" => self.copy(args),
            "sed"
                if args.iter().any(|arg| {
                    arg.text.starts_with("-i") || arg.text.starts_with("--in-place")
                }) =>
            {
                let content = Stream::made(&Arg::join(args));
                self.write(&Write { target: args.last()?.clone(), content, append: true });
            }
            "pwd" => return text(&cwd.to_string_lossy()),
            "which" => return text(&format!("/usr/bin/{}", operands().last()?.path()?)),
            "mktemp" => return text(&format!("/tmp/tmp.{}", self.reading.commands.len())),
            "dirname" => {
                let parent = Path::new(operands().last()?.path()?).parent()?.to_string_lossy();
                return text(if parent.is_empty() { "." } else { &parent });
            }
            "realpath" | "readlink" => {
                let path = paths::join(&cwd, operands().last()?.path()?);
                return text(&self.context.files.real(&path).unwrap_or(path).to_string_lossy());
            }
            "git" if Arg::join(args) == "rev-parse --show-toplevel" => {
                let is_top =
                    |folder: &&Path| self.context.files.real(&folder.join(".git")).is_some();
                return text(&cwd.ancestors().find(is_top)?.to_string_lossy());
            }
            _ => return None,
        }
        Some(Stream::Nothing)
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

    fn copy(&mut self, args: &[Arg]) {
        let parsed =
            options::permuted(args, "-m -o -g -t -S --mode --owner --group --target-directory");
        let mut sources = parsed.operands.clone();
        let Some(target) = parsed.values("-t --target-directory").next().or_else(|| sources.pop())
        else {
            return;
        };
        let matches = |source: &Arg| {
            let paths = self
                .paths(source)
                .into_iter()
                .filter(|_| source.glob)
                .flat_map(|path| self.matching(path, true));
            paths
                .take(MAX_COPIES)
                .map(|path| Arg::literal(path.to_string_lossy()))
                .chain([source.clone()])
                .collect::<Vec<_>>()
        };
        for source in &sources.into_iter().flat_map(matches).collect::<Vec<_>>() {
            let content = self.contents(source);
            let name = source.likely().trim_end_matches('/').rsplit('/').next().unwrap_or_default();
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
        if has("sed awk grep head tail sort cut tr envsubst m4", program) {
            inputs.extend(args.iter().skip(1).last().map(|file| self.contents(file)));
        }
        self.concatenate(inputs)
    }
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
    if parts.iter().any(|part| part.contains('%')) || format.len() * values.len() > super::MAX_BYTES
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
