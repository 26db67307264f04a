//! The files of the ssh configuration, and the hosts that they and the known hosts name.

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
};

use policy_schema::Host;
use shell::Files;

use crate::{Disk, files};

const MAX_CONFIG_BYTES: usize = 1 << 20;
const MAX_FILES: usize = 256;

/// Where the system's ssh has its configuration.
pub(crate) fn system_folder() -> PathBuf {
    if cfg!(windows) { r"C:\ProgramData\ssh" } else { "/etc/ssh" }.into()
}

/// That, and the folder of the ssh that comes with Git for Windows.
pub fn system_folders() -> impl Iterator<Item = PathBuf> {
    let of_git = cfg!(windows).then(|| r"C:\Program Files\Git\etc\ssh".into());
    [system_folder()].into_iter().chain(of_git)
}

/// The patterns of the `Include` lines in the user's and the system's configuration, and in the
/// files that those include.
pub fn included(home: &Path) -> Vec<PathBuf> {
    walk(home).patterns
}

/// The names after `Host` and `HostName`, and the known hosts that are not hashed. Some are patterns.
pub fn host_names(home: &Path) -> Vec<String> {
    let mut names = Vec::new();
    for text in walk(home).texts {
        names.extend(values(&text, "host").into_iter().chain(values(&text, "hostname")));
    }
    for file in known_hosts_files(home) {
        let text = text(&file);
        let lists = text.lines().filter_map(|line| line.split_whitespace().next());
        let lists = lists.filter(|list| !list.starts_with(['#', '|', '@']));
        // A host on another port is written as `[name]:port`.
        let without_port =
            |name: &str| name.trim_start_matches('[').split(']').next().map(Into::into);
        names.extend(lists.flat_map(|list| list.split(',')).filter_map(without_port));
    }
    names
}

/// Whether the known hosts have this one under a hashed name.
pub fn is_hashed_host(home: &Path, host: &Host) -> bool {
    let entry = match host.port() {
        Some(port) if port != 22 => format!("[{}]:{port}", host.name()),
        _ => host.name().into(),
    };
    known_hosts_files(home).iter().any(|file| {
        let mut search = Command::new("ssh-keygen");
        search.args(["-F", &entry.to_lowercase(), "-f"]).arg(file);
        // It also prints patterns, and `@cert-authority *` fits every word.
        let is_hashed = |line: &str| line.starts_with('|');
        search
            .output()
            .is_ok_and(|found| String::from_utf8_lossy(&found.stdout).lines().any(is_hashed))
    })
}

fn known_hosts_files(home: &Path) -> [PathBuf; 2] {
    [home.join(".ssh/known_hosts"), system_folder().join("ssh_known_hosts")]
}

#[derive(Default)]
struct Configuration {
    patterns: Vec<PathBuf>,
    texts: Vec<String>,
}

fn walk(home: &Path) -> Configuration {
    let mut found = Configuration::default();
    let of_system = system_folders().map(|folder| (folder, "ssh_config"));
    for (folder, name) in [(home.join(".ssh"), "config")].into_iter().chain(of_system) {
        let mut open = vec![folder.join(name)];
        for _ in 0..MAX_FILES {
            let Some(file) = open.pop() else { break };
            let text = text(&file);
            for name in values(&text, "include") {
                let pattern = shell::paths::join(&folder, expanded(&name, home));
                if !found.patterns.contains(&pattern) {
                    open.extend(matching(&pattern));
                    found.patterns.push(pattern);
                }
            }
            found.texts.push(text);
        }
    }
    found
}

fn text(file: &Path) -> String {
    let bytes = files::read(file, MAX_CONFIG_BYTES).ok().flatten().unwrap_or_default();
    String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into()
}

/// The words on every line with this keyword.
fn values(text: &str, keyword: &str) -> Vec<String> {
    let mut words = Vec::new();
    for line in text.lines() {
        let Some((key, rest)) = line.trim().split_once([' ', '\t', '=']) else { continue };
        if key.eq_ignore_ascii_case(keyword) {
            let rest = rest.trim_start_matches([' ', '\t', '=']);
            let rest = if cfg!(windows) { with_slashes(rest) } else { rest.into() };
            words.extend(shlex::split(&rest).unwrap_or_default());
        }
    }
    words
}

/// On Windows a backslash parts two names, unless it escapes a space.
fn with_slashes(paths: &str) -> String {
    let paths = paths.replace("__PROGRAMDATA__", "C:/ProgramData");
    paths.split("\\ ").map(|part| part.replace('\\', "/")).collect::<Vec<_>>().join("\\ ")
}

/// With `~`, `${NAME}` and the `%` tokens filled in. What differs by host or is not known here
/// becomes a `*`.
fn expanded(name: &str, home: &Path) -> String {
    let home = home.to_string_lossy();
    let (mut path, mut rest) = match name.strip_prefix('~') {
        // `~name/` is most likely the user's own folder.
        Some(rest) => (home.to_string(), rest.trim_start_matches(|c| c != '/')),
        None => (String::new(), name),
    };
    while let Some(at) = rest.find(['%', '$']) {
        let (before, token) = rest.split_at(at);
        let variable = token.strip_prefix("${").and_then(|inside| inside.split_once('}'));
        let (value, after) = match (variable, token.split_at_checked(2)) {
            (Some(("HOME", after)), _) | (_, Some(("%d", after))) => (home.to_string(), after),
            (Some((name, after)), _) => (env::var(name).unwrap_or_else(|_| "*".into()), after),
            (_, Some(("%%", after))) => ("%".into(), after),
            (_, Some((token, after))) if token.starts_with('%') => ("*".into(), after),
            _ => (token.get(..1).unwrap_or_default().into(), token.get(1..).unwrap_or_default()),
        };
        path.extend([before, &value]);
        rest = after;
    }
    path + rest
}

/// The files that a pattern stands for now.
fn matching(pattern: &Path) -> Vec<PathBuf> {
    let mut paths = vec![PathBuf::new()];
    for part in pattern {
        let glob = part.to_string_lossy();
        if !glob.contains(['*', '?', '[']) {
            paths.iter_mut().for_each(|path| path.push(part));
            continue;
        }
        for folder in std::mem::take(&mut paths) {
            let names = Disk.list(&folder).unwrap_or_default();
            let names = names.iter().filter(|name| shell::paths::name_matches(&glob, name));
            paths.extend(names.map(|name| folder.join(name)));
        }
        paths.truncate(MAX_FILES);
    }
    paths
}
