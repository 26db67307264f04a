//! What both kinds of source share: how they are read, and what they give.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{self, Read},
    num::NonZeroU16,
    path::Path,
    str::FromStr,
};

use anyhow::{Context, Result, ensure};
use policy_schema::{GroupName, Host, HostError};

use crate::files;

/// An inventory repeats every variable for every host.
const MAX_BYTES: usize = 256 << 20;

/// Calls leave this port out, and a permission matches a call as it is written.
const USUAL_PORT: u16 = 22;

pub(super) type Groups = BTreeMap<GroupName, BTreeSet<Host>>;

/// One `--group NAME[=FROM]`.
#[derive(Clone, Debug)]
pub(super) struct Choice {
    pub name: GroupName,
    pub from: Option<String>,
}

impl FromStr for Choice {
    type Err = HostError;

    fn from_str(text: &str) -> Result<Self, HostError> {
        let (name, from) = text.split_once('=').unzip();
        let name = name.unwrap_or(text).to_owned().try_into()?;
        Ok(Self { name, from: from.map(|from| from.trim().into()) })
    }
}

/// How a source says that a host is reached, in its own words.
#[derive(Clone, Debug, Default)]
pub(super) struct Login {
    pub address: Option<String>,
    pub user: Option<String>,
    pub port: Option<String>,
}

/// The entries that stand for one host. Neither is ever a pattern.
#[derive(Clone, Debug)]
pub(super) struct Entries {
    name: Option<Host>,
    /// With the user and port, because a permission for the bare address would cover other logins.
    login: Option<Host>,
}

/// The groups of a source, and what had to be left out of them.
#[derive(Debug, Default)]
pub(super) struct Found {
    pub groups: BTreeMap<GroupName, Vec<Entries>>,
    pub warnings: BTreeSet<String>,
}

impl Found {
    pub(super) fn entries(&mut self, name: &str, login: &Login) -> Entries {
        let named = name.parse::<Host>().ok();
        if named.is_none() {
            self.warnings.insert(format!("{name:?} is left out: it is not a host's name"));
        }
        let address = login.address.as_deref().or(named.as_ref().map(Host::name));
        let Some(address) = address else { return Entries { name: None, login: None } };
        let mut leave_out = |part: &str| {
            self.warnings.insert(format!(
                "the {part} of {name:?} is left out: it is a template, encrypted or malformed"
            ));
        };
        if Host::new(None, address, None).is_err() {
            leave_out("address");
            return Entries { name: named, login: None };
        }
        // A restriction needs the address, whatever becomes of the user and the port.
        let mut user = login.user.as_deref().or(named.as_ref().and_then(Host::user));
        if Host::new(user, address, None).is_err() {
            leave_out("user");
            user = None;
        }
        let mut port = named.as_ref().and_then(Host::port);
        if let Some(written) = &login.port {
            port = written.parse().ok().map(NonZeroU16::get);
            if port.is_none() {
                leave_out("port");
            }
        }
        let login = Host::new(user, address, port.filter(|port| *port != USUAL_PORT)).ok();
        Entries { name: named, login }
    }

    pub(super) fn members(&self, names_only: bool) -> Groups {
        let mut groups = Groups::new();
        for (group, hosts) in &self.groups {
            let members = groups.entry(group.clone()).or_default();
            for Entries { name, login } in hosts {
                members.extend(name.clone());
                if !names_only {
                    members.extend(login.clone());
                }
            }
        }
        groups
    }
}

pub(super) fn title(path: &Path) -> String {
    if path == "-" { "standard input".into() } else { path.display().to_string() }
}

/// The text of a file, or of standard input for `-`, without a byte-order mark.
pub(super) fn read(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    if path == "-" {
        io::stdin().take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() <= MAX_BYTES, "standard input is larger than {} MiB", MAX_BYTES >> 20);
    } else {
        bytes = files::read(path, MAX_BYTES)?;
    }
    let text = decode(bytes).with_context(|| title(path))?;
    Ok(sys::files::decode(text.as_bytes()).into_owned())
}

pub(super) fn decode(bytes: Vec<u8>) -> Result<String> {
    // In UTF-16, every ASCII character brings a zero byte.
    ensure!(
        !bytes.contains(&0),
        "it is not UTF-8, and may be UTF-16 as PowerShell's `>` writes it; save it as UTF-8, \
         there with `| Out-File -Encoding utf8`"
    );
    String::from_utf8(bytes).ok().context("it is not UTF-8; save it as UTF-8")
}
