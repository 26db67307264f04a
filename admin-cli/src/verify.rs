//! `maisecrets-admin verify`

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use policy_schema::{Envelope, MAX_ENVELOPE_BYTES, Mode, Policy, Trust};

use crate::files;

/// Check a signed policy as a machine with this trust file would
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  maisecrets-admin verify policy.signed.json --trust trust.toml")]
pub(crate) struct Args {
    /// The signed policy
    file: PathBuf,
    /// The trust file
    #[arg(long, value_name = "TRUST")]
    trust: PathBuf,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let (trust, _) = files::read_trust(&args.trust)?;
    let (policy, signed) = valid(&args.file, &trust)?;
    let expiry = policy.expires.map(|day| format!(", through {day}")).unwrap_or_default();
    let mode = if policy.mode == Mode::Observe { ", observing only" } else { "" };
    say!("Valid: {}{expiry}{mode}", policy.title());
    for signer in trust.signers(&Envelope::parse(&signed)?) {
        say!("Signed by {signer}");
    }
    Ok(ExitCode::SUCCESS)
}

/// A policy that would be valid on a machine today, and the signed file's bytes.
pub(crate) fn valid(path: &Path, trust: &Trust) -> Result<(Policy, Vec<u8>)> {
    let signed = files::read(path, MAX_ENVELOPE_BYTES)?;
    let verified = trust.verify(&signed).with_context(|| format!("{} is refused", path.display()));
    let policy = verified?.policy;
    if let Some(day) = policy.expires
        && policy.is_expired(Timestamp::now())
    {
        bail!("{} is signed, but expired on {day}", path.display());
    }
    Ok((policy, signed))
}
