//! The command line: one file for each command.

mod audit;
mod check;
mod doctor;
mod hook;
mod install;
mod log;
mod policy;
mod settings;
mod status;
mod uninstall;

use std::{
    io::{self, IsTerminal, Write},
    process::ExitCode,
};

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
    Settings(settings::Args),
    Status(status::Args),
    Doctor(doctor::Args),
    Check(check::Args),
    Policy(policy::Args),
    Log(log::Args),
    Audit(audit::Args),
    Hook(hook::Args),
    Manuals(crate::Manuals),
}

/// Runs the `maisecrets` binary.
pub fn main() -> ExitCode {
    tracing_subscriber::fmt().with_writer(io::stderr).without_time().with_target(false).init();
    if std::env::args_os().len() == 1 && !io::stdin().is_terminal() {
        return hook::run(None, dirs::Options::default());
    }
    let cli = Cli::parse();
    if let Command::Hook(args) = cli.command {
        return hook::run(Some(args), cli.dirs);
    }
    let done = Dirs::find(cli.dirs).and_then(|dirs| match cli.command {
        Command::Settings(args) => settings::run(args, &dirs),
        Command::Status(args) => status::run(&args, &dirs),
        Command::Doctor(args) => doctor::run(args, &dirs),
        Command::Check(args) => check::run(&args, &dirs),
        Command::Hook(_) => Ok(ExitCode::SUCCESS),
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

/// Prints a command's whole output. A reader that has left, as `head` does, is no failure.
fn print(text: &str) -> anyhow::Result<ExitCode> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::SUCCESS),
    }
}
