//! Remote lines that treat stdin as data, and print it whole or not at all. Pure.
//!
//! Masking knows a value only in one piece, so whatever cuts or encodes it is refused.

use judge::shell::{
    self, Plain,
    options::{self, Parsed, has},
};

const STDIN: &str = "- /dev/stdin /dev/fd/0 /proc/self/fd/0";
const GREP_VALUED: &str = "-f -e -m -A -B -C --file --regexp --max-count --after-context --before-context --context --include --exclude";
const GREP_WHOLE_LINES: &str = "-F -i -n -c -l -L -h -H -w -x -v -q -s -r -a -I -m -A -B -C --fixed-strings --ignore-case \
    --line-number --count --files-with-matches --no-filename --with-filename --word-regexp --line-regexp --invert-match \
    --quiet --no-messages --recursive --text --max-count --after-context --before-context --context --include --exclude";
const LINE_COUNTS: &str = "-n --lines -0 -1 -2 -3 -4 -5 -6 -7 -8 -9";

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
    let commands = shell::plain_with_files(line, &shell::Budget::new(&crate::sys::SystemClock))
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
                shell::Arg::join(&command.args)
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
    let parsed = options::permuted(
        args,
        if program.ends_with("grep") {
            GREP_VALUED
        } else if has("head tail", program) {
            "-n --lines"
        } else {
            ""
        },
    );
    let only = |allowed: &str| parsed.options.iter().all(|option| option.is(allowed));
    let from_stdin = parsed.operands.iter().all(|file| has(STDIN, &file.text));
    let (fits, role) = match program {
        "grep" | "fgrep" | "zgrep" | "zfgrep" => return grep(&parsed),
        "cat" => (only("") && from_stdin, Role::Takes),
        "tee" => (only("-a --append"), Role::Takes),
        "cmp" => (
            only("-s --silent --quiet")
                && parsed.has("-s --silent --quiet")
                && parsed.operands.iter().any(|file| has(STDIN, &file.text)),
            Role::Takes,
        ),
        "wc" => (
            only("-l -c -m -w") && from_stdin,
            if command.piped { Role::Filters } else { Role::Takes },
        ),
        "head" | "tail" => (only(LINE_COUNTS) && from_stdin, Role::Filters),
        "sort" | "uniq" => (only("-r -n -u -c -h") && from_stdin, Role::Filters),
        "cd" | "echo" | "true" | "false" | "exit" | "sleep" => (true, Role::Glue),
        _ => return None,
    };
    fits.then_some(role)
}

fn grep(parsed: &Parsed<'_>) -> Option<Role> {
    let others_fit = |more: &str| {
        parsed.options.iter().all(|option| option.is(GREP_WHOLE_LINES) || option.is(more))
    };
    match parsed.values("-f --file").collect::<Vec<_>>().as_slice() {
        // As grep's input, the value could be probed letter by letter.
        [source] if has(STDIN, &source.text) => {
            let in_files = !parsed.operands.is_empty()
                && !parsed.operands.iter().any(|file| has(STDIN, &file.text));
            (in_files && others_fit("-f --file")).then_some(Role::Searches)
        }
        [] => (parsed.operands.len() + parsed.values("-e").count() == 1 && others_fit("-e -E"))
            .then_some(Role::Filters),
        _ => None,
    }
}
