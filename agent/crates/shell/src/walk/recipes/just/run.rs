//! Works out what the recipes of one justfile give to the shell.

use std::{collections::BTreeMap, path::PathBuf};

use super::{
    Job, JustStart, Text,
    expression::{self, Expression},
    parse::{Justfile, Recipe, Settings},
    tokens,
};
use crate::{Place, parser, paths, program_name, programs::is_shell};

const MAX_DEPTH: usize = 64;
/// What a recipe or an expression costs besides its text.
const WORK: usize = 64;

/// A recipe's parameters with their values.
type Bound = [(String, Text)];

pub(super) struct RecipeRun<'a> {
    start: JustStart<'a>,
    file: &'a Justfile,
    folder: PathBuf,
    values: BTreeMap<String, Text>,
    /// Each recipe runs once with the same arguments.
    done: Vec<(&'a str, Vec<Text>)>,
    depth: usize,
    pub jobs: Vec<Job>,
}

fn first_string<'s>(settings: &'s Settings, name: &str) -> Option<&'s str> {
    tokens::strings(settings.get(name)?).next()
}

impl<'a> RecipeRun<'a> {
    pub(super) fn new(start: JustStart<'a>, file: &'a Justfile, folder: PathBuf) -> Self {
        let folder =
            paths::join(&folder, first_string(&file.settings, "working-directory").unwrap_or(""));
        let values = start.overrides.iter().cloned().collect();
        let (done, jobs) = (Vec::new(), Vec::new());
        let mut run = Self { start, file, folder, values, done, depth: 0, jobs };
        // just runs the backticks of every variable before any recipe.
        if !file.is_on("lazy") {
            file.variables.keys().for_each(|name| drop(run.variable(name)));
        }
        run
    }

    pub(super) fn recipe(&mut self, recipe: &'a Recipe, arguments: Vec<Text>) {
        let key = (recipe.name.as_str(), arguments);
        let work = WORK + self.done.len();
        if self.depth > MAX_DEPTH || !self.start.project.spend(work) || self.done.contains(&key) {
            return;
        }
        let bound = self.bind(recipe, &key.1);
        self.done.push(key.clone());
        self.depth += 1;
        let dependencies =
            if self.start.has_dependencies { recipe.dependencies.as_slice() } else { &[] };
        for (name, arguments) in dependencies {
            let values = arguments.iter().map(|it| self.value(it, &bound, &recipe.place)).collect();
            if let Some(dependency) = self.file.recipe(name) {
                self.recipe(dependency, values);
            }
        }
        self.depth -= 1;
        let model = self.model(recipe, &bound, &key.1);
        self.body(recipe, &bound, &model);
    }

    fn bind(&mut self, recipe: &Recipe, mut arguments: &[Text]) -> Vec<(String, Text)> {
        let mut bound = Vec::new();
        for parameter in &recipe.parameters {
            let count = if parameter.takes_rest { arguments.len() } else { 1 };
            let value = match (arguments.split_off(..count), &parameter.default) {
                (None | Some([]), Some(default)) => self.value(default, &bound, &recipe.place),
                (given, _) => Text::join(given.unwrap_or_default(), " "),
            };
            // `[arg(…)]` can turn a parameter into an option.
            let value = value.sure_if(!recipe.attributes.contains_key("arg"), &parameter.name);
            bound.push((parameter.name.clone(), value));
        }
        bound
    }

    /// A job with all that the lines of a recipe have in common.
    fn model(&mut self, recipe: &Recipe, bound: &Bound, arguments: &[Text]) -> Job {
        let (file, has) = (self.file, |name| recipe.attributes.contains_key(name));
        let folder = match first_string(&recipe.attributes, "working-directory") {
            _ if has("no-cd") => self.start.project.folder.into(),
            inner => paths::join(&self.folder, inner.unwrap_or("")),
        };
        let mut job = Job::new(Text::default(), recipe.place.clone(), &folder);
        job.shell = program_name(first_string(&file.settings, "shell").unwrap_or("sh"));
        let exports_all = file.is_on("export");
        for (name, _) in file.variables.iter().filter(|it| exports_all || it.1.is_exported) {
            job.environment.push((name.clone(), self.variable(name)));
        }
        let parameters = recipe.parameters.iter().zip(bound);
        let exported = parameters.filter(|(it, _)| exports_all || it.is_exported);
        job.environment.extend(exported.map(|(_, pair)| pair.clone()));
        if has("env") || self.changes_environment() {
            let inherited =
                self.start.project.variable_names().map(|it| (it.into(), Text::unknown(it)));
            job.environment.splice(..0, inherited);
            for (name, value) in &mut job.environment {
                *value = value.clone().sure_if(false, name);
            }
        }
        if has("positional-arguments") || file.is_on("positional-arguments") {
            let defaults = bound.iter().skip(arguments.len()).map(|(_, value)| value.clone());
            job.parameters = [&[Text::sure(&recipe.name)], arguments].concat();
            job.parameters.extend(defaults);
        }
        job
    }

    /// Otherwise a `.env` file only adds to what the line has set.
    fn changes_environment(&self) -> bool {
        self.file.is_on("dotenv-override") || self.file.is_on("unexport")
    }

