//! The scripts of a `package.json`, as npm, pnpm, yarn, bun and node run them.

use std::{path::PathBuf, rc::Rc};

use serde_json::{Map, Value};

use super::{Job, Project, Text};
use crate::{
    Arg, Place,
    options::{Given, Grammar, Roles, flags, valued},
    paths,
};

#[derive(Clone, Copy, PartialEq)]
enum Manager {
    Npm,
    Pnpm,
    Yarn,
    Bun,
}

#[derive(Clone, Copy, PartialEq)]
enum ManagerRole {
    Folder,
    /// One of npm's workspaces, which we find only by its folder.
    Workspace,
    /// No script of this package runs, or none that we can name.
    Elsewhere,
    NoHooks,
    Other,
}

const NPM: Grammar<'_, ManagerRole> = Grammar::exact(&[
    valued(ManagerRole::Folder, &["--prefix", "-C"]),
    valued(ManagerRole::Workspace, &["--workspace", "-w"]),
    flags(
        ManagerRole::Elsewhere,
        &["--workspaces", "-ws", "-g", "--global", "-h", "--help", "-v", "--version"],
    ),
    valued(ManagerRole::Elsewhere, &["--script-shell"]),
    flags(ManagerRole::NoHooks, &["--ignore-scripts", "--package-lock-only"]),
    valued(
        ManagerRole::Other,
        &["--loglevel", "--registry", "--tag", "--access", "--otp", "--omit", "--include", "-m"],
    ),
]);
const OTHERS: Grammar<'_, ManagerRole> = Grammar::exact(&[
    valued(ManagerRole::Folder, &["--prefix", "-C", "--dir", "--cwd"]),
    valued(ManagerRole::Elsewhere, &["--filter", "-F", "-e", "--eval", "-p", "--print"]),
    flags(
        ManagerRole::Elsewhere,
        &[
            "-r", "--recursive", "-w", "--workspace-root", "--workspaces", "-g", "--global", "-h",
            "--help", "-v", "--version",
        ],
    ),
    flags(ManagerRole::NoHooks, &["--ignore-scripts", "--lockfile-only"]),
    valued(ManagerRole::Other, &["--loglevel", "--reporter", "--registry", "--env-file"]),
]);
const NODE: Grammar<'_, ()> = Grammar::exact(&[valued((), &["--run"])]);

const RUN: &[&str] = &["run", "run-script", "rum", "urn"];
const ON_INSTALL: &[&str] =
    &["preinstall", "install", "postinstall", "prepublish", "preprepare", "prepare", "postprepare"];
const ON_PUBLISH: &[&str] =
    &["prepublishOnly", "prepack", "prepare", "postpack", "publish", "postpublish"];
const ON_PACK: &[&str] = &["prepack", "prepare", "postpack"];
const ON_VERSION: &[&str] = &["preversion", "version", "postversion"];
/// Commands of pnpm, yarn and bun that win over a script of the same name.
const BUILT_IN: &[&str] = &[
    "add", "audit", "bin", "config", "create", "dlx", "exec", "help", "init", "link", "list",
    "outdated", "remove", "unlink", "update", "upgrade", "why",
];

pub(super) fn npm(project: &Project<'_>, args: &[Arg]) -> Option<Vec<Job>> {
    let given = NPM.permuted(args);
    jobs(project, Manager::Npm, &given.options, &given.operands)
}

pub(super) fn pnpm(project: &Project<'_>, args: &[Arg]) -> Option<Vec<Job>> {
    with_leading_options(project, Manager::Pnpm, args)
}

pub(super) fn yarn(project: &Project<'_>, args: &[Arg]) -> Option<Vec<Job>> {
    with_leading_options(project, Manager::Yarn, args)
}

pub(super) fn bun(project: &Project<'_>, args: &[Arg]) -> Option<Vec<Job>> {
    with_leading_options(project, Manager::Bun, args)
}

/// `node --run NAME`, which runs no `pre` and `post` scripts.
pub(super) fn node(project: &Project<'_>, args: &[Arg]) -> Option<Vec<Job>> {
    let given = NODE.leading(args);
    let name = given.values(()).next()?.as_word()?;
    let package = Package::above(project, project.folder.into())?;
    Some(vec![package.job(name, given.rest)?])
}

/// npm-run-all takes the names of scripts, in which `:` parts a pattern as `/` does a path.
pub(super) fn run_all(project: &Project<'_>, args: &[Arg]) -> Option<Vec<Job>> {
    let package = Package::above(project, project.folder.into())?;
    let mut jobs = Vec::new();
    for pattern in args.iter().filter_map(Arg::as_literal).filter(|it| it.len() < 128) {
        let pattern = pattern.replace(':', "/");
        let fits = |name: &&String| fast_glob::glob_match(&pattern, name.replace(':', "/"));
        for name in package.scripts.keys().filter(fits) {
            jobs.extend(package.with_hooks(name, &[]));
        }
    }
    Some(jobs)
}

/// For the managers that hand all that follows a script's name to the script.
fn with_leading_options(project: &Project<'_>, manager: Manager, args: &[Arg]) -> Option<Vec<Job>> {
    let mut given = OTHERS.leading(args);
    let mut words = given.rest.to_vec();
    if let Some((verb, rest)) = given.rest.split_first() {
        let (options, operands) = match verb.text.as_str() {
            verb if RUN.contains(&verb) => {
                let more = OTHERS.leading(rest);
                (more.options, more.rest.to_vec())
            }
            "install" | "i" | "publish" | "pack" => {
                let more = OTHERS.permuted(rest);
                (more.options, more.operands)
            }
            _ => (Vec::new(), rest.to_vec()),
        };
        given.options.extend(options);
        words = [vec![verb.clone()], operands].concat();
    }
    jobs(project, manager, &given.options, &words)
}

