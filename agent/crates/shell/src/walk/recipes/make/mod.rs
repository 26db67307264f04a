//! GNU make: from its arguments and Makefiles to the recipes that it would run.

mod expand;
mod functions;
mod parse;
mod targets;
mod variables;

use std::{
    collections::{HashMap, HashSet},
    path::PathBuf,
    rc::Rc,
};

use variables::{MakeAssignment, MakeVariable, Rank};

use super::{Job, Project, Text, project::is_open};
use crate::{
    Arg, Place,
    options::{Grammar, Roles, flags, joined, valued},
    paths,
};

const NAMES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
/// With one of these in its environment, make takes more options or reads more files.
const MORE_INPUT: [&str; 2] = ["GNUMAKEFLAGS", "MAKEFILES"];

#[derive(Clone, Copy, PartialEq)]
enum MakeRole {
    Folder,
    File,
    IncludeFolder,
    EnvironmentWins,
    Eval,
    Always,
    RunsNothing,
    Other,
}

const OPTIONS: Grammar<'_, MakeRole> = Grammar::getopt(&[
    valued(MakeRole::Folder, &["-C", "--directory"]),
    valued(MakeRole::File, &["-f", "--file", "--makefile"]),
    valued(MakeRole::IncludeFolder, &["-I", "--include-dir"]),
    flags(MakeRole::EnvironmentWins, &["-e", "--environment-overrides"]),
    valued(MakeRole::Eval, &["-E", "--eval"]),
    flags(MakeRole::Always, &["-B", "--always-make"]),
    flags(
        MakeRole::RunsNothing,
        &[
            "-n", "--just-print", "--dry-run", "--recon", "-q", "--question", "-t", "--touch",
            "-h", "--help", "-v", "--version",
        ],
    ),
    valued(
        MakeRole::Other,
        &["-o", "--old-file", "--assume-old", "-W", "--what-if", "--new-file", "--assume-new"],
    ),
    joined(MakeRole::Other, &["-j", "--jobs", "-l", "--load-average", "-O", "--output-sync"]),
]);

/// One start of make.
struct Make<'a> {
    project: &'a Project<'a>,
    folder: PathBuf,
    variables: HashMap<String, MakeVariable>,
    /// Names that may have another value than the one that we hold.
    unsteady: HashSet<String>,
    /// That is so for every name, because of text that we could not read.
    all_unsteady: bool,
    environment_wins: bool,
    /// The names that recipes find in their environment, and whether that is sure.
    exported: HashMap<String, bool>,
    /// `$@`, `$1` and the like, innermost last.
    locals: Vec<(String, Text)>,
    depth: usize,
    rules: Vec<MakeRule>,
    /// The positions of each target's rules.
    targets: HashMap<String, Vec<usize>>,
    /// Likewise for the targets with a `%`.
    patterns: Vec<(String, usize)>,
    target_variables: HashMap<String, Vec<MakeAssignment>>,
    included: Vec<String>,
    /// The line that is being read.
    place: Place,
    jobs: Vec<Job>,
}

struct MakeRule {
    prerequisites: Rc<Text>,
    /// The middle of `targets: pattern: prerequisites`.
    pattern: Option<String>,
    recipe: Vec<RecipeLine>,
    has_two_colons: bool,
    is_sure: bool,
}

#[derive(Clone)]
struct RecipeLine {
    text: String,
    place: Place,
    is_sure: bool,
}

