//! What PowerShell and cmd share: paths, the environment, scripts, and starting a program.

mod batch;
mod shells;

use std::{
    path::{Path, PathBuf},
    rc::Rc,
};

use super::{
    CodeOrigin, Walker,
    launch::{BUILT, RunMode},
};
use crate::{
    Arg, MAX_BYTES, Place, Stream,
    arg::{self, SUBSTITUTION},
    program_name,
    programs::{self, Runs},
};

const BATCH_FILES: &[&str] = &[".cmd", ".bat"];
const MADE: &str = "a shell runs code that is made at run time";
const UNKNOWN_ENCODING: &str = "is neither UTF-8 nor UTF-16 with a byte-order mark";
const STARTS_ITSELF: &str = "a script starts itself";

impl Walker<'_> {
    /// The path with forward slashes, and with the home folder in place of `~`.
    pub(super) fn windows_path(&self, path: &Arg) -> Arg {
        let slashed = path.likely().replace('\\', "/");
        let likely = match slashed.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => {
                format!("{}{rest}", self.context.home.display())
            }
            _ => slashed,
        };
        let glob = likely.contains(['*', '?']);
        match path.guess {
            None if path.is_literal() => Arg { glob, ..Arg::literal(likely) },
            None => Arg { text: path.text.replace('\\', "/"), ..path.clone() },
            Some(_) => Arg { guess: Some(likely), glob, ..path.clone() },
        }
    }

    /// A variable of the environment, with its usual value as a guess.
    pub(super) fn environment(&self, name: &str) -> Arg {
        let name = name.to_uppercase();
        let in_home = |rest: &str| Some(format!("{}{rest}", self.context.home.display()));
        let usual = match name.as_str() {
            "HOME" | "USERPROFILE" => in_home(""),
            "APPDATA" => in_home("/AppData/Roaming"),
            "LOCALAPPDATA" => in_home("/AppData/Local"),
            "TEMP" | "TMP" => in_home("/AppData/Local/Temp"),
            "XDG_CONFIG_HOME" => in_home("/.config"),
            "PROGRAMDATA" | "ALLUSERSPROFILE" => Some("C:/ProgramData".into()),
            "PROGRAMFILES" => Some("C:/Program Files".into()),
            "SYSTEMROOT" | "WINDIR" => Some("C:/Windows".into()),
            "COMSPEC" => Some("cmd.exe".into()),
            _ => None,
        };
        let set = self.scope.variables.get(&name);
        let is_usual = usual.is_some() && set.is_none();
        let guess = set.map_or(usual, |set| set.guess.as_deref().map(Into::into));
        let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let text = if is_plain { format!("${name}") } else { SUBSTITUTION.into() };
        Arg { guess, splits: !is_usual, unsure: !is_usual, ..Arg::unknown(&text) }
    }

    /// Notes that something may run which is made from any of the code around it.
    pub(super) fn blind_in_code(&mut self, shown: &str, why: &'static str) {
        self.blind(shown.into(), self.origin.code.clone(), why);
        // The source is checked once, and its copy in the supply would be checked each time.
        if let Some(blind) = self.reading.blind.last_mut() {
            blind.supply.text = shown.into();
        }
    }

    /// The script that a command's name stands for, which may lack its extension or its folder.
    pub(super) fn script_named(&mut self, name: &Arg, extensions: &[&str]) -> Option<Arg> {
        let name = self.windows_path(name);
        let exists = |file: &Arg| {
            let is_there = |it: &PathBuf| {
                self.written.contains_key(it) || self.context.files.real(it).is_some()
            };
            self.paths(file).iter().any(is_there)
        };
        let (text, lower) = (name.likely(), name.likely().to_lowercase());
        if !extensions.iter().any(|extension| lower.ends_with(extension)) {
            let mut files = extensions.iter().map(|it| Arg::literal(format!("{text}{it}")));
            return files.find(exists);
        }
        if text.contains('/') || exists(&name) {
            return Some(name);
        }
        // `npm.cmd` and `npm.ps1` on the PATH only start npm.
        if lower.rsplit_once('.').is_some_and(|(stem, _)| programs::find(stem).is_known()) {
            return None;
        }
        let folders = self.context.files.search_path();
        let mut files = folders.iter().map(|it| Arg::literal(it.join(text).to_string_lossy()));
        files.find(exists)
    }

    /// Each text that a script may have when the line gets here.
    pub(super) fn script_texts(&mut self, file: &Arg) -> Vec<(PathBuf, String)> {
        let file = self.windows_path(file);
        let file = self.beside_script(&file).unwrap_or(file);
        let mut texts = Vec::new();
        let paths = self.paths(&file).into_iter().flat_map(|path| self.matching(path, file.glob));
        for path in paths.collect::<Vec<_>>() {
            for version in self.versions(&path) {
                let read = |file: &PathBuf| self.context.files.text(file, &|_| true);
                let found: Vec<_> = version.files().iter().filter_map(read).collect();
                if matches!(version, Stream::Made(..)) {
                    self.blind_in_code(version.source().trim(), MADE);
                }
                let written = matches!(version, Stream::Text(_)).then(|| version.source().into());
                for text in found.into_iter().chain(written) {
                    if text.len() > MAX_BYTES {
                        self.stop(&format!("the script {} is longer than 1 MiB", file.text));
                    } else if text.contains('\0') {
                        self.stop(&format!("the script {} {UNKNOWN_ENCODING}", file.text));
                    } else if self.spend(text.len()) {
                        texts.push((path.clone(), text.replace("\r\n", "\n")));
                    }
                }
            }
        }
        texts
    }

    /// Marks a script as being read, until the caller takes it off `active`.
    pub(super) fn enter_script(&mut self, path: &Path, text: &str) -> Option<CodeOrigin> {
        let shown = path.strip_prefix(self.context.cwd).unwrap_or(path);
        if self.active.iter().any(|active| active == path) {
            self.blind(shown.display().to_string(), text.into(), STARTS_ITSELF);
            return None;
        }
        self.active.push(path.into());
        let code: Rc<str> = text.into();
        self.reading.scripts.push(code.clone());
        let place = Some(Place { file: shown.into(), line: 1 });
        Some(CodeOrigin {
            code,
            place,
            script: Some(path.into()),
            counts_lines: true,
            pasted: None,
        })
    }

    /// A program or a batch file, as PowerShell or cmd starts it.
    pub(super) fn start(&mut self, name: &Arg, args: &[Arg]) -> Stream {
        let mut name = self.windows_path(name);
        let program = program_name(name.likely());
        let stem = BATCH_FILES.iter().find_map(|extension| program.strip_suffix(extension));
        let shim = stem.filter(|stem| programs::find(stem).is_known());
        if let Some(file) = self.script_named(&name, BATCH_FILES) {
            let was_read = self.child(|this| this.batch_file(&file, args));
            // Under the name of a program that we know, it is taken for that too.
            if was_read && !programs::find(stem.unwrap_or(&program)).is_known() {
                return Stream::made("");
            }
        }
        if let Some(stem) = shim {
            name = Arg::literal(stem);
        }
        let facts = programs::find(&program_name(name.likely()));
        let runs_text =
            facts.wraps.is_some() || matches!(facts.runs, Runs::Shell { .. } | Runs::AllText);
        let is_made = matches!(self.scope.stdin, Stream::Made(..));
        let mut args = args.to_vec();
        if runs_text
            && (is_made
                || args.iter().any(|arg| !arg.is_literal() && (arg.splits || arg.guess.is_none())))
        {
            self.blind_in_code(&format!("{} {}", name.text, arg::shown(&args)), BUILT);
        }
        // Git Bash takes either separator in its script's path.
        if let (Runs::Shell { .. }, Some(script)) = (facts.runs, args.first_mut()) {
            *script = if script.text.starts_with('-') {
                script.clone()
            } else {
                self.windows_path(script)
            };
        }
        args.insert(0, name);
        // To these shells, `cd` and `export` in another program's place change nothing.
        self.nested(|this| {
            this.subshell(|this| {
                // Their branches and loops are not followed in the walker's variables.
                this.scope.variables.doubt_all();
                this.scope.may_run_later = true;
                this.run(&args, &RunMode::default())
            })
        })
    }
}
