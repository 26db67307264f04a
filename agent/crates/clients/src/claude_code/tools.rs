//! Claude Code's tools, as both its events and its transcripts name them.

use shell::Dialect;

/// The language of a tool that runs a line.
pub(super) fn dialect(tool: &str) -> Option<Dialect> {
    match tool {
        "Bash" | "Monitor" => Some(Dialect::Posix),
        "PowerShell" => Some(Dialect::PowerShell),
        _ => None,
    }
}
