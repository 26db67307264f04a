//! Codex's hooks: the user's `hooks.json` and the managed `requirements.toml`.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::json;
use sys::files::Readers;

use super::{CLIENT, events::BEFORE_TOOL, powershell::KEEP_EXIT_CODE, requirements, startup};
use crate::{
    ManagedFile, ManagedSettings,
    setup::{
        Places, SetupPlan, System,
        file::TextFile,
        hooks::{self, Hooks, Launch},
        json,
    },
};

const EVENTS: [&str; 5] = [BEFORE_TOOL, "PostToolUse", "UserPromptSubmit", "SessionStart", "Stop"];

pub(super) fn hooks(launch: &Launch) -> Result<Hooks> {
    let line = launch.line(CLIENT)?;
    let groups = |events: &[&str], line: &str| {
        hooks::groups(CLIENT, events, None, &json!({"type": "command", "command": line}))
    };
    let mut all = groups(&EVENTS, &line);
    if launch.system == System::Windows {
        all.extend(groups(&[BEFORE_TOOL], &format!("{line} {KEEP_EXIT_CODE}")));
    }
    Ok(all)
}

/// Registers `launch` in the user's hooks, or with `None` takes the registration out.
pub(super) fn for_user(
    places: &Places,
    user_dir: &Path,
    launch: Option<&Launch>,
) -> Result<SetupPlan> {
    let wanted = launch.map(hooks).transpose()?.unwrap_or_default();
    let (mut plan, path) = (SetupPlan::default(), places.file(CLIENT, false));
    let receipt = user_dir.join("codex.kept.json");
    json::edit(&mut plan, &path, receipt, launch.is_some(), |file| hooks::set(file, wanted))?;
    if System::THIS.has_gate() {
        startup::for_user(&mut plan, places, user_dir, launch.is_some())?;
    }
    Ok(plan)
}

/// The requirements and, where the gate works, the configuration that leads shells to it.
pub(super) fn for_bundle(launch: &Launch, only_managed_hooks: bool) -> Result<ManagedSettings> {
    let system = launch.system;
    let path = system.managed_file(CLIENT);
    let config = startup::managed_config(system);
    let blanks = vec![("@CODEX_FILE@", path.clone()), ("@CODEX_CONFIG_FILE@", config.clone())];
    let text = requirements::add("", &hooks(launch)?, only_managed_hooks)?;
    let mut files = vec![ManagedFile { name: "codex-requirements.toml", path, text }];
    if system.has_gate() {
        let text = startup::managed_config_alone(system)?;
        files.push(ManagedFile { name: "codex-managed-config.toml", path: config, text });
    }
    Ok(ManagedSettings { files, blanks, preferences: None })
}

/// Registers `launch` for the machine, or with `None` takes the registration out.
pub(super) fn managed(
    places: &Places,
    launch: Option<&Launch>,
    only: Option<bool>,
) -> Result<SetupPlan> {
    let (mut plan, file) = (SetupPlan::default(), TextFile::read(places.file(CLIENT, true))?);
    let changed = || {
        let theirs = requirements::remove(file.text())?;
        let only = only.unwrap_or_else(|| requirements::locks_out_hooks(file.text()));
        match launch {
            Some(launch) => requirements::add(&theirs, &hooks(launch)?, only).map(Some),
            None => Ok(file.without_ours(theirs)),
        }
    };
    let text = changed().with_context(|| file.path.display().to_string())?;
    let emptied = if text.is_none() { file.path.parent().map(Path::to_owned) } else { None };
    plan.set(file, text, Readers::Everyone);
    if System::THIS.has_gate() {
        startup::managed(&mut plan, launch.is_some())?;
    }
    if let Some(folder) = emptied {
        plan.remove_if_empty(&folder);
    }
    Ok(plan)
}
