//! The spellings of a path on Windows. This is plain text, so its tests run on every system.

use std::path::{Path, PathBuf};

/// Below these, Cygwin, WSL and Git Bash show each drive as a folder with its letter.
const DRIVE_FOLDERS: &[&str] = &["/proc/cygdrive/", "/cygdrive/", "/mnt/", "/"];
/// Before a drive or `UNC`, these only change how Windows parses the rest.
const DEVICE_PREFIXES: &[&str] = &["//?/", "//./", "/??/"];
/// This machine, which shares each drive as `c$`.
const OWN_SERVERS: &[&str] = &["//localhost/", "//127.0.0.1/"];

/// The folder that one of Windows' own variables likely names.
pub fn windows_folder(variable: &str, home: &Path) -> Option<PathBuf> {
    Some(match variable.to_ascii_uppercase().as_str() {
        "USERPROFILE" => home.into(),
        "APPDATA" => home.join("AppData/Roaming"),
        "LOCALAPPDATA" => home.join("AppData/Local"),
        "TEMP" | "TMP" => home.join("AppData/Local/Temp"),
        "HOMEDRIVE" => home.iter().next()?.into(),
        "HOMEPATH" => home.iter().skip(1).collect(),
        "SYSTEMDRIVE" => "C:".into(),
        "PROGRAMDATA" | "ALLUSERSPROFILE" => r"C:\ProgramData".into(),
        "PROGRAMFILES" | "PROGRAMW6432" => r"C:\Program Files".into(),
        _ => return None,
    })
}

/// With `C:\` for a drive, and without what Windows ignores in a name.
pub(super) fn usual(path: &str) -> String {
    let path = match mounted_drive(path) {
        Some((letter, rest)) => format!("{letter}:/{rest}").replace('\\', "/"),
        None => without_prefix(&path.replace('\\', "/")),
    };
    path.split('/').map(bare_name).collect::<Vec<_>>().join("\\")
}

pub(super) fn in_git_bash(path: &str) -> String {
    let path = usual(path).replace('\\', "/");
    match drive(&path, ":") {
        Some((letter, "")) => format!("/{}", letter.to_ascii_lowercase()),
        Some((letter, rest)) => format!("/{}/{rest}", letter.to_ascii_lowercase()),
        None => path,
    }
}

fn mounted_drive(path: &str) -> Option<(char, &str)> {
    DRIVE_FOLDERS.iter().find_map(|folder| drive(after(path, folder)?, ""))
}

fn without_prefix(path: &str) -> String {
    let device = DEVICE_PREFIXES.iter().find_map(|prefix| after(path, prefix));
    let path = match device {
        Some(rest) if drive(rest, ":").is_some() => rest.into(),
        Some(rest) if let Some(share) = after(rest, "UNC/") => format!("//{share}"),
        _ => path.into(),
    };
    let shared = OWN_SERVERS.iter().find_map(|server| drive(after(&path, server)?, "$"));
    shared.map_or_else(|| path.clone(), |(letter, rest)| format!("{letter}:/{rest}"))
}

/// The letter, and the path on that drive, if the first name is a letter and this mark.
fn drive<'a>(path: &'a str, mark: &str) -> Option<(char, &'a str)> {
    let (first, rest) = path.split_once(['/', '\\']).unwrap_or((path, ""));
    match first.strip_suffix(mark)?.as_bytes() {
        [letter] if letter.is_ascii_alphabetic() => {
            Some((letter.to_ascii_uppercase().into(), rest))
        }
        _ => None,
    }
}

fn after<'a>(path: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = path.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// `config.`, `config ` and `config::$DATA` all open `config`.
fn bare_name(name: &str) -> &str {
    let file = name.split_once("::$").map_or(name, |(file, _)| file);
    match file.trim_end_matches(['.', ' ']) {
        "" => name,
        bare => bare,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_leads_to_the_usual_one() {
        let starts = [
            "C:/", r"C:\", "/c/", "/C/", r"/c\", "/cygdrive/c/", "/proc/cygdrive/c/", "/mnt/c/",
            r"\\?\C:\", "//?/C:/", r"\\.\C:\", r"\??\C:\", r"\\LOCALHOST\c$\",
            r"\\?\UNC\127.0.0.1\C$\",
        ];
        for start in starts {
            for rest in ["a b/config", r"a b\config.", "a b./config . ", "a b/config::$DATA"] {
                let path = format!("{start}{rest}");
                assert_eq!(usual(&path), r"C:\a b\config", "{path}");
                assert_eq!(in_git_bash(&path), "/c/a b/config", "{path}");
            }
        }
        assert_eq!(usual("/d"), r"D:\");
        assert_eq!(usual(r"\\?\UNC\server\share\a"), r"\\server\share\a");
    }

    #[test]
    fn other_paths_keep_their_meaning() {
        for path in [r"..\.\a", r"c\a", r"\c\a", r"\mnt\data", r"\\server\c$\a", r"\\.\pipe\a", "é"]
        {
            assert_eq!(usual(path), path);
        }
        assert_eq!(usual("/cd/a"), r"\cd\a");
    }
}
