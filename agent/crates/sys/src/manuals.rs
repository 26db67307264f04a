//! Man pages and shell completions, which `deploy/package` has each binary write for itself.

use std::{fs, path::PathBuf, process::ExitCode};

use anyhow::{Context, Result};
use clap::Command;
use clap_complete::Shell;

/// Write the man pages and shell completions
#[derive(Debug, clap::Args)]
#[command(hide = true)]
pub struct Manuals {
    /// A folder that is laid out like /usr/share
    share: PathBuf,
}

impl Manuals {
    /// Writes those of a binary's whole command line.
    pub fn write(&self, command: Command) -> Result<ExitCode> {
        let name = command.get_name().to_owned();
        let folder = |path: &str| {
            let folder = self.share.join(path);
            fs::create_dir_all(&folder)
                .with_context(|| format!("cannot create {}", folder.display()))
                .map(|()| folder)
        };
        clap_mangen::generate_to(command.clone(), folder("man/man1")?)?;
        for (shell, path, file) in [
            (Shell::Bash, "bash-completion/completions", name.clone()),
            (Shell::Zsh, "zsh/site-functions", format!("_{name}")),
            (Shell::Fish, "fish/vendor_completions.d", format!("{name}.fish")),
            (Shell::PowerShell, "powershell", format!("{name}.ps1")),
        ] {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut visible(&command), &name, &mut script);
            fs::write(folder(path)?.join(file), script)?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// The completion scripts would offer hidden subcommands too.
fn visible(command: &Command) -> Command {
    let shown = command.get_subcommands().filter(|command| !command.is_hide_set());
    Command::new(&*command.get_name().to_owned().leak())
        .about(command.get_about().cloned().unwrap_or_default())
        .version(env!("CARGO_PKG_VERSION"))
        .disable_version_flag(command.get_version().is_none())
        .args(command.get_arguments().cloned())
        .subcommands(shown.map(visible))
}
