//! `maisecrets-admin import`

mod ansible;
mod edit;
mod source;
mod ssh_config;

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, bail, ensure};
use judge::text::printable;
use policy_schema::{Host, Policy};

use crate::{diff, files, lint};
use edit::Change;
use source::{Choice, Found};

/// Write groups of hosts from an Ansible inventory or an ssh configuration into a policy
#[derive(Debug, clap::Args)]
#[command(
    group = clap::ArgGroup::new("source").required(true),
    after_help = "Examples:\n  \
    ansible-inventory -i hosts.ini --list | maisecrets-admin import policy.toml --ansible -\n  \
    maisecrets-admin import policy.toml --ssh-config ~/.ssh/config --group 'lab=lab-*,!lab-db'"
)]
pub(crate) struct Args {
    /// The policy to change. Its comments stay
    policy: PathBuf,
    /// What `ansible-inventory --list` prints, or - for standard input
    #[arg(long, value_name = "FILE", group = "source")]
    ansible: Option<PathBuf>,
    /// An ssh configuration, or - for standard input
    #[arg(long, value_name = "FILE", group = "source", requires = "group")]
    ssh_config: Option<PathBuf>,
    /// Write only this group; may be repeated. FROM is the inventory's name for it, or patterns
    /// that pick from the configuration's hosts
    #[arg(long, value_name = "NAME[=FROM]")]
    group: Vec<Choice>,
    /// Leave out each host's address, user and port
    #[arg(long)]
    names_only: bool,
    /// Show the changes and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Write the policy even if it then lets more run
    #[arg(long)]
    allow_looser: bool,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let path = args.policy.display();
    let (old, old_text) = read_policy(&args.policy)?;
    let found = read_source(&args)?;
    let groups = found.members(args.names_only);
    for warning in found.warnings.iter().chain(&edit::shadowed(&old, &groups)) {
        eprintln!("warning: {}", printable(warning));
    }
    if args.group.is_empty() {
        let own = old.enforced.ssh_host_groups.keys().chain(old.defaults.ssh_host_groups.keys());
        for name in own.filter(|name| !groups.contains_key(*name)) {
            say!("group {name}: not imported, so it stays as it is");
        }
    }

    let changes = edit::plan(&old, &groups);
    if changes.is_empty() {
        say!("No changes");
        return Ok(ExitCode::SUCCESS);
    }
    changes.iter().try_for_each(show)?;
    let new_text = edit::apply(&old_text, &changes)?;
    let draft = PathBuf::from(format!("{path} as imported"));
    let (new, _) = lint::check(&draft, new_text.as_bytes()).context("nothing was written")?;
    let looser = diff::loosenings(&old, &new);
    for difference in &looser {
        say!("LOOSER  {difference}");
    }

    if args.dry_run {
        say!("Nothing was written");
        return Ok(ExitCode::SUCCESS);
    }
    ensure!(
        looser.is_empty() || args.allow_looser,
        "nothing was written, because {path} would get looser; add --allow-looser if you mean that"
    );
    files::replace(&args.policy, new_text.as_bytes(), mode_of(&args.policy)?)?;
    say!("Wrote {path}. Raise `serial` before you sign it");
    Ok(ExitCode::SUCCESS)
}

fn read_policy(path: &Path) -> Result<(Policy, String)> {
    let name = path.display();
    let file = files::read_envelope(path)?;
    ensure!(file.signatures.is_empty(), "{name} is signed; import into its TOML, then sign that");
    let text = source::decode(file.payload).with_context(|| name.to_string())?;
    Ok((Policy::parse(text.as_bytes()).with_context(|| name.to_string())?, text))
}

fn read_source(args: &Args) -> Result<Found> {
    let mut names = BTreeSet::new();
    for Choice { name, .. } in &args.group {
        ensure!(names.insert(name), "--group names {name} twice");
    }
    if let Some(path) = &args.ssh_config {
        return ssh_config::groups(path, &args.group);
    }
    let path = args.ansible.as_ref().context("give --ansible or --ssh-config")?;
    let (text, title) = (source::read(path)?, source::title(path));
    ensure!(!text.trim().is_empty(), "{title} is empty");
    if !text.trim_start().starts_with('{') {
        let inventory = if path == "-" { Path::new("INVENTORY") } else { path };
        bail!(
            "Ansible must list the hosts in {title} first; run: \
             ansible-inventory -i {} --list | maisecrets-admin import {} --ansible -",
            quoted(inventory)?,
            quoted(&args.policy)?
        );
    }
    ansible::groups(&text, &args.group).context(title)
}

fn quoted(path: &Path) -> Result<String> {
    Ok(shlex::try_quote(&path.to_string_lossy())?.into_owned())
}

fn show(change: &Change) -> Result<()> {
    for (verb, hosts) in [("added", &change.added), ("removed", &change.removed)] {
        if !hosts.is_empty() {
            let hosts: Vec<_> = hosts.iter().map(Host::as_str).collect();
            say!("group {}: {verb} {}", change.group, hosts.join(", "));
        }
    }
    Ok(())
}

/// The permission bits for a file that replaces this one.
fn mode_of(path: &Path) -> Result<u32> {
    let permissions = path.metadata()?.permissions();
    ensure!(
        !permissions.readonly(),
        "nothing was written, because {} is read-only",
        path.display()
    );
    #[cfg(unix)]
    return Ok(std::os::unix::fs::PermissionsExt::mode(&permissions) & 0o777);
    #[cfg(not(unix))]
    Ok(files::PUBLIC)
}
