//! just: from its arguments and justfile to the recipes that it would run.

mod expression;
mod parse;
mod run;
mod tokens;

use std::path::{Path, PathBuf};

use parse::Justfile;
use run::RecipeRun;

use super::{Job, Project, Text, project::is_open};
use crate::{
    Arg,
    options::{Given, Grammar, Roles, flags, valued},
    paths,
};

/// Each word may name a module inside the last.
const MAX_WORDS: usize = 128;

#[derive(Clone, Copy, PartialEq)]
enum JustRole {
    File,
    Folder,
    Set,
    NoDependencies,
    Other,
}

/// With any other option, as with `--list` and `--dry-run`, we take it that no recipe runs.
const OPTIONS: Grammar<'_, JustRole> = Grammar::exact(&[
    valued(JustRole::File, &["-f", "--justfile"]),
    valued(JustRole::Folder, &["-d", "--working-directory"]),
    valued(JustRole::Set, &["--set"]),
    flags(JustRole::NoDependencies, &["--no-deps"]),
    valued(
        JustRole::Other,
        &["--color", "--command-color", "-E", "--dotenv-path", "--dotenv-filename"],
    ),
    flags(
        JustRole::Other,
        &[
            "-q", "--quiet", "-v", "--verbose", "--yes", "--unstable", "--no-dotenv",
            "--highlight", "--no-highlight", "--timestamp", "--explain", "--one",
            "--allow-missing",
        ],
    ),
]);

/// What the command line says.
struct Request<'a> {
    options: Vec<Given<JustRole>>,
    overrides: Vec<(String, Text)>,
    /// Recipes and their arguments.
    words: &'a [Arg],
}

fn request(mut args: &[Arg]) -> Option<Request<'_>> {
    let (mut options, mut overrides) = (Vec::new(), Vec::new());
    loop {
        let given = OPTIONS.leading(args);
        given.unknown().is_none().then_some(())?;
        args = given.rest;
        // `--set` takes two words, of which the second looks like an operand.
        let set = given.values(JustRole::Set).next_back().map(|name| name.text.clone());
        options.extend(given.options);
        let Some(name) = set else { break };
        overrides.push((name.clone(), Text::of_arg(&name, args.split_off_first()?)));
    }
    while let Some(first) = args.first()
        && let Some((name, _)) = first.known().split_once('=')
    {
        overrides.push((name.into(), Text::of_arg(name, &first.after(name.len() + 1))));
        args.split_off_first();
    }
    Some(Request { options, overrides, words: args })
}

pub(super) fn jobs(project: &Project<'_>, args: &[Arg]) -> Option<Vec<Job>> {
    if args.len() > MAX_WORDS {
        return None;
    }
    let Request { options, overrides, words } = request(args)?;
    let (mut start, mut words) = (project.folder.to_owned(), words.to_vec());
    // `just ops/deploy` looks for the justfile in `ops`.
    if let Some((folder, name)) = words.first().and_then(|it| it.as_word()?.rsplit_once('/')) {
        start = paths::join(&start, folder);
        let name = (!name.is_empty()).then(|| Arg::literal(name));
        words.splice(..1, name);
    }
    let file = match options.values(JustRole::File).next_back() {
        Some(file) => paths::join(&start, file.path()?),
        None => find(project, &start)?,
    };
    let folder = match options.values(JustRole::Folder).next_back() {
        Some(folder) => paths::join(&start, folder.path()?),
        None => file.parent()?.into(),
    };
    let start = JustStart {
        project,
        root: file.parent()?,
        overrides: &overrides,
        has_dependencies: !options.has(JustRole::NoDependencies),
    };
    let mut jobs = start.jobs(&file, folder, &words)?;
    let is_unsure = args.iter().any(|arg| arg.splits)
        || options.iter().filter_map(|it| it.value.as_ref()).any(is_open)
        || project.variable_names().any(|name| name.starts_with("JUST_"));
    jobs.iter_mut().for_each(|job| job.is_unsure |= is_unsure);
    Some(jobs)
}

fn find(project: &Project<'_>, start: &Path) -> Option<PathBuf> {
    let is_justfile = |name: &String| matches!(&*name.to_lowercase(), "justfile" | ".justfile");
    start.ancestors().find_map(|folder| {
        let listed = project.list(folder).into_iter().find(is_justfile);
        Some(folder.join(listed.as_deref().unwrap_or("justfile"))).filter(|it| project.exists(it))
    })
}

/// One start of just.
#[derive(Clone, Copy)]
struct JustStart<'a> {
    project: &'a Project<'a>,
    /// The folder of the first justfile.
    root: &'a Path,
    overrides: &'a [(String, Text)],
    has_dependencies: bool,
}

impl JustStart<'_> {
    fn jobs(self, file: &Path, folder: PathBuf, mut words: &[Arg]) -> Option<Vec<Job>> {
        let mut justfile = Justfile::default();
        justfile.read(self.project, file, 0)?;
        let mut run = RecipeRun::new(self, &justfile, folder);
        if words.is_empty() {
            let marked = justfile.recipes.iter().find(|it| it.attributes.contains_key("default"));
            let first = justfile.recipes.iter().find(|it| *it.place.file == *file);
            run.recipe(marked.or(first)?, Vec::new());
        }
        while let Some(name) = words.split_off_first() {
            let Some(name) = name.as_word() else { break };
            let (name, inner) = name.split_once("::").map_or((name, None), |(a, b)| (a, Some(b)));
            if let Some(files) = justfile.modules.get(name) {
                let file = files.iter().find(|file| self.project.exists(file))?;
                let words = [&Vec::from_iter(inner.map(Arg::literal)), words].concat();
                let inside = Self { overrides: &[], ..self };
                run.jobs
                    .extend(inside.jobs(file, file.parent()?.into(), &words).unwrap_or_default());
                break;
            }
            // just runs nothing if it does not know one of the names.
            let recipe = justfile.recipe(name)?;
            let takes_all = recipe.parameters.iter().any(|it| it.takes_rest);
            let count = if takes_all { words.len() } else { recipe.parameters.len() };
            let arguments = words.split_off(..count.min(words.len()))?;
            run.recipe(recipe, arguments.iter().map(|arg| Text::of_arg("argument", arg)).collect());
        }
        self.project.spend(0).then_some(run.jobs)
    }
}
