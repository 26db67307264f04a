//! Programs that start commands in ways of their own.

use super::{Walker, launch::RunMode};
use crate::{
    Arg,
    options::{Grammar, NO_OPTIONS, Roles, flags, joined, valued},
    programs::{self, LAUNCHER, Launcher, Runs},
};

/// What a launcher's option gives.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Gives {
    /// The text that stands for each item.
    Marker,
    Code,
    /// One of git's settings.
    Setting,
    Other,
}

const XARGS: Grammar<'_, Gives> = Grammar::getopt(&[
    valued(Gives::Marker, &["-I", "-J"]),
    joined(Gives::Marker, &["-i", "--replace"]),
    valued(
        Gives::Other,
        &[
            "-a", "-d", "-E", "-L", "-n", "-P", "-R", "-s", "-S", "--arg-file", "--delimiter",
            "--max-args", "--max-procs", "--max-chars", "--process-slot-var",
        ],
    ),
    joined(Gives::Other, &["-e", "-l", "--eof", "--max-lines"]),
]);
const TMUX: Grammar<'_, Gives> = Grammar::exact(&[
    valued(Gives::Code, &["-c"]),
    valued(Gives::Other, &["-f", "-L", "-S", "-T"]),
]);
const TMUX_COMMAND: Grammar<'_, Gives> = Grammar::exact(&[valued(
    Gives::Other,
    &["-s", "-t", "-n", "-c", "-e", "-F", "-x", "-y", "-w", "-N", "-T"],
)]);
const GIT: Grammar<'_, Gives> = Grammar::exact(&[
    valued(Gives::Setting, &["-c"]),
    valued(Gives::Other, &["-C", "--git-dir", "--work-tree", "--namespace"]),
]);
const GIT_COMMAND: Grammar<'_, Gives> = Grammar::getopt(&[
    valued(
        Gives::Code,
        &[
            "-x", "--exec", "--extcmd", "--tree-filter", "--index-filter", "--env-filter",
            "--msg-filter", "--commit-filter",
        ],
    ),
    flags(Gives::Other, &["--edit-todo", "--empty", "--interactive", "--merge"]),
]);

const TMUX_RUNS: &[&str] = &[
    "new", "new-session", "neww", "new-window", "splitw", "split-window", "respawnp",
    "respawn-pane", "respawnw", "respawn-window", "run", "run-shell", "if", "if-shell", "popup",
    "display-popup", "pipep", "pipe-pane", "send", "send-keys", "setb", "set-buffer",
];
const TMUX_ENTER: &[&str] = &["Enter", "C-m", "C-j", "KPEnter"];
const GIT_RUNS_SETTINGS: &[&str] = &["core.pager", "core.editor", "sequence.editor"];

