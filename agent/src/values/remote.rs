//! Remote lines that treat stdin as data, and print it whole or not at all. Pure.
//!
//! Masking knows a value only in one piece, so whatever cuts or encodes it is refused.

use shell::{
    Arg, Plain,
    options::{Grammar, NUMBER, Options, Parsed, Roles, flags, valued},
};
use sys::SystemClock;

const STDIN: &[&str] = &["-", "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0"];

/// What an option does to the value. One that no table lists is refused, and so is an abbreviation.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Meaning {
    /// It leaves lines whole.
    Harmless,
    /// cmp prints nothing, and so no place at which the value differs.
    Silent,
    PatternFile,
    Pattern,
    /// Patterns are extended regular expressions.
    Extended,
}

const GREP: &[Options<Meaning>] = &[
    valued(Meaning::PatternFile, &["-f", "--file"]),
    valued(Meaning::Pattern, &["-e"]),
    flags(Meaning::Extended, &["-E"]),
    valued(
        Meaning::Harmless,
        &[
            "-m", "-A", "-B", "-C", "--max-count", "--after-context", "--before-context",
            "--context", "--include", "--exclude",
        ],
    ),
    flags(
        Meaning::Harmless,
        &[
            "-F", "-i", "-n", "-c", "-l", "-L", "-h", "-H", "-w", "-x", "-v", "-q", "-s", "-r",
            "-a", "-I", "--fixed-strings", "--ignore-case", "--line-number", "--count",
            "--files-with-matches", "--no-filename", "--with-filename", "--word-regexp",
            "--line-regexp", "--invert-match", "--quiet", "--no-messages", "--recursive", "--text",
        ],
    ),
];
const TEE: &[Options<Meaning>] = &[flags(Meaning::Harmless, &["-a", "--append"])];
const CMP: &[Options<Meaning>] = &[flags(Meaning::Silent, &["-s", "--silent", "--quiet"])];
const WC: &[Options<Meaning>] = &[flags(Meaning::Harmless, &["-l", "-c", "-m", "-w"])];
const HEAD_AND_TAIL: &[Options<Meaning>] =
    &[valued(Meaning::Harmless, &["-n", "--lines"]), flags(Meaning::Harmless, &[NUMBER])];
const SORT_AND_UNIQ: &[Options<Meaning>] =
    &[flags(Meaning::Harmless, &["-r", "-n", "-u", "-c", "-h"])];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// Takes the value as a pattern, and prints lines of files.
    Searches,
    /// Takes the value and stores, counts, compares or prints it.
    Takes,
    /// Passes on whole lines of a search.
    Filters,
    /// Leaves stdin alone.
    Glue,
}

pub(super) fn takes_data(line: &str) -> Result<(), String> {
    let commands = shell::plain_with_files(line, &shell::Budget::new(&SystemClock))
        .map_err(|why| format!("the remote line must be plain commands: {why}"))?;
    if commands.is_empty() {
        return Err("without a remote command, the server's shell would run the value".into());
    }
    let (mut takers, mut upstream) = (0, Role::Glue);
    for command in &commands {
        let role = role(command).filter(|role| match role {
            Role::Filters => command.piped && matches!(upstream, Role::Searches | Role::Filters),
            _ => !command.piped,
        });
        upstream = role.ok_or_else(|| {
            format!(
                "`{}` is not known to treat the value as data, and to print it whole or not at all",
                Arg::join(&command.args)
            )
        })?;
        takers += usize::from(matches!(upstream, Role::Searches | Role::Takes));
    }
    if takers == 1 {
        Ok(())
    } else {
        Err("exactly one remote command must take the value from stdin".into())
    }
}

fn role(command: &Plain) -> Option<Role> {
    let args = match command.args.as_slice() {
        [sudo, flag, rest @ ..] if sudo.text == "sudo" && flag.text == "-n" => rest,
        [sudo, rest @ ..] if sudo.text == "sudo" => rest,
        all => all,
    };
    let (program, args) = args.split_first()?;
    let program = program.text.strip_prefix("/usr").unwrap_or(&program.text);
    let program = program.strip_prefix("/bin/").unwrap_or(program);
    let parse =
        |table| Some(Grammar::exact(table).permuted(args)).filter(|it| it.unknown().is_none());
    let reads_stdin = |table| parse(table).is_some_and(|it| it.operands.iter().all(is_stdin));
    match program {
        "grep" | "fgrep" | "zgrep" | "zfgrep" => grep(&parse(GREP)?),
        "cat" => reads_stdin(&[]).then_some(Role::Takes),
        "tee" => parse(TEE).map(|_| Role::Takes),
        "cmp" => {
            let parsed = parse(CMP)?;
            (parsed.has(Meaning::Silent) && parsed.operands.iter().any(is_stdin))
                .then_some(Role::Takes)
        }
        "wc" => reads_stdin(WC).then_some(if command.piped { Role::Filters } else { Role::Takes }),
        "head" | "tail" => reads_stdin(HEAD_AND_TAIL).then_some(Role::Filters),
        "sort" | "uniq" => reads_stdin(SORT_AND_UNIQ).then_some(Role::Filters),
        "cd" | "echo" | "true" | "false" | "exit" | "sleep" => Some(Role::Glue),
        _ => None,
    }
}

fn is_stdin(file: &Arg) -> bool {
    STDIN.contains(&file.text.as_str())
}

fn grep(parsed: &Parsed<Meaning>) -> Option<Role> {
    if !parsed.has(Meaning::PatternFile) {
        // One pattern and no file.
        let words = parsed.operands.len() + parsed.values(Meaning::Pattern).count();
        return (words == 1).then_some(Role::Filters);
    }
    let sources: Vec<_> = parsed.values(Meaning::PatternFile).collect();
    let value_is_only_pattern = matches!(sources.as_slice(), [source] if is_stdin(source))
        && !parsed.has(Meaning::Pattern)
        && !parsed.has(Meaning::Extended);
    // As grep's input, the value could be probed letter by letter.
    let in_files = !parsed.operands.is_empty() && !parsed.operands.iter().any(is_stdin);
    (value_is_only_pattern && in_files).then_some(Role::Searches)
}
