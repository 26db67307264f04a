//! `[KEY [VALUE | add H | remove H | default]]`, and for groups `ssh_host_groups NAME …`.

use policy_schema::{GrantHours, GroupName, Host, HostPattern, Key, Profile, ReadCommand, closest};

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Request {
    Show(Option<Key>),
    Change(Change),
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Change {
    pub key: Key,
    pub group: Option<GroupName>,
    pub action: Action,
}

/// List items are valid for their key, and written the way they are stored.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Switch(bool),
    Hours(GrantHours),
    List(Vec<String>),
    Add(Vec<String>),
    Remove(Vec<String>),
    Default,
}

impl Request {
    pub(crate) fn parse(words: &[&str]) -> Result<Self, String> {
        let Some((key, words)) = words.split_first() else { return Ok(Self::Show(None)) };
        let key: Key = key.parse()?;
        let (group, words) = match words {
            [word] if word.eq_ignore_ascii_case("default") => (None, words),
            [name, rest @ ..] if key == Key::HostGroups => {
                if ["add", "remove"].contains(name) {
                    return Err(format!("name the group first, as in: {key} lab {name} ops1"));
                }
                (Some(GroupName::try_from((*name).to_owned()).map_err(|e| e.to_string())?), rest)
            }
            _ => (None, words),
        };
        let Some((verb, rest)) = words.split_first() else { return Ok(Self::Show(Some(key))) };
        let value = words.join(" ");
        let action = match (key, verb.to_ascii_lowercase().as_str(), rest) {
            (_, "default", []) => Action::Default,
            (Key::Consent, "on" | "true" | "yes", []) => Action::Switch(true),
            (Key::Consent, "off" | "false" | "no", []) => Action::Switch(false),
            (Key::Consent, ..) => {
                return Err(format!("{key} is on, off or default, not {value:?}"));
            }
            (Key::GrantHours, ..) => Action::Hours(value.parse().map_err(|_| {
                format!("{key} is a whole number from 0 to {}, not {value:?}", GrantHours::MAX)
            })?),
            (_, "add" | "remove", []) => return Err(format!("say what to {verb}")),
            (Key::ReadCommands, "add", [word]) if Profile::try_from((*word).to_owned()).is_ok() => {
                return Err(format!(
                    "{word} is a profile; did you mean: {} add {word}",
                    Key::ReadProfiles
                ));
            }
            (_, "add", _) => Action::Add(items(key, &rest.join(" "))?),
            (_, "remove", _) => Action::Remove(items(key, &rest.join(" "))?),
            // A misspelt verb must not replace the list with itself and its operands.
            (_, _, [_, ..]) if !verb.ends_with(',') && !verb.starts_with('[') => {
                return Err(match closest(verb, ["add", "remove"]) {
                    Some(known) => format!("unknown word {verb:?}; did you mean `{known}`?"),
                    None => format!(
                        "use add, remove or default, or a whole list with commas: {key} a,b"
                    ),
                });
            }
            _ => Action::List(items(key, &value)?),
        };
        Ok(Self::Change(Change { key, group, action }))
    }
}

/// A TOML array, or items between commas. Spaces also part items, except in a read command.
fn items(key: Key, text: &str) -> Result<Vec<String>, String> {
    let array = text.parse::<toml::Value>().ok().and_then(|value| value.try_into().ok());
    let items: Vec<String> = array.unwrap_or_else(|| {
        let parts = |c| (c == ',' && !text.contains('{')) || (c == ' ' && key != Key::ReadCommands);
        let items = text.split(parts).map(|item| item.trim().trim_matches(['"', '\'']));
        items.filter(|item| !item.is_empty()).map(str::to_owned).collect()
    });
    items.into_iter().map(|item| stored_form(key, item)).collect()
}

/// An item as its type writes it, so that two spellings of one item compare equal.
pub(super) fn stored_form(key: Key, item: String) -> Result<String, String> {
    fn via<T: TryFrom<String, Error: ToString> + ToString>(item: String) -> Result<String, String> {
        T::try_from(item).map(|item| item.to_string()).map_err(|error| error.to_string())
    }
    match key {
        Key::ReadProfiles => via::<Profile>(item),
        Key::ReadCommands => via::<ReadCommand>(item),
        Key::ProtectedHosts | Key::DeniedHosts => via::<HostPattern>(item),
        _ => via::<Host>(item),
    }
}
