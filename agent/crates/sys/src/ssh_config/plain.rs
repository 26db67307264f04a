//! An ordinary ssh configuration, read as OpenSSH reads it. Whatever is in doubt gives `None`.

use std::{
    fs, io,
    net::Ipv4Addr,
    path::{Path, PathBuf},
};

use judge::ssh::Route;
use policy_schema::Host;

use super::ours;
use crate::files;

const MAX_BYTES: usize = 4 << 20;
const MAX_FILES: usize = 256;
const MAX_DEPTH: usize = 8;

/// Keywords that have no part in where a connection goes.
const OTHERS: &[&str] = &[
    "addkeystoagent", "addressfamily", "batchmode", "bindaddress", "casignaturealgorithms",
    "certificatefile", "challengeresponseauthentication", "checkhostip", "ciphers", "compression",
    "connectionattempts", "connecttimeout", "controlmaster", "controlpath", "controlpersist",
    "dynamicforward", "escapechar", "exitonforwardfailure", "forwardagent", "forwardx11",
    "forwardx11trusted", "globalknownhostsfile", "gssapiauthentication",
    "gssapidelegatecredentials", "gssapikexalgorithms", "hashknownhosts", "hostkeyalgorithms",
    "hostkeyalias", "identitiesonly", "identityagent", "identityfile", "ignoreunknown", "ipqos",
    "kbdinteractiveauthentication", "kexalgorithms", "localforward", "loglevel", "macs",
    "passwordauthentication", "pkcs11provider", "preferredauthentications", "protocol",
    "pubkeyacceptedalgorithms", "pubkeyacceptedkeytypes", "pubkeyauthentication", "remotecommand",
    "remoteforward", "requesttty", "requiredrsasize", "securitykeyprovider", "sendenv",
    "serveralivecountmax", "serveraliveinterval", "setenv", "stricthostkeychecking",
    "tcpkeepalive", "updatehostkeys", "usekeychain", "userknownhostsfile", "verifyhostkeydns",
    "visualhostkey",
];

/// The user's file and then the system's, with all that they include.
pub(super) struct Plain {
    files: Vec<Vec<Line>>,
    /// `Match final` has ssh read all of it again, for the real name.
    has_final_pass: bool,
    /// The account that logs in where none is set.
    account: String,
}

enum Line {
    Host(Vec<String>),
    MatchAll,
    MatchFinal,
    /// A condition that we do not work out. It is harmless while its block sets nothing of ours.
    MatchOther,
    Include(Vec<Vec<Line>>),
    HostName(String),
    User(String),
    Port(u16),
    ProxyJump(String),
    ProxyCommand(String),
    /// It may change the route in a way that we do not follow.
    Doubtful,
}

/// Whether the lines of a block count.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Applies {
    Yes,
    No,
    Maybe,
}

/// For each setting the first value counts.
#[derive(Default)]
struct Found {
    name: Option<String>,
    user: Option<String>,
    port: Option<u16>,
    jump: Option<String>,
    command: Option<String>,
}

impl Plain {
    pub(super) fn read(home: &Path, system: &Path, account: String) -> Option<Self> {
        let mut reader = Reader { home, folder: home.join(".ssh"), files: 0, has_final: false };
        let own = reader.file(&home.join(".ssh/config"), 0)?;
        reader.folder = system.into();
        let files = vec![own, reader.file(&system.join("ssh_config"), 0)?];
        Some(Self { files, has_final_pass: reader.has_final, account })
    }

    pub(super) fn route(&self, host: &Host) -> Option<Route> {
        let mut found =
            Found { user: host.user().map(Into::into), port: host.port(), ..Found::default() };
        self.files.iter().try_for_each(|file| found.take(file, host.name(), false))?;
        let name = found.name.as_deref().unwrap_or("%h").replace("%h", host.name()).to_lowercase();
        if self.has_final_pass {
            self.files.iter().try_for_each(|file| found.take(file, &name, true))?;
        }
        // Which of the two wins differs between versions.
        let has_one_proxy = found.jump.is_none() || found.command.is_none();
        (is_printed_as_is(&name) && has_one_proxy).then(|| Route {
            name,
            user: found.user.or_else(|| Some(self.account.clone())),
            port: found.port.or(Some(22)),
            proxy_jump: found.jump,
            proxy_command: found.command,
        })
    }
}

impl Found {
    fn take(&mut self, lines: &[Line], name: &str, is_final: bool) -> Option<()> {
        let when = |holds| if holds { Applies::Yes } else { Applies::No };
        let mut applies = Applies::Yes;
        for line in lines {
            match line {
                Line::Host(patterns) => applies = when(is_named(patterns, name)),
                Line::MatchAll => applies = Applies::Yes,
                Line::MatchFinal => applies = when(is_final),
                Line::MatchOther => applies = Applies::Maybe,
                _ if applies == Applies::No => {}
                _ if applies == Applies::Maybe => return None,
                Line::Doubtful => return None,
                Line::Include(files) => {
                    files.iter().try_for_each(|file| self.take(file, name, is_final))?;
                }
                Line::HostName(name) => _ = self.name.get_or_insert_with(|| name.clone()),
                Line::User(user) => _ = self.user.get_or_insert_with(|| user.clone()),
                Line::Port(port) => _ = self.port.get_or_insert(*port),
                Line::ProxyJump(hops) => _ = self.jump.get_or_insert_with(|| hops.clone()),
                Line::ProxyCommand(line) => _ = self.command.get_or_insert_with(|| line.clone()),
            }
        }
        Some(())
    }
}

