//! The one grammar of options. Bundles, abbreviations and `--` are resolved here and nowhere else.
//!
//! A table gives each option a *role*, in a type of the caller's choice. Callers ask for roles, so
//! they cannot forget a spelling.

#[cfg(test)]
mod tests;

use crate::Arg;

/// In a table's names, this stands for `-5` and every other number.
pub const NUMBER: &str = "-NUMBER";

/// What follows an option's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    Nothing,
    /// Joined to the name, or else in the next argument.
    Value,
    /// Only when it is joined to the name, as in `-i.bak` and `--color=never`.
    JoinedValue,
}

/// Options that have one form and one role.
#[derive(Clone, Copy, Debug)]
pub struct Options<R> {
    /// With their dashes. A name such as `-batch` is one option, and no bundle.
    pub names: &'static [&'static str],
    pub takes: Takes,
    pub role: R,
}

pub const fn flags<R>(role: R, names: &'static [&'static str]) -> Options<R> {
    Options { names, takes: Takes::Nothing, role }
}

pub const fn valued<R>(role: R, names: &'static [&'static str]) -> Options<R> {
    Options { names, takes: Takes::Value, role }
}

pub const fn joined<R>(role: R, names: &'static [&'static str]) -> Options<R> {
    Options { names, takes: Takes::JoinedValue, role }
}

/// How one program reads its options.
#[derive(Clone, Copy, Debug)]
pub struct Grammar<'t, R> {
    pub table: &'t [Options<R>],
    abbreviates: bool,
}

/// An option on a command line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Given<R> {
    /// In full and with its dashes. An unknown option stands as it was written.
    pub name: String,
    /// `None` when the table does not know it. It is then read as taking no further argument.
    pub role: Option<R>,
    pub value: Option<Arg>,
    /// Only the start of the name was written.
    pub abbreviated: bool,
}

/// A command's arguments, sorted.
#[derive(Clone, Debug)]
pub struct Parsed<R> {
    pub options: Vec<Given<R>>,
    pub operands: Vec<Arg>,
}

/// The options before the first operand.
#[derive(Clone, Debug)]
pub struct Leading<'a, R> {
    pub options: Vec<Given<R>>,
    /// The arguments from the first operand on.
    pub rest: &'a [Arg],
    /// `--` ended the options.
    pub ended: bool,
}

impl<'t, R: Copy> Grammar<'t, R> {
    /// For a program that takes long names only in full.
    pub const fn exact(table: &'t [Options<R>]) -> Self {
        Self { table, abbreviates: false }
    }

    /// For one that also takes their start, as with `getopt_long`. If the program has both
    /// `--file` and `--files-from`, a table with the second must hold the first too.
    pub const fn getopt(table: &'t [Options<R>]) -> Self {
        Self { table, abbreviates: true }
    }

