//! One string that names an ssh program: is it a command, or a sentence?
//!
//! The word after the program never decides, as a host can have any name.

use shell::{Command, Stream, program_name, programs};

use super::{Search, names, names_a_program};

/// No command has one of these names, so where a remote command would start they show a sentence.
const NO_COMMANDS: &[&str] =
    &["is", "are", "was", "the", "and", "or", "not", "with", "from", "into", "via", "over", "to"];
/// Before a program's name, these show a sentence.
const LEAD_IN: &[&str] = &[
    "a", "an", "the", "over", "via", "using", "use", "uses", "with", "without", "of", "for", "to",
    "in", "on", "by", "and", "or", "no", "not", "add", "fix",
];
/// Words that leave what follows them at the start of a command.
const PRELUDE: &[&str] =
    &["then", "do", "else", "if", "while", "until", "spawn", "run:", "command:", "cmd:"];

/// Whether a text that some program may run holds an ssh command.
pub(super) fn holds_command(search: Search<'_>, text: &str) -> bool {
    let unquoted = text.replace(['\'', '"', '\\'], "");
    let mut statements = unquoted.split([';', '|', '&', '(', '`', '\n', '!', '{']);
    statements.any(seems_command) && !is_harmless_code(search, text)
}

/// Whether it has an ssh program with an argument where a command would start, or with two
/// arguments anywhere else that is no sentence.
fn seems_command(statement: &str) -> bool {
    let words: Vec<_> = statement.split_whitespace().collect();
    let start = words.iter().take_while(|word| is_prelude(word)).count();
    let is_among = |list: &[&str], word: &str| list.contains(&&*word.to_ascii_lowercase());
    (0..words.len()).any(|at| match words.split_at(at) {
        (before, [name, first, rest @ ..]) if is_name(name) => {
            let goes_on_as_sentence = first.ends_with(',')
                || (!first.starts_with('-')
                    && rest.first().is_some_and(|it| is_among(NO_COMMANDS, it)));
            let is_led_in = before.last().is_some_and(|word| is_among(LEAD_IN, word));
            let names_remote_path = rest.iter().any(|word| word.contains(':'));
            (names_remote_path || !goes_on_as_sentence)
                && (at <= start || (!rest.is_empty() && !is_led_in))
        }
        _ => false,
    })
}

fn is_name(word: &str) -> bool {
    names::is_name(&program_name(word.rsplit(['=', ':']).next().unwrap_or(word)))
}

fn is_prelude(word: &str) -> bool {
    let facts = programs::find(word);
    PRELUDE.contains(&word)
        || word.starts_with(['-', '*'])
        || word.starts_with(|c: char| c.is_ascii_digit())
        || word.contains('=')
        || facts.wraps.is_some()
        || matches!(
            facts.runs,
            programs::Runs::Shell { .. } | programs::Runs::Launcher(programs::Launcher::Xargs)
        )
}

/// Shell code in which the name goes only to programs that we know not to connect with it, as in
/// `apt-get install rsync git curl`.
fn is_harmless_code(search: Search<'_>, text: &str) -> bool {
    let Some(deeper) = search.deeper() else { return false };
    let reading = shell::read_remote(text, Stream::Nothing, search.budget);
    let is_understood = |command: &Command| {
        programs::find(&command.program()).is_known() || !names_a_program(&command.shown())
    };
    reading.commands.iter().all(is_understood)
        && !reading.assignments.iter().any(|set| names_a_program(&set.value.text))
        && deeper.elsewhere(&reading).is_empty()
}
