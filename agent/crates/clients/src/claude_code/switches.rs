//! The settings and arguments that decide whether Claude Code runs our hook.

use shell::{
    Arg,
    options::{Grammar, Roles, flags, valued},
};

use super::{LOCAL_SETTINGS, SETTINGS};
use crate::{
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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Switch {
    SkipsSettings,
    Settings,
}

const OPTIONS: Grammar<'_, Switch> = Grammar::exact(&[
    flags(Switch::SkipsSettings, &["--bare", "--safe-mode"]),
    valued(Switch::SkipsSettings, &["--setting-sources"]),
    valued(Switch::Settings, &["--settings"]),
]);

fn sheds_hooks(args: &[Arg]) -> bool {
    let parsed = OPTIONS.permuted(args);
    let sets_key = |json: &Arg| KEYS.iter().any(|key| json.text.contains(&format!("\"{key}\"")));
    let words: Vec<_> = args.iter().map(|arg| arg.text.as_str()).collect();
    parsed.has(Switch::SkipsSettings)
        || parsed.values(Switch::Settings).any(sets_key)
        || is_lasting(&words)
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
