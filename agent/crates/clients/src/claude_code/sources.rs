//! Claude Code's managed settings come from several sources, of which only the first counts.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::{Value, json};

use super::{CLIENT, DROP_INS, FOLDER, LOCAL_SETTINGS, SETTINGS};
use crate::setup::{Places, System, json};

/// Without it, any managed file discards the managed settings that an SDK, IDE or desktop host
/// passes, deny rules included.
pub(super) const HOST_SETTINGS: &str = "parentSettingsBehavior";
const PREFERENCES: &str = "/Library/Managed Preferences";
const PLIST: &str = "com.anthropic.claudecode.plist";
const REGISTRY_KEY: &str = r"HKLM\SOFTWARE\Policies\ClaudeCode";

#[derive(Clone)]
pub(super) struct SettingsSource {
    /// Where it comes from, in words.
    pub name: String,
    pub settings: Value,
}

/// Every source of managed settings, from the highest to the lowest.
#[derive(Clone, Default)]
pub(super) struct ManagedSources {
    pub server: Option<SettingsSource>,
    pub user_profile: Option<SettingsSource>,
    pub device_profile: Option<SettingsSource>,
    pub files: Option<SettingsSource>,
}

/// What the client makes of its managed sources.
pub(super) struct InForce {
    /// It bears the name of the source that leads.
    pub source: SettingsSource,
    /// Whether a program's output replaces them all. We never run it, so `source` is empty.
    pub by_helper: bool,
}

impl ManagedSources {
    /// Those that hold for every user, and what is wrong with the files that do not open.
    pub(super) fn of_machine() -> (Self, Vec<anyhow::Error>) {
        let (settings, errors) = read_merged(managed_files());
        let name = Places::managed_folder(CLIENT).display().to_string();
        let files = source(name, settings);
        (Self { device_profile: device_profile(), files, ..Self::default() }, errors)
    }

    /// Those that hold for one user, whose client keeps its state in `own_folder`.
    pub(super) fn of_user(places: &Places, own_folder: &Path) -> Self {
        let is_mac = System::THIS == System::MacOs;
        let user_profile = is_mac.then(|| plist(plist_path(Some(&places.account())))).flatten();
        Self { server: server(own_folder), user_profile, ..Self::of_machine().0 }
    }

    pub(super) fn without_personal(&self) -> Self {
        Self { server: None, user_profile: None, ..self.clone() }
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &SettingsSource> {
        [&self.server, &self.user_profile, &self.device_profile, &self.files].into_iter().flatten()
    }

    pub(super) fn in_force(&self) -> InForce {
        // The two profiles share one rank, so the device's is left out even of a merge.
        let profile = self.user_profile.as_ref().or(self.device_profile.as_ref());
        let mut ranked = [self.server.as_ref(), profile, self.files.as_ref()].into_iter().flatten();
        let empty = |name| SettingsSource { name, settings: json!({}) };
        let Some(first) = ranked.next() else {
            return InForce { source: empty(String::new()), by_helper: false };
        };
        if is_replaced_by_helper(&first.settings) {
            let name = format!("the policyHelper in {}", first.name);
            return InForce { source: empty(name), by_helper: true };
        }
        let mut source = empty(first.name.clone());
        if first.settings.get("managedSourcesBehavior").is_some_and(|how| how == "merge") {
            ranked.rev().for_each(|lower| merge(&mut source.settings, lower.settings.clone()));
            // Only the leading source can set this one.
            source.settings.as_object_mut().map(|lower| lower.shift_remove(HOST_SETTINGS));
        }
        merge(&mut source.settings, first.settings.clone());
        InForce { source, by_helper: false }
    }
}

/// `policyHelpers` has an entry for each system, which can ask to be merged instead.
fn is_replaced_by_helper(settings: &Value) -> bool {
    let mut entries =
        settings.get("policyHelpers").and_then(Value::as_object).into_iter().flatten();
    settings.get("policyHelper").is_some_and(Value::is_object)
        || entries.any(|(_, entry)| entry.get("outputBehavior").is_none_or(|how| how != "merge"))
}

/// Empty settings are no source.
fn source(name: String, settings: Value) -> Option<SettingsSource> {
    (settings != json!({})).then_some(SettingsSource { name, settings })
}

/// The settings that a company's server sent, as the user's client has cached them.
fn server(own_folder: &Path) -> Option<SettingsSource> {
    let path = own_folder.join("remote-settings.json");
    source(format!("the server-managed settings ({})", path.display()), json::read(&path).ok()?)
}

/// The settings of an MDM's profile or registry key.
fn device_profile() -> Option<SettingsSource> {
    match System::THIS {
        System::Linux => None,
        System::MacOs => plist(plist_path(None)),
        System::Windows => registry("reg"),
    }
}

pub(super) fn registry(reg: &str) -> Option<SettingsSource> {
    let listing = output(reg, &["query", REGISTRY_KEY, "/v", "Settings"])?;
    source(REGISTRY_KEY.into(), listing.split_once("_SZ")?.1.parse().ok()?)
}

/// Where macOS keeps the profile of an account, or of the device.
fn plist_path(account: Option<&str>) -> String {
    match account {
        Some(account) => format!("{PREFERENCES}/{account}/{PLIST}"),
        None => format!("{PREFERENCES}/{PLIST}"),
    }
}

fn plist(path: String) -> Option<SettingsSource> {
    let text = output("/usr/bin/plutil", &["-convert", "json", "-o", "-", &path])?;
    source(path, text.parse().ok()?)
}

fn output(program: &str, args: &[&str]) -> Option<String> {
    String::from_utf8(Command::new(program).args(args).output().ok()?.stdout).ok()
}

/// The managed files, in the order in which the client reads them.
fn managed_files() -> Vec<PathBuf> {
    files_in(&Places::managed_folder(CLIENT))
}

/// What the managed files of another system say.
pub(super) fn in_folder(folder: &Path) -> Value {
    read_merged(files_in(folder)).0
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder.join(DROP_INS)).into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> =
        entries.map(|entry| entry.path()).filter(|path| is_drop_in(path)).collect();
    paths.sort();
    paths.insert(0, folder.join("managed-settings.json"));
    paths
}

fn read_merged(paths: Vec<PathBuf>) -> (Value, Vec<anyhow::Error>) {
    let (mut settings, mut errors) = (json!({}), Vec::new());
    for path in paths {
        match json::read(&path) {
            Ok(more) => merge(&mut settings, more),
            Err(error) => errors.push(error),
        }
    }
    (settings, errors)
}

/// What the managed files say without our drop-in.
pub(super) fn company_files() -> Value {
    let (mut paths, ours) = (managed_files(), System::THIS.managed_file(CLIENT));
    paths.retain(|path| path != Path::new(&ours));
    read_merged(paths).0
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
