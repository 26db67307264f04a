//! The settings and arguments that decide whether Codex runs our hook.

use serde_json::Value;
use shell::{
    Arg, Command,
    options::{Grammar, Roles, valued},
};

use super::{CONFIG, HOOKS};
use crate::{
    FileEdit,
    description::Switches,
    guarded::{SettingsFile, parse_json},
    patch,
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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Switch {
    Disable,
    Setting,
}

const OPTIONS: Grammar<'_, Switch> = Grammar::exact(&[
    valued(Switch::Disable, &["--disable"]),
    valued(Switch::Setting, &["-c", "--config"]),
]);

fn sheds_hooks(args: &[Arg]) -> bool {
    let parsed = OPTIONS.permuted(args);
    // `codex features disable hooks`
    let for_good = parsed.operands.iter().skip_while(|word| word.text != "disable").nth(1);
    let mut disabled = parsed.values(Switch::Disable).chain(for_good);
    let is_ours = |setting: &Arg| {
        let key = setting.text.split('=').next().unwrap_or_default().trim();
        key.starts_with("hooks")
            || key.starts_with("shell_environment_policy")
            || setting.text.replace(' ', "").contains("hooks=")
    };
    disabled.any(|feature| feature.text.ends_with("hooks"))
        || parsed.values(Switch::Setting).any(is_ours)
}

fn shell_edits(command: &Command) -> Vec<FileEdit> {
    if command.program() != "apply_patch" {
        return Vec::new();
    }
    patch::edits(&format!("{}\n{}", Arg::join(command.arguments()), command.stdin.source()))
}
