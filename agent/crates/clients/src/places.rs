//! Where each client keeps its configuration.

use std::{
    env,
    path::{self, Path, PathBuf},
};

use crate::Client;

/// An operating system.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    Linux,
    MacOs,
    Windows,
}

impl System {
    pub const THIS: Self = if cfg!(target_os = "macos") {
        Self::MacOs
    } else if cfg!(windows) {
        Self::Windows
    } else {
        Self::Linux
    };

    /// The file that holds a client's managed registration.
    pub(crate) fn managed_file(self, client: Client) -> String {
        let locations = &client.0.locations;
        self.join((locations.managed_folder)(self), locations.managed_file)
    }

    /// Whether the gate works there.
    pub fn has_gate(self) -> bool {
        self != Self::Windows
    }

    /// The default user folder, below the home folder.
    pub fn user_folder(self) -> &'static str {
        match self {
            Self::Linux => ".config/maisecrets",
            Self::MacOs => "Library/Application Support/maisecrets",
            Self::Windows => "AppData/Local/maisecrets",
        }
    }

    pub(crate) fn join(self, folder: &str, names: &[&str]) -> String {
        [&[folder], names].concat().join(if self == Self::Windows { "\\" } else { "/" })
    }
}

/// The clients' configuration, as one user's clients read it.
#[derive(Clone, Debug)]
pub struct Places {
    home: PathBuf,
    /// Whether our environment is that user's.
    is_own: bool,
}

impl Places {
    /// For a user whose environment we do not know.
    pub fn of(home: &Path) -> Self {
        Self { home: home.into(), is_own: false }
    }

    /// For the calling user, who may have moved the clients' folders.
    pub fn own(home: &Path) -> Self {
        Self { home: home.into(), is_own: true }
    }

    /// The name of the user's account. Another user's is taken from their home folder.
    pub(crate) fn account(&self) -> String {
        if self.is_own
            && let Ok(name) = whoami::username()
        {
            return name;
        }
        self.home.file_name().unwrap_or_default().to_string_lossy().into()
    }

    /// Whether the user has this client: its folder, or its program on the PATH.
    pub fn has(&self, client: Client) -> bool {
        self.folder(client).is_dir() || Self::is_on_path(client)
    }

    pub fn is_on_path(client: Client) -> bool {
        which::which(client.0.program).is_ok()
    }

    pub fn folder(&self, client: Client) -> PathBuf {
        let locations = &client.0.locations;
        let mut steps = locations.folder_variable.split('/');
        if self.is_own
            && let Some(moved) = steps.next().and_then(env::var_os)
            && let Ok(mut folder) = path::absolute(moved)
        {
            folder.extend(steps);
            return folder;
        }
        self.home.join(locations.folder)
    }

    pub(crate) fn managed_folder(client: Client) -> PathBuf {
        (client.0.locations.managed_folder)(System::THIS).into()
    }

    /// The file that holds our registration.
    pub fn file(&self, client: Client, managed: bool) -> PathBuf {
        if managed {
            System::THIS.managed_file(client).into()
        } else {
            self.folder(client).join(client.0.locations.user_file)
        }
    }
}
