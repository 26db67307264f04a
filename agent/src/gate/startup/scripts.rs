//! The start-up scripts, filled in for the folder that holds them.

use crate::clients::{CallStart, Client};

/// The file with the scripts' functions. Its name also tells our folders from the person's.
pub(super) const LIBRARY: &str = "maisecrets-startup.sh";

const ZSH_FILES: &[&str] =
    &["zsh/.zshenv", "zsh/.zprofile", "zsh/.zshrc", "zsh/.zlogin", "zsh/.zlogout"];

/// Which gate the scripts put on PATH.
#[derive(Clone, Copy, Debug)]
pub(crate) enum GateFolder<'a> {
    At(&'a str),
    /// The one in the default user folder of whoever runs the shell.
    OfEachUser,
}

/// Each script's name below `folder`, and its text. The library comes first, as the others need it.
pub(crate) fn scripts(folder: &str, gate: GateFolder<'_>) -> Vec<(&'static str, String)> {
    let gate = match gate {
        GateFolder::At(gate) => gate,
        GateFolder::OfEachUser => "",
    };
    let with_folder = |text: &str| text.replace("@SCRIPTS@", &within_quotes(folder));
    let library = with_client(include_str!("library.sh"));
    let mut scripts = vec![
        (LIBRARY, with_folder(&library).replace("@GATE@", &within_quotes(gate))),
        ("bash_env", with_folder(include_str!("bash_env.sh"))),
    ];
    for name in ZSH_FILES {
        let text = include_str!("zsh_file.sh").replace("@FILE@", name.trim_start_matches("zsh/"));
        scripts.push((name, with_folder(&text)));
    }
    scripts
}

/// The line with which a client's shell begins a call. It does nothing once the scripts are gone.
pub(super) fn entering_line(folder: &str, client: Client, session: &str) -> String {
    let library = format!("'{}/{LIBRARY}'", within_quotes(folder));
    let arguments = format!("{} '{}'", client.id(), within_quotes(session));
    format!("{{ [ ! -r {library} ] || . {library} enter {arguments} || true; }} 2>/dev/null")
}

/// Fills in the client that names each call in the environment.
fn with_client(library: &str) -> String {
    let mut library = library.to_owned();
    for client in Client::all() {
        if let CallStart::Variables { session, call, launcher } = client.shells().start {
            library = library.replace("@CLIENT@", client.id()).replace("@LAUNCHER@", launcher);
            library = library.replace("SESSION_VARIABLE", session).replace("CALL_VARIABLE", call);
        }
    }
    library
}

/// A text as it stands between single quotes.
pub(super) fn within_quotes(text: &str) -> String {
    text.replace('\'', r#"'"'"'"#)
}
