//! How the commands print.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::Result;
use comfy_table::Table;

use crate::printable;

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
    let mut line = String::new();
    for c in serde_json::to_string(value)?.chars() {
        if c < '\x7f' || printable(c.encode_utf8(&mut [0; 4])).starts_with(c) {
            line.push(c);
        } else {
            line.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        }
    }
    Ok(line)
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
    let text = crate::printable(text);
    shlex::try_quote(&text).unwrap_or_default().into_owned()
}
