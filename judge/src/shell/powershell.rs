//! PowerShell, for which we have no parser: one plain command is read, and nothing more.

use super::{Arg, launch::Run, walk::Walker};

/// PowerShell also takes typographic quotes for quotes, and dashes for hyphens.
const SPECIAL: &str = "$`(){};|&<>#,\n\r\u{2013}\u{2014}\u{2015}";
const QUOTES: &str = "\u{2018}\u{2019}\u{201a}\u{201b}\u{201c}\u{201d}\u{201e}";

pub(super) fn read(walker: &mut Walker<'_>, line: &str) {
    match words(line) {
        Some(args) => drop(walker.run(&args, &Run::default())),
        None => {
            walker.blind(line.into(), line.into(), "PowerShell that is more than one plain command")
        }
    }
}

fn words(line: &str) -> Option<Vec<Arg>> {
    let line = line.trim();
    let line = line.strip_suffix(" 2>&1").unwrap_or(line);
    let mut rest = line.strip_prefix('&').unwrap_or(line).trim_start();
    let mut args = Vec::new();
    while let Some(first) = rest.chars().next() {
        let (word, after) = match first {
            '\'' => rest.get(1..)?.split_once('\'')?,
            '"' => rest.get(1..)?.split_once('"').filter(|(word, _)| !word.contains(['$', '`']))?,
            '@' => return None,
            _ => Some(rest.split_at(rest.find([' ', '\t']).unwrap_or(rest.len()))).filter(
                |(word, _)| {
                    *word != "--%"
                        && !word.contains(|c| SPECIAL.contains(c) || c == '\'' || c == '"')
                },
            )?,
        };
        if word.contains(|c| QUOTES.contains(c))
            || !(after.is_empty() || after.starts_with([' ', '\t']))
        {
            return None;
        }
        args.push(Arg::literal(word));
        rest = after.trim_start_matches([' ', '\t']);
    }
    // A lone dot runs the next word, whatever that is.
    args.first().is_none_or(|first| first.text != ".").then_some(args)
}
