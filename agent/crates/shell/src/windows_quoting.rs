//! On Windows a program gets one line, and cuts it into arguments itself.

use crate::Arg;

/// Cuts a line as Microsoft's C library does.
pub(super) fn split(line: &str) -> Vec<String> {
    let (mut words, mut word) = (Vec::new(), None::<String>);
    let (mut chars, mut quoted) = (line.chars().peekable(), false);
    while let Some(c) = chars.next() {
        if !quoted && (c == ' ' || c == '\t') {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        match c {
            '\\' => {
                let count = 1 + std::iter::from_fn(|| chars.next_if_eq(&'\\')).count();
                let before_quote = chars.peek() == Some(&'"');
                word.push_str(&"\\".repeat(if before_quote { count / 2 } else { count }));
                word.extend(chars.next_if(|_| before_quote && count % 2 == 1));
            }
            '"' if quoted && chars.next_if_eq(&'"').is_some() => word.push('"'),
            '"' => quoted = !quoted,
            _ => word.push(c),
        }
    }
    words.into_iter().chain(word).collect()
}

/// The arguments that come of these pieces of a line, once they are joined with spaces.
pub(crate) fn split_again(pieces: &[Arg]) -> Vec<Arg> {
    let mut args = Vec::new();
    for run in pieces.chunk_by(|a, b| a.is_literal() && b.is_literal()) {
        match run {
            [piece] if !piece.is_literal() => args.extend(split_unknown(piece)),
            _ => args.extend(split(&Arg::join(run)).into_iter().map(Arg::literal)),
        }
    }
    args
}

/// Only the words before the first unknown part are sure.
fn split_unknown(piece: &Arg) -> Vec<Arg> {
    let mut known = split(piece.known());
    if !piece.known().ends_with(' ') || piece.known().contains('"') {
        known.pop();
    }
    let words = split(&piece.text);
    let guesses = piece.guess.as_deref().map(split).filter(|it| it.len() == words.len());
    let arg = |(at, word): (usize, &String)| match known.get(at) {
        Some(known) => Arg::literal(known),
        None => {
            let guess = guesses.as_ref().and_then(|it| it.get(at).cloned());
            Arg { guess, splits: true, unsure: true, ..Arg::unknown(word) }
        }
    };
    words.iter().enumerate().map(arg).collect()
}

/// PowerShell 7 passes arguments as they are. Earlier versions do not escape the quotes in them
/// and drop empty ones, and Windows PowerShell 5 is more careless with backslashes than 6.
pub(crate) fn as_each_version_passes(args: &[Arg]) -> Vec<Vec<Arg>> {
    let mut versions = vec![args.to_vec()];
    let differs =
        |arg: &Arg| arg.text.is_empty() || arg.text.contains('"') || arg.text.ends_with('\\');
    let Some(first) = args.iter().position(differs) else { return versions };
    let (same, rest) = args.split_at(first);
    for minds_backslashes in [true, false] {
        let mut version = same.to_vec();
        for run in rest.chunk_by(|a, b| a.is_literal() && b.is_literal()) {
            match run {
                [unknown] if !unknown.is_literal() => version.push(unknown.clone()),
                _ => {
                    let quoted = run.iter().map(|arg| quoted_of_old(&arg.text, minds_backslashes));
                    let words = split(&quoted.collect::<Vec<_>>().join(" "));
                    version.extend(words.into_iter().map(Arg::literal));
                }
            }
        }
        if !versions.contains(&version) {
            versions.push(version);
        }
    }
    versions
}

/// An argument gets quotes if it has white space outside quotes of its own.
fn quoted_of_old(text: &str, minds_backslashes: bool) -> String {
    let (mut inside, mut needs_quotes, mut escaped) = (false, false, false);
    for c in text.chars() {
        inside ^= c == '"' && !escaped;
        needs_quotes |= c.is_whitespace() && !inside;
        escaped = minds_backslashes && c == '\\';
    }
    let last = text.chars().rev().take_while(|c| minds_backslashes && *c == '\\');
    if needs_quotes { format!("\"{text}{}\"", last.collect::<String>()) } else { text.into() }
}

/// The line that a program gets for these arguments, for one that does not cut it up.
pub(super) fn line(args: &[Arg]) -> String {
    let word = |arg: &Arg| match arg.likely() {
        text if text.is_empty() || text.contains([' ', '\t']) => format!("\"{text}\""),
        text => text.into(),
    };
    args.iter().map(word).collect::<Vec<_>>().join(" ")
}
