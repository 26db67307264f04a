//! What a session's shells need from the hook when the session starts.

use std::{
    env, fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::{
    evidence,
    folder::{for_bash, write, write_scripts},
    scripts::{LIBRARY, entering_line},
};
use crate::{
    clients::{self, CallStart, Client, setup::Places},
    gate,
    sys::{dirs::Dirs, files},
};

/// A file for each session, with the person's `BASH_ENV` and `ZDOTDIR` on a line each.
pub(super) const OWN: &str = "own";
/// Serves a shell that does not know its session.
const NEWEST: &str = "newest";

/// Also while the gate is off, as it may be turned on later in the session.
pub(crate) fn session_start(dirs: &Dirs, client: Client, session: &str) -> io::Result<()> {
    if !client.has_gate() || !(cfg!(unix) || super::is_on(dirs)) {
        return Ok(());
    }
    let folder = gate::folder(&dirs.user);
    write_scripts(&folder)?;
    let own = own_values(dirs, client);
    match client.shells().start {
        CallStart::File { variable, .. } => {
            // An old client has no such file, and `doctor` learns that after the first call.
            let Some(file) = env::var_os(variable) else { return Ok(()) };
            add_line(Path::new(&file), &entering_line(&for_bash(&folder)?, client, session))?;
        }
        CallStart::Prefix { .. } => evidence::make_room(&dirs.user),
        CallStart::Exports => {}
        CallStart::Variables { .. } => {
            write(&folder.join(OWN).join(NEWEST), &own)?;
            evidence::make_room(&dirs.user);
        }
    }
    write(&own_file(&dirs.user, session), &own)
}

/// It exists once the hook has prepared the session.
pub(super) fn own_file(user_dir: &Path, session: &str) -> PathBuf {
    gate::folder(user_dir).join(OWN).join(session.replace('/', "_"))
}

fn own_values(dirs: &Dirs, client: Client) -> String {
    let (bash, zsh) = clients::own_startup(client, &Places::own(&dirs.home), &dirs.user);
    let mut lines = String::new();
    for (configured, variable) in [(bash, "BASH_ENV"), (zsh, "ZDOTDIR")] {
        // Inside another client's call, the variable is ours and a second one has the person's.
        let inherited = [variable.to_owned(), format!("MAISECRETS_{variable}")].map(env::var);
        let mut values = configured.into_iter().chain(inherited.into_iter().flatten());
        let value = values.find(|value| !is_ours(value) && !value.contains('\n'));
        lines += &value.unwrap_or_default();
        lines.push('\n');
    }
    lines
}

fn is_ours(value: &str) -> bool {
    Path::new(value).with_file_name(LIBRARY).exists()
}

/// Other hooks may have written to the file, and so may we before the session was resumed.
fn add_line(file: &Path, line: &str) -> io::Result<()> {
    if fs::read_to_string(file).is_ok_and(|old| old.lines().any(|old| old == line)) {
        return Ok(());
    }
    let mut file = files::private_file().create(true).append(true).open(file)?;
    file.write_all(format!("\n{line}\n").as_bytes())
}
