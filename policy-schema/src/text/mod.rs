//! Reading TOML that people wrote, with errors that name the line and the likely fix.

mod fault;

use std::ops::Range;

use serde::de::DeserializeOwned;

use crate::{Effective, Key, Layers, Settings, State};
use fault::Fault;

/// What is wrong with a file, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct ParseError {
    /// Counted from 1.
    pub line: usize,
    /// The bytes at fault.
    pub span: Range<usize>,
    pub message: String,
}

impl ParseError {
    pub(crate) fn new(bytes: &[u8], span: Range<usize>, message: String) -> Self {
        let line = 1 + bytes.iter().take(span.start).filter(|&&byte| byte == b'\n').count();
        Self { line, span, message }
    }
}

/// Parses a TOML file's bytes.
pub fn parse_toml<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, ParseError> {
    let text = str::from_utf8(bytes).map_err(|error| {
        let at = error.valid_up_to();
        ParseError::new(bytes, at..at, "the file is not UTF-8; save it as UTF-8".into())
    })?;
    toml::from_str(text).map_err(|error| {
        let (span, message) = explain(&error, Fault::find::<T>(text));
        let mut error = ParseError::new(bytes, span, message);
        // Web pages and chats put them in, and no editor shows them.
        if text.lines().nth(error.line - 1).is_some_and(|line| line.contains('\u{a0}')) {
            error.message += "; the line has a no-break space, so type it again";
        }
        error
    })
}

/// The place and the words for an error. A fault counts only where toml's error points too.
fn explain(error: &toml::de::Error, fault: Option<Fault>) -> (Range<usize>, String) {
    let blamed = error.span().unwrap_or_default();
    let message = in_plain_words(error.message());
    match fault {
        Some(Fault::UnknownKey { key, known, span }) if span == blamed => {
            (span, hint_for_unknown_key(&key, known).unwrap_or(message))
        }
        Some(Fault::Item(span)) if blamed.contains(&span.start) => (span, message),
        _ => (blamed, message),
    }
}

/// serde lists every known key; the closest is more use.
fn hint_for_unknown_key(key: &str, known: &[&str]) -> Option<String> {
    if let Some(meant) = likely_meant(key, known.iter().copied()) {
        return Some(format!("unknown key `{key}`; did you mean `{meant}`?"));
    }
    let is_setting = Key::ALL.iter().any(|setting| setting.as_str() == key);
    is_setting.then(|| format!("unknown key `{key}`; put it under [enforced] or [defaults]"))
}

/// serde speaks of fields and of Rust's types.
fn in_plain_words(message: &str) -> String {
    match message.rsplit_once(", expected ") {
        Some((found, "u16")) => format!("{found}, expected a whole number from 0 to 65535"),
        Some((found, "u32" | "u64" | "usize")) => format!("{found}, expected a whole number"),
        _ => message.replacen(" field `", " key `", 1),
    }
}

/// As [`closest`], but a key that can loosen is offered only for a slip or its own start. Otherwise
/// somebody who wrote `ssh_blocked_hosts` could be told to write `ssh_autonomous_hosts`.
fn likely_meant<'a>(word: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let typed = word.trim().chars().take(64).collect::<String>().to_lowercase();
    let is_slip = |name: &str| {
        strsim::damerau_levenshtein(
            typed.trim_start_matches("ssh_"),
            name.trim_start_matches("ssh_"),
        ) <= 2
    };
    let nothing_set = Settings::default();
    let loosens = |name: &str| {
        let layers = Layers::new(&State::Unmanaged, &nothing_set);
        let key = Key::ALL.into_iter().find(|key| key.as_str() == name);
        key.is_some_and(|key| !matches!(layers.effective(key), Effective::AddedUp(_)))
    };
    closest(
        word,
        candidates.filter(|name| !loosens(name) || is_slip(name) || name.starts_with(&typed)),
    )
}

/// The candidate that `word` is most likely a misspelling of.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.trim().chars().take(64).collect::<String>().to_lowercase();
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
) -> Result<T, String> {
    let found = choices.iter().find(|&&choice| name(choice).eq_ignore_ascii_case(text.trim()));
    found.copied().ok_or_else(|| {
        let names: Vec<_> = choices.iter().copied().map(name).collect();
        match likely_meant(text, names.iter().copied()) {
            Some(known) => format!("unknown {what} {text:?}; did you mean `{known}`?"),
            None => format!("unknown {what} {text:?}; choose from {}", names.join(", ")),
        }
    })
}
