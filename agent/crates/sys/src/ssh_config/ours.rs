//! Our own file in `~/.ssh`, whose `Match exec` has ssh start the gate for every connection.

use std::{
    io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use crate::files;

pub const FILE: &str = "maisecrets.conf";
/// Go's ssh_config parser fails on any `Match`. It does not know this form, and so skips our file.
pub const PATTERN: &str = "maisecrets.con[!x]";
/// The line that goes first in the person's configuration.
pub const INCLUDE: &str = "Include maisecrets.con[!x]";

const HEADING: &str = "\
# Written by maisecrets, which replaces any change. It checks the connections of coding agents,
# and lets yours pass. `maisecrets uninstall` takes it out.
# ";
const MAX_BYTES: usize = 64 << 10;

pub fn config(home: &Path) -> PathBuf {
    home.join(".ssh/config")
}

pub fn file(home: &Path) -> PathBuf {
    home.join(".ssh").join(FILE)
}

/// What our file is made from. It stands in a comment there, as JSON.
#[derive(Default, Serialize, Deserialize)]
pub struct Note {
    /// The user folder with the gate.
    pub user: PathBuf,
    /// These did not exist before us, and go with us.
    pub made_config: bool,
    pub made_folder: bool,
}

impl Note {
    pub fn read(home: &Path) -> Option<Self> {
        Self::parse(&text(home)?)
    }

    /// `None` also for a file that somebody has changed.
    pub fn of_intact_file(home: &Path) -> Option<Self> {
        let text = text(home)?;
        Self::parse(&text).filter(|note| note.file_text().is_ok_and(|ours| ours == text))
    }

    fn parse(text: &str) -> Option<Self> {
        text.lines().find_map(|line| serde_json::from_str(line.strip_prefix("# ")?).ok())
    }

    pub fn file_text(&self) -> io::Result<String> {
        let note = serde_json::to_string(self)?;
        let command = command(&self.user.join("gate/maisecrets").to_string_lossy());
        Ok(format!("{HEADING}{note}\nMatch exec \"{command}\"\n"))
    }
}

fn text(home: &Path) -> Option<String> {
    String::from_utf8(files::read(&file(home), MAX_BYTES).ok()??).ok()
}

/// Code for the person's shell, which may be fish or csh. Without the program it fails in silence.
fn command(program: &str) -> String {
    // ssh's versions and the shells disagree on how to quote these.
    let is_awkward = |c: char| c.is_ascii_control() || "'\"\\%!{".contains(c);
    if !program.contains(is_awkward) {
        return format!("test -x '{program}' && exec '{program}' gate connection");
    }
    let in_octal = |c| if is_awkward(c) { format!("\\{:03o}", u32::from(c)) } else { c.into() };
    let format: String = program.chars().map(in_octal).collect();
    let code = "IFS=; set -f; p=$(printf $0); test -x $p && exec $p gate connection";
    format!("exec /bin/sh -c '{code}' '{format}'")
}
