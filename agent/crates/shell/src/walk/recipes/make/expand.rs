//! Expands `$(…)` in a Makefile's text.

use super::{Job, Make, Text, functions};
use crate::walk::recipes::leads;

const MAX_DEPTH: usize = 48;
/// What one expansion costs besides its text.
const WORK: usize = 16;

/// Where the first of these bytes stands outside any `$(…)`.
pub(super) fn find_outside(text: &str, wanted: &[u8]) -> Option<usize> {
    let (mut depth, mut previous) = (0_usize, 0);
    text.bytes().position(|byte| {
        let is_found = depth == 0 && wanted.contains(&byte);
        match byte {
            b'(' | b'{' if depth > 0 || previous == b'$' => depth += 1,
            b')' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        previous = byte;
        is_found
    })
}

pub(super) fn split_outside(text: &str, mark: u8) -> Option<(&str, &str)> {
    let (before, rest) = text.split_at(find_outside(text, &[mark])?);
    Some((before, rest.get(1..)?))
}

/// What stands in the reference that follows a `$`, and the text after it.
fn reference(text: &str) -> Option<(&str, &str)> {
    let (open, close) = match text.chars().next()? {
        '(' => (b'(', b')'),
        '{' => (b'{', b'}'),
        letter => return Some(text.split_at(letter.len_utf8())),
    };
    let mut depth = 0;
    let end = text.bytes().position(|byte| {
        depth += i32::from(byte == open) - i32::from(byte == close);
        depth == 0
    })?;
    Some((text.get(1..end)?, text.get(end + 1..)?))
}

/// A function's arguments. The last one takes all further commas.
fn arguments(text: &str, most: usize) -> Vec<&str> {
    let mut depth = 0;
    let parts = text.splitn(most, |c| {
        depth += i32::from(matches!(c, '(' | '{')) - i32::from(matches!(c, ')' | '}'));
        c == ',' && depth == 0
    });
    parts.collect()
}

impl Make<'_> {
    pub(super) fn expand(&mut self, mut text: &str) -> Text {
        let mut expanded = Text::default();
        while let Some((before, rest)) = text.split_once('$') {
            expanded.push(before);
            let (inner, after) = reference(rest).unwrap_or(("", ""));
            text = after;
            if inner == "$" {
                expanded.push("$");
            } else if self.depth < MAX_DEPTH && self.project.spend(WORK + inner.len()) {
                self.depth += 1;
                let value = self.referred(inner);
                self.depth -= 1;
                self.project.spend(value.size());
                expanded.append(&value);
            } else {
                expanded.append(&Text::unknown(""));
            }
        }
        expanded.push(text);
        expanded
    }

    fn referred(&mut self, inner: &str) -> Text {
        let is_function = |name: &str| name.bytes().all(|it| it.is_ascii_lowercase() || it == b'-');
        if let Some((name, rest)) = inner.split_once([' ', '\t']).filter(|it| is_function(it.0)) {
            return self.function(name, rest.trim_start());
        }
        let written = self.expand(inner);
        let name = written.likely();
        let change = name.split_once(':').and_then(|(name, it)| Some((name, it.split_once('=')?)));
        let Some((name, (from, to))) = change else {
            return self.lookup(&name).sure_if(written.is_sure(), &name);
        };
        let value = self.lookup(name);
        let start = if from.contains('%') { "" } else { "%" };
        let (from, to) = (format!("{start}{from}"), format!("{start}{to}"));
        let changed = functions::replace_pattern(&from, &to, &value.likely());
        Text::sure(changed).sure_if(written.is_sure() && value.is_sure(), name)
    }

    fn function(&mut self, name: &str, rest: &str) -> Text {
        match (name, arguments(rest, 3).as_slice()) {
            ("shell", _) => self.shell(rest),
            ("info" | "warning" | "error" | "eval", _) => Text::default(),
            ("call", _) => self.call(&arguments(rest, usize::MAX)),
            ("foreach", [variable, list, body]) => self.for_each(variable.trim(), list, body),
            ("if", [condition, branches @ ..]) => {
                let condition = self.expand(condition.trim());
                let branch = branches.get(usize::from(condition.likely().is_empty()));
                self.expand(branch.unwrap_or(&"")).sure_if(condition.is_sure(), name)
            }
            ("or" | "and", _) => {
                let (mut last, mut is_sure) = (Text::default(), true);
                for argument in arguments(rest, usize::MAX) {
                    last = self.expand(argument.trim());
                    is_sure &= last.is_sure();
                    if last.likely().is_empty() == (name == "and") {
                        break;
                    }
                }
                last.sure_if(is_sure, name)
            }
            _ => {
                let written = arguments(rest, functions::arity(name));
                let values: Vec<_> = written.iter().map(|it| self.expand(it)).collect();
                let likely: Vec<_> = values.iter().map(Text::likely).collect();
                let likely: Vec<_> = likely.iter().map(String::as_str).collect();
                // A short text can be replaced by a long one many times.
                let most = likely
                    .iter()
                    .rev()
                    .take(2)
                    .fold(1_usize, |all, it| all.saturating_mul(it.len().max(1)));
                if most > 1 << 24 {
                    return Text::unknown(name);
                }
                match self.on_files(name, &likely).or_else(|| functions::apply(name, &likely)) {
                    Some(value) => {
                        Text::sure(value).sure_if(values.iter().all(Text::is_sure), name)
                    }
                    None => Text::unknown(name),
                }
            }
        }
    }

    /// The command runs as the text is expanded, and we cannot know what it prints.
    pub(super) fn shell(&mut self, command: &str) -> Text {
        let code = self.expand(command);
        let likely = code.likely();
        if leads::words(&likely).any(leads::is_lead) {
            self.jobs.push(Job::new(code, self.place.clone(), &self.folder));
        }
        match likely.trim() {
            "pwd" => Text::guess("shell", crate::paths::in_bash(&self.folder)),
            _ => Text::unknown("shell"),
        }
    }

    fn call(&mut self, arguments: &[&str]) -> Text {
        let values: Vec<_> = arguments.iter().map(|it| self.expand(it)).collect();
        let Some(name) = values.first().cloned() else { return Text::default() };
        let outer = self.locals.len();
        // The empty ones hide the further arguments of an outer call.
        let count = values.len().max(10);
        let values = values.into_iter().chain(std::iter::repeat(Text::default())).take(count);
        self.locals.extend(values.enumerate().map(|(at, value)| (at.to_string(), value)));
        let value = self.lookup(name.likely().trim());
        self.locals.truncate(outer);
        value.sure_if(name.is_sure(), "call")
    }

    fn for_each(&mut self, variable: &str, list: &str, body: &str) -> Text {
        let list = self.expand(list);
        let mut results = Vec::new();
        for word in list.likely().split_whitespace() {
            if !self.project.spend(WORK + body.len()) {
                break;
            }
            self.locals.push((variable.into(), Text::sure(word)));
            results.push(self.expand(body));
            self.locals.pop();
        }
        Text::join(&results, " ").sure_if(list.is_sure(), "foreach")
    }
}