    /// For a program whose options end at its first operand.
    pub fn leading<'a>(&self, mut rest: &'a [Arg]) -> Leading<'a, R> {
        let mut options = Vec::new();
        while let Some((arg, after)) = rest.split_first() {
            if !arg.known().starts_with('-') || arg.text == "-" {
                break;
            }
            rest = after;
            if arg.text == "--" {
                return Leading { options, rest, ended: true };
            }
            match self.word(arg, &mut rest) {
                Some(option) => options.push(option),
                None => self.bundle(arg, &mut rest, &mut options),
            }
        }
        Leading { options, rest, ended: false }
    }

    /// For a program whose options may also follow operands.
    pub fn permuted(&self, mut args: &[Arg]) -> Parsed<R> {
        let mut parsed = Parsed { options: Vec::new(), operands: Vec::new() };
        while !args.is_empty() {
            let Leading { options, rest, ended } = self.leading(args);
            let count = if ended { rest.len() } else { rest.len().min(1) };
            let (operands, rest) = rest.split_at(count);
            parsed.options.extend(options);
            parsed.operands.extend_from_slice(operands);
            args = rest;
        }
        parsed
    }

    /// An option that is a whole word: `--name`, `--name=value`, `-name` or `-5`.
    fn word(&self, arg: &Arg, rest: &mut &[Arg]) -> Option<Given<R>> {
        let (written, joined) = match arg.known().split_once('=') {
            Some((name, _)) => (name, Some(arg.after(name.len() + 1))),
            None => (arg.text.as_str(), None),
        };
        if is_number(&arg.text)
            && let Some((name, row)) = self.named(NUMBER)
        {
            return Some(Given { value: Some(arg.after(1)), ..Given::of(name, Some(row)) });
        }
        let found = match written.len() {
            _ if written.starts_with("--") => self.named(written).or_else(|| self.longer(written)),
            0..=2 => return None,
            _ => Some(self.named(written)?),
        };
        let Some((name, row)) = found else {
            return Some(Given { value: joined, ..Given::of(written, None) });
        };
        let value = match row.takes {
            Takes::Value => joined.or_else(|| rest.split_off_first().cloned()),
            Takes::JoinedValue | Takes::Nothing => joined,
        };
        Some(Given { value, abbreviated: name != written, ..Given::of(name, Some(row)) })
    }

    /// Letters after one dash. The first that takes a value gets the rest of the word.
    fn bundle(&self, arg: &Arg, rest: &mut &[Arg], options: &mut Vec<Given<R>>) {
        let mut letters = arg.text.char_indices().skip(1).peekable();
        while let Some((at, letter)) = letters.next() {
            if at >= arg.known().len() {
                // Letters that are built at run time may be any options.
                return options.push(Given::of(&arg.text, None));
            }
            let name = format!("-{letter}");
            let row = self.named(&name).map(|(_, row)| row);
            let joined = letters.peek().map(|(next, _)| *next);
            let joined = || joined.map(|next| arg.after(next));
            let value = match row.map_or(Takes::Nothing, |row| row.takes) {
                Takes::Nothing => {
                    options.push(Given::of(&name, row));
                    continue;
                }
                Takes::Value => joined().or_else(|| rest.split_off_first().cloned()),
                Takes::JoinedValue => joined(),
            };
            return options.push(Given { value, ..Given::of(&name, row) });
        }
    }

    fn all(&self) -> impl Iterator<Item = (&'static str, &'t Options<R>)> {
        self.table.iter().flat_map(|row| row.names.iter().map(move |name| (*name, row)))
    }

    fn named(&self, written: &str) -> Option<(&'static str, &'t Options<R>)> {
        self.all().find(|(name, _)| *name == written)
    }

    /// The option that this start stands for. Names in one row count as one option.
    fn longer(&self, start: &str) -> Option<(&'static str, &'t Options<R>)> {
        if !self.abbreviates || start == "--" {
            return None;
        }
        let mut fitting = self.all().filter(|(name, _)| name.starts_with(start));
        let (name, row) = fitting.next()?;
        fitting.all(|(_, other)| std::ptr::eq(row, other)).then_some((name, row))
    }
}

/// For a program of which we know no option.
pub const NO_OPTIONS: Grammar<'static, ()> = Grammar::exact(&[]);

fn is_number(word: &str) -> bool {
    word.strip_prefix('-').is_some_and(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()))
}

impl<R: Copy> Given<R> {
    fn of(name: &str, row: Option<&Options<R>>) -> Self {
        Self { name: name.into(), role: row.map(|row| row.role), value: None, abbreviated: false }
    }

    /// Whether the next argument may be its value, for all that the table says.
    pub fn may_take_next(&self) -> bool {
        self.role.is_none() && self.value.is_none()
    }
}

/// Questions about the options that a command was given.
pub trait Roles<R: Copy + PartialEq + 'static> {
    fn given(&self) -> &[Given<R>];

    fn has(&self, role: R) -> bool {
        self.given().iter().any(|option| option.role == Some(role))
    }

    fn values(&self, role: R) -> impl DoubleEndedIterator<Item = &Arg> {
        let options = self.given().iter().filter(move |option| option.role == Some(role));
        options.filter_map(|option| option.value.as_ref())
    }

    /// The first option that the table does not know.
    fn unknown(&self) -> Option<&Given<R>> {
        self.given().iter().find(|option| option.role.is_none())
    }
}

impl<R: Copy + PartialEq + 'static> Roles<R> for Vec<Given<R>> {
    fn given(&self) -> &[Given<R>] {
        self
    }
}

impl<R: Copy + PartialEq + 'static> Roles<R> for Parsed<R> {
    fn given(&self) -> &[Given<R>] {
        &self.options
    }
}

impl<R: Copy + PartialEq + 'static> Roles<R> for Leading<'_, R> {
    fn given(&self) -> &[Given<R>] {
        &self.options
    }
}
