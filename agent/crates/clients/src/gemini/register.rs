//! Our hooks in the user's and in the system's `settings.json`.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::json;
use sys::files::Readers;

use super::{CLIENT, backstop, events::BEFORE_TOOL, marked, wrapper};
use crate::{
    ManagedFile, ManagedSettings,
    setup::{
        Places, SetupPlan, System,
        file::TextFile,
        hooks::{self, Hooks, Launch},
        json,
    },
};

/// What `/hooks` lists it as.
pub(super) const NAME: &str = "maisecrets";
const EVENTS: [&str; 6] =
    [BEFORE_TOOL, "AfterTool", "BeforeAgent", "AfterAgent", "SessionStart", "SessionEnd"];
const NO_SETTINGS: &str = "{}\n";

pub(super) fn hooks(launch: &Launch) -> Result<Hooks> {
    let group = |event: &str| {
        let command = wrapper::code(launch, event == BEFORE_TOOL)?;
        // The client's own time-out would run the call, so it is the longest that there is.
        let timeout = if event == BEFORE_TOOL { i32::MAX } else { 60_000 };
        // These keep bash from start-up files, whose output would spoil the reply.
        let env = match launch.system {
            System::Windows => json!({}),
            System::Linux | System::MacOs => json!({"BASH_ENV": "", "SHLVL": "1"}),
        };
        let handler = json!({
            "name": NAME, "type": "command", "command": command, "timeout": timeout, "env": env,
        });
        Ok((event.into(), json!({"hooks": [handler]})))
    };
    EVENTS.into_iter().map(group).collect()
}

/// Registers `launch` in the user's settings, or with `None` takes the registration out.
pub(super) fn for_user(
    places: &Places,
    user_dir: &Path,
    launch: Option<&Launch>,
) -> Result<SetupPlan> {
    let wanted = launch.map(hooks).transpose()?.unwrap_or_default();
    let (mut plan, path) = (SetupPlan::default(), places.file(CLIENT, false));
    let receipt = user_dir.join("gemini.kept.json");
    json::edit_as(json::parse_commented, &mut plan, &path, receipt, launch.is_some(), |file| {
        hooks::set(file, wanted)
    })?;
    Ok(plan)
}

/// The system settings of a company that has none of its own.
pub(super) fn settings_alone(launch: &Launch) -> Result<String> {
    marked::add(NO_SETTINGS, &hooks(launch)?)
}

/// The system settings, and a policy that holds where hooks are off. `install` writes only the first.
pub(super) fn for_bundle(launch: &Launch, _only_managed: bool) -> Result<ManagedSettings> {
    let system = launch.system;
    let path = system.managed_file(CLIENT);
    Ok(ManagedSettings {
        blanks: vec![("@GEMINI_FILE@", path.clone())],
        files: vec![
            ManagedFile { name: "gemini-settings.json", path, text: settings_alone(launch)? },
            ManagedFile {
                name: "gemini-backstop.toml",
                path: backstop::file(system),
                text: backstop::policy(),
            },
        ],
        preferences: None,
    })
}

/// Registers `launch` for the machine, or with `None` takes the registration out. The client has
/// no way to lock out other hooks.
pub(super) fn managed(
    places: &Places,
    launch: Option<&Launch>,
    _only_managed: Option<bool>,
) -> Result<SetupPlan> {
    let (mut plan, file) = (SetupPlan::default(), TextFile::read(places.file(CLIENT, true))?);
    json::parse_commented(&file)?;
    let changed = || {
        let is_blank = file.text().trim().is_empty();
        let theirs = if is_blank { NO_SETTINGS.into() } else { marked::remove(file.text())? };
        match launch {
            Some(launch) if is_blank => settings_alone(launch).map(Some),
            Some(launch) => marked::add(&theirs, &hooks(launch)?).map(Some),
            None if is_blank || theirs == file.text() => Ok(file.text.clone()),
            None => Ok(Some(theirs).filter(|it| it != NO_SETTINGS || file.path.is_symlink())),
        }
    };
    let text = changed().with_context(|| file.path.display().to_string())?;
    let emptied = if text.is_none() { file.path.parent().map(Path::to_owned) } else { None };
    plan.set(file, text, Readers::Everyone);
    if let Some(folder) = emptied {
        plan.remove_if_empty(&folder);
    }
    Ok(plan)
}
