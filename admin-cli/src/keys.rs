//! `maisecrets-admin keys`

use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, bail, ensure};
use policy_schema::{Signer, Trust};
use ssh_key::HashAlg;
use toml_edit::{DocumentMut, Item, Value, value};

use crate::{files, key::Key, verify};

/// Add or revoke keys in a trust file, so that no old bundle can undo it
///
/// It raises the file's min_serial to the serial of the policy, which must be valid under the new
/// keys. By that number a machine tells which of two trust files is the newer.
#[derive(Debug, clap::Args)]
#[command(
    group = clap::ArgGroup::new("change").required(true).multiple(true),
    after_help = "Example:\n  \
    maisecrets-admin keys trust.toml --add new-key.pub --remove old-key.pub --policy policy.signed.json"
)]
pub(crate) struct Args {
    /// The trust file to change
    trust: PathBuf,
    /// The signed policy that goes out with it
    #[arg(long, value_name = "FILE")]
    policy: PathBuf,
    /// A key to trust; may be repeated
    #[arg(long, value_name = "KEY.pub", group = "change")]
    add: Vec<PathBuf>,
    /// A key to revoke: its file, its fingerprint or its comment; may be repeated
    #[arg(long, value_name = "KEY", group = "change")]
    remove: Vec<String>,
    /// How many of the keys must sign from now on
    #[arg(long, value_name = "N", group = "change")]
    threshold: Option<NonZeroUsize>,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let path = args.trust.display();
    let (old, bytes) = files::read_trust(&args.trust)?;
    let removed: Vec<_> = args.remove.iter().map(|it| find(&old, it)).collect::<Result<_>>()?;
    let mut added = Vec::new();
    for file in &args.add {
        let signer = Key::read(file)?.signer;
        let is_new = !old.keys.contains(&signer) && !added.contains(&signer);
        ensure!(is_new, "{} is trusted already", file.display());
        added.push(signer);
    }

    let mut document: DocumentMut = str::from_utf8(&bytes)?.parse()?;
    change_keys(&mut document, &added, &removed)?;
    if let Some(threshold) = args.threshold {
        set(&mut document, "threshold", threshold.get().try_into()?);
    }
    let unchanged = || format!("{path} is left as it is");
    let new = Trust::parse(document.to_string().as_bytes()).with_context(unchanged)?;
    let (policy, _) = verify::valid(&args.policy, &new).with_context(unchanged)?;
    ensure!(
        policy.serial > old.min_serial,
        "{path} has min_serial {} already; raise the policy's `serial` and sign it again",
        old.min_serial
    );
    set(&mut document, "min_serial", policy.serial.try_into()?);
    files::replace(&args.trust, document.to_string().as_bytes(), files::PUBLIC)?;

    for signer in added {
        say!("Added {signer}");
    }
    for signer in removed {
        say!("Revoked {signer}");
    }
    say!("Wrote {path}, with min_serial {}", policy.serial);
    Ok(ExitCode::SUCCESS)
}

/// The trusted key that a fingerprint, a comment or a file stands for. A lost key has no file.
fn find<'a>(trust: &'a Trust, name: &str) -> Result<&'a Signer> {
    let in_file = Key::read(Path::new(name)).ok().map(|key| key.signer);
    let is_meant = |signer: &&Signer| {
        let key = signer.key();
        in_file.as_ref() == Some(*signer)
            || key.fingerprint(HashAlg::Sha256).to_string() == name
            || key.comment().as_str_lossy() == name
    };
    let all = judge::text::join(&trust.keys, ", ");
    match Vec::from_iter(trust.keys.iter().filter(is_meant)).as_slice() {
        [only] => Ok(only),
        [] => bail!("{name:?} is none of the trusted keys: {all}"),
        _ => bail!("{name:?} fits several keys; give one of the fingerprints: {all}"),
    }
}

fn change_keys(document: &mut DocumentMut, added: &[Signer], removed: &[&Signer]) -> Result<()> {
    let lines = document.get_mut("keys").and_then(Item::as_array_mut).context("no list of keys")?;
    lines.retain(|line| {
        let signer = line.as_str().and_then(|line| line.parse::<Signer>().ok());
        signer.is_none_or(|signer| !removed.contains(&&signer))
    });
    for signer in added {
        lines.push_formatted(Value::from(signer.key().to_openssh()?).decorated("\n    ", ""));
    }
    Ok(())
}

/// Through the entry, which keeps the comment above the key.
fn set(document: &mut DocumentMut, key: &str, number: i64) {
    *document.entry(key).or_insert(Item::None) = value(number);
}
