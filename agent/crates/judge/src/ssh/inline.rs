//! Code in other languages that a line gives to an interpreter.

use shell::{
    Arg, Command,
    options::{Grammar, Leading, Options, Roles, valued},
    programs::{self, Language, Runs},
};

/// Words with which some language starts a process.
const STARTS_PROCESS: &[&str] = &[
    "subprocess", "system", "popen", "popen2", "popen3", "popen4", "open2", "open3", "exec",
    "execl", "execle", "execlp", "execv", "execve", "execvp", "execvpe", "execsync", "execfile",
    "execfilesync", "execa", "execute", "spawn", "spawnl", "spawnlp", "spawnv", "spawnvp",
    "spawnsync", "posix_spawn", "posix_spawnp", "child_process", "pexpect", "plumbum",
    "create_subprocess_exec", "create_subprocess_shell", "getoutput", "getstatusoutput",
    "shell_exec", "passthru", "proc_open", "qx", "capture2", "capture3", "startfile",
];

/// What an interpreter's option gives.
#[derive(Clone, Copy, PartialEq, Eq)]
enum CodeOption {
    Code,
    Module,
    Other,
}

const COMMON: Options<CodeOption> =
    valued(CodeOption::Other, &["-W", "-X", "-F", "-v", "-I", "-M", "-r"]);

/// Code that an interpreter gets in its arguments or on stdin.
pub struct InlineCode {
    pub text: String,
    language: Language,
}

fn language(command: &Command) -> Option<Language> {
    match programs::find(&command.program()).runs {
        Runs::Interpreter(language) => Some(language),
        _ => None,
    }
}

fn options(language: Language, args: &[Arg]) -> Leading<'_, CodeOption> {
    let code: &[&str] = match language {
        Language::Python => &["-c"],
        Language::Perl => &["-e", "-E"],
        Language::Ruby | Language::Lua | Language::R | Language::Julia => &["-e"],
        Language::Node | Language::Bun => &["-e", "-p", "--eval", "--print"],
        Language::Php => &["-r"],
        Language::Awk | Language::Deno => &[],
    };
    Grammar::exact(&[valued(CodeOption::Code, code), valued(CodeOption::Module, &["-m"]), COMMON])
        .leading(args)
}

/// The script or module that an interpreter runs, with its arguments: `php vendor/bin/dep deploy`.
pub(super) fn interpreted(command: &Command) -> Option<Command> {
    let (language, args) = (language(command)?, command.arguments());
    let module =
        args.iter().position(|arg| arg.text == "-m").filter(|_| language == Language::Python);
    let given = options(language, args);
    let words = module.map_or(Some(given.rest), |at| args.get(at + 1..))?;
    let is_code = given.has(CodeOption::Code) || matches!(language, Language::Awk | Language::Deno);
    (!is_code && !words.is_empty()).then(|| Command { args: words.into(), ..command.clone() })
}

impl InlineCode {
    pub fn of(command: &Command) -> Option<Self> {
        let language = language(command)?;
        let given = options(language, command.arguments());
        let mut parts = Vec::new();
        for code in given.values(CodeOption::Code) {
            parts.extend([&code.text, code.likely()]);
        }
        let text = match given.rest.first() {
            _ if !parts.is_empty() => parts.join("\n"),
            Some(_) if matches!(language, Language::Awk | Language::Deno) => Arg::join(given.rest),
            Some(script) if script.text != "-" && script.text != "/dev/stdin" => return None,
            _ if given.has(CodeOption::Module) => return None,
            _ => command.stdin.source().into(),
        };
        Some(Self { text, language })
    }

    /// The text of a file that the line has written, and that this command runs.
    pub(super) fn in_file(command: &Command, text: &str) -> Option<Self> {
        Some(Self { text: text.into(), language: language(command)? })
    }

    pub fn starts_process(&self) -> bool {
        let is_gap = |c: char| !c.is_ascii_alphanumeric() && c != '_';
        let starts = |word: &str| {
            let name = word.trim_end_matches(is_gap).to_ascii_lowercase();
            STARTS_PROCESS.contains(&name.as_str()) && self.is_call(&name, word.ends_with('('))
        };
        self.text.split_inclusive(is_gap).any(starts) || self.starts_by_syntax()
    }

    /// Whether one of those words has that meaning in this language.
    fn is_call(&self, name: &str, before_bracket: bool) -> bool {
        match (self.language, name) {
            // There these words belong to regular expressions and databases.
            (Language::Node, "exec") => false,
            (language, "execute") => language == Language::Lua,
            // Python calls with brackets, so "the system uses" is prose.
            (Language::Python, "subprocess" | "pexpect" | "plumbum") => true,
            (Language::Python, _) => before_bracket,
            _ => true,
        }
    }

    fn starts_by_syntax(&self) -> bool {
        let holds = |signs: &[&str]| signs.iter().any(|sign| self.text.contains(sign));
        match self.language {
            Language::Perl | Language::Ruby | Language::Php | Language::Bun | Language::Julia => {
                holds(&["`", "%x"]) || (holds(&["open"]) && holds(&["|"]))
            }
            Language::Awk => holds(&["| \"", "|\"", "| getline", "|getline"]),
            Language::Deno | Language::Node => holds(&["Deno.Command"]),
            Language::Lua | Language::Python | Language::R => false,
        }
    }
}
