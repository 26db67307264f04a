//! Whether a command's arguments fit one row.

use super::{
    CONTENT, NOT_LISTED,
    row::{Harmless, Operands, Read, Role, Source, Syntax},
};
use crate::{
    options::{Given, Grammar, Options, Parsed, Roles, Takes, flags},
    shell::Arg,
};

const ABOUT_ITSELF: Options<Role> = flags(Role::Plain, &["--help", "--version"]);

/// Where a command stands in its remote line.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub piped: bool,
    /// The line starts by changing to a folder of logs, and stays there.
    pub among_logs: bool,
}

/// A command's arguments, split at the last of a row's subcommands.
pub(super) struct Subcommand<'a> {
    pub verbs: Vec<&'a str>,
    /// The options that stand before a subcommand.
    options: Vec<Given<Role>>,
    rest: &'a [Arg],
}

impl Read {
    /// `None` when the row is about another subcommand.
    pub(super) fn subcommand<'a>(&self, args: &'a [Arg]) -> Option<Subcommand<'a>> {
        let mut found = Subcommand { verbs: Vec::new(), options: Vec::new(), rest: args };
        for verb in self.verbs {
            let (options, rest) = match self.syntax {
                Syntax::WholeWords => leading_words(verb.before, found.rest),
                Syntax::Getopt | Syntax::Leading => {
                    let leading = Grammar::exact(verb.before).leading(found.rest);
                    (leading.options, leading.rest)
                }
            };
            // An unknown option could take the subcommand for its value, and a glob could add one.
            let mut passed = found.rest.iter().take(found.rest.len() - rest.len());
            if options.iter().any(|option| option.role.is_none()) || passed.any(|arg| arg.glob) {
                return None;
            }
            found.options.extend(options);
            found.rest = match rest.split_first() {
                Some((name, rest)) if verb.names.contains(&name.text.as_str()) => {
                    found.verbs.push(&name.text);
                    rest
                }
                None if verb.optional => rest,
                _ => return None,
            };
        }
        Some(found)
    }

    pub(super) fn accepts(&self, found: &Subcommand<'_>, position: Position) -> Result<(), String> {
        let mut parsed = self.parse(found.rest);
        if let Harmless::Listed(list) = self.harmless {
            parsed.options.splice(0..0, found.options.iter().cloned());
            parsed.options.iter().try_for_each(harmless)?;
            self.check_globs(found.rest, &parsed)?;
            self.check_dashes(&parsed)?;
            if list.iter().any(|group| group.role == Role::Needed) && !parsed.has(Role::Needed) {
                return Err(NOT_LISTED.into());
            }
        }
        self.check_operands(&parsed, position)?;
        require(self.condition.is_none_or(|holds| holds(&parsed)), NOT_LISTED)
    }

    fn parse(&self, args: &[Arg]) -> Parsed<Role> {
        let list = match self.harmless {
            Harmless::All => Vec::new(),
            Harmless::Listed(list) => [list, &[ABOUT_ITSELF]].concat(),
        };
        // An abbreviation stays unknown: the program may have another option of just that name.
        let grammar = Grammar::exact(&list);
        match self.syntax {
            Syntax::Getopt => grammar.permuted(args),
            Syntax::Leading => {
                let leading = grammar.leading(args);
                Parsed { options: leading.options, operands: leading.rest.to_vec() }
            }
            Syntax::WholeWords => whole_words(&list, args),
        }
    }

    /// The remote shell replaces a glob by names that we cannot see.
    fn check_globs(&self, args: &[Arg], parsed: &Parsed<Role>) -> Result<(), String> {
        let is_joined_value = |arg: &Arg| arg.text.starts_with("--") && arg.text.contains('=');
        let globs: Vec<_> = args.iter().filter(|arg| arg.glob && !is_joined_value(arg)).collect();
        let is_bare = |arg: &&Arg| arg.text.starts_with(['*', '?', '[', '-']);
        require(
            self.bare_globs || !globs.iter().any(is_bare),
            "an unquoted pattern could become an option",
        )?;
        let in_values = globs.len() > parsed.operands.iter().filter(|arg| arg.glob).count();
        require(
            !in_values || matches!(self.operands, Operands::Names),
            "an unquoted pattern could become several arguments",
        )
    }

    /// A program may not end its options where we do, so no operand may look like one.
    fn check_dashes(&self, parsed: &Parsed<Role>) -> Result<(), String> {
        let exempt = match self.operands {
            Operands::Printed => parsed.operands.len(),
            _ => self.patterns(parsed),
        };
        match parsed.operands.iter().skip(exempt).find(|arg| looks_like_an_option(arg)) {
            Some(operand) => Err(not_harmless(&operand.text)),
            None => Ok(()),
        }
    }

    /// How many of the first operands are patterns.
    fn patterns(&self, parsed: &Parsed<Role>) -> usize {
        let searches = matches!(self.operands, Operands::Search(_));
        usize::from(searches && !parsed.has(Role::Pattern)).min(parsed.operands.len())
    }

    fn check_operands(&self, parsed: &Parsed<Role>, position: Position) -> Result<(), String> {
        let (patterns, operands) = parsed.operands.split_at(self.patterns(parsed));
        // Unquoted, a pattern could become several words, and the later ones would be files.
        require(!patterns.iter().any(|pattern| pattern.glob), CONTENT)?;
        match self.operands {
            Operands::Names | Operands::Printed => Ok(()),
            Operands::AtMost(count) => require(operands.len() <= count, NOT_LISTED),
            Operands::Only(words) => {
                require(operands.iter().all(|arg| words.contains(&arg.text.as_str())), NOT_LISTED)
            }
            Operands::Input(Source::Pipe) | Operands::Search(Source::Pipe) => {
                require(operands.is_empty(), CONTENT)?;
                require(position.piped, NOT_LISTED)
            }
            Operands::Input(Source::Logs) | Operands::Search(Source::Logs) => {
                require(!operands.is_empty(), NOT_LISTED)?;
                let all_logs = operands.iter().all(|file| is_log(&file.text, position.among_logs));
                require(all_logs, CONTENT)
            }
        }
    }
}

