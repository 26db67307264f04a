//! Reads a justfile and its imports.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    rc::Rc,
};

use super::{
    Project,
    expression::{self, Expression},
    tokens::{self, JustToken, skip},
};
use crate::{Place, paths};

const MAX_IMPORTS: usize = 8;
const SYSTEMS: [&str; 5] = ["linux", "macos", "windows", "unix", "openbsd"];

/// Settings or attributes, each with the tokens of its value.
pub(super) type Settings = BTreeMap<String, Vec<JustToken>>;

#[derive(Default)]
pub(super) struct Justfile {
    pub settings: Settings,
    pub variables: BTreeMap<String, JustVariable>,
    pub recipes: Vec<Recipe>,
    pub aliases: BTreeMap<String, String>,
    /// For each module, the files in which it may be.
    pub modules: BTreeMap<String, Vec<PathBuf>>,
}

pub(super) struct JustVariable {
    pub value: Expression,
    pub is_exported: bool,
    pub place: Place,
}

pub(super) struct Recipe {
    pub name: String,
    pub attributes: Settings,
    pub parameters: Vec<Parameter>,
    pub dependencies: Vec<(String, Vec<Expression>)>,
    /// The lines below its head, without their indent.
    pub body: Vec<String>,
    pub place: Place,
}

pub(super) struct Parameter {
    pub name: String,
    pub default: Option<Expression>,
    pub takes_rest: bool,
    pub is_exported: bool,
}

impl Justfile {
    /// The recipe of this name. Of several, the last one wins.
    pub(super) fn recipe(&self, name: &str) -> Option<&Recipe> {
        let name = self.aliases.get(name).map_or(name, String::as_str);
        self.recipes.iter().rfind(|recipe| recipe.name == name)
    }

    pub(super) fn is_on(&self, setting: &str) -> bool {
        self.settings.get(setting).is_some_and(|it| !it.contains(&JustToken::Name("false".into())))
    }

    /// Adds a file. Its own items win over those that it imports.
    pub(super) fn read(&mut self, project: &Project<'_>, file: &Path, depth: usize) -> Option<()> {
        let whole = project.read(file)?;
        if depth >= MAX_IMPORTS {
            return None;
        }
        let (file, folder): (Rc<Path>, _) = (file.into(), file.parent()?);
        let (mut text, mut line) = (&*whole, 1);
        let (mut own, mut attributes) = (Self::default(), Settings::new());
        while !text.is_empty() {
            let (start, place) = (text, Place { file: file.clone(), line });
            let all = tokens::take(&mut text, "\n")?;
            let lines_to = |rest: &str| start.get(..start.len() - rest.len()).map(count_lines);
            let mut rest = all.as_slice();
            let has_colon = all.contains(&JustToken::Mark(":"));
            match rest {
                [] => {}
                [JustToken::Mark("["), inner @ .., JustToken::Mark("]")] => {
                    add_attributes(inner, &mut attributes);
                }
                _ if has_colon => {
                    let place = Place { line: line + lines_to(text)?.saturating_sub(1), ..place };
                    let recipe = recipe(rest, std::mem::take(&mut attributes), &mut text, place)?;
                    own.recipes.extend(is_for_this_system(&recipe.attributes).then_some(recipe));
                }
                [JustToken::Name(word), ..]
                    if word == "import" && !all.contains(&JustToken::Mark(":=")) =>
                {
                    let path = paths::join(folder, tokens::strings(rest).next()?);
                    if project.exists(&path) || !all.contains(&JustToken::Mark("?")) {
                        self.read(project, &path, depth + 1)?;
                    }
                }
                _ => {
                    attributes.clear();
                    own.statement(tokens::name(&mut rest)?, rest, place)?;
                }
            }
            line += lines_to(text)?;
        }
        self.settings.extend(own.settings);
        self.variables.extend(own.variables);
        self.recipes.extend(own.recipes);
        self.aliases.extend(own.aliases);
        self.modules.extend(own.modules);
        Some(())
    }

    fn statement(&mut self, word: &str, mut rest: &[JustToken], place: Place) -> Option<()> {
        skip(&mut rest, "?");
        let (keyword, name) = tokens::name(&mut rest).map_or(("", word), |name| (word, name));
        skip(&mut rest, ":=");
        match keyword {
            "set" => drop(self.settings.insert(name.into(), rest.into())),
            "alias" => drop(self.aliases.insert(name.into(), tokens::name(&mut rest)?.into())),
            "mod" => {
                let base =
                    paths::join(place.file.parent()?, tokens::strings(rest).next().unwrap_or(name));
                let mut files = vec![base.with_extension("just")];
                files.extend(["mod.just", "justfile", ".justfile"].map(|it| base.join(it)));
                files.push(base);
                self.modules.insert(name.into(), files);
            }
            "unexport" => drop(self.settings.insert(keyword.into(), Vec::new())),
            _ => {
                let value = match expression::parse(&mut rest) {
                    Some(value) if rest.is_empty() => value,
                    _ => Expression::Unknown,
                };
                let is_exported = keyword == "export";
                self.variables.insert(name.into(), JustVariable { value, is_exported, place });
            }
        }
        Some(())
    }
}

fn count_lines(text: &str) -> usize {
    text.matches('\n').count()
}

fn add_attributes(tokens: &[JustToken], attributes: &mut Settings) {
    let mut last = None;
    for token in tokens {
        match (token, last) {
            (JustToken::Name(name), _) => {
                attributes.entry(name.clone()).or_default();
                last = Some(name);
            }
            (_, Some(name)) => attributes.entry(name.clone()).or_default().push(token.clone()),
            _ => {}
        }
    }
}

fn is_for_this_system(attributes: &Settings) -> bool {
    use std::env::consts::{FAMILY, OS};
    let mut named = SYSTEMS.into_iter().filter(|it| attributes.contains_key(*it)).peekable();
    named.peek().is_none() || named.any(|system| system == OS || system == FAMILY)
}

fn recipe(
    mut head: &[JustToken],
    attributes: Settings,
    text: &mut &str,
    place: Place,
) -> Option<Recipe> {
    let head = &mut head;
    skip(head, "@");
    let name = tokens::name(head)?.into();
    let mut parameters = Vec::new();
    while !skip(head, ":") {
        let (takes_rest, is_exported) = (skip(head, "+") || skip(head, "*"), skip(head, "$"));
        let name = tokens::name(head)?.into();
        let default = if skip(head, "=") { Some(expression::parse_value(head)?) } else { None };
        parameters.push(Parameter { name, default, takes_rest, is_exported });
    }
    let mut dependencies = Vec::new();
    while !head.is_empty() {
        skip(head, "&&");
        let has_arguments = skip(head, "(");
        let (mut name, mut arguments) = (tokens::name(head)?.to_owned(), Vec::new());
        while skip(head, "::") {
            name.extend(["::", tokens::name(head)?]);
        }
        while has_arguments && !skip(head, ")") {
            arguments.push(expression::parse(head)?);
        }
        dependencies.push((name, arguments));
    }
    Some(Recipe { name, attributes, parameters, dependencies, body: body(text), place })
}

fn body(text: &mut &str) -> Vec<String> {
    let (mut lines, mut indent) = (Vec::new(), None);
    while text.starts_with([' ', '\t', '\n']) {
        let (line, rest) = text.split_once('\n').unwrap_or((text, ""));
        if !line.trim().is_empty() {
            indent.get_or_insert(line.len() - line.trim_start().len());
        }
        lines.push(line.get(indent.unwrap_or(line.len())..).unwrap_or_default().into());
        *text = rest;
    }
    lines
}
