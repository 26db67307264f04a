//! The hosts that an ssh configuration names. `ssh -G` is not asked, because it would run the
//! commands of `Match exec`.

use std::{
    collections::{BTreeMap, BTreeSet},
    env,
    path::{Path, PathBuf},
    rc::Rc,
};

use anyhow::{Context, Result, anyhow, ensure};
use sys::ssh_config::{
    ours,
    reader::{self, Directive, Reach, Visitor},
};

use super::source::{self, Choice, Found, Login};

/// The limit that ssh has.
const MAX_DEPTH: usize = 16;
const MAX_FILES: usize = 10_000;

/// Each chosen group, with the hosts that its patterns pick.
pub(super) fn groups(path: &Path, choices: &[Choice]) -> Result<Found> {
    // ssh starts from ~/.ssh or /etc/ssh, which is where its two files lie.
    let folder = path.parent().unwrap_or(path).to_owned();
    let mut config = Config { folder, ..Config::default() };
    reader::read(path, &mut config)?;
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
    fn every_host() -> Rc<Self> {
        Rc::new(Self(vec!["*".into()]))
    }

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
struct LoginLine {
    patterns: Rc<Patterns>,
    /// The patterns over the `Include` lines that lead here. A host must fit them too.
    outer: Vec<Rc<Patterns>>,
    login: Login,
}

#[derive(Default)]
struct Config {
    /// Where a relative `Include` starts.
    folder: PathBuf,
    /// For each open file, from the outermost on, the patterns of its current block.
    blocks: Vec<Rc<Patterns>>,
    names: BTreeSet<String>,
    lines: Vec<LoginLine>,
    found: Found,
}

impl Visitor for Config {
    type Error = anyhow::Error;

    fn enter(&mut self, file: &Path, reach: Reach) -> Result<String> {
        ensure!(reach.depth <= MAX_DEPTH, "{} includes itself, or lies too deep", file.display());
        ensure!(reach.files <= MAX_FILES, "more than {MAX_FILES} files are included");
        self.blocks.push(Patterns::every_host());
        // The file may come from another system, or from a web page.
        let text = source::read(file)?.replace("\r\n", "\n");
        Ok(text.split(['\n', '\r']).map(str::trim).collect::<Vec<_>>().join("\n"))
    }

    fn directive(&mut self, line: &Directive<'_>) -> Result<()> {
        let (place, keyword) = (place_of(line), line.keyword);
        if !keyword.chars().all(|c| c.is_ascii_alphanumeric()) {
            return Err(
                anyhow!("{keyword:?} is not a keyword of an ssh configuration").context(place)
            );
        }
        let first_word = || anyhow::Ok(words(line)?.into_iter().next());
        let mut login = Login::default();
        match keyword.to_ascii_lowercase().as_str() {
            "host" => {
                let patterns = self.host_line(words(line)?, &place);
                self.start_block(patterns);
            }
            "match" if words(line)?.join(" ").eq_ignore_ascii_case("all") => {
                self.start_block(Patterns::every_host());
            }
            "match" => {
                self.start_block(Rc::new(Patterns(Vec::new())));
                return Ok(());
            }
            "hostname" => login.address = first_word()?,
            "user" => login.user = first_word()?,
            "port" => login.port = first_word()?,
            _ => return Ok(()),
        }
        self.add_line(login, &place);
        Ok(())
    }

    fn include(&mut self, line: &Directive<'_>) -> Result<Vec<PathBuf>> {
        let (place, mut all) = (place_of(line), Vec::new());
        // The agent's own file names no host.
        for glob in words(line)?.iter().filter(|glob| *glob != ours::PATTERN) {
            let files = match glob.strip_prefix("~/").zip(env::home_dir()) {
                Some((rest, home)) => expand(&home, rest),
                None => expand(&self.folder, glob),
            };
            let files = files.with_context(|| format!("{place}: cannot look for {glob:?}"))?;
            if files.is_empty() {
                self.warn(&place, &format!("Include {glob:?} finds no file"));
            }
            all.extend(files);
        }
        self.add_line(Login::default(), &place);
        Ok(all)
    }

    fn leave(&mut self) {
        self.blocks.pop();
    }
}

impl Config {
    fn start_block(&mut self, patterns: Rc<Patterns>) {
        self.blocks.pop();
        self.blocks.push(patterns);
    }

    fn add_line(&mut self, login: Login, place: &str) {
        let mut outer = self.blocks.clone();
        let Some(patterns) = outer.pop() else { return };
        if patterns.0.is_empty() {
            self.warn(place, "settings under Match are left out");
        }
        self.lines.push(LoginLine { patterns, outer, login });
    }

    fn host_line(&mut self, words: Vec<String>, place: &str) -> Rc<Patterns> {
        let patterns = Patterns(words);
        self.names.extend(patterns.names().cloned());
        for glob in patterns.globs().filter(|glob| *glob != "*") {
            self.warn(place, &format!("{glob:?} is a pattern, so it does not become a member"));
        }
        Rc::new(patterns)
    }

    fn warn(&mut self, place: &str, text: &str) {
        self.found.warnings.insert(format!("{place}: {text}"));
    }

    /// For each setting, the first line that fits a host wins.
    fn logins(&self) -> BTreeMap<String, Login> {
        let mut logins = BTreeMap::<String, Login>::new();
        for LoginLine { patterns, outer, login: given } in &self.lines {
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

fn place_of(line: &Directive<'_>) -> String {
    format!("{}, line {}", source::title(line.file), line.number)
}

/// One word at least.
fn words(line: &Directive<'_>) -> Result<Vec<String>> {
    // Unlike a shell, ssh keeps the backslash of `DOMAIN\name`.
    let value = line.value.replace('\\', r"\\").replace(r"\\ ", r"\ ").replace(r#"\\""#, r#"\""#);
    let problem = match reader::words(&value) {
        None => anyhow!("a quote is not closed"),
        Some(words) if words.is_empty() => {
            anyhow!("`{}` has no value", line.keyword.to_ascii_lowercase())
        }
        Some(words) => return Ok(words),
    };
    Err(problem.context(place_of(line)))
}

/// The files that a glob names, in the order in which ssh reads them.
fn expand(start: &Path, glob: &str) -> Result<Vec<PathBuf>> {
    let found = reader::matching(start, Path::new(glob), usize::MAX, reader::fits_as_in_ssh);
    if let Some(error) = found.error {
        return Err(error.into());
    }
    Ok(found.paths.into_iter().filter(|path| path.is_file()).collect())
}
