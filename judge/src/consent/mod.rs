//! What the person has consented to in one session: grants and codes. No I/O.

mod code;
mod grant;
mod retry;
pub mod sentence;
mod wish;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use code::{Approval, Code, CodeRequest, Refused};
pub use grant::{Grant, Waiting};
pub use retry::meaning;
pub use wish::{Scope, Wish};

/// Which of a client's two possible registrations runs the hook.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Registration {
    User,
    Managed,
}

/// One session's consent. Its subagents share it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Session {
    pub grants: Vec<Grant>,
    /// Grants that count once the transcript shows that a person typed them.
    pub waiting: Vec<Waiting>,
    /// What a code can consent to.
    pub requests: Vec<CodeRequest>,
    /// Refused tool calls that may now run once.
    pub approvals: Vec<Approval>,
}

impl Session {
    /// The session without what has expired.
    pub fn alive(mut self, now: Timestamp) -> Self {
        self.grants.retain(|grant| now < grant.until);
        self.waiting.retain(|waiting| waiting.grants.iter().any(|grant| now < grant.until));
        self.requests.retain(|request| now < request.until);
        self.approvals.retain(|approval| now < approval.until);
        self
    }
}
