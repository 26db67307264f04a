//! Code in other languages that a line gives to an interpreter.

use crate::shell::{
    Arg, Command,
    options::{self, has},
};

/// Interpreters, and the options that give them code.
const INTERPRETERS: [(&str, &str); 7] = [
    ("python pypy py ipython", "-c"),
    ("perl", "-e -E"),
    ("ruby lua luajit rscript julia", "-e"),
    ("node nodejs tsx ts-node bun", "-e -p --eval --print"),
    ("deno", ""),
    ("php", "-r"),
    ("awk gawk mawk nawk", ""),
];

/// Words with which some language starts a process.
const STARTS_PROCESS: &str = "subprocess system popen popen2 popen3 popen4 open2 open3 exec execl execle execlp execv execve \
    execvp execvpe execsync execfile execfilesync execa execute spawn spawnl spawnlp spawnv spawnvp spawnsync posix_spawn \
    posix_spawnp child_process pexpect plumbum create_subprocess_exec create_subprocess_shell getoutput \
    getstatusoutput shell_exec passthru proc_open qx capture2 capture3 startfile";

/// The options that give a program code, if it is an interpreter.
pub(super) fn interpreter(program: &str) -> Option<&'static str> {
    let language = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    INTERPRETERS.iter().find(|(names, _)| has(names, language)).map(|(_, options)| *options)
}

/// The code that an interpreter gets in its arguments or on stdin.
pub fn inline_code(program: &str, command: &Command) -> Option<String> {
    let gives_code = interpreter(program)?;
    let (options, operands, _) =
        options::leading(command.arguments(), &format!("{gives_code} -m -W -X -F -v -I -M -r"));
    let given = options
        .iter()
        .filter(|option| option.is(gives_code))
        .filter_map(|option| option.value.as_ref());
    let given: Vec<_> = given.map(|code| format!("{}\n{}", code.text, code.likely())).collect();
    match operands.first() {
        _ if !given.is_empty() => Some(given.join("\n")),
        Some(_) if gives_code.is_empty() => Some(Arg::join(operands)),
        Some(script) if script.text != "-" && script.text != "/dev/stdin" => None,
        _ if options.iter().any(|option| option.is("-m")) => None,
        _ => Some(command.stdin.source().into()),
    }
}

pub fn starts_process(program: &str, code: &str) -> bool {
    let is_gap = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    let mut words = code.split_inclusive(is_gap).filter_map(|word| {
        let bare = word.trim_end_matches(is_gap);
        // Python calls with brackets, so "the system uses" is prose.
        (!program.starts_with("py")
            || word.ends_with('(')
            || has("subprocess pexpect plumbum", bare))
        .then_some(bare)
    });
    let pipes = || {
        code.contains("| \"")
            || code.contains("|\"")
            || code.contains("| getline")
            || code.contains("|getline")
    };
    // There these words belong to regular expressions and databases.
    let is_other = |word: &str| match word {
        "exec" => has("node nodejs tsx ts-node", program),
        "execute" => !program.starts_with("lua"),
        _ => false,
    };
    words.any(|word| {
        word.len() > 1 && !is_other(word) && has(STARTS_PROCESS, &word.to_ascii_lowercase())
    }) || (has("perl ruby php bun julia", program)
        && (code.contains('`')
            || code.contains("%x")
            || (code.contains("open") && code.contains('|'))))
        || (program.ends_with("awk") && pipes())
        || code.contains("Deno.Command")
}
