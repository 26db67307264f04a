//! What Claude Code's settings say about its sandbox.

#[cfg(test)]
mod tests;

use std::{
    env,
    net::IpAddr,
    path::{Path, PathBuf},
};

use judge::text::join;
use serde_json::{Value, json};

use super::{
    CLIENT, SETTINGS, TRANSCRIPTS,
    sources::{self, ManagedSources},
    transcript,
};
use crate::{
    Lacks, Sandbox, SandboxNeeds, SandboxSupport,
    setup::{Places, json},
};

const ALLOWLIST: &str = "/sandbox/network/allowedDomains";
const EXCLUDED: &str = "/sandbox/excludedCommands";
const READABLE: &str = "/sandbox/filesystem/allowRead";
/// The commands that connect with ssh, which has no network in the sandbox.
const SSH_COMMANDS: [&str; 8] = [
    "ssh *", "scp *", "sftp *", "rsync *", "git clone *", "git fetch *", "git pull *", "git push *",
];

pub(super) const SUPPORT: SandboxSupport = SandboxSupport {
    load,
    is_announced: || env::var_os("SANDBOX_RUNTIME").is_some_and(|set| set == "1"),
    is_result_of: |row, call| {
        transcript::is_result_of(&serde_json::from_slice(row).unwrap_or_default(), call)
    },
    how_to_enable: "`maisecrets value add KIND --for HOST` prints the settings to paste",
    which_calls: "only a Bash call in the foreground, without dangerouslyDisableSandbox, may carry a value",
    deciding_settings: "sandbox.enabled and sandbox.excludedCommands",
    reading_setting: "sandbox.filesystem.allowRead",
    linux_programs: &["bwrap", "socat"],
};

/// The settings of each scope. From one to the next, the last wins.
#[derive(Clone, Debug, Default)]
struct SandboxSettings {
    pub user: Value,
    pub user_file: PathBuf,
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
        user_file: folder.join(SETTINGS),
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

    fn holds(&self) -> Result<(), String> {
        self.ready()
    }

    fn allows(&self, _name: &str, _port: u16) -> Result<(), String> {
        self.ready()
    }

    fn lacks(&self, _needs: &SandboxNeeds<'_>) -> Lacks {
        Lacks { obstacles: vec![self.0.clone()], ..Lacks::default() }
    }

    fn ssh_remedy(&self) -> Option<String> {
        None
    }
}

impl SandboxSettings {
    fn all(&self) -> impl DoubleEndedIterator<Item = &Value> {
        [&self.user].into_iter().chain(&self.project).chain([&self.managed])
    }

    fn is_managed_only(&self) -> bool {
        self.managed.pointer("/sandbox/network/allowManagedDomainsOnly") == Some(&Value::Bool(true))
    }

    fn allowlist(&self) -> impl Iterator<Item = &str> {
        let managed_only = self.is_managed_only();
        items((!managed_only).then_some(&self.user).into_iter().chain([&self.managed]), ALLOWLIST)
    }

    fn excludes_ssh(&self) -> bool {
        items(self.all(), EXCLUDED).any(|entry| program_of(entry) == "ssh")
    }

    /// Whether the sandbox keeps this file from a command. It hides `~/.ssh` unasked.
    fn hides(&self, file: &Path, home: &Path) -> bool {
        let covers = |entry: &str| {
            let entry = Path::new(entry.trim_end_matches("/**"));
            let folder = entry.strip_prefix("~").map_or_else(|_| entry.into(), |it| home.join(it));
            // The narrower entry wins.
            (folder.is_absolute() && file.starts_with(&folder)).then(|| folder.components().count())
        };
        let denied = items(self.all(), "/sandbox/filesystem/denyRead").chain(["~/.ssh"]);
        let allowed = items([&self.user, &self.managed].into_iter(), READABLE);
        denied.filter_map(covers).max() > allowed.filter_map(covers).max()
    }

    /// The user's setting at a pointer, with objects made on the way to it.
    fn own(&mut self, pointer: &str) -> &mut Value {
        pointer.split('/').skip(1).fold(&mut self.user, |parent, key| {
            if !parent.is_object() {
                *parent = json!({});
            }
            &mut parent[key]
        })
    }

