//! How the gate gets first on the `PATH` of an agent's commands.

use std::io;

use crate::{clients::Client, store::rules::Rules, sys::dirs::Dirs};

pub(crate) fn is_on(dirs: &Dirs) -> bool {
    super::folder(&dirs.user).join("on").exists()
}

/// Says whether the gate is on.
pub(crate) fn refresh(dirs: &Dirs, _: &Rules) -> io::Result<bool> {
    Ok(is_on(dirs))
}

pub(crate) fn session_start(_: &Dirs, _: Client, _: &str) {}

pub(crate) fn after_call(_: &Dirs, _: Client, _: &str) {}
