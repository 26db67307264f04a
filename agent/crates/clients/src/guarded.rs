//! What in the clients' configuration and command lines decides whether our hook runs.

use std::path::{Path, PathBuf};

use serde_json::Value;
use shell::Command;

use super::{Client, FileEdit, places::Places};

/// A client's settings file, in which only some keys concern us.
#[derive(Clone, Copy, Debug)]
pub struct SettingsFile {
    /// In the client's folder, unless it starts with another hidden folder. It may hold a `*`.
    pub(super) name: &'static str,
    /// Whether the client reads it only in a project, and not in the user's own folder.
    pub(super) project_only: bool,
    pub(super) keys: &'static [&'static str],
    /// The settings in a text, unless it does not parse.
    pub(super) parse: fn(&str) -> Option<Value>,
}

fn settings_files() -> impl Iterator<Item = (Client, SettingsFile)> {
    Client::all().flat_map(|client| client.0.switches.files.iter().map(move |file| (client, *file)))
}

impl SettingsFile {
    /// By its name alone, in any project.
    pub fn named(path: &Path) -> Option<Self> {
        let path = PathBuf::from(path.as_os_str().to_ascii_lowercase());
        let found = settings_files().find(|(client, file)| {
            let mut steps = path.iter().rev();
            file.steps(*client).rev().all(|wanted| {
                steps.next().is_some_and(|it| fast_glob::glob_match(wanted, it.as_encoded_bytes()))
            })
        });
        found.map(|(_, file)| file)
    }

    /// The way to it from a project's folder.
    fn steps(self, client: Client) -> impl DoubleEndedIterator<Item = &'static str> {
        let has_own_folder = self.name.starts_with('.') && self.name.contains('/');
        let folder = (!has_own_folder).then_some(client.0.locations.folder);
        folder.into_iter().chain(self.name.split('/'))
    }

    /// Those that apply to a session in this folder.
    pub fn all(home: &Path, cwd: &Path) -> Vec<(PathBuf, Self)> {
        let (places, mut files) = (Places::own(home), Vec::new());
        for (client, file) in settings_files().filter(|(_, file)| !file.project_only) {
            files.push((places.folder(client).join(file.name), file));
        }
        for (client, file) in settings_files() {
            files.push((cwd.join(PathBuf::from_iter(file.steps(client))), file));
        }
        files
    }

    pub fn keys(self) -> &'static [&'static str] {
        self.keys
    }

    /// The value of each of those keys, unless the text does not parse.
    pub fn guarded(self, text: &str) -> Option<Vec<Value>> {
        let text = sys::files::decode(text.as_bytes());
        let settings = if text.trim().is_empty() { Value::Null } else { (self.parse)(&text)? };
        Some(self.keys.iter().map(|key| settings.get(key).cloned().unwrap_or_default()).collect())
    }
}

pub(super) fn parse_json(text: &str) -> Option<Value> {
    serde_json::from_str(text).ok()
}

/// Whether a client keeps its settings in a folder of this name.
pub fn is_settings_folder(name: &str) -> bool {
    Client::all().any(|client| client.0.locations.folder == name)
}

/// Whether a word holds a path into such a folder.
pub fn holds_settings_path(word: &str) -> bool {
    Client::all().any(|client| word.contains(&format!("{}/", client.0.locations.folder)))
}

/// The folders that hold the clients' managed settings.
pub fn managed_folders() -> Vec<PathBuf> {
    Client::all().map(Places::managed_folder).collect()
}

/// Also as `npx` names it, with a version.
pub fn is_client(program: &str) -> bool {
    let name = program.split('@').next().unwrap_or(program);
    Client::all()
        .any(|client| client.0.program == name || client.0.switches.other_programs.contains(&name))
}

/// Whether a client's command line switches hooks off, for good or for the session that it starts.
/// Every client's spellings count for each, as they take options over from one another.
pub fn sheds_hooks(command: &Command) -> bool {
    Client::all().any(|client| (client.0.switches.sheds_hooks)(command.arguments()))
}

/// The programs of the clients to which a variable gives another folder, without the user's hooks.
pub fn moved_by(variable: &str) -> impl Iterator<Item = &'static str> {
    let is_moved = move |client: &Client| {
        client.0.locations.folder_variable.split('/').next() == Some(variable)
    };
    Client::all().filter(is_moved).map(|client| client.0.program)
}

/// The edits that a command makes, if it is a client's own tool for that.
pub fn shell_edits(command: &Command) -> Vec<FileEdit> {
    let readers = Client::all().filter_map(|client| client.0.switches.shell_edits);
    readers.flat_map(|edits| edits(command)).collect()
}
