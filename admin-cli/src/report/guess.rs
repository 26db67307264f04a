//! A name for a command that the table of reads does not know, and a guess at what it does.
//!
//! This only suggests. A person decides, so it goes by words.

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

/// The command's first words, and whether they sound like looking, as `appctl status` does.
pub(super) fn by_words(words: &[&str]) -> (String, bool) {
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
    if WITHOUT_VERBS.contains(&name) {
        return (prefix, false);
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
