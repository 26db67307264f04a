//! Registering the hook in each client's configuration, and taking it out again.

pub(super) mod file;
pub(super) mod hooks;
pub mod inspect;
pub(super) mod json;

use std::path::Path;

use anyhow::{Context, Result};
use hooks::Launch;
use sys::dirs::Dirs;

use super::Client;

pub use crate::places::{Places, System};
pub use file::SetupPlan;

/// What an install registers, and for whom.
#[derive(Clone, Copy)]
pub struct Installation<'a> {
    pub binary: &'a Path,
    pub dirs: &'a Dirs,
    pub managed: bool,
    /// Whether the client is to run managed hooks alone. `None` keeps an earlier choice.
    pub only_managed_hooks: Option<bool>,
}

/// The changes that register the hook. A file that cannot be parsed is an error.
pub fn install(
    client: Client,
    places: &Places,
    installation: Installation<'_>,
) -> Result<SetupPlan> {
    let Installation { binary, dirs, managed, only_managed_hooks } = installation;
    let launch = Launch {
        system: System::THIS,
        binary: text(binary)?.into(),
        // The hook takes this option for the sign of a user-level registration.
        user_dir: (!managed).then(|| text(&dirs.user)).transpose()?.map(Into::into),
        machine_dir: (dirs.machine_is_moved().then(|| text(&dirs.machine)).transpose()?)
            .map(Into::into),
    };
    if managed {
        (client.0.setup.managed)(places, Some(&launch), only_managed_hooks)
    } else {
        (client.0.setup.for_user)(places, &dirs.user, Some(&launch))
    }
}

/// The changes that take back what `install` added.
pub fn uninstall(client: Client, places: &Places, dirs: &Dirs, managed: bool) -> Result<SetupPlan> {
    if managed {
        (client.0.setup.managed)(places, None, None)
    } else {
        (client.0.setup.for_user)(places, &dirs.user, None)
    }
}

pub(super) fn text(path: &Path) -> Result<&str> {
    path.to_str().with_context(|| format!("a client cannot store the path {}", path.display()))
}
