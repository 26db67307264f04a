//! Which code a command starts.

use std::path::Path;

use shell::{
    Arg, Command,
    options::{Given, Grammar, Leading, Options, Roles, flags, joined, valued},
    paths, program_name,
    programs::{self, Runs},
};

use super::{Search, SourceLanguage, imports};

#[derive(Clone, Copy, PartialEq, Eq)]
enum StartRole {
    Code,
    /// A library that is loaded first.
    Loads,
    File,
    /// The folder from which the script's path starts.
    Folder,
    /// The code is only checked.
    Idle,
    Other,
}
use StartRole::{Code, File, Folder, Idle, Loads, Other};

type Table = &'static [Options<StartRole>];

const HELP: Options<StartRole> = flags(Idle, &["--help", "--version"]);
const PYTHON: Table =
    &[HELP, valued(Code, &["-c"]), valued(File, &["-m"]), valued(Other, &["-W", "-X"])];
const JAVASCRIPT: Table = &[
    HELP,
    valued(Code, &["-e", "-p", "-pe", "--eval", "--print"]),
    valued(Loads, &["-r", "--require", "--import", "--preload"]),
    valued(Folder, &["--cwd"]),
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
const NODEMON: Table = &[
    HELP,
    valued(
        Other,
        &[
            "-d", "-e", "-i", "-r", "-s", "-w", "-x", "--config", "--delay", "--exec", "--ext",
            "--ignore", "--require", "--signal", "--watch",
        ],
    ),
];
const INVOKE: Table = &[
    HELP,
    flags(Idle, &["-h", "-l", "-V", "--list", "--complete"]),
    valued(File, &["-c", "--collection"]),
];
const RAKE: Table = &[
    HELP,
    flags(Idle, &["-h", "-D", "-P", "-T", "-V", "--describe", "--prereqs", "--tasks"]),
    valued(File, &["-f", "--rakefile"]),
];
const RAKEFILES: &[&str] = &["Rakefile", "rakefile", "Rakefile.rb", "rakefile.rb"];
const SCRIPT_ENDINGS: &[&str] = &[".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx"];
/// Python modules that run the script which follows them.
const RUNNERS: &[&str] = &["pdb", "cProfile", "profile", "trace", "coverage"];

/// The code with which a program starts.
pub(super) struct EntryPoint {
    pub language: SourceLanguage,
    pub code: Vec<String>,
    /// Paths as written. Those that lead nowhere do no harm.
    pub files: Vec<String>,
    pub reads_stdin: bool,
}

impl EntryPoint {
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
            ("deno" | "bun" | "tsx", Some(language)) => {
                Self::interpreted(language, &without_run(args))
            }
            ("node" | "nodejs", _) if matches!(verb, "-c" | "--check") => None,
            ("nodemon", _) => Self::nodemon(args),
            ("invoke" | "inv", _) => Self::invoke(args),
            ("rake", _) => Self::rake(args),
            (_, Some(language)) => Self::interpreted(language, args),
            _ => Self::executable(search, command),
        }
    }

    fn files(language: SourceLanguage, files: Vec<String>) -> Self {
        Self { language, code: Vec::new(), files, reads_stdin: false }
    }

    fn go(args: &[Arg]) -> Self {
        let mut operands = Grammar::exact(GO).leading(args).rest.iter().map(Arg::likely);
        let first = operands.next().map(|it| if it == "*.go" { "." } else { it });
        let files = first.into_iter().chain(operands.take_while(|it| it.ends_with(".go")));
        Self::files(SourceLanguage::Go, files.map(Into::into).collect())
    }

    fn nodemon(args: &[Arg]) -> Option<Self> {
        let given = Grammar::exact(NODEMON).permuted(args);
        let script = given.operands.first().filter(|_| !given.has(Idle))?.likely();
        let language = if script.ends_with(".py") {
            SourceLanguage::Python
        } else {
            SourceLanguage::JavaScript
        };
        Some(Self::files(language, imports::spellings(language, script)))
    }

    /// Every task loads the whole module of tasks. After a task's name, the options are its own.
    fn invoke(args: &[Arg]) -> Option<Self> {
        let given = Grammar::exact(INVOKE).leading(args);
        let mut start = Self::files(SourceLanguage::Python, Vec::new());
        start.add_module(given.values(File).next().map_or("tasks", Arg::likely));
        (!given.has(Idle)).then_some(start)
    }

    fn rake(args: &[Arg]) -> Option<Self> {
        let given = Grammar::exact(RAKE).permuted(args);
        let files = match given.values(File).next() {
            Some(file) => vec![file.likely().into()],
            None => RAKEFILES.iter().map(|name| (*name).into()).collect(),
        };
        (!given.has(Idle)).then(|| Self::files(SourceLanguage::Ruby, files))
    }

    fn interpreted(language: SourceLanguage, args: &[Arg]) -> Option<Self> {
        let table = match language {
            SourceLanguage::Go => GO,
            SourceLanguage::JavaScript => JAVASCRIPT,
            SourceLanguage::Perl => PERL,
            SourceLanguage::Php => PHP,
            SourceLanguage::Python => PYTHON,
            SourceLanguage::Ruby => RUBY,
        };
        let mut given = Grammar::exact(table).leading(args);
        let mut start = Self::files(language, Vec::new());
        while language == SourceLanguage::JavaScript
            && let Some((word, rest)) = possible_value(&given)
        {
            // It may also be the script, without its ending.
            start.files.extend(imports::spellings(language, word));
            let more = Grammar::exact(table).leading(rest);
            let has_more = !more.options.is_empty();
            given.options.extend(more.options);
            given.rest = more.rest;
            if !has_more {
                break;
            }
        }
        if given.has(Idle) && start.files.is_empty() {
            return None;
        }
        start.code.extend(given.values(Code).map(|code| code.likely().to_owned()));
        let script = given.values(File).next().or(given.rest.first()).map(Arg::likely);
        match script {
            _ if !start.code.is_empty() && !given.has(File) => {}
            None | Some("-" | "/dev/stdin") => start.reads_stdin = true,
            Some(tool) if given.has(File) && programs::sometimes_connects(tool) => return None,
            Some(module) if language == SourceLanguage::Python && given.has(File) => {
                let scripts = args.iter().map(Arg::likely).filter(|it| it.ends_with(".py"));
                start.files.extend(scripts.take(RUNNERS.contains(&module).into()).map(Into::into));
                start.add_module(module);
            }
            Some(script) => {
                let folder = given.values(Folder).next().map_or(".", Arg::likely);
                let path = Path::new(folder).join(script);
                start.files.extend(imports::spellings(language, &path.to_string_lossy()));
            }
        }
        for library in given.values(Loads).map(Arg::likely) {
            start.code.push(match language {
                SourceLanguage::Perl => format!("use {library};"),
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
            return Some(Self::files(SourceLanguage::Python, vec![path.into()]));
        }
        if !path.contains('/') {
            let mut start = Self::files(SourceLanguage::Python, Vec::new());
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

/// The arguments without the verb `run` or `watch`, before which options may stand.
fn without_run(args: &[Arg]) -> Vec<Arg> {
    let rest = Grammar::exact(JAVASCRIPT).leading(args).rest;
    let mut args = args.to_vec();
    if rest.first().is_some_and(|verb| matches!(verb.text.as_str(), "run" | "watch")) {
        args.remove(args.len() - rest.len());
    }
    args
}

/// The word after a long option that we do not know, unless it is spelt like a script, and the
/// arguments after it. Node and its kin have too many options with a value to list them.
fn possible_value<'a>(given: &Leading<'a, StartRole>) -> Option<(&'a str, &'a [Arg])> {
    let is_open =
        |option: &&Given<StartRole>| option.may_take_next() && option.name.starts_with("--");
    given.options.last().filter(is_open)?;
    let (word, rest) = given.rest.split_first()?;
    let word = word.likely();
    let is_script = word.contains('/') || SCRIPT_ENDINGS.iter().any(|it| word.ends_with(it));
    (!is_script && word != "-").then_some((word, rest))
}

fn language(program: &str) -> Option<SourceLanguage> {
    use programs::Language as L;
    let Runs::Interpreter(language) = programs::find(program).runs else { return None };
    match language {
        L::Bun | L::Deno | L::Node => Some(SourceLanguage::JavaScript),
        L::Perl => Some(SourceLanguage::Perl),
        L::Php => Some(SourceLanguage::Php),
        L::Python => Some(SourceLanguage::Python),
        L::Ruby => Some(SourceLanguage::Ruby),
        L::Awk | L::Julia | L::Lua | L::R => None,
    }
}

/// The interpreter may follow others, as in `#!/usr/bin/env -S npx tsx`.
fn by_shebang(text: &str) -> Option<SourceLanguage> {
    let first = text.strip_prefix("#!")?.lines().next()?;
    first.split_whitespace().map(program_name).find_map(|name| match name.as_str() {
        "uv" | "pipx" => Some(SourceLanguage::Python),
        name => language(name),
    })
}
