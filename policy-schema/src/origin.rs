//! Where the value of a setting comes from.

use std::fmt;

use serde::Serialize;

/// Where a value comes from, the winning layer first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layer {
    /// What an expired or broken policy forces.
    Failsafe,
    Enforced,
    User,
    Defaults,
    BuiltIn,
}

impl Layer {
    pub fn is_policy(self) -> bool {
        matches!(self, Self::Failsafe | Self::Enforced | Self::Defaults)
    }

    /// A policy's list never sees the user's groups.
    pub(crate) fn sees_groups_of(self, owner: Self) -> bool {
        owner.is_policy() || !self.is_policy()
    }
}

impl fmt::Display for Layer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Failsafe => "policy failsafe",
            Self::Enforced => "policy, enforced",
            Self::User => "user settings",
            Self::Defaults => "policy default",
            Self::BuiltIn => "built in",
        })
    }
}

/// A value and the layer that set it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Sourced<T> {
    pub value: T,
    pub layer: Layer,
    /// The number of the policy's section that set it, counted from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub section: Option<usize>,
}

impl<T> Sourced<T> {
    pub fn origin(&self) -> Origin {
        Origin { layer: self.layer, section: self.section }
    }
}

/// A layer, and the section of the policy within it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin {
    pub layer: Layer,
    /// Counted from 1.
    pub section: Option<usize>,
}

impl Origin {
    pub fn of<T>(self, value: T) -> Sourced<T> {
        Sourced { value, layer: self.layer, section: self.section }
    }
}

impl From<Layer> for Origin {
    fn from(layer: Layer) -> Self {
        Self { layer, section: None }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.layer.fmt(f)?;
        self.section.iter().try_for_each(|number| write!(f, ", section {number}"))
    }
}
