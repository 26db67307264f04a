//! The broad match of a restriction.

use std::{fmt, net::IpAddr, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    address,
    host::{HostError, is_name_char, split},
};

pub(crate) const GLOB_CHARS: [char; 4] = ['*', '?', '[', '{'];

/// A name, a glob or a range of addresses. It matches with any user, port or letter case, with a
/// trailing dot, and in any spelling of an address. It also matches a name by its first label, so
/// `vault1` covers `vault1.corp.example.com`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String")]
pub struct HostPattern(String);

impl HostPattern {
    /// Whether the restriction covers the host with this name.
    pub fn matches(&self, name: &str) -> bool {
        Name::of(name).is_restricted_by(self.name())
    }

    /// The name, unless it is a glob or a range.
    pub fn literal(&self) -> Option<&str> {
        Some(self.name()).filter(|name| !name.contains(GLOB_CHARS) && !name.contains('/'))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The name or glob alone, without a user or port.
    pub fn name(&self) -> &str {
        if self.0.contains(['@', ':']) { split(&self.0).1 } else { &self.0 }
    }
}

/// A host's name, prepared to be held against many restrictions.
pub(crate) struct Name<'a> {
    text: &'a str,
    addresses: Vec<IpAddr>,
}

impl<'a> Name<'a> {
    pub(crate) fn of(text: &'a str) -> Self {
        Self { text, addresses: address::spelt_by(text) }
    }

    /// What stands before the domain. An address has no such part.
    fn first_label(&self) -> Option<&'a str> {
        if !self.addresses.is_empty() {
            return None;
        }
        self.text.split_once('.').map(|(label, _)| label)
    }

    /// For a name, glob or range without a user or port.
    pub(crate) fn is_restricted_by(&self, pattern: &str) -> bool {
        let mut addresses = self.addresses.iter();
        let mut names = [self.text].into_iter().chain(self.first_label());
        if pattern.contains(GLOB_CHARS) {
            let fold = |text: &str| text.trim_end_matches('.').to_ascii_lowercase();
            let matches = |name: &str| fast_glob::glob_match(fold(pattern), fold(name));
            names.any(matches) || addresses.any(|address| matches(&address.to_string()))
        } else if self.addresses.is_empty() {
            names.any(|name| same_name(pattern, name))
        } else if let Some(range) = address::range(pattern) {
            addresses.any(|address| address::is_in(*address, range))
        } else {
            address::spelt_by(pattern).iter().any(|address| self.addresses.contains(address))
        }
    }
}

pub(crate) fn same_name(a: &str, b: &str) -> bool {
    a.trim_end_matches('.').eq_ignore_ascii_case(b.trim_end_matches('.'))
}

impl TryFrom<String> for HostPattern {
    type Error = HostError;

    fn try_from(text: String) -> Result<Self, HostError> {
        if !text.is_empty() && text.chars().all(is_name_char) {
            return Ok(Self(text));
        }
        let pattern = text.trim();
        let (_, name, port) = split(pattern);
        if name.contains('/') && name.starts_with(|c: char| c.is_ascii_hexdigit() || c == ':') {
            address::range(name).ok_or_else(|| HostError::Range(text.clone()))?;
        }
        let is_range = address::range(name).is_some();
        // A comma outside braces is a list in ssh's own syntax; here it would match nothing.
        let allowed = |c| {
            is_name_char(c)
                || "*?[]{}:%".contains(c)
                || (c == ',' && name.contains('{'))
                || (c == '/' && is_range)
        };
        let valid = !name.is_empty()
            && name.chars().all(allowed)
            && fast_glob::validate(name).is_ok()
            && port.is_none_or(|port| port == "*" || port.parse::<u16>().is_ok())
            && pattern.chars().all(|c| allowed(c) || matches!(c, '@' | '\\'));
        if valid { Ok(Self(pattern.to_owned())) } else { Err(HostError::Pattern(text)) }
    }
}

impl FromStr for HostPattern {
    type Err = HostError;

    fn from_str(text: &str) -> Result<Self, HostError> {
        text.to_owned().try_into()
    }
}

impl fmt::Display for HostPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_restriction_matches_broadly_but_not_another_name() {
        for (pattern, covered, other) in [
            ("vault1", "VAULT1.", "vault10.example.com"),
            ("vault1", "Vault1.corp.example.com.", "corp.vault1.example.com"),
            ("vault1.corp", "vault1.corp", "vault1.corp.example.com"),
            ("db[0-9]", "db7.example.com", "db77.example.com"),
            ("*-prod", "db-prod.example.com", "db-prod2.example.com"),
            ("1?", "10.example.com", "10.0.0.1"),
            ("root@Vault1.:22", "vault1", "vault10"),
            ("prod-*", "PROD-db1.example.com", "preprod-db1"),
            ("db[0-9]", "db7", "dbx"),
            ("{web,db}?", "web1", "app1"),
            ("10.0.*", "10.0.3.4", "10.1.0.1"),
            ("[::1]:22", "0:0::0001", "::2"),
            ("10.0.0.0/8", "10.1", "11.0.0.1"),
            ("root@[FD00::/8]:22", "fd00:0::1%eth0", "fe00::1"),
            ("::ffff:10.0.0.0/104", "10.0.0.1", "11.0.0.1"),
        ] {
            let pattern: HostPattern = pattern.parse().unwrap();
            assert!(pattern.matches(covered), "{pattern} {covered}");
            assert!(!pattern.matches(other), "{pattern} {other}");
        }
    }

    #[test]
    fn a_pattern_that_would_match_nothing_is_refused() {
        for text in ["", "a b", "a,b", "!a", "db[0-9", "ssh://a", "a:b"] {
            assert_eq!(text.parse::<HostPattern>(), Err(HostError::Pattern(text.into())));
        }
    }
}