fn jobs(
    project: &Project<'_>,
    manager: Manager,
    options: &Vec<Given<ManagerRole>>,
    words: &[Arg],
) -> Option<Vec<Job>> {
    (!options.has(ManagerRole::Elsewhere)).then_some(())?;
    let (verb, rest) = match words.split_first() {
        Some((verb, rest)) => (verb.as_word()?, rest),
        None => ((manager == Manager::Yarn).then_some("install")?, words),
    };
    let folders: Vec<_> =
        options.values(ManagerRole::Folder).chain(options.values(ManagerRole::Workspace)).collect();
    let mut folder = project.folder.to_owned();
    for given in &folders {
        folder = paths::join(&folder, given.path()?);
    }
    let package = match manager {
        Manager::Npm if !folders.is_empty() => Package::at(project, folder)?,
        _ => Package::above(project, folder)?,
    };
    // Since its version 2, yarn runs no `pre` and `post` scripts.
    let is_new_yarn =
        manager == Manager::Yarn && project.exists(&package.folder.join(".yarnrc.yml"));
    let has_hooks = !options.has(ManagerRole::NoHooks);
    let script = |name: &str, args: &[Arg]| {
        let args = match args.split_first() {
            Some((first, rest)) if first.text == "--" && manager != Manager::Pnpm => rest,
            _ => args,
        };
        match has_hooks && !is_new_yarn {
            true => package.with_hooks(name, args),
            false => Vec::from_iter(package.job(name, args)),
        }
    };
    let lifecycle = |names: &[&str]| {
        if !has_hooks {
            return Vec::new();
        }
        names.iter().filter_map(|name| package.job(name, &[])).collect()
    };
    let mut jobs: Vec<Job> = match (verb, manager) {
        _ if RUN.contains(&verb) => {
            let (name, args) = rest.split_first()?;
            script(name.as_word()?, args)
        }
        ("install" | "i" | "ci", _) if rest.is_empty() => lifecycle(ON_INSTALL),
        ("publish", _) => lifecycle(ON_PUBLISH),
        ("pack", _) => lifecycle(ON_PACK),
        ("version", _) if !rest.is_empty() => lifecycle(ON_VERSION),
        ("install" | "i" | "version", _)
        | ("test" | "build", Manager::Bun)
        | ("deploy", Manager::Pnpm) => return None,
        ("test" | "t" | "tst", Manager::Npm | Manager::Pnpm) => script("test", rest),
        ("restart", Manager::Npm) if !package.scripts.contains_key(verb) => {
            [script("stop", &[]), script("start", rest)].concat()
        }
        ("start" | "stop" | "restart", _) => script(verb, rest),
        (_, Manager::Npm) => return None,
        _ if BUILT_IN.contains(&verb) => return None,
        _ => script(verb, rest),
    };
    for job in &mut jobs {
        job.is_unsure = folders.iter().any(|folder| !folder.is_literal());
    }
    Some(jobs)
}

struct Package {
    folder: PathBuf,
    text: Rc<str>,
    scripts: Map<String, Value>,
}

impl Package {
    fn above(project: &Project<'_>, folder: PathBuf) -> Option<Self> {
        let found = folder.ancestors().find(|it| project.exists(&it.join("package.json")))?;
        Self::at(project, found.into())
    }

    fn at(project: &Project<'_>, folder: PathBuf) -> Option<Self> {
        let text = project.read(&folder.join("package.json"))?;
        let mut package: Value = serde_json::from_str(&text).ok()?;
        let scripts = std::mem::take(package.get_mut("scripts")?.as_object_mut()?);
        Some(Self { folder, text, scripts })
    }

    fn with_hooks(&self, name: &str, args: &[Arg]) -> Vec<Job> {
        let Some(main) = self.job(name, args) else { return Vec::new() };
        let hook = |when: &str| self.job(&format!("{when}{name}"), &[]);
        [hook("pre"), Some(main), hook("post")].into_iter().flatten().collect()
    }

    fn job(&self, name: &str, args: &[Arg]) -> Option<Job> {
        let mut code = Text::sure(self.scripts.get(name)?.as_str()?);
        for (index, arg) in args.iter().enumerate() {
            code.push(" ");
            match arg.as_word() {
                Some(word) => code.push(&shlex::try_quote(word).ok()?),
                None => code.append(&Text::of_arg(&format!("argument{}", index + 1), arg)),
            }
        }
        let place = Place { file: self.folder.join("package.json").into(), line: self.line(name) };
        Some(Job::new(code, place, &self.folder))
    }

    fn line(&self, name: &str) -> usize {
        let key_after = |key: &str, start: usize| {
            let key = format!("\"{key}\"");
            let is_key = |at: &usize| {
                let rest = self.text.get(at + key.len()..).unwrap_or_default();
                *at >= start && rest.trim_start().starts_with(':')
            };
            self.text.match_indices(&key).map(|(at, _)| at).find(is_key).unwrap_or(start)
        };
        let at = key_after(name, key_after("scripts", 0));
        1 + self.text.get(..at).unwrap_or_default().matches('\n').count()
    }
}
