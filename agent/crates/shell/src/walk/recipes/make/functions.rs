//! make's functions on text and on the names of files.

use super::Make;
use crate::paths;

/// What listing one folder costs.
const LIST_WORK: usize = 16 << 10;

pub(super) fn arity(name: &str) -> usize {
    match name {
        "subst" | "patsubst" => 3,
        "addprefix" | "addsuffix" | "filter" | "filter-out" | "findstring" | "word" => 2,
        _ => 1,
    }
}

/// The result, for a function that we know.
pub(super) fn apply(name: &str, arguments: &[&str]) -> Option<String> {
    let mut words = arguments.last()?.split_whitespace();
    Some(match (name, arguments) {
        ("subst", [from, to, text]) if !from.is_empty() => text.replace(from, to),
        ("patsubst", [from, to, text]) => replace_pattern(from, to, text),
        ("findstring", [part, text]) => (if text.contains(part) { *part } else { "" }).into(),
        ("addprefix", [start, _]) => spaced(words.map(|word| format!("{start}{word}"))),
        ("addsuffix", [end, _]) => spaced(words.map(|word| format!("{word}{end}"))),
        ("filter" | "filter-out", [patterns, _]) => {
            let patterns: Vec<_> = patterns.split_whitespace().collect();
            let fits = |word: &str| patterns.iter().any(|pattern| stem(pattern, word).is_some());
            spaced(words.filter(|word| fits(word) == (name == "filter")))
        }
        ("word", [number, _]) => {
            words.nth(number.trim().parse::<usize>().ok()?.checked_sub(1)?).unwrap_or("").into()
        }
        ("firstword", _) => words.next().unwrap_or_default().into(),
        ("lastword", _) => words.next_back().unwrap_or_default().into(),
        ("words", _) => words.count().to_string(),
        ("strip", _) => spaced(words),
        ("sort", _) => spaced(words.collect::<std::collections::BTreeSet<_>>().into_iter()),
        ("notdir", _) => spaced(words.map(|word| word.rsplit('/').next().unwrap_or(word))),
        ("dir", _) => {
            spaced(words.map(|it| format!("{}/", it.rsplit_once('/').unwrap_or((".", "")).0)))
        }
        ("basename", _) => spaced(words.map(|word| {
            word.rsplit_once('.').filter(|(_, end)| !end.contains('/')).map_or(word, |it| it.0)
        })),
        _ => return None,
    })
}

fn spaced(words: impl Iterator<Item = impl Into<String>>) -> String {
    words.map(Into::into).collect::<Vec<String>>().join(" ")
}

/// What the `%` of a pattern stands for in a word that fits it.
pub(super) fn stem<'w>(pattern: &str, word: &'w str) -> Option<&'w str> {
    match pattern.split_once('%') {
        Some((start, end)) => word.strip_prefix(start)?.strip_suffix(end),
        None => (pattern == word).then_some(""),
    }
}

pub(super) fn replace_pattern(from: &str, to: &str, text: &str) -> String {
    spaced(text.split_whitespace().map(|word| match stem(from, word) {
        Some(stem) => to.replacen('%', stem, usize::from(from.contains('%'))),
        None => word.into(),
    }))
}

impl Make<'_> {
    /// The result, for a function on files that we know.
    pub(super) fn on_files(&self, name: &str, arguments: &[&str]) -> Option<String> {
        let words = arguments.first()?.split_whitespace();
        match name {
            "abspath" | "realpath" => {
                Some(spaced(words.map(|it| paths::in_bash(&paths::join(&self.folder, it)))))
            }
            "wildcard" => {
                let found = words.map(|word| self.matching(word)).collect::<Option<Vec<_>>>()?;
                Some(spaced(found.into_iter().flatten()))
            }
            _ => None,
        }
    }

    /// The files that fit a pattern, unless its folder is a pattern too.
    pub(super) fn matching(&self, pattern: &str) -> Option<Vec<String>> {
        const WILD: [char; 5] = ['*', '?', '[', '{', '~'];
        let (folder, name) = pattern.split_at(pattern.rfind('/').map_or(0, |at| at + 1));
        (!folder.contains(WILD) && self.project.spend(LIST_WORK)).then_some(())?;
        if !name.contains(WILD) {
            let exists = self.project.exists(&paths::join(&self.folder, pattern));
            return Some(Vec::from_iter(exists.then(|| pattern.into())));
        }
        let fits = |file: &String| {
            file.starts_with('.') == name.starts_with('.') && fast_glob::glob_match(name, file)
        };
        let files = self.project.list(&paths::join(&self.folder, folder)).into_iter();
        Some(files.filter(fits).map(|file| format!("{folder}{file}")).collect())
    }
}
