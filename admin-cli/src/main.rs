//! Writes, signs and rolls out maisecrets policies: one file for each command.

mod schema;

use std::process::ExitCode;

use clap::Parser;
use maisecrets::printable;

/// Writes, signs and rolls out maisecrets policies
// Each command's help and example stand on its `Args`.
#[derive(Debug, Parser)]
#[command(name = "maisecrets-admin", version)]
enum Command {
    Schema(schema::Args),
    Manuals(maisecrets::Manuals),
}

fn main() -> ExitCode {
    let command = Command::parse();
    tracing_subscriber::fmt().with_writer(std::io::stderr).without_time().with_target(false).init();
    let done: anyhow::Result<ExitCode> = match command {
        Command::Schema(args) => schema::run(args),
        Command::Manuals(args) => args.write(<Command as clap::CommandFactory>::command()),
    };
    done.unwrap_or_else(|error| {
        eprintln!("maisecrets-admin: {}", printable(&format!("{error:#}")));
        ExitCode::FAILURE
    })
}
