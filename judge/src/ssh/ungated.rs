//! Lines that hand an ssh program to a tool in a way that goes around the gate.

use super::{Call, names};
use crate::{
    programs::{self, Escape, Runs},
    shell::{Arg, Command, Reading, program_name},
};

const WHY: &str = "it may start ssh where the gate cannot see it";
/// Tools for version control, each with those of its subcommands that can change the server.
const PUSHES: &[(&str, &[&str])] = &[
    ("git", &["push", "send-pack"]),
    ("hg", &["push", "init"]),
    (
        "svn",
        &[
            "commit", "ci", "import", "copy", "cp", "move", "mv", "rename", "ren", "delete", "del",
            "remove", "rm", "mkdir",
        ],
    ),
];
const URL_STARTS: [&str; 2] = ["ssh://", "svn+ssh://"];

/// For a line in which no call was found.
pub(super) fn call(reading: &Reading) -> Option<Call> {
    let drops_gate = |path: &Arg| !path.text.contains("PATH");
    let sets_path = reading.values("PATH").any(drops_gate);
    let given_by_path = reading.assignments.iter().any(|it| is_ssh_by_path(&it.value));
    let goes_around = |command: &&Command| {
        // Another account has another PATH.
        let is_ungated = sets_path || command.doubt.is_some();
        let hands_over = |arg: &Arg| match arg.assignment() {
            Some((_, value)) => is_ssh_by_path(&value) || (is_ungated && is_ssh_by_name(&value)),
            None => is_ungated && URL_STARTS.iter().any(|it| arg.text.starts_with(it)),
        };
        may_write_over_ssh(command) && (given_by_path || command.arguments().iter().any(hands_over))
    };
    let command = reading.commands.iter().filter(|it| !it.in_recipe).find(goes_around)?;
    let call = Call::unreadable(&command.program(), &command.shown(), WHY);
    Some(Call { place: command.place.clone(), ..call })
}

/// Whether a value starts with the whole path of an installed ssh program.
fn is_ssh_by_path(value: &Arg) -> bool {
    ssh_program(value).is_some_and(|path| path.starts_with('/') && path.contains("/bin/"))
}

/// Whether it starts with one that is looked up on the `PATH`.
fn is_ssh_by_name(value: &Arg) -> bool {
    ssh_program(value).is_some_and(|name| !name.contains('/'))
}

fn ssh_program(value: &Arg) -> Option<&str> {
    value.text.split(' ').next().filter(|word| names::is_program(&program_name(word)))
}

fn may_write_over_ssh(command: &Command) -> bool {
    let program = command.program();
    if let Some((_, pushes)) = PUSHES.iter().find(|(name, _)| *name == program) {
        return command.arguments().iter().any(|arg| pushes.contains(&arg.text.as_str()));
    }
    let facts = programs::find(&program);
    matches!(
        facts.runs,
        Runs::Unknown
            | Runs::Escapes(Escape::Make)
            | Runs::After(_)
            | Runs::Interpreter(_)
            | Runs::SomeArgument
    )
}
