//! The one settings type that serves every layer.

use std::{collections::BTreeMap, fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use crate::{GroupName, Host, HostPattern, ParseError, Profile, ReadCommand, parse_toml, text};

const MAX_BROKEN_LINES: usize = 16;

/// One layer of settings. A key that is `None` is left to the layers below.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Ask before ssh writes.
    pub ssh_consent: Option<bool>,
    /// Hosts or groups whose writes never ask. They match exactly.
    pub ssh_autonomous_hosts: Option<Vec<Host>>,
    /// Names for lists of hosts. Groups do not nest.
    pub ssh_host_groups: BTreeMap<GroupName, Vec<Host>>,
    /// The life of a grant in hours; 0 allows none.
    pub ssh_grant_hours: Option<GrantHours>,
    /// Built-in sets of further reads.
    pub ssh_read_profiles: Option<Vec<Profile>>,
    /// Command prefixes that count as reads.
    pub ssh_read_commands: Option<Vec<ReadCommand>>,
    /// Hosts, globs or groups where every write asks.
    pub ssh_protected_hosts: Vec<HostPattern>,
    /// Hosts, globs or groups where every call is refused.
    pub ssh_denied_hosts: Vec<HostPattern>,
}

/// The life of a grant, in hours.
pub type GrantHours = u16;

impl Settings {
    /// Parses a `settings.toml`.
    pub fn parse(bytes: &[u8]) -> Result<Self, ParseError> {
        parse_toml(bytes)
    }

    /// What stands in for a `settings.toml` that does not parse. It sets every permission to
    /// nothing, because the file may have overridden a looser default, and keeps each restriction
    /// that can still be made out.
    pub fn strictest(bytes: &[u8]) -> Self {
        let table = without_broken_lines(&String::from_utf8_lossy(bytes)).unwrap_or_default();
        let field = |key: Key| {
            table
                .iter()
                .find(|(name, _)| name.eq_ignore_ascii_case(key.as_str()))
                .map(|(_, value)| value)
        };
        let groups = field(Key::HostGroups).and_then(Value::as_table).into_iter().flatten();
        let group = |(name, hosts): (&String, _)| {
            Some((name.clone().try_into().ok()?, valid_items(Some(hosts))))
        };
        Self {
            ssh_host_groups: groups.filter_map(group).collect(),
            ssh_protected_hosts: valid_items(field(Key::ProtectedHosts)),
            ssh_denied_hosts: valid_items(field(Key::DeniedHosts)),
            ssh_consent: Some(true),
            ssh_autonomous_hosts: Some(Vec::new()),
            ssh_grant_hours: Some(0),
            ssh_read_profiles: Some(Vec::new()),
            ssh_read_commands: Some(Vec::new()),
        }
    }
}

fn without_broken_lines(text: &str) -> Option<Table> {
    let mut lines: Vec<_> = text.trim_start_matches('\u{feff}').lines().collect();
    for _ in 0..MAX_BROKEN_LINES {
        let text = lines.join("\n");
        match text.parse::<Table>() {
            Ok(table) => return Some(table),
            Err(error) => {
                *lines.get_mut(text.get(..error.span()?.start)?.matches('\n').count())? = ""
            }
        }
    }
    None
}

fn valid_items<T: TryFrom<String>>(list: Option<&Value>) -> Vec<T> {
    let items = list.and_then(Value::as_array).into_iter().flatten().chain(list);
    items.filter_map(|item| item.as_str()?.to_owned().try_into().ok()).collect()
}

/// The name of a setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Consent,
    AutonomousHosts,
    HostGroups,
    GrantHours,
    ReadProfiles,
    ReadCommands,
    ProtectedHosts,
    DeniedHosts,
}

impl Key {
    pub const ALL: [Self; 8] = [
        Self::Consent,
        Self::AutonomousHosts,
        Self::HostGroups,
        Self::GrantHours,
        Self::ReadProfiles,
        Self::ReadCommands,
        Self::ProtectedHosts,
        Self::DeniedHosts,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Consent => "ssh_consent",
            Self::AutonomousHosts => "ssh_autonomous_hosts",
            Self::HostGroups => "ssh_host_groups",
            Self::GrantHours => "ssh_grant_hours",
            Self::ReadProfiles => "ssh_read_profiles",
            Self::ReadCommands => "ssh_read_commands",
            Self::ProtectedHosts => "ssh_protected_hosts",
            Self::DeniedHosts => "ssh_denied_hosts",
        }
    }
}

impl FromStr for Key {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        text::one_of("key", word, &Self::ALL, Self::as_str)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_from_windows_reads_like_a_clean_one() {
        let clean =
            "ssh_consent = true\nssh_read_profiles = [\"logs\"]\nssh_denied_hosts = [\"a\"]\n";
        let saved = "\u{feff}ssh_consent = true \r\nssh_read_profiles = [\"Logs\"]\r\nssh_denied_hosts = [\" a \"]";
        assert_eq!(
            Settings::parse(saved.as_bytes()).unwrap(),
            Settings::parse(clean.as_bytes()).unwrap()
        );
    }

    #[test]
    fn an_error_names_its_line_and_the_fix() {
        for (bytes, error) in [
            (
                &b"\nssh_concent = true"[..],
                "line 2: unknown key `ssh_concent`; did you mean `ssh_consent`?",
            ),
            (
                b"SSH_CONSENT = true",
                "line 1: unknown key `SSH_CONSENT`; did you mean `ssh_consent`?",
            ),
            (
                b"ssh_read_profiles = [\"log\"]",
                "line 1: unknown read profile \"log\"; did you mean `logs`?",
            ),
            (
                b"ssh_grant_hours = '4'",
                "line 1: invalid type: string \"4\", expected a whole number from 0 to 65535",
            ),
            (
                b"ssh_grant_hours =\xc2\xa04",
                "line 1: string values must be quoted, expected literal string; the line has a no-break space, so type it again",
            ),
            (b"\xff\xfes\0", "line 1: the file is not UTF-8; save it as UTF-8"),
        ] {
            assert_eq!(Settings::parse(bytes).unwrap_err().to_string(), error);
        }
    }

    #[test]
    fn the_keys_are_the_fields() {
        let fields = serde_json::to_value(Settings::default()).unwrap();
        let fields: Vec<_> = fields.as_object().unwrap().keys().map(String::as_str).collect();
        assert_eq!(fields, Key::ALL.map(Key::as_str));
    }
}
