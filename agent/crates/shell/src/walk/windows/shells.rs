//! The arguments of `pwsh`, `powershell`, `cmd` and `wsl`, whichever shell starts them.

use base64::{Engine, engine::general_purpose::STANDARD};

use super::BATCH_FILES;
use crate::{
    Arg, Stream, arg,
    walk::{
        Walker,
        launch::{BUILT, RunMode},
        powershell,
    },
    windows_quoting,
};

const IN_WSL: &str = "it runs in WSL, which has an ssh set-up of its own";

#[derive(Clone, Copy)]
enum HostOption {
    Command,
    Encoded,
    File,
    Folder,
    Valued,
    Flag,
}

/// Each with the length of its shortest form.
const HOST_OPTIONS: &[(&str, usize, HostOption)] = &[
    ("command", 1, HostOption::Command),
    ("encodedcommand", 1, HostOption::Encoded),
    ("ec", 2, HostOption::Encoded),
    ("file", 1, HostOption::File),
    ("workingdirectory", 2, HostOption::Folder),
    ("wd", 2, HostOption::Folder),
    ("executionpolicy", 2, HostOption::Valued),
    ("ep", 2, HostOption::Valued),
    ("inputformat", 3, HostOption::Valued),
    ("outputformat", 1, HostOption::Valued),
    ("windowstyle", 1, HostOption::Valued),
    ("noprofile", 3, HostOption::Flag),
    ("nologo", 3, HostOption::Flag),
    ("noninteractive", 4, HostOption::Flag),
    ("noexit", 3, HostOption::Flag),
    ("login", 1, HostOption::Flag),
    ("sta", 3, HostOption::Flag),
    ("mta", 3, HostOption::Flag),
];

fn is_windows_shell(program: &str) -> bool {
    matches!(program, "pwsh" | "pwsh-preview" | "powershell" | "cmd" | "wsl")
        || [BATCH_FILES, &[".ps1"]].concat().iter().any(|extension| program.ends_with(extension))
}

impl Walker<'_> {
    /// Reads what one of these would run. `None` if we do not know its arguments.
    pub(crate) fn windows_shell(&mut self, program: &str, args: &[Arg]) -> Option<Stream> {
        if !is_windows_shell(program) {
            return None;
        }
        let (first, rest) = args.split_first()?;
        self.nested(|this| {
            this.child(|this| match program {
                "cmd" => this.cmd(rest),
                "wsl" => this.doubting(IN_WSL, |this| {
                    this.scope.is_foreign = true;
                    this.wsl(rest)
                }),
                "pwsh" | "pwsh-preview" | "powershell" => this.pwsh(program, rest),
                // As a program, a script may also be something else, so its arguments still count.
                _ if program.ends_with(".ps1") => {
                    powershell::read_file(this, first, rest);
                    None
                }
                _ => {
                    this.batch_file(first, rest);
                    None
                }
            })
        })
    }

    fn pwsh(&mut self, program: &str, mut args: &[Arg]) -> Option<Stream> {
        while let Some((first, rest)) = args.split_first() {
            let name = first.text.strip_prefix(['-', '/']).map(|it| it.trim_start_matches('-'));
            let name = name.filter(|name| !name.contains(['/', '.'])).map(str::to_lowercase);
            let (option, rest) = match name.as_deref() {
                Some("") => break,
                Some(name) => match host_option(name) {
                    Some(option) => (option, rest),
                    None => {
                        // The option may or may not take a value.
                        self.doubting(BUILT, |this| this.nested(|this| this.pwsh(program, rest)));
                        self.doubting(BUILT, |this| {
                            this.nested(|this| this.pwsh(program, rest.get(1..)?))
                        });
                        return None;
                    }
                },
                None if program == "powershell" => (HostOption::Command, args),
                None => (HostOption::File, args),
            };
            args = rest;
            match option {
                HostOption::Flag => {}
                HostOption::Valued => args = rest.get(1..)?,
                HostOption::Folder => {
                    self.change_folder(&self.windows_path(args.split_off_first()?))
                }
                _ if rest.first()?.text == "-" => break,
                HostOption::Command => return Some(self.pwsh_code(rest)),
                HostOption::Encoded => {
                    let code = rest.first()?.as_literal().and_then(decode);
                    return Some(self.pwsh_code(&[code.map_or_else(Arg::any_words, Arg::literal)]));
                }
                HostOption::File => {
                    let (file, rest) = rest.split_first()?;
                    let output = powershell::read_file(self, file, rest);
                    return (!self.script_texts(file).is_empty()).then_some(output);
                }
            }
        }
        Some(powershell::read_input(self))
    }

    fn pwsh_code(&mut self, args: &[Arg]) -> Stream {
        if args.iter().all(Arg::is_literal) {
            return powershell::read(self, &Arg::join(args));
        }
        self.blind_in_code(&arg::shown(args), BUILT);
        let likely: Vec<_> = args.iter().map(Arg::likely).collect();
        self.doubting(BUILT, |this| powershell::read(this, &likely.join(" ")))
    }

    fn cmd(&mut self, args: &[Arg]) -> Option<Stream> {
        // Git Bash needs `//c`.
        let option = |arg: &Arg| {
            arg.text.strip_prefix('/').map(|it| it.trim_start_matches('/').to_lowercase())
        };
        let at =
            args.iter().position(|arg| option(arg).is_none_or(|it| it.starts_with(['c', 'k'])))?;
        let (first, rest) = args.get(at..)?.split_first()?;
        let joined = first.after(first.text.len().checked_sub(option(first)?.len())? + 1);
        let words: Vec<_> =
            [joined].into_iter().filter(|it| !it.text.is_empty()).chain(rest.to_vec()).collect();
        if !words.iter().all(Arg::is_literal) {
            self.blind_in_code(&arg::shown(&words), BUILT);
            self.scope.doubt.get_or_insert(BUILT);
        }
        // cmd takes off the quotes around a whole line, unless they hold the name of a file.
        match words.as_slice() {
            [only] if self.script_texts(only).is_empty() => self.batch_line(only.likely()),
            _ => self.batch_line(&windows_quoting::line(&words)),
        }
        Some(Stream::made(&Arg::join(args)))
    }

    fn wsl(&mut self, mut args: &[Arg]) -> Option<Stream> {
        while let Some((first, rest)) = args.split_first() {
            match first.text.as_str() {
                "-e" | "--exec" => return Some(self.run(rest, &RunMode::default())),
                "-d" | "--distribution" | "-u" | "--user" | "--shell-type" => {
                    args = rest.get(1..)?
                }
                "--cd" => {
                    args = rest;
                    self.change_folder(args.split_off_first()?);
                }
                "~" => args = rest,
                "--" => return Some(self.code(&windows_quoting::line(rest))),
                option if option.starts_with('-') => return None,
                _ => return Some(self.code(&windows_quoting::line(args))),
            }
        }
        Some(self.read_stdin())
    }
}

fn host_option(given: &str) -> Option<HostOption> {
    let mut options = HOST_OPTIONS.iter();
    let found = options.find(|(name, least, _)| given.len() >= *least && name.starts_with(given));
    found.map(|(.., option)| *option)
}

/// Base64 of UTF-16.
fn decode(text: &str) -> Option<String> {
    let bytes = STANDARD.decode(text.replace(char::is_whitespace, "")).ok()?;
    Some(encoding_rs::UTF_16LE.decode_with_bom_removal(&bytes).0.into())
}
