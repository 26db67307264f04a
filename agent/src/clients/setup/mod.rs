//! Registering the hook in each client's configuration, and taking it out again.

mod claude_code;
mod codex;
mod file;
mod hooks;
pub(crate) mod inspect;
mod json;
mod places;
mod requirements;
mod sandbox;
mod sources;

use std::path::Path;

use anyhow::{Context, Result};

pub(crate) use file::Plan;
pub(crate) use places::Places;
pub use places::System;
pub(crate) use sandbox::Sandbox;

use super::Client;
use crate::sys::dirs::Dirs;
use hooks::Launch;

/// What an install registers, and for whom.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub binary: &'a Path,
    pub dirs: &'a Dirs,
    pub managed: bool,
    /// Whether the client is to run managed hooks alone. `None` keeps an earlier choice.
    pub only_managed_hooks: Option<bool>,
}

/// The changes that register the hook. A file that cannot be parsed is an error.
pub(crate) fn install(client: Client, places: &Places, request: Request<'_>) -> Result<Plan> {
    let Request { binary, dirs, managed, only_managed_hooks } = request;
    let launch = Launch {
        system: System::THIS,
        binary: text(binary)?.into(),
        // The hook takes this option for the sign of a user-level registration.
        user_dir: (!managed).then(|| text(&dirs.user)).transpose()?.map(Into::into),
        machine_dir: (dirs.machine_is_moved().then(|| text(&dirs.machine)).transpose()?)
            .map(Into::into),
    };
    match (client, managed) {
        (Client::ClaudeCode, false) => claude_code::for_user(places, &dirs.user, Some(&launch)),
        (Client::ClaudeCode, true) => claude_code::managed(places, &launch, only_managed_hooks),
        (Client::Codex, false) => codex::for_user(places, &dirs.user, Some(&launch)),
        (Client::Codex, true) => codex::managed(places, Some(&launch), only_managed_hooks),
    }
}

/// The changes that take back what `install` added.
pub(crate) fn uninstall(
    client: Client,
    places: &Places,
    dirs: &Dirs,
    managed: bool,
) -> Result<Plan> {
    match (client, managed) {
        (Client::ClaudeCode, false) => claude_code::for_user(places, &dirs.user, None),
        (Client::ClaudeCode, true) => claude_code::unmanaged(places),
        (Client::Codex, false) => codex::for_user(places, &dirs.user, None),
        (Client::Codex, true) => codex::managed(places, None, None),
    }
}

/// What `maisecrets install --managed` writes, for a company that ships it by other means.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ManagedSettings {
    /// Claude Code's managed settings.
    pub claude_code: serde_json::Value,
    /// The drop-in that holds them, and nothing else.
    pub claude_code_file: String,
    /// The folder of the plugin that they name.
    pub claude_code_plugin: String,
    /// Codex's requirements, as TOML. Ours are the lines from `# BEGIN maisecrets` to
    /// `# END maisecrets`, and those that end in `# added by maisecrets`.
    pub codex: String,
    /// The file that holds them, beside the company's own.
    pub codex_file: String,
}

/// The managed settings of both clients on a system that has `maisecrets` at the path `binary`.
pub fn managed_settings(system: System, binary: &str) -> Result<ManagedSettings> {
    let launch = Launch { system, binary: binary.into(), user_dir: None, machine_dir: None };
    let plugin = system.join(system.claude_code_folder(), &[places::PLUGIN]);
    Ok(ManagedSettings {
        claude_code: claude_code::drop_in(&launch, &plugin, false)?,
        claude_code_file: system
            .join(system.claude_code_folder(), &[places::DROP_INS, places::DROP_IN]),
        claude_code_plugin: plugin,
        codex: requirements::add("", &codex::hooks(&launch)?, false)?,
        codex_file: system.codex_requirements().into(),
    })
}

fn text(path: &Path) -> Result<&str> {
    path.to_str().with_context(|| format!("a client cannot store the path {}", path.display()))
}
