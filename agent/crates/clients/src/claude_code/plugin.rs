//! The plugin that adds `/maisecrets:settings`: its files, and the client's notes about it.

use std::path::Path;

use sys::files::Readers;

use super::CLIENT;
use crate::setup::{Places, SetupPlan, System, json};

pub(super) const MARKETPLACE: &str = "maisecrets";
pub(super) const ID: &str = "maisecrets@maisecrets";

macro_rules! embedded {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../../../../deploy/plugin/", $name)))),*]
    };
}

const FILES: [(&str, &str); 3] = embedded![
    "maisecrets/commands/settings.md", "maisecrets/.claude-plugin/plugin.json",
    ".claude-plugin/marketplace.json"
];

/// The folder of the plugin that the managed settings name.
pub(super) fn managed_folder(system: System) -> String {
    system.join(super::managed_folder(system), &["maisecrets-plugin"])
}

pub(super) fn write(plan: &mut SetupPlan, folder: &Path, readers: Readers) {
    for (name, text) in FILES {
        plan.own(folder.join(name), Some(text), readers);
    }
}

pub(super) fn remove(plan: &mut SetupPlan, folder: &Path) {
    for (name, _) in FILES {
        let path = folder.join(name);
        plan.own(path.clone(), None, Readers::Owner);
        for parent in path.ancestors().skip(1).take_while(|parent| parent.starts_with(folder)) {
            plan.remove_if_empty(parent);
        }
    }
}

/// Takes the plugin out of the client's own lists, where it would stay as a broken entry. One that
/// is served from another folder than `removed` stays for as long as that folder does.
pub(super) fn forget(plan: &mut SetupPlan, places: &Places, removed: &Path) {
    let lists = places.folder(CLIENT).join("plugins");
    let marketplaces = lists.join("known_marketplaces.json");
    let known = json::read(&marketplaces).unwrap_or_default();
    let source = known.pointer(&format!("/{MARKETPLACE}/installLocation"));
    let source = source.and_then(|folder| folder.as_str()).map(Path::new);
    if source.is_some_and(|folder| folder != removed && folder.exists()) {
        return;
    }
    json::remove_key(plan, lists.join("installed_plugins.json"), "/plugins", ID);
    json::remove_key(plan, marketplaces, "", MARKETPLACE);
}
