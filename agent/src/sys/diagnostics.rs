//! Diagnostics, which go to stderr and never to the hook's stdout.

use std::{
    fmt::Display,
    io::{self, Write},
};

use crate::printable;

/// Needs no set-up, so it works in every command. A closed stderr must not stop the work.
pub(crate) fn warn(message: impl Display) {
    let _ = writeln!(io::stderr(), "maisecrets: {}", printable(&format!("{message:#}")));
}
