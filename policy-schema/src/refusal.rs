//! Why a signed file is refused.

use crate::{MAX_SIGNATURES, NAMESPACE, ParseError};

/// Why a machine does not take a signed file. Each is a clause about that file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("it is cut short, damaged or not a signed policy ({0})")]
    Malformed(String),
    #[error("it has {0} signatures, and the limit is {MAX_SIGNATURES}")]
    TooManySignatures(usize),
    #[error("it has no readable ed25519 signature")]
    Unsigned,
    #[error("its signature does not match: it was altered after signing")]
    Altered,
    #[error("its signature is for the namespace {0:?}, not {NAMESPACE:?}")]
    Namespace(String),
    #[error("its signature is by the key {0}, which is not in the trust file")]
    ForeignKey(String),
    #[error("it has signatures from {found} of the {needed} different trusted keys that it needs")]
    Threshold { found: usize, needed: usize },
    #[error("this version cannot use it: {0}")]
    Policy(#[from] ParseError),
    #[error("it is for the organization {found:?}, but the trust file says {trusted:?}")]
    Organization { found: String, trusted: String },
    #[error("its name is {found:?}, but the trust file takes only {trusted:?}")]
    Name { found: String, trusted: String },
    #[error("it is a rollback: serial {serial} is below the trust file's min_serial {min}")]
    BelowMinimum { serial: u64, min: u64 },
    #[error("it is a rollback: serial {serial} is older than serial {floor}, which was accepted")]
    Rollback { serial: u64, floor: u64 },
    #[error("another policy was accepted as serial {0}; a change needs a higher serial")]
    SerialReused(u64),
}
