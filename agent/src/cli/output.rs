//! How the commands print.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::Result;
use comfy_table::Table;

/// Prints a command's whole output. A reader that has left, as `head` does, is no failure.
pub(super) fn print(text: &str) -> Result<ExitCode> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::SUCCESS),
    }
}

/// Reports a step of work that goes on whether or not anyone reads.
pub(super) fn say(line: &str) {
    let _ = print(line);
}

/// JSON leaves bidirectional and C1 controls as they are, and it too is read in terminals.
pub(super) fn json(value: &impl serde::Serialize) -> Result<String> {
    Ok(judge::text::safe_json(&serde_json::to_string(value)?))
}

pub(super) fn table<const N: usize>(
    header: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> String {
    let mut table = Table::new();
    table.load_style(comfy_table::presets::NOTHING).set_header(header).add_rows(rows);
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
    }
    table.trim_fmt()
}

/// Text from a line, as one word of a command that the person may paste.
pub(super) fn quoted(text: &str) -> String {
    let text = judge::text::printable(text);
    shlex::try_quote(&text).unwrap_or_default().into_owned()
}
