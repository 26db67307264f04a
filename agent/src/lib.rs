//! Lets a coding agent's ssh reads run and asks before every write.
//!
//! The public items serve the `maisecrets` and `maisecrets-admin` binaries.

mod audit;
mod cli;
mod clients;
mod dirs;
mod files;
mod http;
mod machine;
mod manuals;
mod shell;
mod ssh;
mod text;

pub use audit::{Event, Record, Write, otlp_records};
pub use cli::main;
pub use clients::setup::{ManagedSettings, System, managed_settings};
pub use manuals::Manuals;
pub use text::printable;
