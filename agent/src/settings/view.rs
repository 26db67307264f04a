//! The effective settings with their layers, for people and for scripts.

use std::fmt::Display;

use policy_schema::{Effective, Key, Layer, Layers, Origin, Sourced};
use serde::Serialize;
use serde_json::{Value, json};

use judge::text::join;

const NONE: &str = "none";
const MOST_SHOWN: usize = 40;

/// A key's effective value.
#[derive(Debug, Serialize)]
pub(crate) struct Row {
    pub value: Value,
    /// The highest layer that has a part in it.
    pub layer: Layer,
    /// The number of the policy's section that sets it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub section: Option<usize>,
    /// For a key that adds up across layers, each item or group with its own layer.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<Sourced<String>>,
}

impl Row {
    fn of_one_layer(found: Sourced<impl Serialize>) -> Self {
        Self {
            value: json!(found.value),
            layer: found.layer,
            section: found.section,
            items: Vec::new(),
        }
    }

    fn of_all_layers(value: Value, items: Vec<Sourced<String>>) -> Self {
        let layer = items.iter().map(|item| item.layer).min().unwrap_or(Layer::BuiltIn);
        Self { value, layer, section: None, items }
    }
}

pub(crate) fn row(key: Key, layers: Layers<'_>) -> Row {
    match layers.effective(key) {
        Effective::Switch(on) => Row::of_one_layer(on),
        Effective::Hours(hours) => Row::of_one_layer(hours),
        Effective::List(list) => Row::of_one_layer(list),
        Effective::NoLimit => Row::of_all_layers(Value::Null, Vec::new()),
        Effective::AddedUp(items) => Row::of_all_layers(json!(values(&items)), items),
        Effective::Groups(groups) => {
            let (mut members, mut names) = (serde_json::Map::new(), Vec::new());
            for (name, group) in groups {
                members.insert(name.into(), json!(group.value));
                names.push(group.origin().of(name.into()));
            }
            Row::of_all_layers(members.into(), names)
        }
    }
}

/// One line for each key, or for each layer or group of a key that adds up.
pub(crate) fn show(keys: &[Key], layers: Layers<'_>) -> String {
    let width = keys.iter().map(|key| key.as_str().len()).max().unwrap_or_default();
    let mut lines = Vec::new();
    for &key in keys {
        let mut parts = in_words(layers.effective(key));
        if parts.is_empty() {
            parts.push((NONE.into(), Layer::BuiltIn.into()));
        }
        for (text, layer) in parts {
            lines.push(format!("{:width$}  {text}  ({layer})", key.as_str()));
        }
    }
    lines.join("\n")
}

/// The parts of a value that each get a line.
fn in_words(effective: Effective<'_>) -> Vec<(String, Origin)> {
    let mut parts = Vec::new();
    match effective {
        Effective::Switch(on) => {
            parts.push((if on.value { "on" } else { "off" }.into(), on.origin()))
        }
        Effective::Hours(hours) => parts.push((hours.value.to_string(), hours.origin())),
        Effective::List(list) => parts.push((listed(&list.value), list.origin())),
        Effective::NoLimit => parts.push(("no limit".into(), Layer::BuiltIn.into())),
        Effective::AddedUp(items) => {
            for same_layer in items.chunk_by(|a, b| a.origin() == b.origin()) {
                let text = listed(&values(same_layer));
                parts.extend(same_layer.first().map(|item| (text, item.origin())));
            }
        }
        Effective::Groups(groups) => {
            for (name, group) in groups {
                parts.push((format!("{name} = {}", listed(group.value)), group.origin()));
            }
        }
    }
    parts
}

fn values(items: &[Sourced<String>]) -> Vec<&str> {
    items.iter().map(|item| item.value.as_str()).collect()
}

fn listed(items: &[impl Display]) -> String {
    if items.is_empty() {
        return NONE.into();
    }
    let shown = join(items.iter().take(MOST_SHOWN), ", ");
    match items.len().saturating_sub(MOST_SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
