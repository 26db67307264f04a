//! Secrets that a name gives away, in assignments, JSON, YAML, query strings and headers.

use std::ops::Range;

use super::{Spans, from, skip};

/// A name that has a part ending in one of these names a secret.
const ANYWHERE: &[&str] = &["password", "passwd", "passphrase", "secret", "token", "apikey"];
/// So does one whose last part ends in one of these.
const ENDINGS: &[&str] = &[
    "accesskey", "authkey", "authorization", "cookie", "credential", "credentials", "pass",
    "passwords", "privatekey", "pwd", "rootpw", "secretkey", "secrets", "tokens",
];
/// And one whose last part is one of these.
const LAST_PARTS: &[&str] =
    &["auth", "creds", "key", "keys", "otp", "pat", "pin", "psk", "pw", "salt", "sig", "signature"];
/// A last part that makes it a name for something about a secret.
const ABOUT: &[&str] = &[
    "askpass", "authentication", "bypass", "dir", "file", "name", "nopasswd", "path", "prompts",
    "stdin", "ttl", "type",
];
/// A last part that makes it no secret, even among secrets.
const HARMLESS: &[&str] =
    &["host", "hostname", "name", "policies", "port", "server", "ttl", "type", "user", "username"];
pub(super) const LONGEST_NAME: usize = 128;

pub(super) fn in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-.".contains(&byte)
}

/// Whether a variable, option or key of this name holds a secret.
pub(super) fn is_secret(name: &[u8]) -> bool {
    if !(2..=LONGEST_NAME).contains(&name.len()) || !name.iter().copied().all(in_name) {
        return false;
    }
    // Parts end at what is no letter, and before a capital in camelCase.
    let parts = || {
        (name.split(|byte| !byte.is_ascii_alphabetic())).flat_map(|run| {
            run.chunk_by(|a, b| !(a.is_ascii_lowercase() && b.is_ascii_uppercase()))
        })
    };
    let is =
        |part: &[u8], list: &[&str]| list.iter().any(|w| part.eq_ignore_ascii_case(w.as_bytes()));
    let ends = |part: &[u8], list: &[&str]| {
        list.iter().any(|word| {
            from(part, part.len().saturating_sub(word.len())).eq_ignore_ascii_case(word.as_bytes())
        })
    };
    let (Some(first), Some(last)) = (parts().next(), parts().next_back()) else { return false };
    !is(last, ABOUT)
        && !is(first, &["no", "ask"])
        && (is(last, LAST_PARTS) || ends(last, ENDINGS) || parts().any(|part| ends(part, ANYWHERE)))
}

/// The name at the very end of a text.
pub(super) fn last(text: &[u8]) -> &[u8] {
    text.rsplit(|&byte| !in_name(byte)).next().unwrap_or_default()
}

/// Whether a key in a store of secrets says where or how one is used.
pub(super) fn is_harmless(key: &[u8]) -> bool {
    let last = key.rsplit(|byte| b"_-.".contains(byte)).next().unwrap_or_default();
    HARMLESS.iter().any(|word| last.eq_ignore_ascii_case(word.as_bytes()))
}

/// Every run of bytes that could be a name.
pub(super) fn all(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = skip(text, end, |byte| !in_name(byte));
        end = skip(text, start, in_name);
        (start < end).then_some(start..end)
    })
}

/// The values after `name=` and `name:` in one word, whose own quotes are gone.
pub(super) fn values(word: &[u8]) -> Spans {
    let mut spans = Spans::new();
    let mut quotes = Quotes::default();
    for name in all(word) {
        if spans.last().is_some_and(|last| name.start < last.end) {
            continue;
        }
        let after_name = skip(word, name.end, |byte| b"'\"]".contains(&byte));
        let sign = skip(word, after_name, |byte| byte == b' ');
        let Some(&separator @ (b'=' | b':')) = word.get(sign) else { continue };
        let name_text = word.get(name.clone()).unwrap_or_default();
        if !is_secret(name_text) {
            continue;
        }
        let after_sign = sign + if from(word, sign).starts_with(b"=>") { 2 } else { 1 };
        let start = skip(word, after_sign, |byte| byte == b' ');
        let is_header = separator == b':' && sign == name.end;
        let span = match word.get(start) {
            Some(&quote @ (b'"' | b'\'')) if quotes.is_open(word, start, quote) => continue,
            Some(&quote @ (b'"' | b'\'')) => start + 1..closing(word, start + 1, quote),
            // Without a space it is more likely `host:path` or `user:group`.
            _ if is_header && start == after_sign && !is_http_header(name_text) => continue,
            _ if is_header => start..skip(word, start, |byte| !b"\n'\"".contains(&byte)),
            // `NAME= command` sets nothing.
            _ if separator == b'=' && sign == name.end && start > after_sign => continue,
            _ => start..skip(word, start, |byte| !b" \t\r\n'\"&;,}|".contains(&byte)),
        };
        // A backslash alone escapes a quote, and the value is found once that is undone.
        if !matches!(word.get(span.clone()), Some(b"\\" | b"$")) {
            spans.push(span);
        }
    }
    spans
}

fn is_http_header(name: &[u8]) -> bool {
    let name = name.to_ascii_lowercase();
    name.starts_with(b"x-")
        || [&b"authorization"[..], b"cookie", b"key", b"-token"]
            .iter()
            .any(|end| name.ends_with(end))
}

fn closing(word: &[u8], mut at: usize, quote: u8) -> usize {
    while let Some(&byte) = word.get(at).filter(|&&byte| byte != quote) {
        at += if byte == b'\\' { 2 } else { 1 };
    }
    at.min(word.len())
}

/// Tells a quote that opens a value from one that closes a pattern, as in `grep "token=" file`.
#[derive(Default)]
struct Quotes {
    counted: usize,
    single: bool,
    double: bool,
}

impl Quotes {
    fn is_open(&mut self, word: &[u8], at: usize, quote: u8) -> bool {
        while self.counted < at {
            match word.get(self.counted) {
                Some(b'\\') => self.counted += 1,
                Some(b'\'') => self.single ^= true,
                Some(b'"') => self.double ^= true,
                _ => {}
            }
            self.counted += 1;
        }
        if quote == b'"' { self.double } else { self.single }
    }
}
