//! Lines that hand an ssh program to a tool in a way that goes around the gate.

use super::{Call, names};
use crate::{
    programs::{self, Escape, Runs},
    shell::{Arg, Command, Reading, program_name},
};

const WHY: &str = "it may start ssh where the gate cannot see it";
/// Of those, only a push can change the server.
const GIT_PUSHES: &[&str] = &["push", "send-pack"];

/// For a line in which no call was found.
pub(super) fn call(reading: &Reading) -> Option<Call> {
    let drops_gate = |path: &Arg| !path.text.contains("PATH");
    let sets_path = reading.values("PATH").any(drops_gate);
    let given_by_path = reading.assignments.iter().any(|it| is_ssh(&it.value, true));
    let goes_around = |command: &&Command| {
        // Another account has another PATH.
        let is_ungated = sets_path || command.doubt.is_some();
        let hands_over = |arg: &Arg| match arg.assignment() {
            Some((_, value)) => is_ssh(&value, !is_ungated),
            None => is_ungated && arg.text.starts_with("ssh://"),
        };
        may_write_over_ssh(command) && (given_by_path || command.arguments().iter().any(hands_over))
    };
    let command = reading.commands.iter().filter(|it| !it.in_recipe).find(goes_around)?;
    let call = Call::unreadable(&command.program(), &command.shown(), WHY);
    Some(Call { place: command.place.clone(), ..call })
}

/// Whether a value starts with an ssh program, and with `by_path` whether it says where that is.
fn is_ssh(value: &Arg, by_path: bool) -> bool {
    let program = value.text.split(' ').next().unwrap_or_default();
    let is_installed = program.starts_with('/') && program.contains("/bin/");
    (is_installed || (!by_path && !program.contains('/')))
        && names::is_program(&program_name(program))
}

fn may_write_over_ssh(command: &Command) -> bool {
    let program = command.program();
    if program == "git" {
        return command.arguments().iter().any(|arg| GIT_PUSHES.contains(&arg.text.as_str()));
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
