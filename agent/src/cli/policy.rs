//! `maisecrets policy`

use std::{
    fs::File,
    path::{Path, PathBuf},
    process::ExitCode,
    time::Duration,
};

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use judge::text::printable;
use policy_schema::{Label, MAX_ENVELOPE_BYTES, MAX_TRUST_BYTES, Offer, Policy, Source};
use sys::{dirs::Dirs, files};

use crate::{
    doctor,
    machine::{self, Installed},
};

/// Install or update the machine's signed policy, as its administrator
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  sudo maisecrets policy install policy.signed.json")]
pub(super) struct Args {
    #[command(subcommand)]
    action: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Verify a signed policy, refuse a rollback, and put it in force atomically
    #[command(after_help = "Example:\n  \
        sudo maisecrets policy install policy.signed.json --trust trust.toml")]
    Install {
        /// The signed policy
        file: PathBuf,
        /// Replace the trust file in the same step: at first set-up, and when keys change
        #[arg(long, value_name = "FILE")]
        trust: Option<PathBuf>,
        /// Also install the files that the policy names. In DIR each has its key for a name, such
        /// as audit.ca_file
        #[arg(long, value_name = "DIR")]
        files: Option<PathBuf>,
        /// If the machine has a newer policy or trust file, keep that one and succeed
        #[arg(long)]
        keep_newer: bool,
        /// Replace the machine's labels, by which the policy's sections pick machines. Give it
        /// several times, or a list with commas [default: the machine keeps its labels]
        #[arg(long = "label", value_name = "LABEL", value_delimiter = ',')]
        labels: Vec<Label>,
        /// Take the machine's labels away
        #[arg(long, conflicts_with = "labels")]
        no_labels: bool,
        /// Change nothing, and exit 1 unless there is nothing to change
        #[arg(long)]
        check: bool,
    },
    /// Fetch and install the policy at the current one's URL, and send the daily health record
    #[command(after_help = "Example:\n  sudo maisecrets policy update")]
    Update {
        /// The limit for the whole download
        #[arg(long, value_name = "SECONDS", default_value_t = 60)]
        timeout: u16,
    },
}

pub(super) fn run(args: Args, dirs: &Dirs) -> Result<ExitCode> {
    match args.action {
        Command::Install { file, trust, files, keep_newer, labels, no_labels, check } => {
            if !check {
                crate::person::must_do("installing a policy", dirs)?;
            }
            let signed = read(&file, MAX_ENVELOPE_BYTES)?;
            let trust = trust.map(|path| read(&path, MAX_TRUST_BYTES)).transpose()?;
            let source = if keep_newer { Source::Bundle } else { Source::Administrator };
            let offer = Offer { signed: &signed, trust: trust.as_deref(), source };
            let act = if check { machine::preview } else { machine::install };
            let labels = (no_labels || !labels.is_empty()).then_some(labels.as_slice());
            let mut installed = act(dirs, offer, labels)?;
            if let Some(source) = files {
                for due in machine::due_files(dirs, &source, &signed, &installed.policy)? {
                    installed.changed = true;
                    if !check {
                        due.install(dirs)?;
                    }
                }
            }
            if check && installed.changed {
                super::say(&format!("Not installed: {}", printable(&installed.policy.title())));
                return Ok(ExitCode::FAILURE);
            }
            show(&installed);
            if !check {
                super::prepare::for_each_user_if_managed(dirs);
            }
            show_labels(dirs, &installed.policy)?;
        }
        Command::Update { timeout } => {
            let timeout = Duration::from_secs(timeout.into());
            let updated = machine::update(dirs, Timestamp::now(), timeout);
            super::prepare::for_each_user_if_managed(dirs);
            if let Err(error) = doctor::report_daily(dirs) {
                eprintln!(
                    "maisecrets: the health record waits: {}",
                    printable(&format!("{error:#}"))
                );
            }
            match updated? {
                Some(installed) => show(&installed),
                None => super::say("Nothing to fetch: no policy names an update URL"),
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let bytes = File::open(path).and_then(|file| files::read_all(file, limit));
    bytes.with_context(|| format!("cannot read {}", path.display()))
}

fn show(Installed { policy, changed, kept_trust }: &Installed) {
    let outcome = if *changed { "Installed" } else { "Unchanged" };
    super::say(&format!("{outcome}: {}", printable(&policy.title())));
    if *kept_trust {
        // Not on stderr, which an MDM's PowerShell takes for a failure.
        super::say(
            "Kept the machine's trust file, which is newer. Only one with a higher min_serial, \
             or with the same and a policy that is not older, replaces it.",
        );
    }
    let now = Timestamp::now();
    match policy.expires {
        Some(day) if policy.is_expired(now) => {
            eprintln!("maisecrets: this policy expired on {day}, so every write asks");
        }
        Some(day) if policy.expires_soon(now) => {
            eprintln!("maisecrets: this policy expires after {day}");
        }
        _ => {}
    }
}

/// Fails when the policy goes by labels, and the machine's cannot be read.
fn show_labels(dirs: &Dirs, policy: &Policy) -> Result<()> {
    let named: Vec<_> = policy.sections.iter().flat_map(|it| it.labels.iter().flatten()).collect();
    let labels = match machine::labels(dirs) {
        Err(why) if !named.is_empty() => bail!("{why}"),
        labels => labels.unwrap_or_default(),
    };
    if !labels.is_empty() {
        super::say(&format!("Labels: {}", judge::text::join(&labels, ", ")));
    }
    for label in labels.iter().filter(|label| !named.contains(label)) {
        let nearest = policy_schema::closest(label.as_str(), named.iter().map(|it| it.as_str()));
        let hint = nearest.map(|name| format!(" Did you mean {name}?")).unwrap_or_default();
        super::say(&format!("No section of this policy names the label {label}.{hint}"));
    }
    Ok(())
}
