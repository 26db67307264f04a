//! The people whose set-up is looked at.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use crate::{
    clients::{
        Client,
        setup::{Places, System},
    },
    sys::dirs::Dirs,
};

pub(super) struct User {
    pub name: String,
    pub dirs: Dirs,
    pub places: Places,
    /// Whether it is the caller, whose PATH and working folder then count.
    pub is_caller: bool,
}

impl User {
    pub(super) fn own(dirs: &Dirs) -> Self {
        let name = whoami::username().unwrap_or_else(|_| folder_name(&dirs.home));
        Self { name, dirs: dirs.clone(), places: Places::own(&dirs.home), is_caller: true }
    }

    pub(super) fn has(&self, client: Client) -> bool {
        if self.is_caller { self.places.has(client) } else { self.places.folder(client).is_dir() }
    }
}

/// Every account with a home folder. Those of a directory service are found by their folders.
pub(super) fn all(dirs: &Dirs) -> Vec<User> {
    let homes = match System::THIS {
        System::Linux => "/home",
        System::MacOs => "/Users",
        System::Windows => r"C:\Users",
    };
    let folders = fs::read_dir(homes).into_iter().flatten().flatten().map(|entry| entry.path());
    // On Windows that path is in a folder which any user may create.
    let accounts =
        if cfg!(windows) { Vec::new() } else { fs::read("/etc/passwd").unwrap_or_default() };
    let accounts = String::from_utf8_lossy(&accounts);
    let accounts =
        accounts.lines().filter_map(|line| match line.split(':').collect::<Vec<_>>()[..] {
            [name, _, _, _, _, home, _] => Some((PathBuf::from(home), name.to_owned())),
            _ => None,
        });
    let by_home: BTreeMap<_, _> = (folders.map(|home| (home.clone(), folder_name(&home))))
        .chain(accounts)
        .filter_map(|(home, name)| Some((home.canonicalize().ok()?, (home, name))))
        .collect();
    let user = |(home, name): (PathBuf, String)| User {
        name,
        places: Places::of(&home),
        dirs: Dirs { user: home.join(System::THIS.user_folder()), home, ..dirs.clone() },
        is_caller: false,
    };
    by_home.into_values().map(user).collect()
}

fn folder_name(home: &Path) -> String {
    home.file_name().unwrap_or_default().to_string_lossy().into()
}
