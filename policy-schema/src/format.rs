//! What the files of a machine folder must agree on with this version.

use serde::{Deserialize, Deserializer, de::Error};

/// The policy format that this version reads and writes.
pub const FORMAT: u32 = 1;

/// The SSHSIG namespace, which keeps a signature made for another purpose from counting.
pub const NAMESPACE: &str = "policy@maisecrets";

/// The most signatures in a signed file. It bounds the work that a file can cause.
pub const MAX_SIGNATURES: usize = 32;

pub(crate) fn known_format<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        FORMAT => Ok(FORMAT),
        other => Err(D::Error::custom(format!(
            "this version knows format {FORMAT}, not {other}; upgrade maisecrets first"
        ))),
    }
}
