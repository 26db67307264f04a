//! The links and scripts in the gate's folder.

use std::{fs, io, path::Path};

use policy_schema::Folder;
use serde_json::json;

use super::{GateFolder, scripts};
use crate::{
    gate,
    store::{rules::Rules, settings},
    sys::{
        dirs::Dirs,
        files::{self, Readers},
    },
};

/// A link to `bin/ssh`. It leads nowhere once that or the binary is gone, so the next call mends all.
const ON: &str = "on";
/// The links to the binary. The scripts run the last one.
const LINKS: &[&str] = &["bin/ssh", "bin/scp", "bin/sftp", "maisecrets"];
const MAX_FILE_BYTES: usize = 1 << 20;

/// Whether the scripts put the gate on PATH.
pub(crate) fn is_on(dirs: &Dirs) -> bool {
    gate::folder(&dirs.user).join(ON).exists()
}

/// Brings the files in line with the rules, and says whether the gate is on.
///
/// Each file is replaced in one step, so two hooks may do this at once while shells start.
pub(crate) fn refresh(dirs: &Dirs, rules: &Rules) -> io::Result<bool> {
    let folder = gate::folder(&dirs.user);
    let Some(program) = dirs.program.as_deref().filter(|_| rules.need_gate() && cfg!(unix)) else {
        return match fs::remove_file(folder.join(ON)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            _ => Ok(false),
        };
    };
    write_scripts(&folder)?;
    let mut needed = vec![settings::path(&dirs.user), dirs.machine.join(Folder::TRUST)];
    needed.retain(|path| path.exists());
    let places =
        json!({"machine": text(&dirs.machine)?, "home": text(&dirs.home)?, "needed": needed});
    write(&folder.join("dirs.json"), &places.to_string())?;
    files::private_dir(&folder.join("bin"))?;
    for name in LINKS {
        link(program, &folder.join(name))?;
    }
    link(Path::new("bin/ssh"), &folder.join(ON))?;
    Ok(true)
}

/// Also for a gate that is off, as the scripts run the person's own. A sandbox can be allowed to
/// write to `notes` only if that exists.
pub(super) fn write_scripts(folder: &Path) -> io::Result<()> {
    files::private_dir(&folder.join("notes"))?;
    for (name, script) in scripts(text(folder)?, GateFolder::At(text(folder)?)) {
        write(&folder.join(name), &script)?;
    }
    Ok(())
}

pub(super) fn text(path: &Path) -> io::Result<&str> {
    path.to_str().ok_or_else(|| io::Error::other(format!("{} is not UTF-8", path.display())))
}

/// Leaves a file alone that has this text already.
pub(super) fn write(path: &Path, text: &str) -> io::Result<()> {
    if files::read(path, MAX_FILE_BYTES).is_ok_and(|old| old.as_deref() == Some(text.as_bytes())) {
        return Ok(());
    }
    path.parent().map(files::private_dir).transpose()?;
    files::replace(path, text.as_bytes(), Readers::Owner)
}

#[cfg(not(unix))]
fn link(_target: &Path, _path: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(unix)]
fn link(target: &Path, path: &Path) -> io::Result<()> {
    if fs::read_link(path).is_ok_and(|old| old == target) {
        return Ok(());
    }
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    let new =
        tempfile::Builder::new().make_in(folder, |new| std::os::unix::fs::symlink(target, new))?;
    Ok(new.persist(path)?)
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::thread;

    use jiff::Timestamp;

    use super::*;
    use crate::sys::testing::Home;

    fn refreshed(home: &Home) -> bool {
        refresh(&home.dirs, &Rules::load(&home.dirs, Timestamp::now())).unwrap()
    }

    #[test]
    fn the_gate_is_on_while_consent_is_and_the_setting_allows_it() {
        let mut home = Home::new();
        home.dirs.program = Some(home.write("maisecrets", ""));
        for (settings, on) in [
            ("", false),
            ("ssh_consent = true", true),
            ("ssh_consent = true\nssh_gate = false", false),
        ] {
            home.settings(settings);
            assert_eq!((refreshed(&home), is_on(&home.dirs)), (on, on), "{settings}");
        }
    }

    #[test]
    fn hooks_at_once_mend_the_links_of_a_binary_that_moved() {
        let mut home = Home::new();
        home.settings("ssh_consent = true");
        let (old, new) = (home.write("old", ""), home.write("new", ""));
        home.dirs.program = Some(old.clone());
        refreshed(&home);
        fs::remove_file(old).unwrap();
        assert!(!is_on(&home.dirs));

        home.dirs.program = Some(new.clone());
        thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| assert!(refreshed(&home)));
            }
        });
        let folder = gate::folder(&home.dirs.user);
        for name in LINKS {
            assert_eq!(fs::read_link(folder.join(name)).unwrap(), new);
        }
        assert_eq!(fs::read_dir(folder.join("bin")).unwrap().count(), 3);
    }
}
