//! The four states that a machine's policy can be in.

use crate::{Mode, Policy};

/// What the machine folder amounts to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    /// No trust file and no policy.
    Unmanaged,
    Valid(Policy),
    Expired(Policy),
    /// A file is missing, altered, rolled back, foreign or writable by others.
    Broken {
        problem: String,
        /// The last accepted policy, whose restrictions and logging still serve.
        last: Option<Policy>,
    },
}

impl State {
    /// The policy whose restrictions and logging apply.
    pub fn policy(&self) -> Option<&Policy> {
        match self {
            Self::Unmanaged => None,
            Self::Valid(policy) | Self::Expired(policy) => Some(policy),
            Self::Broken { last, .. } => last.as_ref(),
        }
    }

    /// The state's name in output and records.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Unmanaged => "unmanaged",
            Self::Valid(_) => "valid",
            Self::Expired(_) => "expired",
            Self::Broken { .. } => "broken",
        }
    }

    /// What is wrong, as a clause that can stand in a question.
    pub fn problem(&self) -> Option<String> {
        match self {
            Self::Unmanaged | Self::Valid(_) => None,
            Self::Expired(policy) => {
                let day = policy.expires.map(|day| format!(" on {day}")).unwrap_or_default();
                Some(format!("the machine policy expired{day}"))
            }
            Self::Broken { problem, .. } => {
                Some(format!("the machine policy is not valid: {problem}"))
            }
        }
    }

    /// Only a valid policy can observe: a fault must not make a machine more permissive.
    pub fn observes(&self) -> bool {
        matches!(self, Self::Valid(policy) if policy.mode == Mode::Observe)
    }

    /// Whether a stored value may be sent to a server.
    pub fn allows_values(&self) -> bool {
        match self {
            Self::Unmanaged => true,
            Self::Valid(policy) | Self::Expired(policy) => policy.values.enabled,
            Self::Broken { .. } => false,
        }
    }
}
