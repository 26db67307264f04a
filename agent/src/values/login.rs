//! The files with which ssh logs in to a host when it has no agent and nobody to ask.

use std::{
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use policy_schema::Host;
use sys::{SshConfig, dirs::Dirs};

pub(super) struct LoginFiles {
    pub files: Vec<PathBuf>,
    /// Why they will not be enough.
    pub obstacles: Vec<String>,
}

pub(super) fn files(
    dirs: &Dirs,
    config: &SshConfig,
    host: &Host,
    (name, port): (&str, u16),
) -> Result<LoginFiles, String> {
    let user = config.option(host, "user")?.unwrap_or_default();
    // `ssh -G` leaves the tokens in a key's name as they are.
    let locate = |text: &str| {
        let text = text.replace("%d", "~").replace("%h", name).replace("%n", host.name());
        let text = text.replace("%r", &user).replace("%p", &port.to_string());
        Some(dirs.locate(&dirs.home, Path::new(&text))).filter(|file| file.is_file())
    };
    let existing = |option: &str| -> Result<Vec<PathBuf>, String> {
        let values = config.options(host, option)?;
        let splits = |c: char| c == ' ' && option.ends_with("knownhostsfile");
        Ok(values.iter().flat_map(|value| value.split(splits)).filter_map(locate).collect())
    };
    let (mut files, mut obstacles) = (existing("identityfile")?, Vec::new());
    files.retain(|key| keygen(&["-y", "-P", ""], key));
    if files.is_empty() {
        obstacles.push(format!(
            "ssh has no key file without a passphrase for {host}, and the sandbox reaches no ssh-agent; name one with IdentityFile"
        ));
    }
    let known_as = match config.option(host, "hostkeyalias")? {
        Some(alias) => alias,
        None if port == 22 => name.into(),
        None => format!("[{name}]:{port}"),
    };
    let mut lists = [existing("userknownhostsfile")?, existing("globalknownhostsfile")?].concat();
    lists.retain(|list| keygen(&["-F", &known_as], list));
    let checks = config.option(host, "stricthostkeychecking")?;
    if lists.is_empty() && matches!(checks.as_deref(), Some("ask" | "true" | "yes")) {
        obstacles.push(format!("the host key of {host} is not known; log in to it once yourself"));
    }
    files.extend(existing("certificatefile")?.into_iter().chain(lists));
    Ok(LoginFiles { files, obstacles })
}

/// Whether `ssh-keygen` succeeds on a file. Where it cannot start, the file counts as good.
fn keygen(args: &[&str], file: &Path) -> bool {
    let output =
        Command::new("ssh-keygen").args(args).arg("-f").arg(file).stdin(Stdio::null()).output();
    output.map_or(true, |output| output.status.success())
}
