//! Claude Code's managed settings come from several sources, of which only the first counts.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::{Value, json};

use super::{CLIENT, DROP_INS, FOLDER, LOCAL_SETTINGS, SETTINGS};
use crate::clients::setup::{Places, System, json};

const PLIST: &str = "/Library/Managed Preferences/com.anthropic.claudecode.plist";
const REGISTRY_KEY: &str = r"HKLM\SOFTWARE\Policies\ClaudeCode";

pub(super) struct SettingsSource {
    /// Where it comes from, in words.
    pub name: String,
    pub settings: Value,
}

/// The settings that a company's server sent, as the user's client has cached them.
pub(super) fn server(own_folder: &Path) -> Option<SettingsSource> {
    let path = own_folder.join("remote-settings.json");
    let name = format!("the server-managed settings ({})", path.display());
    Some(SettingsSource { name, settings: json::read(&path).ok()? })
}

/// The settings of an MDM's profile or registry key.
pub(super) fn profile() -> Option<SettingsSource> {
    let output = |program: &str, args: &[&str]| {
        String::from_utf8(Command::new(program).args(args).output().ok()?.stdout).ok()
    };
    let (name, text) = match System::THIS {
        System::Linux => return None,
        System::MacOs => {
            (PLIST, output("/usr/bin/plutil", &["-convert", "json", "-o", "-", PLIST])?)
        }
        System::Windows => {
            let listing = output("reg", &["query", REGISTRY_KEY, "/v", "Settings"])?;
            (REGISTRY_KEY, listing.split_once("_SZ")?.1.into())
        }
    };
    Some(SettingsSource { name: name.into(), settings: serde_json::from_str(&text).ok()? })
}

/// The managed files as one source, and what is wrong with those that do not open.
pub(super) fn files() -> (SettingsSource, Vec<anyhow::Error>) {
    let folder = Places::managed_folder(CLIENT);
    let entries = fs::read_dir(folder.join(DROP_INS)).into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> =
        entries.map(|entry| entry.path()).filter(|path| is_drop_in(path)).collect();
    paths.sort();
    let (mut settings, mut errors) = (json!({}), Vec::new());
    for path in [folder.join("managed-settings.json")].into_iter().chain(paths) {
        match json::read(&path) {
            Ok(more) => merge(&mut settings, more),
            Err(error) => errors.push(error),
        }
    }
    (SettingsSource { name: folder.display().to_string(), settings }, errors)
}

/// The settings of the project that `cwd` lies in, the one that wins first.
pub(super) fn project(own_folder: &Path, cwd: &Path) -> Vec<SettingsSource> {
    let folders = cwd.ancestors().map(|folder| folder.join(FOLDER));
    let nearest = folders.take_while(|folder| folder != own_folder).find(|folder| folder.is_dir());
    let paths = nearest
        .into_iter()
        .flat_map(|folder| [LOCAL_SETTINGS, SETTINGS].map(|name| folder.join(name)));
    paths
        .filter_map(|path| {
            Some(SettingsSource {
                settings: json::read(&path).ok()?,
                name: path.display().to_string(),
            })
        })
        .collect()
}

fn is_drop_in(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.ends_with(".json") && !name.starts_with('.')
}

/// What the client makes of these sources, highest first. It bears the name of the one that leads.
pub(super) fn in_force<'s>(
    sources: impl IntoIterator<Item = &'s SettingsSource>,
) -> SettingsSource {
    let mut sources = sources.into_iter().filter(|source| source.settings != json!({}));
    let Some(first) = sources.next() else {
        return SettingsSource { name: String::new(), settings: json!({}) };
    };
    let merges = first.settings.get("managedSourcesBehavior").is_some_and(|how| how == "merge");
    let lower: Vec<_> = sources.filter(|_| merges).collect();
    let mut settings = json!({});
    for source in lower.into_iter().rev().chain([first]) {
        merge(&mut settings, source.settings.clone());
    }
    SettingsSource { name: first.name.clone(), settings }
}

/// Objects merge, lists add up, and otherwise the later value wins.
fn merge(base: &mut Value, later: Value) {
    match (base, later) {
        (Value::Object(base), Value::Object(later)) => {
            for (key, value) in later {
                merge(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (Value::Array(base), Value::Array(later)) => base.extend(later),
        (base, later) => *base = later,
    }
}