fn require(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

fn harmless(option: &Given<Role>) -> Result<(), String> {
    match (option.role, &option.value) {
        (None, _) => Err(not_harmless(&option.name)),
        (Some(Role::Text | Role::Pattern), _) => Ok(()),
        (_, Some(value)) if looks_like_an_option(value) => Err(not_harmless(&value.text)),
        _ => Ok(()),
    }
}

fn not_harmless(option: &str) -> String {
    format!("{option} is not a harmless option")
}

/// `-5` and `-1h` do not.
fn looks_like_an_option(arg: &Arg) -> bool {
    let Some(name) = arg.text.strip_prefix('-') else { return false };
    name.starts_with(|c: char| !c.is_ascii_digit())
}

fn whole_words(list: &[Options<Role>], mut args: &[Arg]) -> Parsed<Role> {
    let mut parsed = Parsed { options: Vec::new(), operands: Vec::new() };
    while !args.is_empty() {
        let (options, rest) = leading_words(list, args);
        parsed.options.extend(options);
        args = rest;
        parsed.operands.extend(args.split_off_first().cloned());
    }
    parsed
}

/// The options before the first operand, for a program that knows neither bundles nor `--`.
fn leading_words<'a>(list: &[Options<Role>], mut args: &'a [Arg]) -> (Vec<Given<Role>>, &'a [Arg]) {
    let mut options = Vec::new();
    while let Some((arg, rest)) = args.split_first().filter(|(arg, _)| arg.text.starts_with('-')) {
        args = rest;
        let (name, mut value) = match arg.text.split_once('=') {
            Some((name, _)) => (name, Some(arg.after(name.len() + 1))),
            None => (arg.text.as_str(), None),
        };
        let group = list.iter().find(|group| group.names.contains(&name));
        if value.is_none() && group.is_some_and(|group| group.takes == Takes::Value) {
            value = args.split_off_first().cloned();
        }
        let role = group.map(|group| group.role);
        options.push(Given { name: name.into(), role, value, abbreviated: false });
    }
    (options, args)
}

pub(super) fn is_log(path: &str, among_logs: bool) -> bool {
    let inside = path
        .strip_prefix("/var/log/")
        .or_else(|| (among_logs && !path.starts_with(['/', '~', '='])).then_some(path));
    // `.*` and `[.].` match the parent folder.
    inside.is_some_and(|inside| inside.split('/').all(|part| !part.starts_with(['.', '['])))
}