    fn body(&mut self, recipe: &Recipe, bound: &Bound, model: &Job) {
        let place =
            |index: usize| Place { line: recipe.place.line + 1 + index, ..recipe.place.clone() };
        let first = recipe.body.iter().find(|line| !line.trim().is_empty());
        let interpreter = match first.filter(|line| line.starts_with("#!")) {
            Some(line) => Some(parser::interpreter(line).unwrap_or_default()),
            None if recipe.attributes.contains_key("script") => {
                first_string(&recipe.attributes, "script")
                    .or(first_string(&self.file.settings, "script-interpreter"))
                    .or(Some("sh"))
            }
            None => None,
        };
        if let Some(shell) = interpreter.map(program_name) {
            if is_shell(&shell) {
                let code = self.filled(&recipe.body.join("\n"), bound, &place(0));
                self.jobs.push(Job {
                    code,
                    shell,
                    place: place(0),
                    counts_lines: true,
                    ..model.clone()
                });
            }
            return;
        }
        let body = if is_shell(&model.shell) { recipe.body.as_slice() } else { &[] };
        let mut lines = body.iter().enumerate();
        while let Some((index, line)) = lines.next() {
            let mut line = line.trim_start_matches(['@', '-']).to_owned();
            while line.ends_with('\\')
                && let Some((_, next)) = lines.next()
            {
                line.pop();
                line.push_str(next.trim_start());
            }
            if !line.trim().is_empty() {
                let code = self.filled(&line, bound, &place(index));
                self.jobs.push(Job { code, place: place(index), ..model.clone() });
            }
        }
    }

    /// The text with a value for each `{{…}}`.
    fn filled(&mut self, mut text: &str, bound: &Bound, place: &Place) -> Text {
        let mut filled = Text::default();
        while let Some((before, rest)) = text.split_once("{{") {
            filled.push(before);
            text = rest;
            if let Some(rest) = text.strip_prefix("{{") {
                filled.push("{{");
                text = rest;
                continue;
            }
            let tokens = tokens::take(&mut text, "}}").unwrap_or_default();
            let mut rest = tokens.as_slice();
            let parsed = match expression::parse(&mut rest) {
                Some(parsed) if rest.is_empty() => parsed,
                _ => Expression::Unknown,
            };
            filled.append(&self.value(&parsed, bound, place));
        }
        filled.push(text);
        filled
    }

    fn variable(&mut self, name: &str) -> Text {
        if let Some(value) = self.values.get(name) {
            return value.clone();
        }
        let Some(variable) = self.file.variables.get(name) else { return Text::unknown(name) };
        self.values.insert(name.into(), Text::unknown(name));
        let value = self.value(&variable.value, &[], &variable.place);
        self.values.insert(name.into(), value.clone());
        value
    }

    fn value(&mut self, expression: &Expression, bound: &Bound, place: &Place) -> Text {
        if self.depth > MAX_DEPTH || !self.start.project.spend(WORK) {
            return Text::unknown("");
        }
        self.depth += 1;
        let value = match expression {
            Expression::Quoted(text) => Text::sure(text),
            Expression::Variable(name) => match bound.iter().find(|(own, _)| own == name) {
                Some((_, value)) => value.clone(),
                None => self.variable(name),
            },
            Expression::Command(code) => {
                self.jobs.push(Job::new(Text::sure(code), place.clone(), &self.folder));
                Text::unknown("output")
            }
            Expression::Call(name, arguments) => {
                let values: Vec<_> =
                    arguments.iter().map(|it| self.value(it, bound, place)).collect();
                self.call(name, &values).unwrap_or_else(|| Text::unknown(name))
            }
            Expression::Joined(parts) => {
                let parts: Vec<_> = parts.iter().map(|it| self.value(it, bound, place)).collect();
                Text::join(&parts, "")
            }
            Expression::IfEqual(parts) => {
                let [left, right, then, otherwise] = &**parts;
                let (left, right) =
                    (self.value(left, bound, place), self.value(right, bound, place));
                let branch = if left.likely() == right.likely() { then } else { otherwise };
                self.value(branch, bound, place)
                    .sure_if(left.is_sure() && right.is_sure(), "choice")
            }
            Expression::Unknown => Text::unknown(""),
        };
        self.depth -= 1;
        if self.start.project.spend(value.size()) { value } else { Text::unknown("") }
    }

    fn call(&self, function: &str, arguments: &[Text]) -> Option<Text> {
        let project = self.start.project;
        Some(match (function, arguments) {
            ("env" | "env_var" | "env_var_or_default", [name, default @ ..]) => {
                let likely = name.likely();
                let is_sure = name.is_sure() && !self.changes_environment();
                match project.variable(&likely) {
                    Some(value) => value.sure_if(is_sure, &likely),
                    None => default
                        .first()
                        .map_or(Text::unknown(&likely), |it| Text::guess(&likely, it.likely())),
                }
            }
            ("quote", [text]) => {
                let quoted = format!("'{}'", text.likely().replace('\'', r"'\''"));
                Text::sure(quoted).sure_if(text.is_sure(), function)
            }
            ("justfile_directory" | "justfile_dir", []) => Text::sure(self.start.root.to_str()?),
            ("invocation_directory" | "invocation_dir", []) => Text::sure(project.folder.to_str()?),
            ("just_executable", []) => Text::sure("just"),
            _ => return None,
        })
    }
}