fn is_named(patterns: &[String], name: &str) -> bool {
    let fits = |pattern: &str| pattern == name || fast_glob::glob_match(pattern, name);
    patterns.iter().any(|pattern| !pattern.starts_with('!') && fits(pattern))
        && !patterns.iter().filter_map(|pattern| pattern.strip_prefix('!')).any(fits)
}

/// ssh rewrites a name that it can take for an address.
fn is_printed_as_is(name: &str) -> bool {
    name.parse::<Ipv4Addr>().is_ok()
        || (name.starts_with(|c: char| c.is_ascii_alphabetic()) && consists_of(name, ""))
}

fn consists_of(text: &str, more: &str) -> bool {
    let is_fine = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c) || more.contains(c);
    !text.is_empty() && text.chars().all(is_fine)
}

struct Reader<'a> {
    home: &'a Path,
    /// Where a relative `Include` starts.
    folder: PathBuf,
    files: usize,
    has_final: bool,
}

impl Reader<'_> {
    fn file(&mut self, path: &Path, depth: usize) -> Option<Vec<Line>> {
        self.files += 1;
        let bytes = files::read(path, MAX_BYTES).ok()?.unwrap_or_default();
        if depth > MAX_DEPTH || self.files > MAX_FILES {
            return None;
        }
        let mut lines = Vec::new();
        for line in str::from_utf8(&bytes).ok()?.lines().map(str::trim_ascii) {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let (keyword, rest) = line.split_at(line.find([' ', '\t', '='])?);
            let (keyword, rest) = (keyword.to_ascii_lowercase(), rest.trim_ascii_start());
            let value = rest.strip_prefix('=').unwrap_or(rest).trim_ascii_start();
            if !OTHERS.contains(&&*keyword) {
                lines.push(self.line(&keyword, value, depth)?);
            }
        }
        Some(lines)
    }

    /// `None` for a line that puts every host in doubt.
    fn line(&mut self, keyword: &str, value: &str, depth: usize) -> Option<Line> {
        let words = || value.split_ascii_whitespace();
        let is_none = value.eq_ignore_ascii_case("none");
        Some(match keyword {
            "host" if words().all(|it| consists_of(it.strip_prefix('!').unwrap_or(it), "*?")) => {
                Line::Host(words().map(Into::into).collect())
            }
            "match" => self.condition(&value.to_ascii_lowercase())?,
            // Our own `Match exec` sets nothing.
            "include" if value == ours::PATTERN && self.has_only_our_match() => {
                Line::Include(Vec::new())
            }
            "include" => {
                let paths: Vec<_> = words().map(|it| self.paths(it)).collect::<Option<_>>()?;
                let files = paths.iter().flatten().map(|path| self.file(path, depth + 1));
                Line::Include(files.collect::<Option<_>>()?)
            }
            "hostname" if consists_of(&value.replace("%h", "h"), "") => {
                Line::HostName(value.into())
            }
            "user" if consists_of(value, "") => Line::User(value.into()),
            "port" if let Ok(port @ 1..) = value.parse() => Line::Port(port),
            "proxyjump" if !is_none && value.split(',').all(is_plain_hop) => {
                Line::ProxyJump(value.into())
            }
            "proxycommand" if !is_none && !value.starts_with('=') => {
                Line::ProxyCommand(value.into())
            }
            "hostname" | "user" | "port" | "proxyjump" | "proxycommand" => Line::Doubtful,
            _ => return None,
        })
    }

    fn has_only_our_match(&self) -> bool {
        self.folder == self.home.join(".ssh")
            && (ours::Note::of_intact_file(self.home).is_some() || !ours::file(self.home).exists())
    }

    fn condition(&mut self, text: &str) -> Option<Line> {
        let words: Vec<_> = text.split_ascii_whitespace().collect();
        match words.as_slice() {
            ["all"] => Some(Line::MatchAll),
            ["final", "all"] => {
                self.has_final = true;
                Some(Line::MatchFinal)
            }
            // A command may write a file that is included further down.
            _ if text.contains("final") || text.contains("exec") => None,
            _ => Some(Line::MatchOther),
        }
    }

    /// The files that one word after `Include` names, in order.
    fn paths(&self, word: &str) -> Option<Vec<PathBuf>> {
        let (start, rest) = match word.strip_prefix("~/") {
            Some(rest) => (self.home, rest),
            None => (self.folder.as_path(), word),
        };
        let (folder, name) = rest.rsplit_once('/').unwrap_or((".", rest));
        if !consists_of(folder, "/") || !consists_of(name, "*?") {
            return None;
        }
        let folder = start.join(folder);
        if consists_of(name, "") {
            return Some(vec![folder.join(name)]);
        }
        let listing = match fs::read_dir(folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Some(Vec::new()),
            listing => listing.ok()?,
        };
        let mut paths = Vec::new();
        for entry in listing {
            let entry = entry.ok()?;
            let found = entry.file_name().into_string().ok()?;
            let is_hidden = found.starts_with('.') && !name.starts_with('.');
            paths.extend((!is_hidden && fast_glob::glob_match(name, &found)).then(|| entry.path()));
        }
        paths.sort();
        Some(paths)
    }
}

/// `[user@]name[:port]`, where ssh prints it unchanged.
fn is_plain_hop(hop: &str) -> bool {
    let (login, port) = hop.split_once(':').unwrap_or((hop, "22"));
    let (user, name) = login.split_once('@').unwrap_or(("user", login));
    port.parse::<u16>().is_ok_and(|number| number > 0 && number.to_string() == port)
        && consists_of(user, "")
        && consists_of(name, "")
        && name.starts_with(|c: char| c.is_ascii_alphabetic())
}
