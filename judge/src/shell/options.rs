//! Options and operands, as getopt and its kin read them.

use super::Arg;

/// A table's cell: words with spaces between them. Tables stay short and cost nothing to load.
pub fn has(cell: &str, word: &str) -> bool {
    // The search is far quicker than the split, and rules out most words.
    cell.contains(word) && cell.split_ascii_whitespace().any(|listed| listed == word)
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Opt {
    /// With its dashes: `-p` or `--port`.
    pub name: String,
    pub value: Option<Arg>,
}

/// A command's arguments, sorted.
#[derive(Debug, Default)]
pub struct Parsed<'a> {
    pub options: Vec<Opt>,
    pub operands: Vec<&'a Arg>,
}

/// The options before the first operand, the arguments from there on, and whether `--` ended them.
///
/// `valued` lists the options that take a value. `-x?` takes one only when it is joined to it.
/// A word in it with one dash and several letters, such as `-name` or `-batch?`, is one option.
pub fn leading<'a>(mut args: &'a [Arg], valued: &str) -> (Vec<Opt>, &'a [Arg], bool) {
    let mut options = Vec::new();
    while let Some((arg, rest)) = args.split_first() {
        let text = arg.known();
        if !text.starts_with('-') || arg.text == "-" {
            break;
        }
        args = rest;
        if arg.text == "--" {
            return (options, args, true);
        }
        let mut next = || args.split_off_first().cloned();
        if text.starts_with("--")
            || (text.len() > 2 && (has(valued, text) || has(valued, &format!("{text}?"))))
        {
            options.push(match text.split_once('=') {
                Some((name, _)) => {
                    Opt { name: name.into(), value: Some(arg.after(name.len() + 1)) }
                }
                None => Opt {
                    name: arg.text.clone(),
                    value: has(valued, &arg.text).then(next).flatten(),
                },
            });
            continue;
        }
        for (at, letter) in arg.text.char_indices().skip(1) {
            let name = format!("-{letter}");
            let end = at + letter.len_utf8();
            let joined = || (end < arg.text.len()).then(|| arg.after(end));
            let value = match (has(valued, &name), has(valued, &format!("{name}?"))) {
                (true, _) => Some(joined().or_else(&mut next)),
                (_, true) => Some(joined()),
                _ => None,
            };
            let last = value.is_some();
            options.push(Opt { name, value: value.flatten() });
            if last {
                break;
            }
        }
    }
    (options, args, false)
}

/// Options may also follow operands, as GNU programs allow.
pub fn permuted<'a>(mut args: &'a [Arg], valued: &str) -> Parsed<'a> {
    let mut parsed = Parsed::default();
    while !args.is_empty() {
        let (options, rest, ended) = leading(args, valued);
        parsed.options.extend(options);
        let (operands, rest) = rest.split_at(if ended { rest.len() } else { rest.len().min(1) });
        parsed.operands.extend(operands);
        args = rest;
    }
    parsed
}

impl Opt {
    pub fn is(&self, names: &str) -> bool {
        has(names, &self.name)
    }

    /// Also under a shortened long name, which getopt accepts.
    pub fn may_be(&self, names: &str) -> bool {
        let long = self.name.starts_with("--");
        names
            .split_ascii_whitespace()
            .any(|name| name == self.name || (long && name.starts_with(&self.name)))
    }
}

impl Parsed<'_> {
    pub fn has(&self, names: &str) -> bool {
        self.options.iter().any(|option| option.is(names))
    }

    pub fn values<'s>(&'s self, names: &'s str) -> impl Iterator<Item = &'s Arg> {
        self.options
            .iter()
            .filter(move |option| option.is(names))
            .filter_map(|option| option.value.as_ref())
    }
}
