//! `maisecrets-admin schema`

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::Result;
use policy_schema::Policy;

/// Print the JSON Schema of a policy, for editors
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  maisecrets-admin schema > policy.schema.json")]
pub(crate) struct Args {}

pub(crate) fn run(_: Args) -> Result<ExitCode> {
    // The draft that TOML editors know.
    let generator = schemars::generate::SchemaSettings::draft07().into_generator();
    writeln!(io::stdout(), "{:#}", generator.into_root_schema_for::<Policy>().as_value())?;
    Ok(ExitCode::SUCCESS)
}
