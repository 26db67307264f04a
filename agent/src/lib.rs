//! Lets a coding agent's ssh reads run and asks before every write.
//!
//! The public items serve the `maisecrets` and `maisecrets-admin` binaries.

mod aliases;
mod audit;
mod cli;
mod clients;
mod consent;
mod decide;
mod detach;
mod diagnostics;
mod dirs;
mod doctor;
mod files;
mod finding;
mod guard;
mod hook;
mod http;
mod judge;
mod machine;
mod manuals;
mod question;
mod replay;
mod rules;
mod settings;
mod shell;
mod ssh;
mod store;
#[cfg(test)]
mod testing;
mod text;
mod values;

pub use audit::{Event, Record, Write, otlp_records};
pub use cli::main;
pub use clients::setup::{ManagedSettings, System, managed_settings};
pub use judge::judge_line;
pub use manuals::Manuals;
pub use text::printable;
