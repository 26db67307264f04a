//! What we know of a value before the line runs.

use std::rc::Rc;

use super::tree::Block;
use crate::{Arg, Stream, arg::SUBSTITUTION};

#[derive(Clone, Debug)]
pub(super) enum PsValue {
    /// A statement gives this when it prints nothing.
    Nothing,
    /// A string. One that `splits` may be any value.
    Word(Arg),
    Number(String),
    List(Rc<[PsValue]>),
    Table(Rc<[(String, PsValue)]>),
    Block(Rc<Block>),
    /// What a command prints.
    Output(Stream),
}

impl PsValue {
    pub(super) fn text(text: impl Into<String>) -> Self {
        Self::Word(Arg::literal(text))
    }

    pub(super) fn unknown() -> Self {
        Self::Word(Arg::any_words())
    }

    /// An unknown value that may hold text from these.
    pub(super) fn made_of(values: &[Self]) -> Self {
        let streams = values.iter().map(Self::stream);
        Self::Output(Stream::concatenate(streams.chain([Stream::made("")]).collect()))
    }

    /// As one string.
    pub(super) fn word(&self) -> Arg {
        match self {
            Self::Word(word) => word.clone(),
            Self::Number(text) => Arg::literal(text),
            _ => Arg::any_words(),
        }
    }

    pub(super) fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            one => std::slice::from_ref(one),
        }
    }

    pub(super) fn words(&self) -> Vec<Arg> {
        self.items().iter().map(Self::word).collect()
    }

    /// As the input of a command or the content of a file.
    pub(super) fn stream(&self) -> Stream {
        match self {
            Self::Nothing => Stream::Nothing,
            Self::Output(stream) => stream.clone(),
            Self::List(items) => Stream::concatenate(items.iter().map(Self::stream).collect()),
            Self::Table(entries) => {
                let values: Vec<_> = entries.iter().map(|(_, value)| value.clone()).collect();
                Self::made_of(&values).stream()
            }
            Self::Block(block) => Stream::made(&block.text),
            Self::Number(text) => Stream::Text(format!("{text}\n").into()),
            Self::Word(word) if word.is_literal() => {
                Stream::Text(format!("{}\n", word.text).into())
            }
            Self::Word(word) => Stream::made(&format!("{}\n{}", word.text, word.likely())),
        }
    }

    /// The work of copying it.
    pub(super) fn size(&self) -> usize {
        1 + match self {
            Self::Word(word) => word.text.len() + word.likely().len(),
            Self::List(items) => items.iter().map(Self::size).sum(),
            Self::Table(entries) => entries.iter().map(|(_, value)| value.size()).sum(),
            Self::Output(stream) => stream.source().len() / 8,
            Self::Nothing | Self::Number(_) | Self::Block(_) => 0,
        }
    }

    /// What a list or a table keeps of it. They do not nest, so that none grows deep.
    pub(super) fn into_item(self) -> Self {
        match self {
            Self::List(_) | Self::Table(_) | Self::Nothing => Self::made_of(&[self]),
            plain => plain,
        }
    }
}

/// Strings put end to end.
pub(super) fn joined(parts: &[Arg]) -> Arg {
    let mut whole = Arg::default();
    for part in parts {
        let start = whole.text.len();
        whole.unknown_from = whole.unknown_from.or(part.unknown_from.map(|from| start + from));
        // The braces keep what follows out of a variable's name.
        match part.text.strip_prefix('$').filter(|name| !part.is_literal() && is_plain(name)) {
            Some(name) => whole.text += &format!("${{{name}}}"),
            None => whole.text += &part.text,
        }
        whole.unsure |= part.unsure;
    }
    if !whole.is_literal() {
        whole.guess = parts.iter().map(Arg::path).collect();
        // Windows PowerShell drops an empty argument.
        whole.splits = parts.iter().all(|part| part.splits || part.text.is_empty());
    }
    whole
}

fn is_plain(name: &str) -> bool {
    name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// A variable whose value is not certain, written so that a shell would take it for one too.
pub(super) fn uncertain(name: &str, guess: Option<String>) -> Arg {
    let text = if is_plain(name) { format!("${name}") } else { SUBSTITUTION.into() };
    Arg { guess, splits: true, unsure: true, ..Arg::unknown(&text) }
}
