//! Puts placeholders back in place of values.

use std::{cmp::Reverse, mem};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use super::{Placeholder, store::StoredValue};

const IN_URLS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Knows each value in any letter case, and as a log would hold it in JSON or in a URL.
pub(crate) struct ValueMasker(Vec<(String, String)>);

impl ValueMasker {
    pub(crate) fn of(values: &[StoredValue]) -> Self {
        Self::new(values.iter().map(|stored| (&stored.placeholder, stored.value.as_str())))
    }

    pub(super) fn new<'a>(values: impl IntoIterator<Item = (&'a Placeholder, &'a str)>) -> Self {
        let mut needles = Vec::new();
        for (placeholder, value) in values {
            let json = Value::from(value).to_string();
            let in_json = json.get(1..json.len() - 1).unwrap_or(value);
            for form in
                [value, value.trim(), in_json, &utf8_percent_encode(value, IN_URLS).to_string()]
            {
                needles.push((form.chars().flat_map(fold).collect(), placeholder.to_string()));
            }
            // A placeholder stays as it is, even where a short value is part of its name.
            needles.push((
                placeholder.to_string().chars().flat_map(fold).collect(),
                placeholder.to_string(),
            ));
        }
        needles.sort();
        needles.dedup();
        Self(needles)
    }

    /// The text with placeholders, if it holds a value.
    pub(crate) fn text(&self, text: &str) -> Option<String> {
        let folded: String = if text.is_ascii() {
            text.to_ascii_lowercase()
        } else {
            text.chars().flat_map(fold).collect()
        };
        let mut found = Vec::new();
        for (needle, placeholder) in &self.0 {
            let starts = memchr::memmem::find_iter(folded.as_bytes(), needle);
            found.extend(starts.map(|start| (start, Reverse(start + needle.len()), placeholder)));
        }
        found.first()?;
        found.sort();
        let mut found = found.into_iter().peekable();
        // `at` walks the folded text in step with the original.
        let (mut masked, mut at, mut hidden_until) = (String::with_capacity(text.len()), 0, 0);
        for c in text.chars() {
            let end = at + fold(c).map(char::len_utf8).sum::<usize>();
            while let Some((_, Reverse(until), placeholder)) =
                found.next_if(|(start, ..)| *start < end)
            {
                // Values that overlap each get their placeholder, so no part of either shows.
                if until > hidden_until {
                    masked.push_str(placeholder);
                    hidden_until = until;
                }
            }
            if at >= hidden_until {
                masked.push(c);
            }
            at = end;
        }
        (masked != text).then_some(masked)
    }

    /// Masks the texts that would go into records.
    pub(crate) fn entries(&self, entries: &mut [records::Entry]) {
        for entry in entries {
            let writes = entry.writes.iter_mut().flat_map(|it| [&mut it.text, &mut it.reason]);
            let input = entry.input.as_mut().and_then(|input| input.text.as_mut());
            let texts = entry.command.iter_mut().chain(&mut entry.reason).chain(input);
            for text in texts.chain(writes) {
                if let Some(masked) = self.text(text) {
                    *text = masked;
                }
            }
        }
    }

    /// Masks every string in a tool's output, and says whether any held a value.
    pub(crate) fn json(&self, output: &mut Value) -> bool {
        match output {
            Value::String(text) => self.text(text).map(|masked| *text = masked).is_some(),
            Value::Array(items) => items.iter_mut().fold(false, |any, item| self.json(item) | any),
            Value::Number(number) => {
                // A short one is more likely a count that the client needs.
                let masked = Some(number.to_string())
                    .filter(|digits| digits.len() > 4)
                    .and_then(|digits| self.text(&digits));
                masked.map(|masked| *output = masked.into()).is_some()
            }
            Value::Object(fields) => {
                let mut any = false;
                for (name, mut field) in mem::take(fields) {
                    // The client checks the names and `type` of its own fields, and decodes `base64`.
                    let is_word =
                        |text: &str| text.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
                    let is_own =
                        name == "base64" || (name == "type" && field.as_str().is_some_and(is_word));
                    let masked = self
                        .text(&name)
                        .filter(|masked| !is_word(&name) || Placeholder::whole(masked).is_some());
                    any |= masked.is_some() | (!is_own && self.json(&mut field));
                    fields.insert(masked.unwrap_or(name), field);
                }
                any
            }
            _ => false,
        }
    }
}

/// Through upper case, so that `ß` equals `SS` and `ς` equals `σ`.
fn fold(c: char) -> impl Iterator<Item = char> {
    c.to_lowercase().flat_map(char::to_uppercase).flat_map(char::to_lowercase)
}
