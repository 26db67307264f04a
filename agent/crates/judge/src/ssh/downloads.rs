//! Copies that only fetch files, and so can be reads.

use shell::{Arg, Command, Input};

use super::{Activity, Call, Step, call::COPY, connection::Connection, target::Target};

/// The call of scp or rsync with these operands, whose options do no more than copy.
pub(super) fn call(
    connection: Connection,
    command: &Command,
    operands: &[Arg],
    recursive: bool,
) -> Call {
    if connection.write.is_some() {
        return connection.into_write(command, COPY);
    }
    let Some(paths) = remote_paths(operands) else {
        return connection.into_write(command, COPY);
    };
    let words = ["scp", if recursive { "-rf" } else { "-f" }].into_iter().chain(paths);
    let step = Step::alone(words.map(Arg::literal).collect(), Input::Nothing);
    connection.into_call(command, Activity::Download(step.into()))
}

/// The sources, when all of them are remote and the destination is surely local.
fn remote_paths(operands: &[Arg]) -> Option<Vec<&str>> {
    let (destination, sources) = operands.split_last().filter(|(_, rest)| !rest.is_empty())?;
    let is_local = Target::of_path(destination.known(), &["scp", "rsync"]).is_none()
        && (destination.is_literal() || destination.known().contains('/'))
        && !destination.glob
        && !destination.splits;
    if !is_local {
        return None;
    }
    sources.iter().map(remote_path).collect()
}

fn remote_path(source: &Arg) -> Option<&str> {
    let text = source.as_literal().filter(|text| !text.contains("://"))?;
    Target::of_path(text, &[])?;
    let after_address = text.rsplit_once("]:").filter(|(host, _)| !host.contains('/'));
    let (_, path) = after_address.or_else(|| text.split_once(':'))?;
    // Older versions hand the path to the server's shell as it stands.
    let is_plain = |c: char| c.is_alphanumeric() || "/._-+@%=~*?".contains(c);
    (path.chars().all(is_plain) && !path.is_empty() && !path.starts_with('-')).then_some(path)
}
