//! Reading TOML that people wrote, with errors that name the line and the likely fix.

mod fault;

use std::ops::Range;

use serde::de::DeserializeOwned;

use crate::{Key, closest, settings::may_suggest};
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
    let candidates = known.iter().copied().filter(|name| may_suggest(name, key));
    if let Some(meant) = closest(key, candidates) {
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
