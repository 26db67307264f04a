//! The people whose set-up is looked at.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use clients::{
    Client,
    setup::{Places, System},
};
use sys::dirs::Dirs;

use crate::{
    agents::{AGENTS, Agent},
    gate::startup,
};

const HOMES: &str = match System::THIS {
    System::Linux => "/home",
    System::MacOs => "/Users",
    System::Windows => r"C:\Users",
};

pub(crate) struct User {
    pub name: String,
    pub dirs: Dirs,
    pub places: Places,
    /// Whether it is the caller, whose PATH and working folder then count.
    pub is_caller: bool,
    /// Their row in `/etc/passwd`, split into its fields. It is empty without one.
    #[cfg_attr(not(unix), expect(dead_code, reason = "only Unix acts as another user"))]
    account: Vec<String>,
}

impl User {
    pub(crate) fn own(dirs: &Dirs) -> Self {
        let name = whoami::username().unwrap_or_else(|_| folder_name(&dirs.home));
        Self {
            name,
            dirs: dirs.clone(),
            places: Places::own(&dirs.home),
            is_caller: true,
            account: Vec::new(),
        }
    }

    pub(super) fn has(&self, client: Client) -> bool {
        if self.is_caller { self.places.has(client) } else { self.places.folder(client).is_dir() }
    }

    pub(super) fn has_a_client(&self) -> bool {
        Client::all().any(|client| self.has(client))
    }

    /// Their agents without our hook, each with the folder or program that shows it.
    pub(super) fn other_agents(&self) -> impl Iterator<Item = (&'static Agent, PathBuf)> {
        AGENTS.iter().filter_map(|agent| {
            let mut folders = agent.folders.iter().map(|folder| self.dirs.home.join(folder));
            let mut programs = if self.is_caller { agent.programs.iter() } else { [].iter() };
            let folder = folders.find(|it| it.is_dir());
            Some((agent, folder.or_else(|| programs.find_map(|it| which::which(it).ok()))?))
        })
    }

    /// Whether the gate could cover one of those.
    pub(crate) fn has_agent_for_the_gate(&self) -> bool {
        cfg!(unix) && self.other_agents().any(|(agent, _)| agent.has_sign())
    }

    /// The user and group to act as, if this is somebody who may run an agent: they have an agent
    /// or our files, or a home folder among the people's and a shell.
    #[cfg(unix)]
    pub(crate) fn ids_of_person(&self) -> Option<(u32, u32)> {
        use std::os::unix::fs::MetadataExt;

        let home = self.dirs.home.metadata().ok().filter(fs::Metadata::is_dir)?;
        let (ids, has_shell) = match self.account.as_slice() {
            [_, _, uid, gid, _, _, shell] => {
                let has_shell = !sys::identity::is_locked_shell(Path::new(shell));
                ((uid.parse().ok()?, gid.parse().ok()?), has_shell)
            }
            _ => ((home.uid(), home.gid()), home.uid() != 0),
        };
        let is_person = (has_shell && self.dirs.home.parent() == Some(Path::new(HOMES)))
            || self.has_a_client()
            || self.has_agent_for_the_gate()
            || self.dirs.user.is_dir();
        (is_person && home.uid() == ids.0).then_some(ids)
    }
}

/// Every account with a home folder. Those of a directory service are found by their folders.
pub(crate) fn all(dirs: &Dirs) -> Vec<User> {
    let folders = fs::read_dir(HOMES).into_iter().flatten().flatten().map(|entry| entry.path());
    // On Windows that path is in a folder which any user may create.
    let accounts =
        if cfg!(windows) { Vec::new() } else { fs::read("/etc/passwd").unwrap_or_default() };
    let accounts = String::from_utf8_lossy(&accounts);
    let accounts = accounts.lines().filter_map(|line| {
        let fields: Vec<String> = line.split(':').map(Into::into).collect();
        let [_, _, _, _, _, home, _] = fields.as_slice() else { return None };
        Some((PathBuf::from(home), fields))
    });
    let by_home: BTreeMap<_, _> = (folders.map(|home| (home, Vec::new())))
        .chain(accounts)
        .filter_map(|(home, account)| Some((home.canonicalize().ok()?, (home, account))))
        .collect();
    let user = |(home, account): (PathBuf, Vec<String>)| User {
        name: account.first().cloned().unwrap_or_else(|| folder_name(&home)),
        places: Places::of(&home),
        dirs: Dirs { user: user_folder(&home), home, ..dirs.clone() },
        is_caller: false,
        account,
    };
    by_home.into_values().map(user).collect()
}

/// Their environment may have moved it, and then our file in `~/.ssh` says where.
fn user_folder(home: &Path) -> PathBuf {
    startup::user_dir_in_ssh(home).unwrap_or_else(|| home.join(System::THIS.user_folder()))
}

fn folder_name(home: &Path) -> String {
    home.file_name().unwrap_or_default().to_string_lossy().into()
}
