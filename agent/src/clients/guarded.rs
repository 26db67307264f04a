//! What in each client's configuration and command line decides whether our hook runs.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Client, setup::Places};
use judge::shell::{Command, options::has};

/// A client's settings file, in which only some keys concern us.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SettingsFile {
    ClaudeCode,
    CodexHooks,
    CodexConfig,
}

const BY_NAME: [(&str, SettingsFile); 4] = [
    (".claude/settings.json", SettingsFile::ClaudeCode),
    (".claude/settings.local.json", SettingsFile::ClaudeCode),
    (".codex/hooks.json", SettingsFile::CodexHooks),
    (".codex/config.toml", SettingsFile::CodexConfig),
];

/// Programs that take a prompt on their command line.
const PROGRAMS: &str = "claude claude-code codex";

impl SettingsFile {
    /// By its name alone, in any project.
    pub(crate) fn named(path: &Path) -> Option<Self> {
        let lower = PathBuf::from(path.as_os_str().to_ascii_lowercase());
        BY_NAME.iter().find(|(name, _)| lower.ends_with(name)).map(|(_, kind)| *kind)
    }

    /// Those that apply to a session in this folder.
    pub(crate) fn all(home: &Path, cwd: &Path) -> Vec<(PathBuf, Self)> {
        let places = Places::own(home);
        let mut files = vec![
            (places.file(Client::ClaudeCode, false), Self::ClaudeCode),
            (places.file(Client::Codex, false), Self::CodexHooks),
            (places.folder(Client::Codex).join("config.toml"), Self::CodexConfig),
        ];
        files.extend(BY_NAME.iter().map(|(name, kind)| (cwd.join(name), *kind)));
        files
    }

    pub(crate) fn keys(self) -> &'static [&'static str] {
        match self {
            Self::ClaudeCode => &["hooks", "disableAllHooks", "enabledPlugins", "env", "sandbox"],
            Self::CodexHooks => &["hooks"],
            Self::CodexConfig => &["hooks", "features", "shell_environment_policy"],
        }
    }

    /// The value of each of those keys, unless the text does not parse.
    pub(crate) fn guarded(self, text: &str) -> Option<Vec<Value>> {
        let text = text.trim_start_matches('\u{feff}');
        let settings: Value = match self {
            _ if text.trim().is_empty() => Value::Null,
            Self::CodexConfig => toml::from_str(text).ok()?,
            Self::ClaudeCode | Self::CodexHooks => serde_json::from_str(text).ok()?,
        };
        let value = |key: &&str| match (settings.get(key), *key) {
            // Of Codex's features, only the one for hooks counts.
            (Some(Value::Object(features)), "features") => {
                features.iter().find(|(name, _)| name.ends_with("hooks")).map(|(_, on)| on.clone())
            }
            (value, _) => value.cloned(),
        };
        Some(self.keys().iter().map(|key| value(key).unwrap_or_default()).collect())
    }
}

/// The folders that hold the clients' managed settings.
pub(crate) fn managed_folders(home: &Path) -> Vec<PathBuf> {
    let places = Places::of(home);
    let folder =
        |client, depth| places.file(client, true).ancestors().nth(depth).map(Path::to_owned);
    folder(Client::ClaudeCode, 2).into_iter().chain(folder(Client::Codex, 1)).collect()
}

/// Also as `npx` names it, with a version.
pub(crate) fn is_client(program: &str) -> bool {
    has(PROGRAMS, program.split('@').next().unwrap_or(program))
}

/// Whether a client's command line switches hooks off, for good or for the session that it starts.
pub(crate) fn sheds_hooks(command: &Command) -> bool {
    let words: Vec<_> = command.arguments().iter().map(|arg| arg.text.as_str()).collect();
    let sets_key = |text: &str| {
        SettingsFile::ClaudeCode.keys().iter().any(|key| text.contains(&format!("\"{key}\"")))
    };
    let pair = |pair: &[&str]| match pair {
        ["--disable" | "disable", feature] => feature.ends_with("hooks"),
        ["-c" | "--config", setting] => setting.starts_with("hooks") || setting.contains("hooks="),
        ["--settings", json] => sets_key(json),
        _ => false,
    };
    words.iter().any(|word| {
        has("--bare --safe-mode --disable=hooks", word) || word.starts_with("--setting-sources")
    }) || words.windows(2).any(pair)
        || match words.as_slice() {
            ["plugin" | "plugins", verb, rest @ ..] => {
                has("disable uninstall remove", verb)
                    && rest.iter().any(|word| word.contains("maisecrets") || has("-a --all", word))
            }
            ["config", _, rest @ ..] => {
                words.get(1) != Some(&"get")
                    && rest.iter().any(|word| SettingsFile::ClaudeCode.keys().contains(word))
            }
            _ => false,
        }
}
