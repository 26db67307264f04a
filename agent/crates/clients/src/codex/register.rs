//! Codex's hooks: the user's `hooks.json` and the managed `requirements.toml`.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::json;
use sys::files::Readers;

use super::{CLIENT, events::BEFORE_TOOL, powershell::KEEP_EXIT_CODE, requirements, startup};
use crate::setup::{
    Places, SetupPlan, System,
    file::TextFile,
    hooks::{self, Hooks, Launch},
    json,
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

/// The requirements of a company that has none of its own.
pub(crate) fn requirements_alone(launch: &Launch, only_managed_hooks: bool) -> Result<String> {
    requirements::add("", &hooks(launch)?, only_managed_hooks)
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
    let emptied = file.path.parent().filter(|_| text.is_none()).map(Path::to_owned);
    plan.set(file, text, Readers::Everyone);
    if System::THIS.has_gate() {
        startup::managed(&mut plan, launch.is_some())?;
    }
    emptied.inspect(|folder| plan.remove_if_empty(folder));
    Ok(plan)
}
