//! Where a session finds skills and subagents. An event gives only a name, so every file that
//! could be meant is found.

use std::{
    collections::{BTreeSet, VecDeque},
    env, fs,
    path::{Path, PathBuf},
};

use serde_json::Value;
use walkdir::WalkDir;

use super::document::{Document, is_skill_file};
use crate::{
    claude_code::{CLIENT, FOLDER},
    setup::{Places, json},
};

/// How many of a project's folders are searched for nested skills, the shallowest first.
const MAX_PROJECT_FOLDERS: usize = 20_000;
const MAX_DEPTH: usize = 8;
const NOT_SEARCHED: &[&str] = &[".git", "node_modules"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum DocumentKind {
    Skill,
    Agent,
}

pub(super) struct SkillFolders {
    project: PathBuf,
    /// The managed folder, the user's, and those of the project and above it.
    own: BTreeSet<PathBuf>,
    plugins: BTreeSet<PathBuf>,
}

impl DocumentKind {
    /// The names of its folders, which are also its keys in a plugin's manifest.
    fn folders(self) -> &'static [&'static str] {
        match self {
            Self::Skill => &["skills", "commands"],
            Self::Agent => &["agents"],
        }
    }
}

impl SkillFolders {
    /// The hook has the client's environment, so it sees the same folders.
    pub(super) fn of_session(cwd: &Path) -> Self {
        let project = env::var_os("CLAUDE_PROJECT_DIR").map_or_else(|| cwd.into(), PathBuf::from);
        let user = Places::own(&env::home_dir().unwrap_or_default()).folder(CLIENT);
        let mut given = command_line_folders(&project);
        given.extend(env::var_os("CLAUDE_CODE_PLUGIN_DIRS").iter().flat_map(env::split_paths));
        let mut folders = Self::new(cwd, project, &user);
        folders.own.insert(Places::managed_folder(CLIENT).join(FOLDER));
        folders.own.extend(given.iter().map(|folder| folder.join(FOLDER)));
        folders.plugins.extend(given);
        folders
    }

    pub(super) fn new(cwd: &Path, project: PathBuf, user: &Path) -> Self {
        let above = cwd.ancestors().chain(project.ancestors()).map(|folder| folder.join(FOLDER));
        let own: BTreeSet<_> = above.chain([user.into()]).collect();
        let mut plugins = installed_plugins(&user.join("plugins"));
        let skills = own.iter().flat_map(|folder| subfolders(&folder.join("skills")));
        plugins.extend(skills.filter(|folder| folder.join(".claude-plugin").is_dir()));
        Self { project, own, plugins }
    }

    pub(super) fn project(&self) -> &Path {
        &self.project
    }

    /// The files that a name such as `deploy`, `plugin:deploy` or `apps/web:deploy` may mean.
    pub(super) fn find(&self, kind: DocumentKind, name: &str) -> Vec<Document> {
        let name = name.trim().trim_start_matches('/');
        let (qualifier, last) = name.rsplit_once(':').unwrap_or(("", name));
        let mut found: Vec<_> = self.own.iter().flat_map(|folder| own(kind, folder)).collect();
        // A nested skill bears a plain name only when no other has it.
        let is_taken = |it: &Document| is_skill_file(&it.path) && it.file_name() == name;
        if kind == DocumentKind::Skill && !found.iter().any(is_taken) {
            let mut nested = nested_folders(&self.project);
            nested.insert(self.project.join(qualifier).join(FOLDER));
            found.extend(nested.difference(&self.own).flat_map(|folder| own(kind, folder)));
        }
        found.extend(self.plugins.iter().flat_map(|plugin| of_plugin(kind, plugin)));
        found.retain(|document| {
            let declared = document.words("name").join(" ");
            let names = [&document.file_name(), &declared];
            names.iter().any(|it| it.rsplit(':').next().unwrap_or(it).eq_ignore_ascii_case(last))
        });
        if found.iter().any(|document| fits(document, qualifier)) {
            found.retain(|document| fits(document, qualifier));
        }
        found
    }
}

/// Whether each part of a qualifier is in a file's path, its name or its plugin's name.
fn fits(document: &Document, qualifier: &str) -> bool {
    let manifest = document.plugin.as_deref().map(manifest).unwrap_or_default();
    let plugin = manifest.get("name").and_then(Value::as_str).unwrap_or_default();
    let known = format!("{} {plugin} {}", document.path.display(), document.words("name").concat());
    qualifier.split([':', '/']).all(|part| known.contains(part))
}

