//! The managed settings of a client as files, for a company that ships them by its own means.

use anyhow::Result;
use serde_json::Value;

use crate::{Client, System, setup::hooks::Launch};

/// What one client adds to a bundle for one system.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ManagedSettings {
    /// The first one holds our registration.
    pub files: Vec<ManagedFile>,
    /// The paths that the bundle's scripts need, each after the blank that stands for it there.
    pub blanks: Vec<(&'static str, String)>,
    /// The same settings for a macOS profile, after their preference domain.
    pub preferences: Option<(&'static str, Value)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ManagedFile {
    /// Its name in a bundle.
    pub name: &'static str,
    /// Where it belongs on a machine.
    pub path: String,
    pub text: String,
}

/// For a system that has `maisecrets` at the path `binary`. With `only_managed_hooks`, the client
/// runs no hook of a user or a project.
pub fn managed_settings(
    client: Client,
    system: System,
    binary: &str,
    only_managed_hooks: bool,
) -> Result<ManagedSettings> {
    let launch = Launch { system, binary: binary.into(), user_dir: None, machine_dir: None };
    (client.0.setup.for_bundle)(&launch, only_managed_hooks)
}
