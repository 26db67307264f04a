//! `maisecrets-admin init`

use std::{num::NonZeroUsize, path::PathBuf, process::ExitCode};

use anyhow::{Result, ensure};
use policy_schema::Folder;
use toml_edit::{Array, DocumentMut, value};

use crate::{files, key::Key};

const POLICY: &str = include_str!("templates/policy.toml");
const TRUST: &str = include_str!("templates/trust.toml");

/// Write a commented policy.toml and a trust.toml to start from
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  maisecrets-admin init --organization example --key policy-key.pub"
)]
pub(crate) struct Args {
    /// A name that keeps your policies from counting elsewhere
    #[arg(long, value_name = "NAME", default_value = "example")]
    organization: String,
    /// A key that machines trust; may be repeated
    #[arg(long, value_name = "KEY.pub")]
    key: Vec<PathBuf>,
    /// How many of the keys must sign
    #[arg(long, value_name = "N", default_value = "1")]
    threshold: NonZeroUsize,
    /// The folder for both files. Neither may exist
    #[arg(long, value_name = "DIR", default_value = ".")]
    out: PathBuf,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let organization = args.organization.trim();
    ensure!(!organization.is_empty(), "the organization is empty");
    let mut signers = Vec::new();
    for path in &args.key {
        let signer = Key::read(path)?.signer;
        ensure!(!signers.contains(&signer), "{} repeats a key", path.display());
        signers.push(signer);
    }
    let threshold = args.threshold.get();
    ensure!(threshold <= signers.len().max(1), "a threshold of {threshold} needs as many keys");

    let mut keys = Array::new();
    for signer in &signers {
        keys.push_formatted(
            toml_edit::Value::from(signer.key().to_openssh()?).decorated("\n    ", ""),
        );
    }
    keys.set_trailing_comma(true);
    keys.set_trailing("\n");
    let organization = ("organization", value(organization));
    let threshold = ("threshold", value(i64::try_from(threshold)?));
    let policy = fill(POLICY, [organization.clone()])?;
    let trust = fill(TRUST, [organization, threshold, ("keys", value(keys))])?;

    let (policy_path, trust_path) = (args.out.join("policy.toml"), args.out.join(Folder::TRUST));
    files::ensure_absent(&policy_path)?;
    files::ensure_absent(&trust_path)?;
    files::create(&policy_path, policy.as_bytes(), files::PUBLIC)?;
    files::create(&trust_path, trust.as_bytes(), files::PUBLIC)?;
    say!("Wrote {} and {}", policy_path.display(), trust_path.display());
    if signers.is_empty() {
        say!("No key is trusted yet: add the line in KEY.pub to `keys` in {}", Folder::TRUST);
    }
    say!("Edit the policy, then sign it with maisecrets-admin sign");
    Ok(ExitCode::SUCCESS)
}

fn fill<const N: usize>(template: &str, values: [(&str, toml_edit::Item); N]) -> Result<String> {
    let mut document: DocumentMut = template.parse()?;
    for (key, value) in values {
        // Through the entry, which keeps the comment above the key.
        *document.entry(key).or_insert(toml_edit::Item::None) = value;
    }
    Ok(document.to_string())
}
