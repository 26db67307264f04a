//! A host as a call writes it, and the name of a group of them.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error};

/// `[user@]name[:port]`. Two hosts are equal only when they are written the same way. In a list or
/// a group, it may be a glob or a range of addresses.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[schemars(with = "String")]
pub struct Host(pub(crate) String);

/// Files hold lists and groups, so they may hold patterns. Parsing a text never gives one.
impl<'de> Deserialize<'de> for Host {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::entry(String::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

/// Why a text is no host, pattern or group name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum HostError {
    #[error("{0:?} is not a host; write name, user@name, name:port or user@name:port")]
    Malformed(String),
    #[error("{0:?} has a wildcard; name each host, or a group")]
    Wildcard(String),
    #[error("{0:?} is not a host or a pattern; write a name, or a glob such as \"prod-*\"")]
    Pattern(String),
    #[error("{0:?} is not a group name; use letters, digits, '.', '_' and '-'")]
    Group(String),
    #[error("{0:?} would cover every host; write a part of the name, as in \"lab-*\"")]
    Everything(String),
    #[error("{0:?} is not a range; write its first address and its bits, as in \"10.9.0.0/16\"")]
    Range(String),
}

impl Host {
    /// The host that a call with this user, name and port goes to.
    pub fn new(user: Option<&str>, name: &str, port: Option<u16>) -> Result<Self, HostError> {
        let login = user.map(|user| format!("{user}@")).unwrap_or_default();
        let text = match port {
            Some(port) if name.contains(':') => format!("{login}[{name}]:{port}"),
            Some(port) => format!("{login}{name}:{port}"),
            None => format!("{login}{name}"),
        };
        if user.is_none_or(is_user) && is_name(name) && port != Some(0) {
            Ok(Self(text))
        } else {
            Err(HostError::Malformed(text))
        }
    }

    pub fn user(&self) -> Option<&str> {
        split(&self.0).0
    }

    /// The name or address alone, without brackets.
    pub fn name(&self) -> &str {
        split(&self.0).1
    }

    pub fn port(&self) -> Option<u16> {
        split(&self.0).2.and_then(|port| port.parse().ok())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// User, name and port. Like ssh, the last `@` ends the user.
pub(crate) fn split(text: &str) -> (Option<&str>, &str, Option<&str>) {
    let (user, rest) = match text.rsplit_once('@') {
        Some((user, rest)) => (Some(user), rest),
        None => (None, text),
    };
    let bracketed = rest.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    match (bracketed, rest.split_once(':')) {
        (Some((name, "")), _) if name.contains(':') => (user, name, None),
        (Some((name, port)), _) if port.starts_with(':') => (user, name, port.strip_prefix(':')),
        (_, Some((name, port))) if !port.contains(':') => (user, name, Some(port)),
        _ => (user, rest, None),
    }
}

pub(crate) fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '.' | '_' | '-' | '+')
}

fn is_label(text: &str) -> bool {
    !text.is_empty() && !text.starts_with('-') && text.chars().all(is_name_char)
}

fn is_name(name: &str) -> bool {
    let (address, zone) = name.split_once('%').unwrap_or((name, "0"));
    is_label(name) || (address.parse::<std::net::Ipv6Addr>().is_ok() && is_label(zone))
}

fn is_user(user: &str) -> bool {
    // Directory accounts are written `DOMAIN\name` or `name@domain`.
    user.split(['@', '\\']).all(is_label)
}

impl TryFrom<String> for Host {
    type Error = HostError;

    fn try_from(text: String) -> Result<Self, HostError> {
        if is_label(&text) {
            return Ok(Self(text));
        }
        if text.contains(['*', '?']) {
            return Err(HostError::Wildcard(text));
        }
        let (user, name, port) = split(text.trim());
        match port.map(str::parse).transpose() {
            Ok(port) => Self::new(user, name, port).ok(),
            Err(_) => None,
        }
        .ok_or(HostError::Malformed(text))
    }
}

impl FromStr for Host {
    type Err = HostError;

    fn from_str(text: &str) -> Result<Self, HostError> {
        text.to_owned().try_into()
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The name of a group. It has no user or port, so it can stand wherever a host can.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String")]
pub struct GroupName(String);

impl GroupName {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for GroupName {
    type Error = HostError;

    fn try_from(text: String) -> Result<Self, HostError> {
        if is_label(text.trim()) {
            Ok(Self(text.trim().to_owned()))
        } else {
            Err(HostError::Group(text))
        }
    }
}

impl std::borrow::Borrow<str> for GroupName {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for GroupName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};

    #[test]
    fn a_host_splits_into_user_name_and_port() {
        for (text, parts) in [
            ("web1", (None, "web1", None)),
            (" root@web1:2222 ", (Some("root"), "web1", Some(2222))),
            ("me@corp@web1", (Some("me@corp"), "web1", None)),
            ("CORP\\me@web1", (Some("CORP\\me"), "web1", None)),
            ("::1", (None, "::1", None)),
            ("[::1]", (None, "::1", None)),
            ("a@[fe80::1%eth0]:22", (Some("a"), "fe80::1%eth0", Some(22))),
        ] {
            let host: Host = text.parse().unwrap();
            assert_eq!((host.user(), host.name(), host.port()), parts, "{text}");
        }
    }

    #[test]
    fn text_that_names_no_single_host_is_refused() {
        for text in
            ["", "-oX", "a b", "@a", "a@", "a:", "a:0", "a:70000", "a,b", "a\u{202e}", "a/b"]
        {
            assert_eq!(text.parse::<Host>(), Err(HostError::Malformed(text.into())));
        }
        assert_eq!("web*".parse::<Host>(), Err(HostError::Wildcard("web*".into())));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_host_reads_back_as_it_was_built(
            user in proptest::option::of("[a-z]{1,5}(@[a-z]{1,3})?"),
            name in "[a-zA-Z0-9][a-z0-9.-]{0,8}|fe80::[0-9a-f]{1,4}",
            port in proptest::option::of(1u16..),
        ) {
            let host = Host::new(user.as_deref(), &name, port).unwrap();
            prop_assert_eq!((host.user(), host.name(), host.port()), (user.as_deref(), &*name, port));
            prop_assert_eq!(host.to_string().parse(), Ok(host));
        }
    }
}
