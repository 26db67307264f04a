//! The settings and arguments that decide whether Codex runs our hook.

use judge::shell::{Arg, Command};
use serde_json::Value;

use super::{CONFIG, HOOKS, patch};
use crate::clients::{
    FileEdit,
    description::Switches,
    guarded::{SettingsFile, parse_json},
};

pub(super) const SWITCHES: Switches = Switches {
    other_programs: &[],
    files: &[
        SettingsFile { name: HOOKS, project_only: false, keys: &["hooks"], parse: parse_json },
        SettingsFile {
            name: CONFIG,
            project_only: false,
            keys: &["hooks", "features", "shell_environment_policy"],
            parse: parse_config,
        },
    ],
    sheds_hooks,
    shell_edits: Some(shell_edits),
};

/// Of the features, only the one for hooks counts.
fn parse_config(text: &str) -> Option<Value> {
    let mut config: Value = toml::from_str(text).ok()?;
    if let Some(features) = config.get_mut("features")
        && let Some(table) = features.as_object()
    {
        let for_hooks = table.iter().find(|(name, _)| name.ends_with("hooks"));
        *features = for_hooks.map(|(_, on)| on.clone()).unwrap_or_default();
    }
    Some(config)
}

fn sheds_hooks(words: &[&str]) -> bool {
    let turns_off = |pair: &[&str]| match pair {
        ["--disable" | "disable", feature] => feature.ends_with("hooks"),
        ["-c" | "--config", setting] => setting.starts_with("hooks") || setting.contains("hooks="),
        _ => false,
    };
    words.contains(&"--disable=hooks") || words.windows(2).any(turns_off)
}

fn shell_edits(command: &Command) -> Vec<FileEdit> {
    if command.program() != "apply_patch" {
        return Vec::new();
    }
    patch::edits(&format!("{}\n{}", Arg::join(command.arguments()), command.stdin.source()))
}
