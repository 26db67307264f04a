//! What is sure about the value of a variable or a substitution.

use crate::{Arg, arg::SUBSTITUTION};

pub(super) const WILDCARDS: [char; 3] = ['*', '?', '['];

/// What a variable or a substitution stands for.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum SureValue {
    Text(String),
    /// What it comes to without quotes.
    Partly(Arg),
    /// One of the files that match this pattern, or nothing at all.
    Listed(String),
    /// One plain name, or nothing: not every shell sets it, or its command can fail.
    NameOrNothing,
}

impl SureValue {
    pub(super) fn anything() -> Self {
        Self::Partly(Arg::any_words())
    }

    /// One plain name or number.
    pub(super) fn name() -> Self {
        Self::Partly(Arg { tame: true, ..Arg::unknown(SUBSTITUTION) })
    }

    /// Any number of them.
    pub(super) fn names() -> Self {
        Self::Partly(Arg { tame: true, ..Arg::any_words() })
    }

    /// What a loop's variable holds for an item of its list.
    pub(super) fn one_of(item: Arg) -> Self {
        match item.as_word() {
            Some(text) => Self::Text(text.into()),
            // A file's name may have spaces.
            None if item.glob || !item.tame => Self::Partly(Arg { splits: true, ..item }),
            // Splitting has made single words of them, unless they were in quotes.
            None if item.splits && item.text == SUBSTITUTION => Self::name(),
            None if item.splits => Self::anything(),
            None => Self::Partly(Arg { splits: true, ..item }),
        }
    }

    pub(super) fn into_arg(self) -> Arg {
        match self {
            Self::Text(text) => Arg::literal(text),
            Self::Partly(arg) => arg,
            Self::NameOrNothing => Self::name().into_arg(),
            Self::Listed(pattern) => Arg { glob: true, splits: true, ..Arg::literal(pattern) },
        }
    }

    pub(super) fn expanded(self, quoted: bool) -> Arg {
        let arg = self.into_arg();
        if quoted {
            // Where the shell would split it, no part but the first is sure to start as it does.
            Arg { splits: false, ..arg }
        } else if arg.text.replace(SUBSTITUTION, "").contains([' ', '\t', '\n', '(', '\\']) {
            Arg::any_words()
        } else {
            Arg { glob: arg.glob || arg.text.contains(WILDCARDS), ..arg }
        }
    }
}
