//! The real program behind the gate, which may be another wrapper of the same name.

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};

/// In the gate's folder for the `PATH`, and in no other: where the hook found the rules.
pub const FOLDERS_NOTE: &str = ".maisecrets";
/// For a `PATH` that leads to the gate alone.
const SYSTEM_FOLDERS: [&str; 3] = ["/usr/bin", "/bin", "/usr/local/bin"];
/// Wrappers and proxy commands, one inside the other.
const MAX_DEPTH: usize = 16;

/// The next program of this name, ready to start.
///
/// A wrapper may look for the next `ssh` on `PATH`, and find ours again. So a variable counts how
/// often the gate was passed, and each time it goes one program further.
pub fn next(name: &str) -> Result<Command> {
    let variable = format!("MAISECRETS_{}_DEPTH", name.to_ascii_uppercase());
    let depth: usize = env::var(&variable).ok().and_then(|it| it.parse().ok()).unwrap_or(0);
    ensure!(depth < MAX_DEPTH, "the programs named {name} on the PATH keep starting each other");
    let programs = behind_the_gate(name);
    let program = programs.get(depth).or(programs.last());
    let mut command = Command::new(program.with_context(|| format!("{name} is not installed"))?);
    command.env(variable, (depth + 1).to_string());
    Ok(command)
}

/// ssh for a connection that the hook has judged as it is.
pub fn ssh() -> Result<Command> {
    next("ssh")
}

pub fn is_gate_folder(folder: &Path) -> bool {
    folder.is_absolute() && folder.join(FOLDERS_NOTE).exists()
}

pub fn search_path() -> Vec<PathBuf> {
    env::var_os("PATH").iter().flat_map(env::split_paths).collect()
}

/// The programs after the gate on `PATH`, each once, up to the system's own.
fn behind_the_gate(name: &str) -> Vec<PathBuf> {
    let mut folders = search_path();
    let ahead = folders.iter().position(|folder| is_gate_folder(folder)).unwrap_or(0);
    folders.drain(..ahead);
    folders.extend(SYSTEM_FOLDERS.map(PathBuf::from));
    let mut programs = Vec::new();
    for folder in folders {
        let program = folder.join(format!("{name}{}", env::consts::EXE_SUFFIX));
        if is_other_program(&program) && !programs.contains(&program) {
            programs.push(program);
            if SYSTEM_FOLDERS.iter().take(2).any(|system| folder == Path::new(system)) {
                break;
            }
        }
    }
    programs
}

pub fn is_other_program(path: &Path) -> bool {
    #[cfg(unix)]
    let runs = path
        .metadata()
        .is_ok_and(|it| it.is_file() && std::os::unix::fs::MetadataExt::mode(&it) & 0o111 != 0);
    #[cfg(not(unix))]
    let runs = path.is_file();
    let is_ours = |real: PathBuf| {
        real.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"maisecrets"))
    };
    runs && !path.parent().is_some_and(is_gate_folder)
        && !(path.is_symlink() && path.canonicalize().is_ok_and(is_ours))
}
