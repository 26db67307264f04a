//! The hosts that an ssh configuration names. `ssh -G` is not asked, because it would run the
//! commands of `Match exec`.

use std::{
    collections::{BTreeMap, BTreeSet},
    env, fs,
    path::{Path, PathBuf},
    rc::Rc,
};

use anyhow::{Context, Result, ensure};

use super::source::{self, Choice, Found, Login};

/// The limit that ssh has.
const MAX_DEPTH: usize = 16;
const MAX_FILES: usize = 10_000;

/// Each chosen group, with the hosts that its patterns pick.
pub(super) fn groups(path: &Path, choices: &[Choice]) -> Result<Found> {
    // ssh starts from ~/.ssh or /etc/ssh, which is where its two files lie.
    let folder = path.parent().unwrap_or(path).to_owned();
    let mut config = Config { folder, ..Config::default() };
    config.read(path, &[])?;
    let (logins, mut found) = (config.logins(), config.found);
    ensure!(!logins.is_empty(), "no `Host` line in {} names a host", source::title(path));
    for Choice { name, from } in choices {
        let from = from.as_deref().unwrap_or("*");
        let patterns = Patterns(from.split([',', ' ']).map(Into::into).collect());
        let picked = logins.iter().filter(|(host, _)| patterns.cover(host));
        let hosts: Vec<_> = picked.map(|(host, login)| found.entries(host, login)).collect();
        ensure!(!hosts.is_empty(), "{} names no host that fits {from:?}", source::title(path));
        found.groups.insert(name.clone(), hosts);
    }
    Ok(found)
}

/// The words of a `Host` line. Without any, they cover no host.
#[derive(Debug)]
struct Patterns(Vec<String>);

impl Patterns {
    fn cover(&self, host: &str) -> bool {
        let fits = |pattern: &str| {
            // Only `*` and `?` are special to ssh.
            let glob = pattern.replace('\\', r"\\").replace('[', r"\[").replace('{', r"\{");
            fast_glob::glob_match(glob, host)
        };
        let (negated, plain): (Vec<_>, Vec<_>) = self.0.iter().partition(|it| it.starts_with('!'));
        plain.iter().any(|it| fits(it))
            && !negated.iter().any(|it| fits(it.trim_start_matches('!')))
    }

    fn names(&self) -> impl Iterator<Item = &String> {
        self.0.iter().filter(|word| !word.starts_with('!') && !word.contains(['*', '?']))
    }

    fn globs(&self) -> impl Iterator<Item = &String> {
        self.0.iter().filter(|word| !word.starts_with('!') && word.contains(['*', '?']))
    }
}

/// What one line sets, and for which hosts.
struct Line {
    patterns: Rc<Patterns>,
    /// The patterns over the `Include` lines that lead here. A host must fit them too.
    outer: Vec<Rc<Patterns>>,
    login: Login,
}

#[derive(Default)]
struct Config {
    /// Where a relative `Include` starts.
    folder: PathBuf,
    files_read: usize,
    names: BTreeSet<String>,
    lines: Vec<Line>,
    found: Found,
}

impl Config {
    fn read(&mut self, path: &Path, outer: &[Rc<Patterns>]) -> Result<()> {
        self.files_read += 1;
        ensure!(outer.len() <= MAX_DEPTH, "{} includes itself, or lies too deep", path.display());
        ensure!(self.files_read <= MAX_FILES, "more than {MAX_FILES} files are included");
        let every_host = || Rc::new(Patterns(vec!["*".into()]));
        let mut patterns = every_host();
        let text = source::read(path)?.replace("\r\n", "\n");
        for (index, line) in text.split(['\n', '\r']).enumerate() {
            let place = format!("{}, line {}", source::title(path), index + 1);
            let Some((keyword, words)) = split(line).context(place.clone())? else { continue };
            let mut login = Login::default();
            match keyword.as_str() {
                "host" => patterns = self.host_line(words, &place),
                "match" if words.join(" ").eq_ignore_ascii_case("all") => patterns = every_host(),
                "match" => patterns = Rc::new(Patterns(Vec::new())),
                "hostname" => login.address = words.into_iter().next(),
                "user" => login.user = words.into_iter().next(),
                "port" => login.port = words.into_iter().next(),
                _ => self.include(&words, &[outer, &[Rc::clone(&patterns)]].concat(), &place)?,
            }
            if patterns.0.is_empty() && keyword != "match" {
                self.warn(&place, "settings under Match are left out");
            }
            self.lines.push(Line { patterns: Rc::clone(&patterns), outer: outer.into(), login });
        }
        Ok(())
    }

