//! The effective settings with their layers, for people and for scripts.

use policy_schema::{Key, Layer, Layers, Sourced};
use serde::Serialize;
use serde_json::{Value, json};

use judge::text::join;

/// A key's effective value.
#[derive(Debug, Serialize)]
pub(crate) struct Row {
    pub value: Value,
    /// The highest layer that has a part in it.
    pub layer: Layer,
    /// For a key that adds up across layers, each item or group with its own layer.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<Sourced<String>>,
}

pub(crate) fn row(key: Key, layers: Layers<'_>) -> Row {
    fn single(found: Sourced<impl Serialize>) -> Row {
        Row { value: json!(found.value), layer: found.layer, items: Vec::new() }
    }
    fn added_up(value: Option<Value>, items: impl Iterator<Item = Sourced<impl ToString>>) -> Row {
        let items: Vec<_> =
            items.map(|i| Sourced { value: i.value.to_string(), layer: i.layer }).collect();
        Row {
            value: value.unwrap_or_else(|| items.iter().map(|item| item.value.as_str()).collect()),
            layer: items.iter().map(|item| item.layer).min().unwrap_or(Layer::BuiltIn),
            items,
        }
    }
    match key {
        Key::Consent => single(layers.consent()),
        Key::AutonomousHosts => single(layers.autonomous_hosts()),
        Key::GrantHours => single(layers.grant_hours()),
        Key::ReadProfiles => single(layers.read_profiles()),
        Key::ReadCommands => single(layers.read_commands()),
        Key::ProtectedHosts => added_up(None, layers.protected_hosts()),
        Key::DeniedHosts => added_up(None, layers.denied_hosts()),
        Key::HostGroups => {
            let groups = layers.groups();
            let value = groups.iter().map(|(name, group)| (*name, json!(group.value))).collect();
            let names =
                groups.iter().map(|(name, group)| Sourced { value: name, layer: group.layer });
            added_up(Some(value), names)
        }
    }
}

/// The list that a policy's default gives a key which the user has not set.
pub(super) fn inherited(key: Key, layers: Layers<'_>) -> Vec<String> {
    let Row { value, items, .. } = row(key, layers);
    serde_json::from_value(value).ok().filter(|_| items.is_empty()).unwrap_or_default()
}

/// One line for each key, or for each layer or group of a key that adds up.
pub(crate) fn show(keys: &[Key], layers: Layers<'_>) -> String {
    let width = keys.iter().map(|key| key.as_str().len()).max().unwrap_or_default();
    let mut lines = Vec::new();
    for &key in keys {
        let Row { value, layer, items } = row(key, layers);
        let mut line =
            |text: String, layer| lines.push(format!("{:width$}  {text}  ({layer})", key.as_str()));
        match &value {
            _ if items.is_empty() => line(words(&value), layer),
            Value::Object(groups) => {
                for ((name, hosts), item) in groups.iter().zip(&items) {
                    line(format!("{name} = {}", words(hosts)), item.layer);
                }
            }
            _ => {
                for same in items.chunk_by(|a, b| a.layer == b.layer) {
                    let text = words(&same.iter().map(|item| item.value.as_str()).collect());
                    line(text, same.first().map_or(layer, |item| item.layer));
                }
            }
        }
    }
    lines.join("\n")
}

fn words(value: &Value) -> String {
    const SHOWN: usize = 40;
    match value {
        Value::Bool(on) => if *on { "on" } else { "off" }.into(),
        Value::Number(number) => number.to_string(),
        Value::Array(items) if !items.is_empty() => {
            let shown = join(items.iter().take(SHOWN).filter_map(Value::as_str), ", ");
            match items.len().saturating_sub(SHOWN) {
                0 => shown,
                more => format!("{shown} and {more} more"),
            }
        }
        _ => "none".into(),
    }
}