    fn append(&mut self, pointer: &str, entry: &str) {
        match self.own(pointer) {
            Value::Array(list) if list.contains(&entry.into()) => {}
            Value::Array(list) => list.push(entry.into()),
            other => *other = json!([entry]),
        }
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

    fn holds(&self) -> Result<(), String> {
        self.is_on()?;
        // The hook gets no sign of a match, so any entry that could match counts.
        let could_match = |entry: &&str| {
            let program = program_of(entry);
            program.is_empty() || program.ends_with("maisecrets")
        };
        items(self.all(), EXCLUDED).find(could_match).map_or(Ok(()), |entry| {
            Err(format!("sandbox.excludedCommands holds {entry:?}, which takes this command out of the sandbox"))
        })
    }

    fn allows(&self, name: &str, port: u16) -> Result<(), String> {
        let name = name.to_ascii_lowercase();
        let (is_loopback, bracketed) = (is_loopback(&name), bracketed(&name));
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
        let wanted = list_entry(&name, port);
        self.allowlist().any(|entry| matches(entry, is_loopback)).then_some(()).ok_or_else(|| {
            format!("{wanted} is not in sandbox.network.allowedDomains of the user's or the managed settings (a project's do not count)")
        })
    }

    fn lacks(&self, &SandboxNeeds { name, port, files, home }: &SandboxNeeds<'_>) -> Lacks {
        let (mut mended, mut settings) = (self.clone(), Vec::new());
        if self.is_on().is_err() && self.user.pointer("/sandbox/enabled") != Some(&json!(true)) {
            *mended.own("/sandbox/enabled") = true.into();
            settings.push("to be turned on".into());
            // These have run outside it so far. A sandbox that is on stays as tight as it is.
            if !self.excludes_ssh() {
                SSH_COMMANDS.iter().for_each(|entry| mended.append(EXCLUDED, entry));
                settings.push(
                    "to leave ordinary ssh and git over ssh outside, so that they keep working"
                        .into(),
                );
            }
        }
        if self.allows(name, port).is_err() {
            let (mut listed, entry) = (mended.clone(), list_entry(name, port));
            listed.append(ALLOWLIST, &entry);
            if listed.allows(name, port).is_ok() {
                mended = listed;
                settings.push(format!("to allow {entry}"));
            }
        }
        for file in files.iter().filter(|file| self.hides(file, home)) {
            let entry =
                file.strip_prefix(home).map_or_else(|_| file.clone(), |it| Path::new("~").join(it));
            mended.append(READABLE, &entry.to_string_lossy());
            settings.push(format!("to let its commands read {}", entry.display()));
        }
        let off = mended
            .is_on()
            .map_err(|_| "a project's or the managed settings set sandbox.enabled to false".into());
        let unlisted = mended.allows(name, port).map_err(|why| match self.is_managed_only() {
            true => format!("{why}; allowManagedDomainsOnly leaves that list to an administrator"),
            false => why,
        });
        let obstacles = [off.and_then(|()| mended.holds()), unlisted];
        // The whole block, as a second "sandbox" in the file would drop what the first holds.
        let paste = (!settings.is_empty()).then(|| {
            let file = self.user_file.display();
            format!("In {file}, put this in place of \"sandbox\", then restart Claude Code:\n\"sandbox\": {:#}", mended.own("/sandbox"))
        });
        Lacks {
            settings,
            paste,
            obstacles: obstacles.into_iter().filter_map(Result::err).collect(),
        }
    }

    fn ssh_remedy(&self) -> Option<String> {
        (self.may_be_on() && !self.excludes_ssh()).then(|| {
            let entries = join(SSH_COMMANDS.map(Value::from), ", ");
            format!("to run them outside it, with all your rights, add {entries} to sandbox.excludedCommands")
        })
    }
}

/// The program that an entry of `excludedCommands` starts with. Empty if a wildcard comes first.
fn program_of(entry: &str) -> &str {
    entry.trim_start().split(['*', ':', ' ']).next().unwrap_or(entry)
}

fn is_loopback(name: &str) -> bool {
    name == "localhost" || name.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

fn bracketed(name: &str) -> String {
    if name.contains(':') { format!("[{name}]") } else { name.into() }
}

/// A host as the allowlist must hold it.
fn list_entry(name: &str, port: u16) -> String {
    if is_loopback(name) { format!("{}:{port}", bracketed(name)) } else { bracketed(name) }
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
