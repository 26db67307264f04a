//! The lines of a diff, and their words.

use std::{
    collections::BTreeSet,
    fmt::{self, Display},
};

use super::Pair;

#[derive(Debug)]
pub(super) struct Difference {
    /// Whether more can run unasked, less is recorded, or machines may miss later policies.
    pub looser: bool,
    pub lead: String,
    /// The hosts, commands or keys that follow the lead, if it starts a list.
    pub items: Vec<String>,
    /// Whom it concerns, if not everyone.
    pub audience: Option<String>,
}

impl Difference {
    pub(super) fn new(looser: bool, lead: impl Into<String>) -> Self {
        Self { looser, lead: lead.into(), items: Vec::new(), audience: None }
    }
}

impl Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.lead)?;
        if !self.items.is_empty() {
            write!(f, " {}", self.items.join(", "))?;
        }
        self.audience.iter().try_for_each(|audience| write!(f, " (for {audience})"))
    }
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
            self.0.push(Difference { items, ..Difference::new(looser, lead) });
        }
    }

    pub(super) fn add(&mut self, looser: bool, text: impl Into<String>) {
        self.0.push(Difference::new(looser, text));
    }
}

pub(super) fn words(items: impl IntoIterator<Item: Display>) -> BTreeSet<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}
