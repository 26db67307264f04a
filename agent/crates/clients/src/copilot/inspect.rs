//! What can keep our hook from working in Copilot CLI.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{
    CLIENT, LOCAL_SETTINGS, PROJECT_SETTINGS, SETTINGS, STATE, lockdown, register,
    switches::read_settings,
};
use crate::{
    finding::{Check, Finding},
    setup::{
        Places,
        hooks::{self, Launch},
        inspect::{Inspection, Registered, install_command, is},
        json,
    },
};

/// The client reads Claude Code's settings in a project too.
const IN_PROJECT: [&str; 4] =
    [PROJECT_SETTINGS, LOCAL_SETTINGS, ".claude/settings.json", ".claude/settings.local.json"];

pub(super) fn machine(places: &Places) -> Inspection {
    let path = places.file(CLIENT, true);
    let mut findings = Vec::from_iter(registration(&path, true).map(|(finding, _)| finding));
    if let Some(why) = register::why_skipped(&path) {
        let message = format!("Copilot CLI skips {}: it {why}", path.display());
        findings.push(Check::InEffect.fault(message, install_command(CLIENT, true)));
    }
    let lacks_lock = !lockdown::is_on();
    Inspection { managed: !findings.is_empty(), findings, lacks_lock, ..Inspection::default() }
}

pub(super) fn user(places: &Places, cwd: Option<&Path>) -> Inspection {
    let managed = places.file(CLIENT, true).exists();
    let mut inspection = Inspection { managed, ..Inspection::default() };
    if let Some((finding, launch)) = registration(&places.file(CLIENT, false), false) {
        inspection.findings.push(finding);
        inspection.user_dir = launch.and_then(|launch| launch.user_dir).map(PathBuf::from);
        // No setting of a user or a project reaches a policy hook.
        if !managed {
            inspection.findings.extend(barred(places, cwd));
        }
    }
    inspection
}

/// Whether our file is whole and can start the hook. `None` when there is no such file.
fn registration(path: &Path, managed: bool) -> Option<(Finding, Option<Launch>)> {
    path.symlink_metadata().ok()?;
    let (source, install) = (path.display().to_string(), install_command(CLIENT, managed));
    let file = match json::read(path) {
        Ok(file) => file,
        Err(error) => {
            let message = format!("{error:#}, so Copilot CLI skips it");
            return Some((Check::Registered.fault(message, install), None));
        }
    };
    let settings = register::in_shared_shape(&file);
    let launch = hooks::launch(CLIENT, &settings);
    let wanted = launch.as_ref().and_then(|launch| register::settings(launch).ok());
    let altered = Check::Registered.fault(format!("our hooks in {source} are altered"), install);
    let found = Registered { client: CLIENT, managed, settings: &settings, source }.finding();
    Some((found.filter(|_| wanted == Some(file)).unwrap_or(altered), launch))
}

/// The settings under which a user's hooks do not run.
fn barred(places: &Places, cwd: Option<&Path>) -> Vec<Finding> {
    let install = install_command(CLIENT, true);
    if lockdown::is_on() {
        let message = format!("{} drops the user's hooks", lockdown::file().display());
        return vec![Check::InEffect.fault(message, install)];
    }
    let own = [SETTINGS, STATE].map(|name| places.folder(CLIENT).join(name));
    let root = cwd.and_then(|cwd| cwd.ancestors().find(|folder| folder.join(".git").exists()));
    let projects = cwd.into_iter().chain(root.filter(|root| Some(*root) != cwd));
    let of_projects = projects.flat_map(|folder| IN_PROJECT.map(|name| folder.join(name)));
    let finding = |path: PathBuf| {
        let (settings, path) = (read_settings(&path), path.display());
        if is(&settings, "/disableAllHooks", true) {
            let message = format!("disableAllHooks in {path} switches our hook off");
            return Some(Check::InEffect.fault(message, format!("remove it, or {install}")));
        }
        // The list holds digests that only the client can make.
        settings.get("disabledHooks").and_then(Value::as_array)?.first()?;
        let message = format!("disabledHooks in {path} may switch our hook off");
        Some(Check::InEffect.fault(message, format!("empty that list, or {install}")))
    };
    own.into_iter().chain(of_projects).filter_map(finding).collect()
}
