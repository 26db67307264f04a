//! The settings and arguments that decide whether Copilot CLI runs our hook.

use std::path::Path;

use jsonc_parser::cst::CstRootNode;
use serde_json::Value;
use shell::Arg;

use super::{HOOKS, LOCAL_SETTINGS, PROJECT_SETTINGS, SETTINGS, STATE};
use crate::{description::Switches, guarded::SettingsFile, setup::file::TextFile};

const KEYS: &[&str] = &["hooks", "disableAllHooks", "disabledHooks"];

pub(super) const SWITCHES: Switches = Switches {
    other_programs: &[],
    files: &[
        // The client skips a file of another version.
        SettingsFile { keys: &["hooks", "disableAllHooks", "version"], ..file(HOOKS, false) },
        // Another hook runs after ours, and can rewrite a command that we have passed.
        file("hooks/*.json", false),
        file(".github/hooks/*.json", true),
        file(SETTINGS, false),
        file(STATE, false),
        file(PROJECT_SETTINGS, true),
        file(LOCAL_SETTINGS, true),
    ],
    sheds_hooks,
    shell_edits: None,
};

const fn file(name: &'static str, project_only: bool) -> SettingsFile {
    SettingsFile { name, project_only, keys: KEYS, parse }
}

/// Its settings may hold comments.
fn parse(text: &str) -> Option<Value> {
    CstRootNode::parse(text, &Default::default()).ok()?.value()?.to_serde_value()
}

/// A file that is missing or broken has none.
pub(super) fn read_settings(path: &Path) -> Value {
    TextFile::read(path.into()).ok().and_then(|file| parse(file.text())).unwrap_or_default()
}

fn sheds_hooks(args: &[Arg]) -> bool {
    let words: Vec<_> = args.iter().map(|arg| arg.text.as_str()).collect();
    let names_key = |word: &&str| KEYS.contains(&word.split(['.', '=']).next().unwrap_or_default());
    let sets_key = match words.as_slice() {
        ["config", rest @ ..] => {
            !rest.contains(&"get") && rest.len() > 1 && rest.iter().any(names_key)
        }
        _ => false,
    };
    sets_key || words.iter().any(|word| word.split('=').next() == Some("--config-dir"))
}
