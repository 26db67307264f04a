//! The command that `find -exec` runs.

use shell::{Arg, Input, Sure};

/// These take each operand for a file, so a pattern can stand for what is found.
const OF_FILES: &[&str] = &[
    "basename", "cat", "dirname", "du", "echo", "file", "grep", "head", "ls", "md5sum", "readlink",
    "sha256sum", "stat", "tail", "wc", "zcat", "zgrep",
];
const FOUND: &str = "{}";

/// The search without its first `-exec`, and that action on everything in the searched folders.
pub(super) fn split(find: &Sure) -> Option<[Sure; 2]> {
    let (search, action) = find.args.split_at(find.args.iter().position(|it| it.text == "-exec")?);
    // BusyBox ends the action at any `+`, and others only after `{}`.
    let end = action.iter().position(|arg| matches!(arg.text.as_str(), ";" | "+"))?;
    let words: Vec<_> = action.get(1..end)?.iter().map(Arg::as_word).collect::<Option<_>>()?;
    let (terminator, after) = action.get(end..)?.split_first()?;
    let is_plain = OF_FILES.contains(words.first()?)
        && (terminator.text == ";" || words.last() == Some(&FOUND))
        && words.iter().all(|word| *word == FOUND || !word.contains(FOUND));
    let found = everything_in(search.get(1..)?).filter(|_| is_plain)?;
    let filled = words.into_iter().flat_map(|word| match word {
        FOUND => found.clone(),
        _ => vec![Arg::literal(word)],
    });
    Some([
        Sure { args: [search, &[Arg::literal("-true")], after].concat(), ..find.clone() },
        Sure { args: filled.collect(), input: Input::Nothing, ..find.clone() },
    ])
}

/// A pattern for each folder that stands before the first test.
fn everything_in(search: &[Arg]) -> Option<Vec<Arg>> {
    let is_test = |arg: &Arg| arg.text.starts_with('-') || matches!(arg.text.as_str(), "(" | "!");
    let pattern = |folder: &Arg| {
        let folder = folder.as_literal().filter(|it| it.starts_with(['/', '.', '~']))?;
        Some(Arg { glob: true, ..Arg::literal(format!("{folder}/**")) })
    };
    let folders: Vec<_> =
        search.iter().take_while(|arg| !is_test(arg)).map(pattern).collect::<Option<_>>()?;
    (!folders.is_empty()).then_some(folders)
}
