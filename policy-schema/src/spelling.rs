//! Finding what a misspelt word was meant to be.

/// A typed word as it is compared. The cut bounds the work.
pub(crate) fn folded(word: &str) -> String {
    word.trim().chars().take(64).collect::<String>().to_lowercase()
}

/// The candidate that `word` is most likely a misspelling of.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = folded(word);
    let likeness = |candidate: &str| {
        let part = word.len() > 3 && candidate.contains(&word);
        strsim::normalized_damerau_levenshtein(&word, candidate).max(if part { 0.6 } else { 0.0 })
    };
    candidates
        .into_iter()
        .map(|candidate| (likeness(candidate), candidate))
        .filter(|(likeness, _)| *likeness >= 0.6)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}

/// The choice that `text` names, in any letter case.
pub(crate) fn one_of<T: Copy>(
    what: &str,
    text: &str,
    choices: &[T],
    name: fn(T) -> &'static str,
    may_suggest: impl Fn(&str) -> bool,
) -> Result<T, String> {
    let found = choices.iter().find(|&&choice| name(choice).eq_ignore_ascii_case(text.trim()));
    found.copied().ok_or_else(|| {
        let names: Vec<_> = choices.iter().copied().map(name).collect();
        match closest(text, names.iter().copied().filter(|name| may_suggest(name))) {
            Some(known) => format!("unknown {what} {text:?}; did you mean `{known}`?"),
            None => format!("unknown {what} {text:?}; choose from {}", names.join(", ")),
        }
    })
}
