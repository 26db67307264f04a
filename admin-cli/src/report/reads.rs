//! Which commands a question was about, and whether they look like reads.
//!
//! This only suggests. A person decides, so it goes by words and needs no shell parser.

use maisecrets::Write;

/// Built-in reads and filters, which never caused a question.
const GLUE: &[&str] = &[
    "cd", "date", "df", "echo", "exit", "free", "hostname", "id", "ls", "nproc", "pwd", "true",
    "uname", "uptime", "which", "whoami",
];
const FILTERS: &[&str] = &["grep", "head", "sort", "tail", "wc"];
/// Programs that show state whatever follows, or nearly so.
const INSPECTORS: &[&str] = &[
    "du", "findmnt", "iostat", "journalctl", "last", "lsblk", "lscpu", "lsmod", "lsof", "lspci",
    "netstat", "nvidia-smi", "pgrep", "ps", "pstree", "ss", "stat", "top", "vmstat", "w", "who",
];
/// Subcommands that show state. Each also stands for its `list-units` kind.
const VERBS: &[&str] = &[
    "--version", "describe", "get", "health", "history", "images", "info", "is", "list", "log",
    "logs", "ls", "ps", "show", "stats", "status", "top", "version",
];
/// Subcommands whose own subcommand says what happens, as in `docker compose ps`.
const NOUNS: &[&str] = &[
    "cluster", "compose", "container", "image", "network", "node", "queue", "rollout", "service",
    "stack", "system", "volume",
];
/// Programs whose operand is a file or a name, and no subcommand, whatever it is called.
const WITHOUT_VERBS: &[&str] = &[
    "bash", "cat", "chmod", "chown", "cp", "grep", "head", "kill", "less", "ln", "mkdir", "mv",
    "node", "pkill", "python", "python3", "rm", "rmdir", "sh", "tail", "tee", "touch",
];
const LONGEST_WORD: usize = 48;

/// The first words of each command, and whether making those reads would have spared the question.
pub(super) fn commands(writes: &[Write]) -> (Vec<String>, bool) {
    let (mut commands, mut only_inspects) = (Vec::new(), true);
    for write in writes {
        let before = commands.len();
        if write.program == "ssh" && !write.unreadable {
            let text = (["2>&1", "2>/dev/null", ">/dev/null"].iter())
                .fold(write.text.clone(), |text, harmless| text.replace(harmless, ""));
            only_inspects &= !text.contains(['>', '<', '$', '`', '(']) && !text.contains("***");
            for pipeline in split(&text, &[';', '&', '\n']).flat_map(|list| list.split("||")) {
                for (place, command) in split(pipeline, &['|']).enumerate() {
                    let mut words: Vec<_> = command.split_whitespace().collect();
                    let assignments = words.iter().take_while(|word| word.contains('=')).count();
                    only_inspects &= words.drain(..assignments).len() == 0;
                    let Some(program) = words.first() else { continue };
                    if !(GLUE.contains(program) || place > 0 && FILTERS.contains(program)) {
                        let (prefix, inspects) = prefix(&words);
                        commands.push(prefix);
                        only_inspects &= inspects;
                    }
                }
            }
        }
        // A copy, a tunnel, a login or an unreadable call.
        if commands.len() == before {
            commands.extend(Some(write.program.clone()).filter(|program| !program.is_empty()));
            only_inspects = false;
        }
    }
    (commands, only_inspects)
}

/// The parts between separators that stand outside quotes.
fn split<'a>(text: &'a str, separators: &[char]) -> impl Iterator<Item = &'a str> {
    let mut quote = None;
    text.split(move |c| {
        match quote {
            None if c == '\'' || c == '"' => quote = Some(c),
            Some(open) if c == open => quote = None,
            _ => {}
        }
        quote.is_none() && separators.contains(&c)
    })
}

fn prefix(words: &[&str]) -> (String, bool) {
    let shorten = |word: &str| word.chars().take(LONGEST_WORD).collect::<String>();
    let is_subcommand = |word: &&&str| {
        VERBS.contains(word)
            || word.len() <= LONGEST_WORD
                && word.starts_with(|c: char| c.is_ascii_lowercase())
                && word.chars().all(|c| c.is_ascii_lowercase() || c == '-')
    };
    let (sudo, words) = match words {
        ["sudo", "-n", rest @ ..] | ["sudo", rest @ ..] if !rest.is_empty() => ("sudo ", rest),
        words => ("", words),
    };
    let Some((program, rest)) = words.split_first() else { return (String::new(), false) };
    let name = program.rsplit('/').next().unwrap_or(program);
    let mut prefix = format!("{sudo}{}", shorten(program));
    if INSPECTORS.contains(&name) || WITHOUT_VERBS.contains(&name) {
        return (prefix, INSPECTORS.contains(&name));
    }
    for word in rest.iter().take(2).take_while(is_subcommand) {
        prefix = format!("{prefix} {word}");
        if !NOUNS.contains(word) {
            let stem = word.split('-').next().unwrap_or(word);
            return (prefix, VERBS.contains(word) || VERBS.contains(&stem));
        }
    }
    (prefix, false)
}
