//! The links and scripts in the gate's folder.

use std::{fs, io, path::Path};

use policy_schema::{Folder, Layer};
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

/// A link to `bin/ssh`, which leads nowhere once that or the binary is gone.
const ON: &str = "on";
const PROGRAMS: [&str; 3] = ["bin/ssh", "bin/scp", "bin/sftp"];
const MAX_FILE_BYTES: usize = 1 << 20;

/// Whether the scripts put the whole gate on PATH. If not, the next call mends it.
pub(crate) fn is_on(dirs: &Dirs) -> bool {
    let folder = gate::folder(&dirs.user);
    [ON].iter().chain(&PROGRAMS).all(|name| folder.join(name).exists())
}

/// Fails for a user folder whose gate no shell could find.
pub(crate) fn ensure_fits_path(user_dir: &Path) -> io::Result<()> {
    if for_bash(user_dir)?.contains(':') && cfg!(unix) {
        let folder = user_dir.display();
        return Err(io::Error::other(format!("PATH cannot hold {folder}, as it has a colon")));
    }
    Ok(())
}

/// Brings the files in line with the rules, and says whether the gate is on.
///
/// Each file is replaced in one step, so two hooks may do this at once while shells start.
pub(crate) fn refresh(dirs: &Dirs, rules: &Rules) -> io::Result<bool> {
    let folder = gate::folder(&dirs.user);
    let Some(program) = dirs.program.as_deref().filter(|_| is_due(rules)) else {
        return match fs::remove_file(folder.join(ON)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            _ => Ok(false),
        };
    };
    ensure_fits_path(&dirs.user)?;
    write_scripts(&folder)?;
    let mut needed = vec![settings::path(&dirs.user), dirs.machine.join(Folder::TRUST)];
    needed.retain(|path| path.exists());
    let places =
        json!({"machine": text(&dirs.machine)?, "home": text(&dirs.home)?, "needed": needed});
    write(&folder.join("dirs.json"), &places.to_string())?;
    files::private_dir(&folder.join("bin"))?;
    place_programs(program, &folder)?;
    Ok(true)
}

/// No test runs the gate for Git Bash on Windows, so there it waits until somebody asks for it.
pub(crate) fn is_due(rules: &Rules) -> bool {
    rules.need_gate() && (cfg!(unix) || rules.intended().gate().layer != Layer::BuiltIn)
}

#[cfg(unix)]
fn place_programs(program: &Path, folder: &Path) -> io::Result<()> {
    for name in PROGRAMS.into_iter().chain(["maisecrets"]) {
        link(program, &folder.join(name))?;
    }
    link(Path::new("bin/ssh"), &folder.join(ON))
}

/// A user cannot make links there, so the scripts get a copy of the binary.
#[cfg(not(unix))]
fn place_programs(program: &Path, folder: &Path) -> io::Result<()> {
    let copy = folder.join("maisecrets.exe");
    let stamp = |path: &Path| path.metadata().and_then(|it| Ok((it.len(), it.modified()?))).ok();
    if stamp(&copy) != stamp(program) {
        fs::copy(program, copy)?;
    }
    for name in PROGRAMS {
        write(&folder.join(name), include_str!("git_bash.sh"))?;
    }
    write(&folder.join(ON), "")
}

/// A folder as bash spells it. A drive's colon would split it on the PATH of Git Bash.
pub(super) fn for_bash(folder: &Path) -> io::Result<String> {
    Ok(match text(folder)?.split_once(":\\") {
        Some((drive, rest)) if cfg!(windows) => {
            format!("/{}/{}", drive.to_lowercase(), rest.replace('\\', "/"))
        }
        _ => text(folder)?.into(),
    })
}

/// Also for a gate that is off, as the scripts run the person's own. A sandbox can be allowed to
/// write to `notes` only if that exists.
pub(super) fn write_scripts(folder: &Path) -> io::Result<()> {
    files::private_dir(&folder.join("notes"))?;
    let in_bash = for_bash(folder)?;
    for (name, script) in scripts(&in_bash, GateFolder::At(&in_bash)) {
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
    fn a_gate_that_lacks_a_program_or_cannot_be_on_the_path_is_not_on() {
        let mut home = Home::new();
        home.dirs.program = Some(home.write("maisecrets", ""));
        home.settings("ssh_consent = true");
        for name in PROGRAMS {
            assert!(refreshed(&home) && is_on(&home.dirs));
            fs::remove_file(gate::folder(&home.dirs.user).join(name)).unwrap();
            assert!(!is_on(&home.dirs), "{name}");
        }
        let rules = Rules::load(&home.dirs, Timestamp::now());
        home.dirs.user.push("a:b");
        assert!(refresh(&home.dirs, &rules).unwrap_err().to_string().contains("colon"));
        assert!(!is_on(&home.dirs));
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
        for name in ["bin/ssh", "bin/scp", "bin/sftp", "maisecrets"] {
            assert_eq!(fs::read_link(folder.join(name)).unwrap(), new);
        }
        assert_eq!(fs::read_dir(folder.join("bin")).unwrap().count(), 3);
    }
}
