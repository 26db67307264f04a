//! The lines of a diff, and their words.

use std::{collections::BTreeSet, fmt::Display};

use super::Pair;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Difference {
    /// Whether more can run unasked, or less is recorded.
    pub looser: bool,
    pub text: String,
}

#[derive(Default)]
pub(super) struct Differences(pub Vec<Difference>);

impl Differences {
    pub(super) fn value<T: Display + PartialEq>(
        &mut self,
        key: &str,
        both: Pair<Option<T>>,
        looser: bool,
    ) {
        match both {
            [old, new] if old == new => {}
            [Some(old), Some(new)] => self.add(looser, format!("{key} goes from {old} to {new}")),
            [None, Some(new)] => self.add(looser, format!("{key} is now {new}")),
            [Some(old), None] => self.add(looser, format!("{key} is removed; it was {old}")),
            [None, None] => {}
        }
    }

    /// Free text, which is shown in quotes.
    pub(super) fn message(&mut self, key: &str, both: Pair<&Option<String>>) {
        self.value(key, both.map(|text| text.as_ref().map(|text| format!("{text:?}"))), false);
    }

    pub(super) fn items(
        &mut self,
        looser: bool,
        lead: &str,
        items: impl IntoIterator<Item: Display>,
    ) {
        let items = Vec::from_iter(words(items));
        if !items.is_empty() {
            self.add(looser, format!("{lead} {}", items.join(", ")));
        }
    }

    pub(super) fn add(&mut self, looser: bool, text: impl Into<String>) {
        self.0.push(Difference { looser, text: text.into() });
    }
}

pub(super) fn words(items: impl IntoIterator<Item: Display>) -> BTreeSet<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}
