//! Masking the secrets in a shell line.
//!
//! It must work on text that does not parse, in linear time and with no set-up, so it uses neither
//! the shell parser nor regexes. Where it is unsure, it masks.

mod blocks;
mod code;
mod commands;
mod names;
mod printed;
mod shapes;
#[cfg(test)]
mod tests;
mod variables;
mod words;

use std::ops::Range;

use memchr::memmem;

const MASK: &str = "***";
/// A shorter secret would match harmless text elsewhere.
const MIN_RECURRING_BYTES: usize = 6;
const MAX_RECURRING: usize = 16;

/// Byte ranges that hold secrets. They may overlap.
type Spans = Vec<Range<usize>>;

/// What a walk through a text has found.
#[derive(Default)]
struct Found {
    secrets: Spans,
    variables: variables::Variables,
    dialogue: code::Dialogue,
}

impl Found {
    fn in_text(text: &str) -> Self {
        let mut found = Self { secrets: shapes::find(text), ..Self::default() };
        commands::find(text.as_bytes(), 0, &mut found);
        for secret in &found.secrets {
            found.variables.use_in(text.as_bytes().get(secret.clone()).unwrap_or_default());
        }
        found
    }
}

/// The variables that stand for a secret in the bodies of heredocs.
fn used_in_heredocs(text: &str, bodies: &Spans) -> Vec<Vec<u8>> {
    let mut used = Vec::new();
    for body in bodies {
        let before = text.get(..body.start.saturating_sub(1)).unwrap_or_default();
        let opening = before.rsplit('\n').next().unwrap_or_default();
        let body = text.get(body.clone()).unwrap_or_default();
        let mut variables = Found::in_text(body).variables;
        // The `password: $P` of a file is more than one word.
        for value in names::values(body.as_bytes()) {
            variables.use_in(body.as_bytes().get(value).unwrap_or_default());
        }
        if commands::reads_secret(opening.as_bytes()) {
            variables.use_in(body.as_bytes());
        }
        used.append(&mut variables.used);
    }
    used
}

/// Masks the texts of one record. A secret found in one is also masked in those after it.
#[derive(Default)]
pub(super) struct Masker {
    found: Vec<String>,
}

impl Masker {
    pub(super) fn mask(&mut self, text: &str) -> String {
        // Blocks go first, as the quotes in them mean nothing.
        let bodies = blocks::heredocs(text);
        let used = used_in_heredocs(text, &bodies);
        let text = self.hide(text, bodies);
        let text = self.hide(&text, blocks::private_keys(&text));
        let Found { secrets: mut spans, mut variables, .. } = Found::in_text(&text);
        variables.used.extend(used);
        spans.extend(variables.secrets(text.as_bytes()));
        for span in &spans {
            self.remember(text.get(span.clone()).unwrap_or_default().trim());
        }
        for secret in &self.found {
            let starts = memmem::find_iter(text.as_bytes(), secret);
            spans.extend(starts.map(|start| start..start + secret.len()));
        }
        self.hide(&text, spans)
    }

    fn hide(&mut self, text: &str, mut spans: Spans) -> String {
        spans.sort_unstable_by_key(|span| span.start);
        let mut masked = String::with_capacity(text.len());
        let mut done = 0;
        for span in spans.into_iter().filter(|span| !span.is_empty()) {
            let start = text.floor_char_boundary(span.start);
            let end = text.ceil_char_boundary(span.end);
            if start > done || done == 0 {
                masked.push_str(text.get(done..start).unwrap_or_default());
                masked.push_str(MASK);
            }
            done = done.max(end);
            self.remember(text.get(start..end).unwrap_or_default().trim());
        }
        masked + text.get(done..).unwrap_or_default()
    }

    fn remember(&mut self, secret: &str) {
        if secret.len() >= MIN_RECURRING_BYTES
            && self.found.len() < MAX_RECURRING
            && !self.found.iter().any(|known| known == secret)
        {
            self.found.push(secret.into());
        }
    }
}

/// The bytes from a position on.
fn from(text: &[u8], start: usize) -> &[u8] {
    text.get(start..).unwrap_or_default()
}

/// Where the run of matching bytes that begins at `start` ends.
fn skip(text: &[u8], start: usize, matches: impl Fn(u8) -> bool) -> usize {
    start + from(text, start).iter().take_while(|&&byte| matches(byte)).count()
}
