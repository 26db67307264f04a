//! A quick look at words, which saves parsing the many recipes that only build something.
//! A word that it misses leaves a call to the gate.

use std::{collections::HashSet, sync::LazyLock};

use crate::programs;

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_gap = |c: char| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '-' | '.' | '/' | '%');
    text.split(is_gap).map(|word| word.trim_start_matches('-')).filter(|word| !word.is_empty())
}

/// Whether a word may name a program or script that leads to a server.
pub(super) fn is_lead(word: &str) -> bool {
    static NAMES: LazyLock<HashSet<&str>> = LazyLock::new(|| programs::leading_on().collect());
    let name = word.rsplit('/').next().unwrap_or(word);
    let is_script = match name.rsplit_once('.') {
        Some((_, kind)) => matches!(kind, "sh" | "bash" | "zsh" | "py" | "rb" | "js" | "mjs"),
        None => word.contains('/') && word != "/dev/null",
    };
    is_script
        || word.starts_with("./")
        || matches!(word, "source" | "." | "MAKE" | "SHELL")
        || name.contains("ssh")
        || NAMES.contains(name)
        || NAMES.contains(name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
        || super::reader(name).is_some()
}
