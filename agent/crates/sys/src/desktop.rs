//! The system's own Yes-or-No dialog.

use std::{
    io::{self, Read, Seek},
    path::Path,
    process::{Command, Stdio},
    thread,
    time::Duration,
};

const TITLE: &str = "maisecrets";
const POLL: Duration = Duration::from_millis(50);

/// Where only root can put a program. The second is that of NixOS.
const SYSTEM_FOLDERS: [&str; 2] = ["/usr/bin", "/run/current-system/sw/bin"];

/// All that a dialog gets of the environment. Other variables load code into it, or swap its
/// exit codes.
const VARIABLES: [&str; 9] = [
    "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR", "XDG_CURRENT_DESKTOP",
    "DBUS_SESSION_BUS_ADDRESS", "HOME", "LANG", "LANGUAGE",
];

/// Runs its arguments, and ends them when its stdin closes. That happens however we die.
const WHILE_WE_LIVE: &str = r#"exec 3<&0
"$@" 3<&- &
dialog=$!
{ read -r _ <&3; kill "$dialog"; } &
watcher=$!
wait "$dialog"
code=$?
kill "$watcher"
exit "$code""#;

/// A desktop on which a dialog may open.
pub struct Desktop {
    toolkit: Toolkit,
    program: String,
    variables: Vec<(&'static str, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    Yes,
    /// Also Enter, Esc and closing the window.
    No,
    /// It did not open, or was closed before anyone had answered.
    Nothing,
}

/// kdialog is left out: in each of its Yes-or-No dialogs, Enter and Space are a Yes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Toolkit {
    Zenity,
    Osascript,
}

impl Desktop {
    /// The desktop of a process with these variables.
    pub fn of(variable: impl Fn(&str) -> Option<String>) -> Option<Self> {
        let is_set = |name| variable(name).is_some_and(|value| !value.is_empty());
        let (toolkit, has_desktop) = if cfg!(target_os = "macos") {
            (Toolkit::Osascript, !is_set("SSH_CONNECTION"))
        } else {
            (Toolkit::Zenity, is_set("DISPLAY") || is_set("WAYLAND_DISPLAY"))
        };
        if !has_desktop {
            return None;
        }
        let program = toolkit.program()?;
        let variables = VARIABLES.into_iter().filter_map(|name| Some((name, variable(name)?)));
        Some(Self { toolkit, program, variables: variables.collect() })
    }

    /// Shows the text for as long as `is_wanted` holds. A choice that comes later is none.
    pub fn ask(&self, text: &str, is_wanted: impl Fn() -> bool) -> io::Result<Choice> {
        let mut errors = tempfile::tempfile()?;
        let mut dialog = Command::new("/bin/sh")
            .args(["-c", WHILE_WE_LIVE, TITLE, &self.program])
            .args(self.toolkit.arguments(text))
            .env_clear()
            .envs(self.variables.iter().cloned())
            .envs([("PATH", "/usr/bin:/bin"), ("LC_CTYPE", "C.UTF-8")])
            .current_dir("/")
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(errors.try_clone()?)
            .spawn()?;
        let status = loop {
            let status = dialog.try_wait()?;
            if !is_wanted() {
                // This closes its stdin first.
                dialog.wait()?;
                return Ok(Choice::Nothing);
            }
            match status {
                Some(status) => break status,
                None => thread::sleep(POLL),
            }
        };
        let mut complaint = Vec::new();
        errors.rewind()?;
        errors.read_to_end(&mut complaint)?;
        Ok(self.toolkit.choice(status.code(), &String::from_utf8_lossy(&complaint)))
    }
}

impl Toolkit {
    fn program(self) -> Option<String> {
        let name = match self {
            Self::Zenity => "zenity",
            Self::Osascript => "osascript",
        };
        let mut paths = SYSTEM_FOLDERS.iter().map(|folder| format!("{folder}/{name}"));
        paths.find(|path| Path::new(path).is_file())
    }

    /// The text is one argument, and can become no option, markup or script.
    fn arguments(self, text: &str) -> Vec<String> {
        let (fixed, last): (&[&str], _) = match self {
            Self::Zenity => (
                &["--question", "--title", TITLE, "--default-cancel", "--no-markup", "--width=640"],
                format!("--text={text}"),
            ),
            Self::Osascript => (
                &[
                    "-e",
                    "on run argv",
                    "-e",
                    "display dialog (item 1 of argv) with title \"maisecrets\" \
                     buttons {\"No\", \"Yes\"} default button \"No\" cancel button \"No\"",
                    "-e",
                    "end run",
                    "--",
                ],
                text.into(),
            ),
        };
        fixed.iter().map(|word| (*word).into()).chain([last]).collect()
    }

    /// Each exits 1 for a No, and also when it cannot open.
    fn choice(self, exit_code: Option<i32>, complaint: &str) -> Choice {
        match (exit_code, self) {
            (Some(0), _) => Choice::Yes,
            (Some(1), Self::Zenity) if !complaint.contains("open display") => Choice::No,
            (Some(1), Self::Osascript) if complaint.contains("(-128)") => Choice::No,
            _ => Choice::Nothing,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_commands_text_stays_one_argument_of_plain_text() {
        let text = "--ok-label=No <b>\\n\" & (do shell script \"id\")\nnext";
        for (toolkit, last) in
            [(Toolkit::Zenity, format!("--text={text}")), (Toolkit::Osascript, text.into())]
        {
            let (mut given, mut fixed) = (toolkit.arguments(text), toolkit.arguments(""));
            assert_eq!(given.pop(), Some(last));
            fixed.pop();
            assert_eq!(given, fixed);
        }
    }

    #[test]
    fn a_dialog_that_fails_is_neither_yes_nor_no() {
        for (toolkit, code, complaint, choice) in [
            (Toolkit::Zenity, Some(1), "Gtk-WARNING: no theme", Choice::No),
            (Toolkit::Zenity, Some(1), "Gtk-WARNING: cannot open display: :9", Choice::Nothing),
            (Toolkit::Zenity, Some(255), "", Choice::Nothing),
            (Toolkit::Osascript, Some(1), "User canceled. (-128)", Choice::No),
            (Toolkit::Osascript, Some(1), "No user interaction allowed. (-1713)", Choice::Nothing),
            (Toolkit::Zenity, None, "", Choice::Nothing),
        ] {
            assert_eq!(toolkit.choice(code, complaint), choice, "{toolkit:?} {complaint}");
        }
    }
}
