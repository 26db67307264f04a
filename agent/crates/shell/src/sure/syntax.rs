//! Whether a tree holds all that its line says, in bash, zsh and a plain `sh` alike.

use super::{NOT_PLAIN, Outcome};
use crate::{Budget, parser, tree::Tree};

const KEYWORDS: &[&str] = &[
    "if", "then", "elif", "else", "fi", "for", "in", "while", "until", "do", "done", "case",
    "esac", "time",
];
/// `-eq` and its kin are missing, as they take their operands for arithmetic, which can run code.
const TESTS: &[&str] =
    &["!", "=", "==", "!=", "-d", "-e", "-f", "-L", "-n", "-r", "-s", "-S", "-w", "-x", "-z"];

pub(super) fn parse(line: &str, budget: &Budget<'_>) -> Outcome<Tree> {
    let tree = parser::parse(line, budget);
    let has_control = line.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t'));
    // A plain `sh` ends `$'…\'…'` at the escaped quote.
    let quotes_differ = tree.dollar_quotes && line.contains("\\'");
    let is_sure = tree.failure.is_none()
        && !tree.is_guess
        && tree.set_in_passing.is_empty()
        && !has_control
        && !quotes_differ
        && !continues_a_variable(line)
        && !has_words_after_both_outputs(&tree)
        && is_only_structure(&tree.rest);
    if is_sure { Ok(tree) } else { Err(NOT_PLAIN) }
}

/// A shell joins continued lines first, so `$HOME\` and `_TOKEN` on the next line name one variable.
fn continues_a_variable(line: &str) -> bool {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "_{".contains(c);
    let lines: Vec<_> = line.split("\\\n").collect();
    lines.iter().zip(lines.iter().skip(1)).any(|(first, next)| {
        first.trim_end_matches(is_in_name).ends_with('$') && !next.starts_with([' ', '\t'])
    })
}

/// What the tree does not hold must be operators, descriptors, quotes, keywords and simple tests.
fn is_only_structure(rest: &str) -> bool {
    let is_glue = |c: char| c.is_ascii_digit() || " \t\n;&|<>(){}\"\\$=!".contains(c);
    let is_plain =
        |text: &str| text.split(is_glue).all(|it| it.is_empty() || KEYWORDS.contains(&it));
    // To a plain `sh`, `[[` is a program, and `||` or `>` inside it are the shell's own.
    let is_test = |text: &str| {
        let mut words = text.split([' ', '"']).filter(|word| !word.is_empty());
        words.all(|word| TESTS.contains(&word))
    };
    let mut parts = rest.split("[[");
    !rest.contains("((")
        && parts.next().is_some_and(is_plain)
        && parts.all(|part| part.split_once("]]").is_some_and(|(a, b)| is_test(a) && is_plain(b)))
}

/// A plain `sh` reads `ls &>/dev/null reboot` as two commands.
fn has_words_after_both_outputs(tree: &Tree) -> bool {
    tree.rest.match_indices("&>").any(|(at, _)| {
        let after = tree.code.get(at..).unwrap_or_default().trim_start_matches(['&', '>', ' ']);
        let after = after.strip_prefix("/dev/null").unwrap_or(after).trim_start_matches(' ');
        !after.is_empty() && !after.starts_with([';', '&', '|', ')', '\n'])
    })
}
