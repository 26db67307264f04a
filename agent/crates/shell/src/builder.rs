//! Puts an argument together from the pieces of a word.

use crate::Arg;

pub(super) const WHITE_SPACE: [char; 3] = [' ', '\t', '\n'];
/// After `$name:`, zsh takes these for a change to the value.
pub(super) const ZSH_MODIFIERS: &str = "aAcefFghlpPqQrsStuwWx&";

/// Builds an argument and, beside it, its likely value.
#[derive(Default)]
pub(super) struct Builder {
    pub arg: Arg,
    pub likely: String,
    hopeless: bool,
    /// Where the first bare `{` stands, and whether a `,` or `..` has followed it.
    brace: Option<(usize, bool)>,
}

impl Builder {
    pub(super) fn quoted(&mut self, text: &str) {
        self.arg.text.push_str(text);
        self.likely.push_str(text);
    }

    pub(super) fn bare(&mut self, text: &str) {
        for (at, c) in text.char_indices() {
            match (c, &mut self.brace) {
                ('*' | '?', _) => self.arg.glob = true,
                (']', _) => self.arg.glob |= at > 0 || !self.arg.text.is_empty(),
                ('{', None) => self.brace = Some((self.arg.text.len() + at, false)),
                (',', Some((_, lists))) => *lists = true,
                ('.', Some((_, lists))) => {
                    *lists |= text.get(at..).is_some_and(|rest| rest.starts_with(".."))
                }
                ('}', Some((start, true))) => {
                    self.arg.unknown_from =
                        Some(self.arg.unknown_from.unwrap_or(*start).min(*start));
                    (self.arg.splits, self.arg.braces) = (true, true);
                }
                _ => {}
            }
        }
        self.quoted(text);
    }

    pub(super) fn append(&mut self, part: &Arg) {
        let unknown_from = part.unknown_from.map(|from| self.arg.text.len() + from);
        self.arg.unknown_from = self.arg.unknown_from.or(unknown_from);
        self.arg.splits |= part.splits;
        self.arg.glob |= part.glob;
        self.quoted(&part.text);
    }

    pub(super) fn unknown(&mut self, written: &str, quoted: bool, guess: Option<&str>) {
        self.arg.unknown_from.get_or_insert(self.arg.text.len());
        self.arg.splits |= !quoted;
        self.arg.text.push_str(written);
        self.likely.push_str(guess.unwrap_or_default());
        self.hopeless |= guess.is_none();
    }

    pub(super) fn finish(self) -> Arg {
        let guess = (!self.hopeless && (self.likely != self.arg.text || self.arg.braces))
            .then_some(self.likely);
        Arg { guess, ..self.arg }
    }
}
