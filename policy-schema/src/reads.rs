//! The settings that make more remote commands count as reads.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::one_of;

/// A built-in set of further reads.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase", try_from = "String")]
#[schemars(!try_from)]
pub enum Profile {
    /// Commands that show state, such as `systemctl status`, `ps` and `docker ps`.
    Status,
    /// `journalctl`, container logs and the files under `/var/log`.
    Logs,
    /// A plain `sudo` or `sudo -n` before a read.
    Sudo,
}

impl Profile {
    pub const ALL: [Self; 3] = [Self::Status, Self::Logs, Self::Sudo];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Status => "status",
            Self::Logs => "logs",
            Self::Sudo => "sudo",
        }
    }
}

impl TryFrom<String> for Profile {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        one_of("read profile", &text, &Self::ALL, Self::as_str)
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// The first words of a remote command that counts as a read, such as `appctl status`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String")]
pub struct ReadCommand(String);

impl ReadCommand {
    /// At least one word, none of them with shell syntax.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.0.split(' ')
    }
}

impl TryFrom<String> for ReadCommand {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let words: Vec<_> = text.split_whitespace().collect();
        let plain = |c: char| c.is_alphanumeric() || "-_./:=@+,%~".contains(c);
        if words.is_empty() || !words.iter().all(|word| word.chars().all(plain)) {
            return Err(format!(
                "{text:?} is not a command prefix; write plain words, such as \"appctl status\""
            ));
        }
        Ok(Self(words.join(" ")))
    }
}

impl FromStr for ReadCommand {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.to_owned().try_into()
    }
}

impl fmt::Display for ReadCommand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// What counts as a read beyond the built-in list. The default adds nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ReadRules<'a> {
    pub profiles: &'a [Profile],
    pub commands: &'a [ReadCommand],
}
