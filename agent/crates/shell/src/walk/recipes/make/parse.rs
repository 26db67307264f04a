//! Reads a Makefile line by line, as make does: rules, assignments, conditionals and includes.

use std::{borrow::Cow, path::Path, rc::Rc};

use super::{
    Make, MakeRule, RecipeLine, Text,
    expand::{find_outside, split_outside},
    variables::{self, MakeValue, Operator},
};
use crate::{Place, paths};

const MAX_FILES: usize = 64;
const MODIFIERS: [&str; 3] = ["override", "export", "private"];

/// Whether make reads a line.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum LineReach {
    Never,
    Unlikely,
    Likely,
    Surely,
}

impl LineReach {
    fn of(holds: bool, is_sure: bool) -> Self {
        match (holds, is_sure) {
            (true, true) => Self::Surely,
            (true, false) => Self::Likely,
            (false, false) => Self::Unlikely,
            (false, true) => Self::Never,
        }
    }

    fn opposite(self) -> Self {
        Self::of(self < Self::Likely, matches!(self, Self::Never | Self::Surely))
    }
}

/// An `ifeq` or the like that has not ended.
struct Conditional {
    /// Of the present branch.
    reach: LineReach,
    /// Of whatever branch comes next.
    rest: LineReach,
}

/// The lines of a file with their numbers. A continued line is one, and keeps its line breaks.
fn lines(text: &str) -> impl Iterator<Item = (usize, Cow<'_, str>)> {
    let mut physical = (1..).zip(text.lines());
    std::iter::from_fn(move || {
        let (number, first) = physical.next()?;
        let mut line = Cow::from(first);
        while (line.len() - line.trim_end_matches('\\').len()) % 2 == 1
            && let Some((_, next)) = physical.next()
        {
            line.to_mut().extend(["\n", next.strip_prefix('\t').unwrap_or(next)]);
        }
        Some((number, line))
    })
}

/// Outside a recipe, a continuation with the white space around it is one space.
fn unfolded(line: &str) -> Cow<'_, str> {
    if !line.contains('\n') {
        return line.into();
    }
    line.split("\\\n").map(str::trim).collect::<Vec<_>>().join(" ").into()
}

fn without_comment(line: &str) -> Cow<'_, str> {
    if !line.contains('#') {
        return line.into();
    }
    let Some((before, after)) = split_outside(line, b'#') else { return line.into() };
    let Some(before) = before.strip_suffix('\\') else { return before.into() };
    let (mut kept, mut rest) = (format!("{before}#"), after);
    while let Some((before, after)) = split_outside(rest, b'#') {
        let Some(before) = before.strip_suffix('\\') else { return (kept + before).into() };
        kept.extend([before, "#"]);
        rest = after;
    }
    (kept + rest).into()
}

fn first_word(line: &str) -> (&str, &str) {
    let line = line.trim_start();
    let (word, rest) = line.split_at(line.find([' ', '\t', '(']).unwrap_or(line.len()));
    (word, rest.trim_start())
}

/// The lines up to the `endef` that ends a `define`.
fn definition<'t>(lines: impl Iterator<Item = (usize, Cow<'t, str>)>) -> String {
    let mut depth = 1;
    let body = lines.take_while(|(_, line)| {
        let (word, _) = first_word(line);
        depth += i32::from(word == "define") - i32::from(word == "endef");
        depth > 0
    });
    body.map(|(_, line)| unfolded(&line).into_owned()).collect::<Vec<_>>().join("\n")
}

/// What follows `define`, with the modifiers before it.
fn defined(line: &str) -> Option<String> {
    let (before, after) = line.split_once("define ")?;
    before
        .split_whitespace()
        .all(|word| MODIFIERS.contains(&word))
        .then(|| [before, after].concat())
}

