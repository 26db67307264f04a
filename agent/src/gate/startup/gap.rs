//! Whether both ways to the gate are known to be in place. A run for which they are is *gated*.

use std::{
    env, fmt,
    path::{Path, PathBuf},
};

use clients::{CallStart, Client, HookEvent};
use sys::{dirs::Dirs, identity, ssh_config::ours};

use super::{evidence, folder, include, prefix::is_prefixed};

/// What keeps a run from being gated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Gap {
    NotSetUp,
    /// PATH cannot hold this folder.
    Colon(PathBuf),
    /// This ssh configuration does not lead to the gate.
    NoInclude(PathBuf),
    /// ssh reads the configuration in the account's home folder, and we write under `HOME`.
    OtherHome {
        account: PathBuf,
        variable: PathBuf,
    },
    /// ssh starts the gate through `$SHELL`.
    Shell(PathBuf),
    NotOnPath(Client),
    NoPrefix(Client),
}

/// `None` when the shell call of this event is gated, or the calls of its session are.
pub(crate) fn gap_in_session(dirs: &Dirs, client: Client, event: &HookEvent<'_>) -> Option<Gap> {
    let gap = gap_in_files(dirs).or_else(|| gap_in_environment(dirs));
    gap.or_else(|| match client.shells().start {
        start @ CallStart::Prefix { .. } if is_prefixed(start, event) => None,
        CallStart::Prefix { .. } => Some(Gap::NoPrefix(client)),
        _ if evidence::is_on_path(&dirs.user, client, &event.session) => None,
        _ => Some(Gap::NotOnPath(client)),
    })
}

/// What is missing in a user's files. [`super::refresh`] mends it, where it can write.
pub(crate) fn gap_in_files(dirs: &Dirs) -> Option<Gap> {
    let on_path = folder::on_path(dirs);
    if cfg!(unix) && on_path.to_string_lossy().contains(':') {
        Some(Gap::Colon(on_path))
    } else if !super::is_on(dirs) {
        Some(Gap::NotSetUp)
    } else if cfg!(unix) && !include::is_in_place(&dirs.home, &dirs.user) {
        Some(Gap::NoInclude(ours::config(&dirs.home)))
    } else {
        None
    }
}

/// What in this process's environment keeps ssh from the gate.
pub(crate) fn gap_in_environment(dirs: &Dirs) -> Option<Gap> {
    if cfg!(windows) {
        return None;
    }
    if let Some(account) = identity::account_home()
        && account != dirs.home
        && !include::is_in_place(&account, &dirs.user)
    {
        return Some(Gap::OtherHome { account, variable: dirs.home.clone() });
    }
    let shell = PathBuf::from(env::var_os("SHELL")?);
    (!runs_commands(&shell)).then_some(Gap::Shell(shell))
}

/// ssh does not search PATH for the shell.
fn runs_commands(shell: &Path) -> bool {
    shell.is_absolute() && which::which(shell).is_ok() && !identity::is_locked_shell(shell)
}

impl Gap {
    /// What the person can do about it.
    pub(crate) fn remedy(&self) -> String {
        match self {
            Self::NotSetUp => "run `maisecrets install`, or start a new session".into(),
            Self::Colon(_) => "install with another --user-dir".into(),
            Self::NoInclude(_) => {
                format!("run `maisecrets install`, or make this its first line: {}", ours::INCLUDE)
            }
            Self::OtherHome { account, .. } => format!("set HOME to {}", account.display()),
            Self::Shell(_) => "set SHELL to the full path of a shell".into(),
            Self::NotOnPath(client) => format!(
                "start a new session of {client}, and have it run a command; its shell must be \
                 bash or zsh, and no option may limit its environment"
            ),
            Self::NoPrefix(_) => "check such commands yourself before you allow them".into(),
        }
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const BY_PATH: &str = "so the gate misses a program that runs ssh by its full path";
        const BY_CONFIG: &str = "so it misses a program that runs `ssh -F`";
        match self {
            Self::NotSetUp => write!(f, "the gate is not set up"),
            Self::Colon(folder) => {
                write!(f, "PATH cannot hold {}, as it has a colon", folder.display())
            }
            Self::NoInclude(config) => {
                write!(f, "{} does not include our {}, {BY_PATH}", config.display(), ours::FILE)
            }
            Self::OtherHome { account, variable } => write!(
                f,
                "HOME is {}, but ssh reads its configuration in the account's home folder {}, \
                 {BY_PATH}",
                variable.display(),
                account.display()
            ),
            Self::Shell(shell) => write!(
                f,
                "SHELL is {}, which does not exist or runs no commands, so ssh fails or misses \
                 the gate",
                shell.display()
            ),
            Self::NotOnPath(client) => {
                write!(f, "a session of {client} lacks the gate on its PATH, {BY_CONFIG}")
            }
            Self::NoPrefix(client) => write!(
                f,
                "in this mode of {client} only the ssh configuration leads to the gate, {BY_CONFIG}"
            ),
        }
    }
}