fn own(kind: DocumentKind, folder: &Path) -> Vec<Document> {
    kind.folders().iter().flat_map(|key| documents(key, &folder.join(key), None)).collect()
}

fn of_plugin(kind: DocumentKind, plugin: &Path) -> Vec<Document> {
    let (manifest, mut found) = (manifest(plugin), Vec::new());
    for key in kind.folders() {
        let mut places = vec![*key];
        places.extend((*key == "skills").then_some("SKILL.md"));
        match manifest.get(key) {
            Some(Value::Array(paths)) => places.extend(paths.iter().filter_map(Value::as_str)),
            other => places.extend(other.and_then(Value::as_str)),
        }
        for place in places {
            found.extend(documents(key, &plugin.join(place), Some(plugin)));
        }
    }
    found
}

/// The files at or below a place. Among skills, other Markdown files are only material.
fn documents(key: &str, place: &Path, plugin: Option<&Path>) -> Vec<Document> {
    let entries = WalkDir::new(place).follow_links(true).max_depth(MAX_DEPTH).into_iter();
    let entries = entries.filter_entry(|entry| entry.depth() < 2 || is_searched(entry.path()));
    let counts = |path: &Path| match key {
        "skills" => is_skill_file(path),
        _ => path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md")),
    };
    (entries.flatten())
        .filter(|entry| entry.file_type().is_file() && counts(entry.path()))
        .map(|entry| Document::read(entry.path(), plugin))
        .collect()
}

fn is_searched(path: &Path) -> bool {
    !NOT_SEARCHED.iter().any(|name| path.ends_with(name))
}

fn manifest(plugin: &Path) -> Value {
    json::read(&plugin.join(".claude-plugin/plugin.json")).unwrap_or_default()
}

/// The plugins that were copied at their install, and those that load from a local marketplace.
fn installed_plugins(folder: &Path) -> BTreeSet<PathBuf> {
    let read = |path: PathBuf| json::read(&path).unwrap_or_default();
    let path = |value: &Value, key| value.get(key).and_then(Value::as_str).map(PathBuf::from);
    let mut plugins = BTreeSet::new();
    let installed = read(folder.join("installed_plugins.json"));
    for installs in members(installed.get("plugins")) {
        plugins.extend(members(Some(installs)).into_iter().flat_map(|it| path(it, "installPath")));
    }
    for market in members(Some(&read(folder.join("known_marketplaces.json")))) {
        let is_local = market.pointer("/source/path").is_some();
        let Some(root) = path(market, "installLocation").filter(|_| is_local) else { continue };
        for plugin in members(read(root.join(".claude-plugin/marketplace.json")).get("plugins")) {
            plugins.extend(path(plugin, "source").map(|source| root.join(source)));
        }
    }
    plugins
}

fn members(value: Option<&Value>) -> Vec<&Value> {
    match value {
        Some(Value::Array(items)) => items.iter().collect(),
        Some(Value::Object(fields)) => fields.values().collect(),
        _ => Vec::new(),
    }
}

/// The client's folders below the project's top.
fn nested_folders(project: &Path) -> BTreeSet<PathBuf> {
    let (mut found, mut queue) = (BTreeSet::new(), VecDeque::from([project.to_owned()]));
    for _ in 0..MAX_PROJECT_FOLDERS {
        let Some(folder) = queue.pop_front() else { break };
        for child in subfolders(&folder) {
            if child.ends_with(FOLDER) {
                found.insert(child.clone());
            }
            if is_searched(&child) && !child.is_symlink() {
                queue.push_back(child);
            }
        }
    }
    found
}

fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let others = entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_file()));
    others.map(|entry| entry.path()).filter(|path| path.is_dir()).collect()
}

/// The folders that the client was started with, by `--plugin-dir` or `--add-dir`.
#[cfg(target_os = "linux")]
fn command_line_folders(project: &Path) -> Vec<PathBuf> {
    let client = std::os::unix::process::parent_id();
    let line = fs::read(format!("/proc/{client}/cmdline")).unwrap_or_default();
    let (mut folders, mut takes_folders) = (Vec::new(), false);
    for mut word in String::from_utf8_lossy(&line).split('\0') {
        if word.starts_with('-') {
            let (option, value) = word.split_once('=').unwrap_or((word, ""));
            takes_folders = ["--plugin-dir", "--add-dir"].contains(&option);
            word = value;
        }
        if takes_folders && !word.is_empty() {
            folders.push(project.join(word));
        }
    }
    folders
}

#[cfg(not(target_os = "linux"))]
fn command_line_folders(_: &Path) -> Vec<PathBuf> {
    Vec::new()
}