impl Make<'_> {
    pub(super) fn read_file(&mut self, name: &str) -> Option<()> {
        self.read_reached(name, LineReach::Surely)
    }

    fn read_reached(&mut self, name: &str, outer: LineReach) -> Option<()> {
        (self.included.len() < MAX_FILES).then_some(())?;
        self.included.push(name.into());
        let file: Rc<Path> = paths::join(&self.folder, name).into();
        let text = self.project.read(&file)?;
        self.define("MAKEFILE_LIST", Text::sure(self.included.join(" ")));
        // It can set any variable at any time, even from a recipe.
        self.all_unsteady |= text.contains("$(eval") || text.contains("${eval");
        let (mut open, mut rule) = (Vec::<Conditional>::new(), None);
        let mut lines = lines(&text);
        while let Some((number, line)) = lines.next() {
            self.place = Place { file: file.clone(), line: number };
            let reach = open.last().map_or(outer, |it| it.reach);
            if let Some(at) = rule
                && let Some(recipe) = line.strip_prefix(self.recipe_prefix())
            {
                self.add_line(at, recipe, reach);
                continue;
            }
            let whole = unfolded(&line);
            let line = without_comment(&whole);
            let line = line.trim_start();
            if line.is_empty() || self.conditional(line, &mut open, reach) {
                continue;
            }
            if let Some(head) = defined(line) {
                let body = definition(&mut lines);
                let (name, operator, _) = variables::split(&head).unwrap_or((&head, "=", ""));
                self.set(name, operator, &body, reach);
            } else if reach != LineReach::Never {
                rule = self.statement(line, &whole, reach);
            }
        }
        Some(())
    }

    fn recipe_prefix(&self) -> char {
        let prefix = match self.value(".RECIPEPREFIX") {
            Some(MakeValue::Deferred(text)) => text.chars().next(),
            Some(MakeValue::Expanded(text)) => text.likely().chars().next(),
            None => None,
        };
        prefix.unwrap_or('\t')
    }

    fn add_line(&mut self, rule: usize, text: &str, reach: LineReach) {
        if reach >= LineReach::Likely
            && let Some(rule) = self.rules.get_mut(rule)
        {
            let is_sure = reach == LineReach::Surely;
            rule.recipe.push(RecipeLine { text: text.into(), place: self.place.clone(), is_sure });
        }
    }

    /// Follows the line if it is part of a conditional, and says whether it is.
    fn conditional(&mut self, line: &str, open: &mut Vec<Conditional>, reach: LineReach) -> bool {
        let (before, test) = match first_word(line) {
            ("ifeq" | "ifneq" | "ifdef" | "ifndef", _) => (reach, line),
            ("else", test) => (open.pop().map_or(reach, |it| it.rest), test),
            ("endif", _) => return open.pop().is_some(),
            _ => return false,
        };
        let holds = match test.trim() {
            test if test.is_empty() || before == LineReach::Never => LineReach::Surely,
            test => self.test(test).unwrap_or(LineReach::Unlikely),
        };
        open.push(Conditional { reach: before.min(holds), rest: before.min(holds.opposite()) });
        true
    }

    fn test(&mut self, test: &str) -> Option<LineReach> {
        let (kind, rest) = first_word(test);
        if kind.ends_with("def") {
            let name = self.expand(rest);
            let (likely, jobs) = (name.likely(), self.jobs.len());
            let value = self.lookup(likely.trim());
            // make does not expand the value, so that `$(EMPTY)` counts as one.
            self.jobs.truncate(jobs);
            let is_set = match self.value(likely.trim()) {
                Some(MakeValue::Deferred(text)) => !text.is_empty(),
                _ => !value.likely().is_empty(),
            };
            return Some(LineReach::of(
                is_set == (kind == "ifdef"),
                name.is_sure() && value.is_sure(),
            ));
        }
        let (left, right) = match rest.strip_prefix('(') {
            Some(pair) => split_outside(pair.strip_suffix(')')?, b',')
                .map(|(left, right)| (left.trim_end(), right.trim_start()))?,
            None => {
                let (left, right) = rest.get(1..)?.split_once(rest.chars().next()?)?;
                (left, right.trim().trim_matches(['"', '\'']))
            }
        };
        let (left, right) = (self.expand(left), self.expand(right));
        let holds = (left.likely() == right.likely()) == (kind == "ifeq");
        Some(LineReach::of(holds, left.is_sure() && right.is_sure()))
    }

    /// Follows any other line. For a rule it gives the position to which recipe lines belong.
    fn statement(&mut self, line: &str, with_comment: &str, reach: LineReach) -> Option<usize> {
        if let Some((name, operator, value)) = variables::split(line) {
            self.set(name, operator, value, reach);
            return None;
        }
        match first_word(line) {
            ("include" | "-include" | "sinclude", files) => self.include(files, reach),
            ("export", names) => {
                for name in self.expand(names).likely().split_whitespace() {
                    *self.exported.entry(name.into()).or_default() |= reach == LineReach::Surely;
                }
            }
            ("unexport" | "undefine" | "override", names) => {
                let names = self.expand(names).likely();
                self.unsteady.extend(names.split_whitespace().map(str::to_owned));
            }
            _ if find_outside(line, b":").is_some() => return self.rule(line, with_comment, reach),
            // It may expand to a rule or an assignment.
            _ => self.all_unsteady |= !self.expand(line).code().trim().is_empty(),
        }
        None
    }

    fn set(&mut self, name: &str, operator: &str, value: &str, reach: LineReach) {
        if reach >= LineReach::Likely {
            let assignment = self.assignment_of(name, operator, value, reach == LineReach::Surely);
            self.assign(&assignment);
        } else if reach == LineReach::Unlikely {
            let assignment = self.assignment_of(name, "=", "", false);
            self.doubt(&assignment.name);
            if name.contains("override ") || self.project.variable(&assignment.name).is_some() {
                self.unsteady.insert(assignment.name);
            }
        }
    }

    fn include(&mut self, files: &str, reach: LineReach) {
        let files = self.expand(files);
        let likely = files.likely();
        // A compiler writes these, and they only list headers.
        let patterns: Vec<_> = likely.split_whitespace().filter(|it| !it.ends_with(".d")).collect();
        self.all_unsteady |= !files.is_sure() && (!patterns.is_empty() || likely.trim().is_empty());
        let reach = reach.min(LineReach::of(true, files.is_sure()));
        for pattern in patterns.into_iter().take(MAX_FILES) {
            let found = self.matching(pattern);
            self.all_unsteady |= found.is_none();
            let found = found.unwrap_or_default();
            // A rule may yet make it.
            self.included.extend(found.is_empty().then(|| pattern.into()));
            for file in found {
                self.all_unsteady |= self.read_reached(&file, reach).is_none();
            }
        }
    }

    fn rule(&mut self, line: &str, with_comment: &str, reach: LineReach) -> Option<usize> {
        let (targets, rest) = split_outside(line, b':')?;
        let has_two_colons = rest.starts_with(':');
        let rest = rest.trim_start_matches(':');
        let targets = self.expand(targets.trim_end_matches('&'));
        let is_sure = targets.is_sure() && reach == LineReach::Surely;
        let targets = targets.likely();
        let targets = targets.split_whitespace().map(|it| it.trim_start_matches("./"));
        let (head, has_recipe) = split_outside(rest, b';').map_or((rest, false), |it| (it.0, true));
        if variables::split(head).is_some() {
            let assignment = self.assignment(rest, is_sure)?;
            for target in targets {
                if !is_sure || target.contains('%') || assignment.operator != Operator::Set {
                    self.unsteady.insert(assignment.name.clone());
                }
                self.target_variables.entry(target.into()).or_default().push(assignment.clone());
            }
            return None;
        }
        let (pattern, prerequisites) = match split_outside(head, b':') {
            Some((pattern, rest)) => (Some(self.expand(pattern).likely().trim().into()), rest),
            None => (None, head),
        };
        let (prerequisites, at) = (self.expand(prerequisites).into(), self.rules.len());
        self.rules.push(MakeRule {
            prerequisites,
            pattern,
            recipe: Vec::new(),
            has_two_colons,
            is_sure,
        });
        for target in targets {
            if reach == LineReach::Unlikely {
                // Its recipe would replace an earlier one.
                self.unsteady.insert(format!("{target}:"));
            } else if target.contains('%') {
                self.patterns.push((target.into(), at));
            } else {
                self.targets.entry(target.into()).or_default().push(at);
                let may_lead = !target.starts_with('.') || target.contains('/');
                if may_lead && self.value(".DEFAULT_GOAL").is_none() {
                    self.define(".DEFAULT_GOAL", Text::sure(target).sure_if(is_sure, "goal"));
                }
            }
        }
        if has_recipe && let Some((_, recipe)) = split_outside(with_comment, b';') {
            self.add_line(at, recipe, reach);
        }
        Some(at)
    }
}
