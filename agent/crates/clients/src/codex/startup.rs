//! Codex's way to the gate: its configuration points a call's first shell at our start-up scripts.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sys::{dirs::gate_folder, files::Readers};

use super::{
    CLIENT, CONFIG, managed_folder,
    requirements::parse,
    variables::{self, LEVEL, MANAGED_SCRIPTS, VARIABLES},
};
use crate::{
    setup::{Places, SetupPlan, System, file::TextFile, text},
    startup::{GateFolder, scripts},
};

/// It is merged with the user's configuration, and wins.
pub(super) fn managed_config(system: System) -> String {
    system.join(managed_folder(system), &["managed_config.toml"])
}

/// The folder of the scripts that serve every user.
pub(super) fn managed_scripts(system: System) -> String {
    system.join(managed_folder(system), &[MANAGED_SCRIPTS])
}

/// The managed configuration of a company that has none of its own.
pub(super) fn managed_config_alone(system: System) -> Result<String> {
    variables::add("", &managed_scripts(system))
}

/// The files that configure a session, each overriding those before it.
pub(super) fn layers(places: &Places, cwd: Option<&Path>) -> Vec<PathBuf> {
    let own = places.folder(CLIENT).join(CONFIG);
    let mut files = vec![Places::managed_folder(CLIENT).join(CONFIG), own.clone()];
    if let Some(cwd) = cwd {
        let root = cwd.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(cwd);
        let mut folders: Vec<_> = cwd.ancestors().take_while(|it| it.starts_with(root)).collect();
        folders.reverse();
        let project = folders.iter().map(|it| it.join(CLIENT.0.locations.folder).join(CONFIG));
        files.extend(project.filter(|file| *file != own));
    }
    files.push(managed_config(System::THIS).into());
    files
}

/// The `BASH_ENV` and `ZDOTDIR` that the configuration would set without our lines.
pub(super) fn own(places: &Places) -> [Option<String>; 2] {
    let theirs = |path| parse(&variables::remove(TextFile::read(path)?.text())?);
    let configs: Vec<_> = layers(places, None).into_iter().flat_map(theirs).collect();
    let last = |name| configs.iter().rev().find_map(|config| variables::value(config, name));
    VARIABLES.map(|(name, _)| last(name).map(Into::into))
}

/// Plans the user's variables. The scripts outlast them: an open session still finds the person's
/// own start-up files through them.
pub(super) fn for_user(
    plan: &mut SetupPlan,
    places: &Places,
    user_dir: &Path,
    registered: bool,
) -> Result<()> {
    let folder = gate_folder(user_dir);
    let folder = registered.then(|| text(&folder)).transpose()?;
    if let Some(folder) = folder {
        write_scripts(plan, folder, GateFolder::At(folder), Readers::Owner);
    }
    point(plan, places.folder(CLIENT).join(CONFIG), folder, Readers::Owner)
}

/// The same for every user of the machine.
pub(super) fn managed(plan: &mut SetupPlan, registered: bool) -> Result<()> {
    let folder = registered.then(|| managed_scripts(System::THIS));
    if let Some(folder) = &folder {
        write_scripts(plan, folder, GateFolder::OfEachUser, Readers::Everyone);
    }
    point(plan, managed_config(System::THIS).into(), folder.as_deref(), Readers::Everyone)
}

fn write_scripts(plan: &mut SetupPlan, folder: &str, gate: GateFolder<'_>, readers: Readers) {
    for (name, script) in scripts(folder, gate) {
        plan.own(Path::new(folder).join(name), Some(&script), readers);
    }
}

/// Points a file's variables at the scripts in `folder`, or with `None` gives them back.
fn point(plan: &mut SetupPlan, path: PathBuf, folder: Option<&str>, new: Readers) -> Result<()> {
    let file = TextFile::read(path)?;
    let changed = || match folder {
        Some(folder) if points_at(file.text(), folder) => Ok(file.text.clone()),
        Some(folder) => variables::add(&variables::remove(file.text())?, folder).map(Some),
        None => variables::remove(file.text()).map(|theirs| file.without_ours(theirs)),
    };
    let text = changed().with_context(|| file.path.display().to_string())?;
    let readers = if file.text.is_some() { Readers::Unchanged } else { new };
    plan.set(file, text, readers);
    Ok(())
}

/// Our lines then stay where they are, whatever Codex has written below them.
fn points_at(text: &str, folder: &str) -> bool {
    let config = parse(text).unwrap_or_default();
    variables::value(&config, LEVEL.0) == Some(LEVEL.1)
        && VARIABLES.iter().all(|(name, target)| {
            variables::value(&config, name)
                == Some(&variables::spell(name, &format!("{folder}/{target}")))
        })
}