pub(super) fn jobs(project: &Project<'_>, args: &[Arg]) -> Option<Vec<Job>> {
    let inherited = project.variable("MAKEFLAGS").unwrap_or_default();
    let given = [&flag_words(&inherited.likely())?, args].concat();
    let is_unsure =
        args.iter().any(is_open) || MORE_INPUT.iter().any(|name| project.variable(name).is_some());
    let given = OPTIONS.permuted(&given);
    (!given.has(MakeRole::RunsNothing)).then_some(())?;
    let mut folder = project.folder.to_owned();
    for next in given.values(MakeRole::Folder) {
        folder = paths::join(&folder, next.path()?);
    }
    let mut files: Vec<_> = given.values(MakeRole::File).map(Arg::path).collect::<Option<_>>()?;
    if files.is_empty() {
        files.push(NAMES.into_iter().find(|name| project.exists(&folder.join(name)))?);
    }

    let mut make = Make::new(project, folder);
    make.environment_wins = given.has(MakeRole::EnvironmentWins);
    make.all_unsteady = given.has(MakeRole::Eval) || given.has(MakeRole::IncludeFolder);
    let (goals, mut handed_on) = make.take_operands(&given.operands);
    for file in files {
        make.read_file(file)?;
    }
    make.doubt_remade_files();
    if make.environment_wins {
        handed_on.push(Text::sure("-e"));
    }
    let mut jobs = make.run(goals, given.has(MakeRole::Always))?;
    let handed_on = Text::join(&handed_on, " ").sure_if(make.hands_on_as_given(), "MAKEFLAGS");
    for job in &mut jobs {
        job.is_unsure |= is_unsure || !inherited.is_sure();
        if handed_on != Text::default() {
            job.environment.push(("MAKEFLAGS".into(), handed_on.clone()));
        }
    }
    Some(jobs)
}

/// The arguments that `MAKEFLAGS` stands for. Its first word needs no dash.
fn flag_words(flags: &str) -> Option<Vec<Arg>> {
    let mut words = shlex::split(flags)?;
    if let Some(first) = words.first_mut().filter(|it| !it.starts_with('-') && !it.contains('=')) {
        first.insert(0, '-');
    }
    Some(words.into_iter().filter(|word| word != "--").map(Arg::literal).collect())
}

impl<'a> Make<'a> {
    fn new(project: &'a Project<'a>, folder: PathBuf) -> Self {
        Self {
            project,
            place: Place { file: folder.as_path().into(), line: 0 },
            folder,
            variables: HashMap::new(),
            unsteady: HashSet::new(),
            all_unsteady: false,
            environment_wins: false,
            exported: HashMap::new(),
            locals: Vec::new(),
            depth: 0,
            rules: Vec::new(),
            targets: HashMap::new(),
            patterns: Vec::new(),
            target_variables: HashMap::new(),
            included: Vec::new(),
            jobs: Vec::new(),
        }
    }

    /// Sets the command line's variables. Gives its goals, and the words that hand those variables
    /// on to an inner make.
    fn take_operands(&mut self, operands: &[Arg]) -> (Vec<String>, Vec<Text>) {
        let (mut goals, mut handed_on) = (Vec::new(), Vec::new());
        for operand in operands {
            let text = operand.path().unwrap_or(operand.known());
            let is_sure = operand.is_literal();
            if let Some(assignment) = self.assignment(text, is_sure) {
                self.exported.insert(assignment.name.clone(), true);
                self.assign(&MakeAssignment { rank: Rank::CommandLine, ..assignment });
                let quoted = shlex::try_quote(text).unwrap_or_default();
                handed_on.push(Text::sure(quoted).sure_if(is_sure, "MAKEFLAGS"));
            } else if text.parse::<f32>().is_err() {
                // A number is the value of `-j` or `-l`.
                goals.extend(text.split_whitespace().map(str::to_owned));
            }
        }
        self.define("MAKECMDGOALS", Text::sure(goals.join(" ")));
        (goals, handed_on)
    }

    fn hands_on_as_given(&self) -> bool {
        !self.variables.contains_key("MAKEOVERRIDES") && !self.exported.contains_key("MAKEFLAGS")
    }

    /// make brings its own files up to date first, and then reads them again.
    fn doubt_remade_files(&mut self) {
        let has_recipe = |at: &usize| self.rules.get(*at).is_some_and(|it| !it.recipe.is_empty());
        self.all_unsteady |= self.included.iter().any(|file| {
            let fits = |pattern: &str| pattern != "%" && functions::stem(pattern, file).is_some();
            self.targets.get(file).is_some_and(|rules| rules.iter().any(has_recipe))
                || self.patterns.iter().any(|(pattern, at)| fits(pattern) && has_recipe(at))
        });
    }
}
