//! Where each client keeps its configuration.

use std::{
    env,
    path::{Path, PathBuf},
};

use crate::clients::Client;

pub(super) const DROP_INS: &str = "managed-settings.d";
pub(super) const DROP_IN: &str = "50-maisecrets.json";
pub(super) const PLUGIN: &str = "maisecrets-plugin";

/// An operating system.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    Linux,
    MacOs,
    Windows,
}

impl System {
    pub(crate) const THIS: Self = if cfg!(target_os = "macos") {
        Self::MacOs
    } else if cfg!(windows) {
        Self::Windows
    } else {
        Self::Linux
    };

    pub(super) fn claude_code_folder(self) -> &'static str {
        match self {
            Self::Linux => "/etc/claude-code",
            Self::MacOs => "/Library/Application Support/ClaudeCode",
            Self::Windows => r"C:\Program Files\ClaudeCode",
        }
    }

    pub(super) fn codex_requirements(self) -> &'static str {
        match self {
            Self::Linux | Self::MacOs => "/etc/codex/requirements.toml",
            Self::Windows => r"C:\ProgramData\OpenAI\Codex\requirements.toml",
        }
    }

    /// The default user folder, below the home folder.
    pub(crate) fn user_folder(self) -> &'static str {
        match self {
            Self::Linux => ".config/maisecrets",
            Self::MacOs => "Library/Application Support/maisecrets",
            Self::Windows => "AppData/Local/maisecrets",
        }
    }

    pub(super) fn join(self, folder: &str, names: &[&str]) -> String {
        [&[folder], names].concat().join(if self == Self::Windows { "\\" } else { "/" })
    }
}

/// The clients' configuration, as one user's clients read it.
#[derive(Clone, Debug)]
pub(crate) struct Places {
    pub(super) claude_code: PathBuf,
    pub(super) codex: PathBuf,
    pub(super) claude_code_managed: PathBuf,
    pub(super) codex_requirements: PathBuf,
}

impl Places {
    /// For a user whose environment we do not know.
    pub(crate) fn of(home: &Path) -> Self {
        Self {
            claude_code: home.join(".claude"),
            codex: home.join(".codex"),
            claude_code_managed: System::THIS.claude_code_folder().into(),
            codex_requirements: System::THIS.codex_requirements().into(),
        }
    }

    /// For the calling user, who may have moved the clients' folders.
    pub(crate) fn own(home: &Path) -> Self {
        let moved = |name| std::path::absolute(env::var_os(name)?).ok();
        let usual = Self::of(home);
        Self {
            claude_code: moved("CLAUDE_CONFIG_DIR").unwrap_or(usual.claude_code),
            codex: moved("CODEX_HOME").unwrap_or(usual.codex),
            ..usual
        }
    }

    /// Whether the user has this client: its folder, or its program on the PATH.
    pub(crate) fn has(&self, client: Client) -> bool {
        self.folder(client).is_dir() || Self::is_on_path(client)
    }

    pub(crate) fn is_on_path(client: Client) -> bool {
        which::which(program(client)).is_ok()
    }

    pub(crate) fn folder(&self, client: Client) -> &Path {
        match client {
            Client::ClaudeCode => &self.claude_code,
            Client::Codex => &self.codex,
        }
    }

    /// The file that holds our registration.
    pub(crate) fn file(&self, client: Client, managed: bool) -> PathBuf {
        match (client, managed) {
            (Client::ClaudeCode, false) => self.claude_code.join("settings.json"),
            (Client::ClaudeCode, true) => self.claude_code_managed.join(DROP_INS).join(DROP_IN),
            (Client::Codex, false) => self.codex.join("hooks.json"),
            (Client::Codex, true) => self.codex_requirements.clone(),
        }
    }
}

pub(super) fn program(client: Client) -> &'static str {
    match client {
        Client::ClaudeCode => "claude",
        Client::Codex => "codex",
    }
}
