//! The words by which an entry of `ssh_denied_commands` may know a remote command.

use std::path::Path;

use shell::{Arg, Command, REMOTE_HOME, paths};

/// For each command its words, followed by other spellings of its operands. An entry asks only
/// that words be present, so these can only make it catch more.
pub(super) fn of(commands: &[Command]) -> impl Iterator<Item = Vec<String>> {
    let knows_folders = knows_folders(commands);
    commands.iter().map(move |command| {
        let folder = command.cwds.first().filter(|_| knows_folders);
        let mut words: Vec<_> = command.args.iter().map(|arg| arg.likely().to_owned()).collect();
        for operand in command.arguments() {
            let whole = folder.and_then(|folder| whole_path(folder, operand));
            let expanded = whole.as_ref().or(operand.guess.as_ref());
            words.extend(expanded.and_then(|path| with_tilde(path)));
            words.extend(whole);
        }
        words
    })
}

/// Whether the line says where it runs: it has a `cd`, and none to a place that we cannot tell.
fn knows_folders(commands: &[Command]) -> bool {
    let changes_folder = |it: &&Command| matches!(it.program().as_str(), "cd" | "pushd");
    let is_followed = |cd: &Command| cd.arguments().iter().all(|arg| arg.path().is_some());
    let mut changes = commands.iter().filter(changes_folder).peekable();
    changes.peek().is_some() && changes.all(is_followed)
}

fn whole_path(folder: &Path, operand: &Arg) -> Option<String> {
    let path = operand.path().filter(|it| !it.is_empty() && !it.starts_with(['-', '/']))?;
    Some(paths::in_bash(&paths::join(folder, path)))
}

fn with_tilde(path: &str) -> Option<String> {
    let rest = path.strip_prefix(REMOTE_HOME)?;
    (rest.is_empty() || rest.starts_with('/')).then(|| format!("~{rest}"))
}
