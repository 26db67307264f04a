//! Collects diagnostics, and finds the text that each is about.

use std::ops::Range;

use policy_schema::Key;
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use super::{Diagnostic, Severity};
use crate::tables::Table;

/// The way from the top of the file to a value.
#[derive(Clone, Default)]
pub(super) struct Place<'a>(Vec<Step<'a>>);

#[derive(Clone, Copy)]
enum Step<'a> {
    Name(&'a str),
    Index(usize),
}

impl<'a> Place<'a> {
    pub(super) fn top(name: &'a str) -> Self {
        Self::default().key(name)
    }

    pub(super) fn section(index: usize) -> Self {
        Self::top("sections").item(index)
    }

    pub(super) fn setting(table: Table<'_>, key: Key) -> Self {
        table.index().map(Self::section).unwrap_or_default().key(table.name()).key(key.as_str())
    }

    pub(super) fn key(&self, name: &'a str) -> Self {
        Self([&self.0[..], &[Step::Name(name)]].concat())
    }

    pub(super) fn item(&self, index: usize) -> Self {
        Self([&self.0[..], &[Step::Index(index)]].concat())
    }
}

pub(super) struct Findings<'a> {
    root: Spanned<DeValue<'a>>,
    pub diagnostics: Vec<Diagnostic>,
}

impl<'a> Findings<'a> {
    pub(super) fn new(document: Spanned<DeTable<'a>>) -> Self {
        let root = Spanned::new(document.span(), DeValue::Table(document.into_inner()));
        Self { root, diagnostics: Vec::new() }
    }

    pub(super) fn error(&mut self, place: &Place<'_>, message: &str, fix: &str) {
        self.add(Severity::Error, place, message, Some(fix));
    }

    pub(super) fn warn(&mut self, place: &Place<'_>, message: &str, fix: &str) {
        self.add(Severity::Warning, place, message, Some(fix));
    }

    pub(super) fn add(
        &mut self,
        severity: Severity,
        place: &Place<'_>,
        message: &str,
        fix: Option<&str>,
    ) {
        self.diagnostics.push(Diagnostic::new(severity, self.span(place), message, fix));
    }

    /// Where the value at a place stands, or the nearest one around it.
    fn span(&self, place: &Place<'_>) -> Range<usize> {
        let mut value = &self.root;
        for step in &place.0 {
            let inner = match *step {
                Step::Name(name) => value.get_ref().get(name),
                Step::Index(index) => value.get_ref().get(index),
            };
            value = inner.unwrap_or(value);
        }
        value.span()
    }
}
