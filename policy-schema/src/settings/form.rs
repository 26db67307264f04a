//! The kinds of value that settings take, for code that treats all keys alike.

use std::{collections::BTreeMap, fmt::Display};

use super::GrantHours;
use crate::{DeniedCommand, Host, HostPattern, Profile, ReadCommand, ReadPath, Sourced};

/// What kind of value a setting takes.
#[derive(Clone, Copy, Debug)]
pub enum Form {
    Switch {
        /// The position in which less can run unasked.
        strict: bool,
    },
    Hours,
    List(ItemForm),
    /// Lists by name.
    Groups(ItemForm),
}

impl Form {
    /// Whether the value holds command lines, which a policy may keep out of records.
    pub fn holds_commands(self) -> bool {
        match self {
            Self::Switch { .. } | Self::Hours => false,
            Self::List(items) | Self::Groups(items) => items.is_command,
        }
    }
}

/// What the items of a list are.
#[derive(Clone, Copy, Debug)]
pub struct ItemForm {
    /// Whether an item is a command, and so may hold spaces.
    pub is_command: bool,
    stored: fn(String) -> Result<String, String>,
}

impl ItemForm {
    pub(super) fn of<T: Item>() -> Self {
        let stored = |text| T::parse(text).map(|item| item.to_string());
        Self { is_command: T::IS_COMMAND, stored }
    }

    /// An item as its type writes it, so that two spellings of one item compare equal.
    pub fn stored(self, text: String) -> Result<String, String> {
        (self.stored)(text)
    }
}

/// A type that a setting can list.
pub(crate) trait Item:
    TryFrom<String, Error: Display> + Display + Clone + Ord + 'static
{
    const IS_COMMAND: bool;

    fn parse(text: String) -> Result<Self, String> {
        Self::try_from(text).map_err(|problem| problem.to_string())
    }
}

impl Item for Host {
    const IS_COMMAND: bool = false;

    fn parse(text: String) -> Result<Self, String> {
        Self::entry(text).map_err(|problem| problem.to_string())
    }
}

impl Item for HostPattern {
    const IS_COMMAND: bool = false;
}

impl Item for Profile {
    const IS_COMMAND: bool = false;
}

impl Item for ReadPath {
    const IS_COMMAND: bool = false;
}

impl Item for ReadCommand {
    const IS_COMMAND: bool = true;
}

impl Item for DeniedCommand {
    const IS_COMMAND: bool = true;
}

/// A setting's value once its layers are combined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effective<'a> {
    Switch(Sourced<bool>),
    Hours(Sourced<GrantHours>),
    /// The list of the one layer that wins.
    List(Sourced<Vec<String>>),
    /// The items of every layer, the policy's first.
    AddedUp(Vec<Sourced<String>>),
    Groups(BTreeMap<&'a str, Sourced<&'a [Host]>>),
    /// A limit that no policy sets. An empty list would allow nothing.
    NoLimit,
}
