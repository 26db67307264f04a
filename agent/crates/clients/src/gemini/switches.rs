//! The settings and arguments that decide whether Gemini CLI runs our hook.

use serde_json::{Value, json};
use shell::Arg;

use super::{SETTINGS, TRUSTED_FOLDERS};
use crate::{description::Switches, guarded::SettingsFile, setup::json::commented};

pub(super) const SWITCHES: Switches = Switches {
    other_programs: &["gemini-cli"],
    files: &[
        SettingsFile {
            name: SETTINGS,
            project_only: false,
            keys: &["hooks", "hooksConfig", "folderTrust", "sandbox"],
            parse: parse_settings,
        },
        SettingsFile {
            name: TRUSTED_FOLDERS,
            project_only: false,
            keys: &["trust"],
            parse: |text| Some(json!({"trust": commented(text).ok()?})),
        },
        SettingsFile {
            name: ".env",
            project_only: false,
            keys: &["trust"],
            parse: parse_variables,
        },
    ],
    sheds_hooks,
    shell_edits: None,
};

/// With these values no folder is trusted, and so no hook runs.
pub(super) const DISTRUST: [(&str, &str); 2] =
    [("GEMINI_RESTRICTED_MODE", "true"), ("GEMINI_CLI_TRUST_WORKSPACE", "false")];

fn parse_settings(text: &str) -> Option<Value> {
    let settings = commented(text).ok()?;
    Some(json!({
        "hooks": settings.get("hooks"),
        "hooksConfig": settings.get("hooksConfig"),
        "folderTrust": settings.pointer("/security/folderTrust"),
        "sandbox": settings.pointer("/tools/sandbox"),
    }))
}

fn parse_variables(text: &str) -> Option<Value> {
    Some(json!({"trust": distrust_in(text)}))
}

/// The variable with which a `.env` file ends all trust.
pub(super) fn distrust_in(text: &str) -> Option<&'static str> {
    let lines = || text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let is_set = |name, value| lines().any(|line| line.contains(name) && line.contains(value));
    DISTRUST.into_iter().find(|&(name, value)| is_set(name, value)).map(|(name, _)| name)
}

/// `gemini hooks migrate` writes the project's hooks anew.
fn sheds_hooks(args: &[Arg]) -> bool {
    matches!(args, [hooks, verb, ..] if hooks.text == "hooks" && verb.text == "migrate")
}
