//! Whether the environment that Codex gives a command leads it to the gate.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{
    CLIENT,
    requirements::read_toml,
    startup,
    variables::{self, LEVEL, POLICY, VARIABLES},
};
use crate::{
    finding::{Check, Finding},
    setup::{Places, inspect::lacks_gate},
};

/// One file of the configuration.
struct ConfigFile {
    path: PathBuf,
    config: Value,
}

/// The first thing that keeps the gate from a session in `cwd`.
pub(super) fn fault(places: &Places, cwd: Option<&Path>, managed: bool) -> Option<Finding> {
    let read = |path: PathBuf| ConfigFile { config: read_toml(&path).unwrap_or_default(), path };
    let layers: Vec<_> = startup::layers(places, cwd).into_iter().rev().map(read).collect();
    let fault_of = |(name, target)| {
        not_set(&layers, (name, target), managed).or_else(|| stripped(&layers, name))
    };
    let fault = VARIABLES.into_iter().find_map(fault_of);
    fault.or_else(|| stripped(&layers, LEVEL.0))
}

/// Here and below, the layer that wins comes first.
fn not_set(layers: &[ConfigFile], (name, target): (&str, &str), managed: bool) -> Option<Finding> {
    let mut values =
        layers.iter().filter_map(|layer| Some((layer, variables::value(&layer.config, name)?)));
    let why = match values.next() {
        Some((_, value))
            if variables::is_ours(value) && !value.ends_with(&format!("/{target}")) =>
        {
            format!("{name} names the start-up script of an earlier release")
        }
        Some((_, value)) if variables::is_ours(value) => {
            let script = variables::script(name, value);
            if Path::new(&script).is_file() {
                return None;
            }
            format!("{script} is missing")
        }
        Some((layer, _)) if values.any(|(_, value)| variables::is_ours(value)) => {
            let path = layer.path.display();
            let message = format!("{name} in {path} overrides ours, which leads to the gate");
            return Some(Check::Gate.fault(message, "remove it there"));
        }
        _ => format!("{POLICY} does not set {name} to our start-up script"),
    };
    Some(lacks_gate(CLIENT, managed, &why))
}

/// Codex drops what it excludes before it sets our variables, and what it does not include after.
fn stripped(layers: &[ConfigFile], name: &str) -> Option<Finding> {
    let (layer, patterns) = included(layers)?;
    let matches = |pattern: &&str| fast_glob::glob_match(pattern.to_uppercase(), name);
    (!patterns.iter().any(matches)).then(|| {
        let path = layer.path.display();
        Check::Gate.fault(
            format!("{POLICY} in {path} does not include {name}, which leads to the gate"),
            "add BASH_ENV, ZDOTDIR and SHLVL to the variables that it includes",
        )
    })
}

/// The patterns of the only variables that commands get, and a layer that names them. A list in
/// `include_only` replaces what lower layers say, and the tables in `filters` add up.
fn included(layers: &[ConfigFile]) -> Option<(&ConfigFile, Vec<&str>)> {
    let (mut decided, mut patterns, mut source) = (Vec::new(), Vec::new(), None);
    for layer in layers {
        let Some(policy) = layer.config.get(POLICY) else { continue };
        let list = policy.get("include_only").and_then(Value::as_array);
        if let Some(list) = list.filter(|_| decided.is_empty()) {
            let patterns = list.iter().filter_map(Value::as_str).collect();
            return (!list.is_empty()).then_some((layer, patterns));
        }
        for (pattern, action) in
            policy.get("filters").and_then(Value::as_object).into_iter().flatten()
        {
            if action == "include" && !decided.contains(&pattern.to_uppercase()) {
                patterns.push(pattern.as_str());
                source.get_or_insert(layer);
            }
            decided.push(pattern.to_uppercase());
        }
    }
    Some((source?, patterns))
}
