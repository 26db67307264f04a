//! `PermissionRequest` hooks, which can answer our question in the person's place.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::Value;
use sys::process::Process;

use super::{
    CLIENT,
    events::QUESTION,
    sources::{self, ManagedSources},
};
use crate::{
    history::{rows_with, text},
    setup::{
        Places,
        hooks::{self, Launch},
        json,
    },
    signs::OtherHooks,
};

pub(super) const OTHER_HOOKS: OtherHooks =
    OtherHooks { may_exist, is_managed, started, has_answered };

/// Whether these settings, or a plugin's hooks, have such a hook that is not ours.
pub(super) fn is_in(settings: &Value) -> bool {
    hooks::handlers(settings, QUESTION).any(|(_, handler)| Launch::of(handler).is_none())
}

fn may_exist(places: &Places, cwd: &Path, client: &Process) -> bool {
    let folder = places.folder(CLIENT);
    let mut files = vec![places.file(CLIENT, false)];
    for plugin in plugins(&folder) {
        files.extend(["hooks/hooks.json", ".claude-plugin/plugin.json"].map(|it| plugin.join(it)));
    }
    // The session keeps the hooks of the project in which it began.
    let projects = [Some(cwd.to_owned()), client.folder(), project_of_session()];
    let mut projects = projects.iter().flatten().flat_map(|it| sources::project(&folder, it));
    let brings_hooks =
        |word: &String| word.starts_with("--settings") || word.starts_with("--plugin");
    client.words().iter().any(brings_hooks)
        || files.iter().any(|file| json::read(file).is_ok_and(|it| is_in(&it)))
        || projects.any(|source| is_in(&source.settings))
        || is_managed(places)
}

fn is_managed(places: &Places) -> bool {
    let sources = ManagedSources::of_user(places, &places.folder(CLIENT));
    sources.all().any(|source| is_in(&source.settings))
}

fn project_of_session() -> Option<PathBuf> {
    std::env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from)
}

/// The folders of the installed plugins.
fn plugins(own_folder: &Path) -> Vec<PathBuf> {
    let list = json::read(&own_folder.join("plugins/installed_plugins.json")).unwrap_or_default();
    let plugins = list.get("plugins").and_then(Value::as_object).into_iter().flatten();
    let installs = plugins.filter_map(|(_, installs)| installs.as_array()).flatten();
    installs.filter_map(|install| text(install, "/installPath")).map(PathBuf::from).collect()
}

fn started(path: &Path, offset: u64, call: &str) -> Option<Timestamp> {
    let is_start = |row: &Value| {
        text(row, "/type") == Some("call-started") && text(row, "/toolUseId") == Some(call)
    };
    text(&rows_with(path, offset, call).find(is_start)?, "/timestamp")?.parse().ok()
}

fn has_answered(path: &Path, offset: u64, call: &str) -> bool {
    rows_with(path, offset, call).any(|row| {
        text(&row, "/attachment/type") == Some("hook_permission_decision")
            && text(&row, "/attachment/toolUseID") == Some(call)
    })
}
