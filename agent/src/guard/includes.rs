//! The files that the ssh configuration includes.

use std::{
    env,
    path::{Path, PathBuf},
};

use judge::shell::Files;

use crate::sys::{Disk, files};

const SYSTEM_FOLDER: &str = "/etc/ssh";
const MAX_CONFIG_BYTES: usize = 1 << 20;
const MAX_FILES: usize = 256;

/// The patterns of the `Include` lines in the user's and the system's configuration, and in the
/// files that those include.
pub(super) fn patterns(home: &Path) -> Vec<PathBuf> {
    let mut patterns = Vec::new();
    for (folder, name) in [(home.join(".ssh"), "config"), (SYSTEM_FOLDER.into(), "ssh_config")] {
        let mut open = vec![folder.join(name)];
        for _ in 0..MAX_FILES {
            let Some(file) = open.pop() else { break };
            for name in included_by(&file) {
                let pattern = judge::paths::join(&folder, expanded(&name, home));
                if !patterns.contains(&pattern) {
                    open.extend(matching(&pattern));
                    patterns.push(pattern);
                }
            }
        }
    }
    patterns
}

fn included_by(file: &Path) -> Vec<String> {
    let bytes = files::read(file, MAX_CONFIG_BYTES).ok().flatten().unwrap_or_default();
    let mut names = Vec::new();
    for line in String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').lines() {
        let Some((key, rest)) = line.trim().split_once([' ', '\t', '=']) else { continue };
        if key.eq_ignore_ascii_case("include") {
            names.extend(
                shlex::split(rest.trim_start_matches([' ', '\t', '='])).unwrap_or_default(),
            );
        }
    }
    names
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
            let names = names.iter().filter(|name| fast_glob::glob_match(&*glob, name));
            paths.extend(names.map(|name| folder.join(name)));
        }
        paths.truncate(MAX_FILES);
    }
    paths
}