    fn host_line(&mut self, words: Vec<String>, place: &str) -> Rc<Patterns> {
        let patterns = Patterns(words);
        self.names.extend(patterns.names().cloned());
        for glob in patterns.globs().filter(|glob| *glob != "*") {
            self.warn(place, &format!("{glob:?} is a pattern, so it does not become a member"));
        }
        Rc::new(patterns)
    }

    fn include(&mut self, globs: &[String], outer: &[Rc<Patterns>], place: &str) -> Result<()> {
        // The agent's own file names no host.
        for glob in globs.iter().filter(|glob| *glob != "maisecrets.con[!x]") {
            let files = match glob.strip_prefix("~/").zip(env::home_dir()) {
                Some((rest, home)) => expand(home, rest),
                None => expand(self.folder.clone(), glob),
            };
            let files = files.with_context(|| format!("{place}: cannot look for {glob:?}"))?;
            if files.is_empty() {
                self.warn(place, &format!("Include {glob:?} finds no file"));
            }
            files.iter().try_for_each(|file| self.read(file, outer))?;
        }
        Ok(())
    }

    fn warn(&mut self, place: &str, text: &str) {
        self.found.warnings.insert(format!("{place}: {text}"));
    }

    /// For each setting, the first line that fits a host wins.
    fn logins(&self) -> BTreeMap<String, Login> {
        let mut logins = BTreeMap::<String, Login>::new();
        for Line { patterns, outer, login: given } in &self.lines {
            // Most lines are for named hosts, and need not be held against all.
            let candidates: Vec<_> = match patterns.globs().next() {
                Some(_) => self.names.iter().collect(),
                None => patterns.names().collect(),
            };
            for name in candidates.into_iter().filter(|name| patterns.cover(name)) {
                let login = logins.entry(name.clone()).or_default();
                if outer.iter().all(|patterns| patterns.cover(name)) {
                    let address = given.address.as_ref().map(|it| with_name(it, name));
                    login.address = login.address.take().or(address);
                    login.user = login.user.take().or(given.user.clone());
                    login.port = login.port.take().or(given.port.clone());
                }
            }
        }
        logins
    }
}

/// In `HostName`, `%h` is the host's name and `%%` a percent sign.
fn with_name(address: &str, name: &str) -> String {
    address.split("%%").map(|part| part.replace("%h", name)).collect::<Vec<_>>().join("%")
}

/// The keyword in lower case and its words, if the line has a keyword that counts here.
fn split(line: &str) -> Result<Option<(String, Vec<String>)>> {
    let line = line.trim();
    if line.is_empty() || line.starts_with('#') {
        return Ok(None);
    }
    let (keyword, rest) = line.split_once([' ', '\t', '=']).unwrap_or((line, ""));
    let is_keyword = keyword.chars().all(|c| c.is_ascii_alphanumeric());
    ensure!(is_keyword, "{keyword:?} is not a keyword of an ssh configuration");
    let keyword = keyword.to_ascii_lowercase();
    if !["host", "match", "include", "hostname", "user", "port"].contains(&keyword.as_str()) {
        return Ok(None);
    }
    // Unlike a shell, ssh keeps the backslash of `DOMAIN\name`.
    let rest = rest.trim_start_matches([' ', '\t', '=']);
    let rest = rest.replace('\\', r"\\").replace(r"\\ ", r"\ ").replace(r#"\\""#, r#"\""#);
    let words = shlex::split(&rest).context("a quote is not closed")?;
    ensure!(!words.is_empty(), "`{keyword}` has no value");
    Ok(Some((keyword, words)))
}

/// The files that a glob names, in the order in which ssh reads them.
fn expand(start: PathBuf, glob: &str) -> Result<Vec<PathBuf>> {
    let mut paths = vec![start];
    for part in Path::new(glob) {
        let pattern = part.to_string_lossy();
        if !pattern.contains(['*', '?', '[']) {
            paths.iter_mut().for_each(|path| path.push(part));
            continue;
        }
        let mut matches = Vec::new();
        let folders = paths.iter().map(|path| Path::new(".").join(path));
        for folder in folders.filter(|folder| folder.is_dir()) {
            for entry in fs::read_dir(folder)? {
                let entry = entry?;
                let name = entry.file_name().to_string_lossy().into_owned();
                let is_hidden = name.starts_with('.') && !pattern.starts_with('.');
                if !is_hidden && fast_glob::glob_match(&*pattern, &name) {
                    matches.push(entry.path());
                }
            }
        }
        paths = matches;
    }
    paths.retain(|path| path.is_file());
    paths.sort();
    Ok(paths)
}
