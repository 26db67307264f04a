//! Where a run begins, when no tool call tells.

use sys::process::Process;

const SHELLS: [&str; 6] = ["sh", "bash", "dash", "zsh", "ksh", "fish"];

/// The highest of these processes, below the shells that take lines. Such a shell may live for the
/// whole session, so each of its children is a run of its own.
pub(super) fn top_of(lineage: &[Process]) -> Option<Process> {
    // A tmux server outlives the command that has started it, too.
    let is_server = |it: &Process| it.name.starts_with("tmux") || it.name == "screen";
    let below_server = lineage.split(is_server).next()?;
    below_server.iter().rfind(|process| !takes_lines(process)).cloned()
}

/// A shell that runs no script: it has a line after `-c`, or reads its lines.
pub(super) fn takes_lines(process: &Process) -> bool {
    let mut options = process.words().iter().skip(1).take_while(|word| word.starts_with('-'));
    let names_lines = |word: &String| !word.starts_with("--") && word.contains(['c', 'i', 's']);
    is_interactive_shell(process) || (is_shell(process) && options.any(names_lines))
}

pub(super) fn is_interactive_shell(process: &Process) -> bool {
    is_shell(process) && process.words().iter().skip(1).all(|word| word.starts_with('-'))
}

fn is_shell(process: &Process) -> bool {
    SHELLS.contains(&&*process.name)
}
