//! What Claude Code's settings say about its sandbox.

use std::{env, net::IpAddr, path::Path};

use serde_json::Value;

use super::{
    CLIENT, SETTINGS, TRANSCRIPTS,
    sources::{self, ManagedSources},
    transcript,
};
use crate::clients::{
    Sandbox, SandboxSupport,
    setup::{Places, json},
};

const ALLOWLIST: &str = "/sandbox/network/allowedDomains";

pub(super) const SUPPORT: SandboxSupport = SandboxSupport {
    load,
    is_announced: || env::var_os("SANDBOX_RUNTIME").is_some_and(|set| set == "1"),
    is_result_of: transcript::is_result_of,
    how_to_enable: "in Claude Code's settings, set sandbox.enabled to true and list the server in \
        sandbox.network.allowedDomains",
    which_calls: "only a Bash call in the foreground, without dangerouslyDisableSandbox, may carry a value",
    deciding_settings: "sandbox.enabled and sandbox.excludedCommands",
    reading_setting: "sandbox.filesystem.allowRead",
};

/// The settings of each scope. From one to the next, the last wins.
#[derive(Debug, Default)]
pub(crate) struct SandboxSettings {
    pub user: Value,
    /// These can restrict, and never allow a host.
    pub project: Vec<Value>,
    pub managed: Value,
}

fn load(places: &Places, cwd: Option<&Path>, transcript: Option<&Path>) -> Box<dyn Sandbox> {
    // A project can change our environment, but not where the client keeps its transcripts.
    let transcripts =
        transcript.and_then(|path| path.ancestors().find(|folder| folder.ends_with(TRANSCRIPTS)));
    let folder =
        transcripts.and_then(Path::parent).map_or_else(|| places.folder(CLIENT), Into::into);
    let managed = ManagedSources::of_user(places, &folder).in_force();
    if managed.by_helper {
        let helper = managed.source.name;
        return Box::new(Unknown(format!("{helper} decides about the sandbox, out of our sight")));
    }
    let project = cwd.map(|cwd| sources::project(&folder, cwd)).unwrap_or_default();
    Box::new(SandboxSettings {
        user: json::read(&folder.join(SETTINGS)).unwrap_or_default(),
        project: project.into_iter().rev().map(|source| source.settings).collect(),
        managed: managed.source.settings,
    })
}

/// A sandbox whose settings we cannot read, and why.
struct Unknown(String);

impl Sandbox for Unknown {
    fn may_be_on(&self) -> bool {
        true
    }

    fn ready(&self) -> Result<(), String> {
        Err(self.0.clone())
    }

    fn holds(&self, _line: &str) -> Result<(), String> {
        self.ready()
    }

    fn allows(&self, _name: &str, _port: u16) -> Result<(), String> {
        self.ready()
    }
}

impl SandboxSettings {
    fn all(&self) -> impl DoubleEndedIterator<Item = &Value> {
        [&self.user].into_iter().chain(&self.project).chain([&self.managed])
    }

    fn allowlist(&self) -> impl Iterator<Item = &str> {
        let managed_only = self.managed.pointer("/sandbox/network/allowManagedDomainsOnly")
            == Some(&Value::Bool(true));
        items((!managed_only).then_some(&self.user).into_iter().chain([&self.managed]), ALLOWLIST)
    }

    fn is_on(&self) -> Result<(), String> {
        let enabled =
            self.all().rev().find_map(|it| it.pointer("/sandbox/enabled")?.as_bool()) == Some(true);
        enabled.then_some(()).ok_or_else(|| {
            "Claude Code's sandbox is off; the user can set sandbox.enabled to true".into()
        })
    }
}

impl Sandbox for SandboxSettings {
    fn may_be_on(&self) -> bool {
        self.is_on().is_ok()
    }

    fn ready(&self) -> Result<(), String> {
        self.is_on()?;
        self.allowlist()
            .next()
            .map(drop)
            .ok_or_else(|| "sandbox.network.allowedDomains lists no host".into())
    }

    fn holds(&self, line: &str) -> Result<(), String> {
        self.is_on()?;
        // The hook gets no sign of a match, so any entry that could match counts.
        let could_match = |entry: &&str| {
            let start = entry.split(['*', ':']).next().unwrap_or(entry).trim();
            let program = start.split(' ').next().unwrap_or(start);
            program.ends_with("maisecrets")
                || ((start.is_empty() || matches!(program, "ssh" | "printf"))
                    && line.contains(start))
        };
        items(self.all(), "/sandbox/excludedCommands").find(could_match).map_or(Ok(()), |entry| {
            Err(format!("sandbox.excludedCommands holds {entry:?}, which takes this command out of the sandbox"))
        })
    }

    fn allows(&self, name: &str, port: u16) -> Result<(), String> {
        let name = name.to_ascii_lowercase();
        let is_loopback =
            name == "localhost" || name.parse().is_ok_and(|address: IpAddr| address.is_loopback());
        let bracketed = if name.contains(':') { format!("[{name}]") } else { name.clone() };
        let matches = |entry: &str, needs_port: bool| {
            let entry = entry.to_ascii_lowercase();
            let with_port = entry.strip_suffix(&format!(":{port}"));
            let Some(pattern) = with_port.or((!needs_port).then_some(&entry)) else { return false };
            let below = pattern
                .strip_prefix('*')
                .filter(|domain| domain.starts_with('.') && name.parse::<IpAddr>().is_err());
            pattern == bracketed || below.is_some_and(|domain| name.ends_with(domain))
        };
        if items(self.all(), "/sandbox/network/deniedDomains")
            .any(|entry| entry == "*" || matches(entry, false))
        {
            return Err(format!("sandbox.network.deniedDomains holds {name}"));
        }
        let wanted = if is_loopback { format!("{bracketed}:{port}") } else { bracketed.clone() };
        self.allowlist().any(|entry| matches(entry, is_loopback)).then_some(()).ok_or_else(|| {
            format!("{wanted} is not in sandbox.network.allowedDomains of the user's or the managed settings (a project's do not count)")
        })
    }
}

fn items<'a>(
    scopes: impl Iterator<Item = &'a Value>,
    pointer: &'a str,
) -> impl Iterator<Item = &'a str> {
    scopes
        .filter_map(move |scope| scope.pointer(pointer)?.as_array())
        .flatten()
        .filter_map(Value::as_str)
}
