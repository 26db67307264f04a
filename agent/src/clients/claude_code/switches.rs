//! The settings and arguments that decide whether Claude Code runs our hook.

use super::{LOCAL_SETTINGS, SETTINGS};
use crate::clients::{
    description::Switches,
    guarded::{SettingsFile, parse_json},
};

const KEYS: &[&str] = &["hooks", "disableAllHooks", "enabledPlugins", "env", "sandbox"];

pub(super) const SWITCHES: Switches = Switches {
    other_programs: &["claude-code"],
    files: &[
        SettingsFile { name: SETTINGS, project_only: false, keys: KEYS, parse: parse_json },
        SettingsFile { name: LOCAL_SETTINGS, project_only: true, keys: KEYS, parse: parse_json },
    ],
    sheds_hooks,
    shell_edits: None,
};

fn sheds_hooks(words: &[&str]) -> bool {
    let skips_settings = |word: &&str| {
        matches!(*word, "--bare" | "--safe-mode") || word.starts_with("--setting-sources")
    };
    words.iter().any(skips_settings) || words.windows(2).any(overrides_key) || is_lasting(words)
}

fn overrides_key(pair: &[&str]) -> bool {
    let ["--settings", json] = pair else { return false };
    KEYS.iter().any(|key| json.contains(&format!("\"{key}\"")))
}

/// A subcommand that takes our plugin away, or changes one of the keys.
fn is_lasting(words: &[&str]) -> bool {
    match words {
        ["plugin" | "plugins", "disable" | "uninstall" | "remove", rest @ ..] => {
            rest.iter().any(|word| word.contains("maisecrets") || matches!(*word, "-a" | "--all"))
        }
        ["config", verb, rest @ ..] => {
            *verb != "get" && rest.iter().any(|word| KEYS.contains(word))
        }
        _ => false,
    }
}
