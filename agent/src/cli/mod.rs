//! The command line: one file for each command.

mod audit;
mod install;
mod log;
mod policy;
mod uninstall;

use std::process::ExitCode;

use clap::Parser;

use crate::{
    dirs::{self, Dirs},
    printable,
};

/// Lets a coding agent's ssh reads run and asks before every write
#[derive(Debug, Parser)]
#[command(name = "maisecrets", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    dirs: dirs::Options,
}

// Each command's help and example stand on its `Args`.
#[derive(Debug, clap::Subcommand)]
enum Command {
    Install(install::Args),
    Uninstall(uninstall::Args),
    Policy(policy::Args),
    Log(log::Args),
    Audit(audit::Args),
    Manuals(crate::Manuals),
}

/// Runs the `maisecrets` binary.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    tracing_subscriber::fmt().with_writer(std::io::stderr).without_time().with_target(false).init();
    let done = Dirs::find(cli.dirs).and_then(|dirs| match cli.command {
        Command::Install(args) => install::run(args, &dirs),
        Command::Uninstall(args) => uninstall::run(args, &dirs),
        Command::Policy(args) => policy::run(args, &dirs),
        Command::Log(args) => log::run(args, &dirs),
        Command::Audit(args) => audit::run(args, &dirs),
        Command::Manuals(args) => args.write(<Cli as clap::CommandFactory>::command()),
    });
    done.unwrap_or_else(|error| {
        eprintln!("maisecrets: {}", printable(&format!("{error:#}")));
        ExitCode::FAILURE
    })
}
