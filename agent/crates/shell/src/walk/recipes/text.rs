//! Text that a tool puts together, of which some parts are only guessed.

use crate::Arg;

/// The guess for a part of which we know nothing.
pub(super) const ANYTHING: &str = "…";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Text(Vec<TextPart>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct TextPart {
    likely: String,
    /// For a guess, the shell variable that stands for it in code.
    stand_in: Option<String>,
}

impl Text {
    pub(super) fn sure(text: impl Into<String>) -> Self {
        Self(vec![TextPart { likely: text.into(), stand_in: None }])
    }

    pub(super) fn guess(name: &str, likely: impl Into<String>) -> Self {
        let mut name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
            name.insert_str(0, "value");
        }
        Self(vec![TextPart { likely: likely.into(), stand_in: Some(name) }])
    }

    pub(super) fn unknown(name: &str) -> Self {
        Self::guess(name, ANYTHING)
    }

    pub(super) fn of_arg(name: &str, arg: &Arg) -> Self {
        match arg.as_word() {
            Some(word) if arg.guess.is_none() => Self::sure(word),
            _ => Self::guess(name, arg.path().unwrap_or(ANYTHING)),
        }
    }

    /// Itself if `is_sure`, and else a guess.
    pub(super) fn sure_if(self, is_sure: bool, name: &str) -> Self {
        if is_sure { self } else { Self::guess(name, self.likely()) }
    }

    pub(super) fn push(&mut self, text: &str) {
        match self.0.last_mut() {
            _ if text.is_empty() => {}
            Some(TextPart { likely, stand_in: None }) => likely.push_str(text),
            _ => self.0.push(TextPart { likely: text.into(), stand_in: None }),
        }
    }

    pub(super) fn append(&mut self, other: &Self) {
        for part in &other.0 {
            match part.stand_in {
                None => self.push(&part.likely),
                Some(_) => self.0.push(part.clone()),
            }
        }
    }

    pub(super) fn join(texts: &[Self], between: &str) -> Self {
        let mut all = Self::default();
        for (index, text) in texts.iter().enumerate() {
            all.push(if index == 0 { "" } else { between });
            all.append(text);
        }
        all
    }

    pub(super) fn is_sure(&self) -> bool {
        self.0.iter().all(|part| part.stand_in.is_none())
    }

    pub(super) fn size(&self) -> usize {
        self.0.iter().map(|part| part.likely.len() + 1).sum()
    }

    pub(super) fn likely(&self) -> String {
        self.0.iter().map(|part| part.likely.as_str()).collect()
    }

    /// The stand-ins with their guesses.
    pub(super) fn guesses(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().filter_map(|part| Some((part.stand_in.as_deref()?, part.likely.as_str())))
    }

    /// As shell code, with a variable for each guess.
    pub(super) fn code(&self) -> String {
        let code = |part: &TextPart| match &part.stand_in {
            Some(name) => format!("${{{name}}}"),
            None => part.likely.clone(),
        };
        self.0.iter().map(code).collect()
    }

    pub(super) fn to_arg(&self) -> Arg {
        match self.is_sure() {
            true => Arg::literal(self.likely()),
            false => Arg { guess: Some(self.likely()), ..Arg::unknown(&self.code()) },
        }
    }

    /// Cut at each line break that no backslash continues.
    pub(super) fn lines(&self) -> Vec<Self> {
        let (mut lines, mut line) = (Vec::new(), Self::default());
        for part in &self.0 {
            if part.stand_in.is_some() {
                line.0.push(part.clone());
                continue;
            }
            for piece in part.likely.split_inclusive('\n') {
                line.push(piece);
                if piece.ends_with('\n') && !piece.ends_with("\\\n") {
                    lines.push(std::mem::take(&mut line));
                }
            }
        }
        lines.push(line);
        lines
    }

    /// Without these marks at its start. A guess there is taken at its word, which the flag tells.
    pub(super) fn without_marks(&self, marks: &[char]) -> (Self, bool) {
        let (mut rest, mut is_guessed) = (Self::default(), false);
        for part in &self.0 {
            if rest.0.is_empty() {
                is_guessed |= part.stand_in.is_some();
                rest.push(part.likely.trim_start_matches(marks));
            } else {
                rest.0.push(part.clone());
            }
        }
        (rest, is_guessed)
    }
}
