//! Masking the secrets in a shell line.
//!
//! It must work on text that does not parse, in linear time and with no set-up, so it uses neither
//! the shell parser nor regexes. Where it is unsure, it masks.

mod blocks;
mod commands;
mod names;
mod shapes;
#[cfg(test)]
mod tests;
mod words;

use std::ops::Range;

use memchr::memmem;

const MASK: &str = "***";
/// A shorter secret would match harmless text elsewhere.
const MIN_RECURRING_BYTES: usize = 6;
const MAX_RECURRING: usize = 16;

/// Byte ranges that hold secrets. They may overlap.
type Spans = Vec<Range<usize>>;

/// Masks the texts of one record. A secret found in one is also masked in those after it.
#[derive(Default)]
pub(super) struct Masker {
    found: Vec<String>,
}

impl Masker {
    pub(super) fn mask(&mut self, text: &str) -> String {
        // Blocks go first, as the quotes in them mean nothing.
        let text = self.hide(text, blocks::heredocs(text));
        let text = self.hide(&text, blocks::private_keys(&text));
        let mut spans = shapes::find(&text);
        commands::find(text.as_bytes(), 0, &mut spans);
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
