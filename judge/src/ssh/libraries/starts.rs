//! Which code a command starts.

use super::{Language, Search, imports};
use crate::{
    options::{Grammar, Options, Roles, flags, joined, valued},
    paths,
    programs::{self, Runs},
    shell::{Arg, Command, program_name},
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Code,
    /// A library that is loaded first.
    Loads,
    File,
    /// The code is only checked.
    Idle,
    Other,
}
use Role::{Code, File, Idle, Loads, Other};

type Table = &'static [Options<Role>];

const HELP: Options<Role> = flags(Idle, &["--help", "--version"]);
const PYTHON: Table =
    &[HELP, valued(Code, &["-c"]), valued(File, &["-m"]), valued(Other, &["-W", "-X"])];
const JAVASCRIPT: Table = &[
    HELP,
    valued(Code, &["-e", "-p", "-pe", "--eval", "--print"]),
    valued(Loads, &["-r", "--require", "--import", "--preload"]),
    valued(Other, &["-C", "-P", "--loader", "--env-file", "--project", "--tsconfig", "--config"]),
];
const RUBY: Table = &[
    HELP,
    valued(Code, &["-e"]),
    valued(Loads, &["-r"]),
    flags(Idle, &["-c"]),
    valued(Other, &["-I", "-E"]),
];
const PERL: Table = &[
    HELP,
    valued(Code, &["-e", "-E"]),
    joined(Loads, &["-M", "-m"]),
    flags(Idle, &["-c"]),
    valued(Other, &["-I"]),
    joined(Other, &["-i", "-F"]),
];
const PHP: Table = &[
    HELP,
    valued(Code, &["-r"]),
    valued(File, &["-f"]),
    flags(Idle, &["-l"]),
    valued(Other, &["-c", "-d"]),
];
const GO: Table =
    &[valued(Other, &["-tags", "-ldflags", "-gcflags", "-mod", "-modfile", "-exec", "-p"])];
/// Python modules that run the script which follows them.
const RUNNERS: &[&str] = &["pdb", "cProfile", "profile", "trace", "coverage"];

/// The code with which a program starts.
pub(super) struct Start {
    pub language: Language,
    pub code: Vec<String>,
    /// Paths as written. Those that lead nowhere do no harm.
    pub files: Vec<String>,
    pub reads_stdin: bool,
}

impl Start {
    pub(super) fn of(search: Search<'_>, command: &Command) -> Option<Self> {
        let (program, args) = (command.program(), command.arguments());
        let verb = args.first().map_or("", |arg| &arg.text);
        let after_verb = args.get(1..).unwrap_or_default();
        match (program.as_str(), language(&program)) {
            ("go", _) => (verb == "run").then(|| Self::go(after_verb)),
            ("deno", Some(language)) if verb == "eval" => {
                let code = after_verb.iter().map(|arg| arg.likely().into()).collect();
                Some(Self { code, ..Self::files(language, Vec::new()) })
            }
            ("deno" | "bun" | "tsx", Some(language)) if matches!(verb, "run" | "watch") => {
                Self::interpreted(language, after_verb)
            }
            ("node" | "nodejs", _) if matches!(verb, "-c" | "--check") => None,
            (_, Some(language)) => Self::interpreted(language, args),
            _ => Self::executable(search, command),
        }
    }

    fn files(language: Language, files: Vec<String>) -> Self {
        Self { language, code: Vec::new(), files, reads_stdin: false }
    }

    fn go(args: &[Arg]) -> Self {
        let mut operands = Grammar::exact(GO).leading(args).rest.iter().map(Arg::likely);
        let first = operands.next().map(|it| if it == "*.go" { "." } else { it });
        let files = first.into_iter().chain(operands.take_while(|it| it.ends_with(".go")));
        Self::files(Language::Go, files.map(Into::into).collect())
    }

    fn interpreted(language: Language, args: &[Arg]) -> Option<Self> {
        let table = match language {
            Language::Go => GO,
            Language::JavaScript => JAVASCRIPT,
            Language::Perl => PERL,
            Language::Php => PHP,
            Language::Python => PYTHON,
            Language::Ruby => RUBY,
        };
        let given = Grammar::exact(table).leading(args);
        if given.has(Idle) {
            return None;
        }
        let mut start = Self::files(language, Vec::new());
        start.code.extend(given.values(Code).map(|code| code.likely().to_owned()));
        let script = given.values(File).next().or(given.rest.first()).map(Arg::likely);
        match script {
            _ if !start.code.is_empty() && !given.has(File) => {}
            None | Some("-" | "/dev/stdin") => start.reads_stdin = true,
            Some(tool) if given.has(File) && programs::sometimes_connects(tool) => return None,
            Some(module) if language == Language::Python && given.has(File) => {
                let scripts = args.iter().map(Arg::likely).filter(|it| it.ends_with(".py"));
                start.files.extend(scripts.take(RUNNERS.contains(&module).into()).map(Into::into));
                start.add_module(module);
            }
            Some(script) => start.files = imports::spellings(language, script),
        }
        for library in given.values(Loads).map(Arg::likely) {
            start.code.push(match language {
                Language::Perl => format!("use {library};"),
                _ => format!("require('{library}')"),
            });
        }
        Some(start)
    }

    fn add_module(&mut self, module: &str) {
        self.code.push(format!("import {module}.__main__"));
    }

    /// A file that is run as a program, or what `uv run` and its kin are given.
    fn executable(search: Search<'_>, command: &Command) -> Option<Self> {
        let path = command.args.first()?.likely();
        let is_launched = command.doubt == Some(programs::LAUNCHER);
        if is_launched && path.ends_with(".py") {
            return Some(Self::files(Language::Python, vec![path.into()]));
        }
        if !path.contains('/') {
            let mut start = Self::files(Language::Python, Vec::new());
            start.add_module(path);
            return (is_launched && !programs::find(path).is_known()).then_some(start);
        }
        // Its own row says when such a tool connects.
        if programs::sometimes_connects(&command.program()) {
            return None;
        }
        let language = command.cwds.iter().find_map(|cwd| {
            let is_wanted = |head: &[u8]| by_shebang(&String::from_utf8_lossy(head)).is_some();
            by_shebang(&search.files.text(&paths::join(cwd, path), &is_wanted)?)
        })?;
        Some(Self::files(language, vec![path.into()]))
    }
}

fn language(program: &str) -> Option<Language> {
    use programs::Language as L;
    let Runs::Interpreter(language) = programs::find(program).runs else { return None };
    match language {
        L::Bun | L::Deno | L::Node => Some(Language::JavaScript),
        L::Perl => Some(Language::Perl),
        L::Php => Some(Language::Php),
        L::Python => Some(Language::Python),
        L::Ruby => Some(Language::Ruby),
        L::Awk | L::Julia | L::Lua | L::R => None,
    }
}

/// The interpreter may follow others, as in `#!/usr/bin/env -S npx tsx`.
fn by_shebang(text: &str) -> Option<Language> {
    let first = text.trim_start_matches('\u{feff}').strip_prefix("#!")?.lines().next()?;
    first.split_whitespace().map(program_name).find_map(|name| match name.as_str() {
        "uv" | "pipx" => Some(Language::Python),
        name => language(name),
    })
}
