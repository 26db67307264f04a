//! Programs that start commands in ways of their own.

use super::{
    Arg,
    launch::Run,
    options::{self, has},
    walk::Walker,
    wrappers::LAUNCHER,
};

const XARGS_VALUED: &str = "-a -d -E -I -J -L -n -P -R -s -S -e? -i? -l? --arg-file --delimiter \
    --max-args --max-procs --max-chars --process-slot-var";
/// Launchers whose grammar we do not follow.
const RUNS_SOME_ARGUMENT: &str = "at batch concurrently devbox entr env-cmd hyperfine nix-shell nodemon parallel retry sops watchexec";
const LISTS_FILES: &str = "find fd ls git locate grep rg";
const TMUX_RUNS: &str = "new new-session neww new-window splitw split-window respawnp respawn-pane \
    respawnw respawn-window run run-shell if if-shell popup display-popup pipep pipe-pane send \
    send-keys setb set-buffer";
const TMUX_VALUED: &str = "-s -t -n -c -e -F -x -y -w -N -T";
const TMUX_ENTER: &str = "Enter C-m C-j KPEnter";

impl Walker<'_> {
    pub(super) fn launch(&mut self, program: &str, args: &[Arg]) {
        match program {
            "xargs" | "gxargs" => self.child(|this| this.xargs(args)),
            "find" | "gfind" => self.child(|this| this.find(args, "-exec -execdir -ok -okdir")),
            "fd" | "fdfind" => self.child(|this| this.find(args, "-x -X --exec --exec-batch")),
            "tmux" => self.child(|this| this.doubting(LAUNCHER, |this| this.tmux(args))),
            "git" => self.child(|this| this.doubting(LAUNCHER, |this| this.git(args))),
            _ if has(RUNS_SOME_ARGUMENT, program) => {
                self.child(|this| this.doubting(LAUNCHER, |this| this.scripts_among(args)))
            }
            "nix" => {
                let command = args
                    .split(|arg| has("-c --command", &arg.text))
                    .next()
                    .and_then(|before| args.get(before.len() + 1..));
                self.child(|this| {
                    this.doubting(LAUNCHER, |this| {
                        this.nested(|this| this.run(command.unwrap_or_default(), &Run::default()))
                    })
                });
            }
            _ => {}
        }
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
        let (options, command, _) = options::leading(args, XARGS_VALUED);
        let marker = options.iter().rfind(|option| option.is("-I -J -i --replace"));
        let marker = marker.map(|option| option.value.as_ref().map_or("{}", |value| &value.text));
        let input = std::mem::take(&mut self.scope.stdin);
        let unsure = !input
            .source()
            .lines()
            .any(|line| has(LISTS_FILES, line.split(' ').next().unwrap_or(line)));
        let mut command = with_items(command, marker.unwrap_or_default(), unsure);
        // An item may be the program or its code, as in `xargs -I{} sh -c {}` and `xargs env`.
        let is_code = |arg: &Arg| {
            has(super::launch::SHELLS, &arg.text) || super::wrappers::find(&arg.text, "").is_some()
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
        self.nested(|this| this.run(&command, &Run::default()));
    }

    fn find(&mut self, args: &[Arg], actions: &str) {
        let mut rest = args;
        while let Some(at) = rest.iter().position(|arg| has(actions, &arg.text)) {
            let (_, after) = rest.split_at(at + 1);
            let ends = |(at, arg): (usize, &Arg)| {
                arg.text == ";"
                    || (arg.text == "+"
                        && at > 0
                        && after.get(at - 1).is_some_and(|it| it.text == "{}"))
            };
            let (command, later) =
                after.split_at(after.iter().enumerate().position(ends).unwrap_or(after.len()));
            self.nested(|this| this.run(&with_items(command, "{}", false), &Run::default()));
            rest = later;
        }
    }

    fn tmux(&mut self, args: &[Arg]) {
        let (options, commands, _) = options::leading(args, "-c -f -L -S -T");
        for option in options.iter().filter(|option| option.is("-c")) {
            self.joined(option.value.as_slice());
        }
        for command in commands.split(|arg| arg.text == ";") {
            let Some((verb, args)) =
                command.split_first().filter(|(verb, _)| has(TMUX_RUNS, &verb.text))
            else {
                continue;
            };
            let (_, operands, _) = options::leading(args, TMUX_VALUED);
            for typed in operands.split(|arg| has(TMUX_ENTER, &arg.text)) {
                if typed.len() > 1 && !verb.text.starts_with("send") {
                    self.nested(|this| this.run(typed, &Run::default()));
                }
                self.joined(typed);
            }
        }
    }

    fn git(&mut self, args: &[Arg]) {
        let (options, command, _) =
            options::leading(args, "-c -C --git-dir --work-tree --namespace");
        for setting in options
            .iter()
            .filter(|option| option.is("-c"))
            .filter_map(|option| option.value.as_ref())
        {
            match setting.text.split_once('=') {
                Some((key, _)) if key.eq_ignore_ascii_case("core.sshCommand") => {
                    self.assign("GIT_SSH_COMMAND", setting.after(key.len() + 1));
                }
                Some((key, code))
                    if code.starts_with('!')
                        || has("core.pager core.editor sequence.editor", key) =>
                {
                    self.code(code.trim_start_matches('!'));
                }
                _ => {}
            }
        }
        let words: Vec<_> = command.iter().take(2).map(|arg| arg.text.as_str()).collect();
        let code = match words.as_slice() {
            ["submodule", "foreach"] | ["bisect", "run"] => {
                self.joined(options::leading(command.get(2..).unwrap_or_default(), "").1);
                return;
            }
            ["rebase" | "difftool", ..] => "-x --exec --extcmd",
            ["filter-branch", ..] => {
                "--tree-filter --index-filter --env-filter --msg-filter --commit-filter"
            }
            _ => return,
        };
        for code in options::permuted(command, code).values(code) {
            self.joined(std::slice::from_ref(code));
        }
    }
}

/// The command with each marker standing for an item, which is likely a local file.
fn with_items(command: &[Arg], marker: &str, unsure: bool) -> Vec<Arg> {
    let mark = |arg: &Arg| match arg.text.find(marker).filter(|_| !marker.is_empty()) {
        Some(at) => Arg {
            text: arg.text.replace(marker, "${…}"),
            unknown_from: Some(arg.unknown_from.unwrap_or(at).min(at)),
            guess: arg.path().map(|path| path.replace(marker, "…")),
            unsure: unsure || arg.unsure,
            ..*arg
        },
        None => arg.clone(),
    };
    command.iter().map(mark).collect()
}