impl Walker<'_> {
    pub(super) fn launch(&mut self, program: &str, args: &[Arg]) {
        let runs = programs::find(program).runs;
        let doubted = match runs {
            Runs::Launcher(Launcher::Xargs) => return self.child(|this| this.xargs(args)),
            Runs::Launcher(Launcher::Find) => {
                return self.child(|this| this.find(args, &["-exec", "-execdir", "-ok", "-okdir"]));
            }
            Runs::Launcher(Launcher::Fd) => {
                return self.child(|this| this.find(args, &["-x", "-X", "--exec", "--exec-batch"]));
            }
            Runs::Launcher(Launcher::Tmux) => Self::tmux,
            Runs::Launcher(Launcher::Git) => Self::git,
            Runs::Launcher(Launcher::Nix) => Self::nix,
            Runs::SomeArgument | Runs::AllText => Self::scripts_among,
            _ => return,
        };
        self.child(|this| {
            this.scope.is_foreign |= runs != Runs::Launcher(Launcher::Git);
            this.doubting(LAUNCHER, |this| doubted(this, args));
        });
    }

    fn nix(&mut self, args: &[Arg]) {
        let option = args.iter().position(|arg| arg.text == "-c" || arg.text == "--command");
        let command = option.and_then(|at| args.get(at + 1..)).unwrap_or_default();
        self.nested(|this| this.run(command, &RunMode::default()));
    }

    fn scripts_among(&mut self, args: &[Arg]) {
        let words = Arg::join(args) + " " + self.scope.stdin.source();
        for word in words
            .split_whitespace()
            .filter(|word| word.starts_with("./") || word.ends_with(".sh"))
            .take(16)
        {
            self.run_script(&Arg::literal(word), &[]);
        }
    }

    fn xargs(&mut self, args: &[Arg]) {
        let given = XARGS.leading(args);
        let command = given.rest;
        let marker = given.options.iter().rfind(|option| option.role == Some(Gives::Marker));
        let marker = marker.map(|option| option.value.as_ref().map_or("{}", |value| &value.text));
        let input = std::mem::take(&mut self.scope.stdin);
        let unsure = !input.source().lines().any(lists_files);
        let mut command = with_items(command, marker.unwrap_or_default(), unsure);
        // An item may be the program or its code, as in `xargs -I{} sh -c {}` and `xargs env`.
        let is_code = |arg: &Arg| {
            let name = crate::program_name(&arg.text);
            matches!(programs::find(&name).runs, Runs::Shell { .. })
                || programs::wrapping(&name, &[]).is_some()
        };
        if command.first().is_some_and(|first| !first.is_literal() || is_code(first)) {
            let source = input.loaded(self.context.files);
            self.blind(format!("xargs {}", Arg::join(args)), source.source().into(), LAUNCHER);
        }
        if marker.is_none() && !command.is_empty() {
            command.push(Arg {
                splits: true,
                unsure,
                guess: Some("./…".into()),
                ..Arg::unknown("$(…)")
            });
        }
        self.nested(|this| this.run(&command, &RunMode::default()));
    }

    fn find(&mut self, args: &[Arg], actions: &[&str]) {
        let mut rest = args;
        while let Some(at) = rest.iter().position(|arg| actions.contains(&arg.text.as_str())) {
            let (_, after) = rest.split_at(at + 1);
            let ends = |(at, arg): (usize, &Arg)| {
                arg.text == ";"
                    || (arg.text == "+"
                        && at > 0
                        && after.get(at - 1).is_some_and(|it| it.text == "{}"))
            };
            let (command, later) =
                after.split_at(after.iter().enumerate().position(ends).unwrap_or(after.len()));
            self.nested(|this| this.run(&with_items(command, "{}", false), &RunMode::default()));
            rest = later;
        }
    }

    fn tmux(&mut self, args: &[Arg]) {
        let given = TMUX.leading(args);
        for code in given.values(Gives::Code) {
            self.joined(std::slice::from_ref(code));
        }
        for command in given.rest.split(|arg| arg.text == ";") {
            let Some((verb, args)) =
                command.split_first().filter(|(verb, _)| TMUX_RUNS.contains(&verb.text.as_str()))
            else {
                continue;
            };
            let operands = TMUX_COMMAND.leading(args).rest;
            for typed in operands.split(|arg| TMUX_ENTER.contains(&arg.text.as_str())) {
                if typed.len() > 1 && !verb.text.starts_with("send") {
                    self.nested(|this| this.run(typed, &RunMode::default()));
                }
                self.joined(typed);
            }
        }
    }

    fn git(&mut self, args: &[Arg]) {
        let given = GIT.leading(args);
        let command = given.rest;
        for setting in given.values(Gives::Setting) {
            match setting.text.split_once('=') {
                Some((key, _)) if key.eq_ignore_ascii_case("core.sshCommand") => {
                    self.assign("GIT_SSH_COMMAND", setting.after(key.len() + 1));
                }
                Some((key, code)) if code.starts_with('!') || GIT_RUNS_SETTINGS.contains(&key) => {
                    self.code(code.trim_start_matches('!'));
                }
                _ => {}
            }
        }
        let words: Vec<_> = command.iter().take(2).map(|arg| arg.text.as_str()).collect();
        match words.as_slice() {
            ["submodule", "foreach"] | ["bisect", "run"] => {
                self.joined(NO_OPTIONS.leading(command.get(2..).unwrap_or_default()).rest);
            }
            ["rebase" | "difftool" | "filter-branch", ..] => {
                for code in GIT_COMMAND.permuted(command).values(Gives::Code) {
                    self.joined(std::slice::from_ref(code));
                }
            }
            _ => {}
        }
    }
}

/// Whether this command prints the names of local files, and not what is in them.
fn lists_files(command: &str) -> bool {
    let mut words = command.split(' ');
    let asks_for_names = |word: &str| match word.strip_prefix("--") {
        Some(long) => long.starts_with("files"),
        None => word.starts_with('-') && word.contains(['l', 'L']),
    };
    match words.next() {
        Some("ls" | "locate") => true,
        // What an action prints need not be a file's name.
        Some("find" | "fd") => !words.any(|word| {
            word.starts_with("-exec") || matches!(word, "-printf" | "-x" | "-X" | "--exec")
        }),
        Some("grep" | "rg") => words.any(asks_for_names),
        Some("git") => words.any(|word| matches!(word, "ls-files" | "--name-only" | "-l")),
        _ => false,
    }
}

/// The command with each marker standing for an item, which is likely a local file.
fn with_items(command: &[Arg], marker: &str, unsure: bool) -> Vec<Arg> {
    let mark = |arg: &Arg| match arg.text.find(marker) {
        Some(at) if !marker.is_empty() => Arg {
            text: arg.text.replace(marker, "${…}"),
            unknown_from: Some(arg.unknown_from.unwrap_or(at).min(at)),
            guess: arg.path().map(|path| path.replace(marker, "…")),
            unsure: unsure || arg.unsure,
            ..*arg
        },
        _ => arg.clone(),
    };
    command.iter().map(mark).collect()
}
