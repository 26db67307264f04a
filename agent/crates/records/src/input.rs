//! What a server gets on stdin.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// A shorter input could be guessed from its digest, and it may be a password.
const MIN_DIGESTED_BYTES: usize = 256;

/// A script, heredoc or file that a call sends.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    pub bytes: u64,
    /// In hexadecimal, as `sha256sum` prints it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sha256: Option<String>,
    /// In a record it is masked, and there only under `audit.input`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

impl Input {
    pub fn of(bytes: &[u8]) -> Self {
        let in_hex = || Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect();
        Self {
            bytes: bytes.len() as u64,
            sha256: (bytes.len() >= MIN_DIGESTED_BYTES).then(in_hex),
            text: str::from_utf8(bytes).ok().map(Into::into),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_input_too_long_to_guess_has_a_digest() {
        assert_eq!(Input::of(&[b'a'; 255]).sha256, None);
        let digest = "02d7160d77e18c6447be80c2e355c7ed4388545271702c50253b0914c65ce5fe";
        assert_eq!(Input::of(&[b'a'; 256]).sha256.as_deref(), Some(digest));
    }
}
