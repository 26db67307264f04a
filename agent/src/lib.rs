//! Lets a coding agent's ssh reads run and asks before every write.
//!
//! The public items serve the `maisecrets` and `maisecrets-admin` binaries.

mod audit;
mod cli;
mod clients;
mod doctor;
#[cfg_attr(not(unix), allow(dead_code, reason = "on Windows a script starts the real program"))]
mod gate;
mod guard;
mod hook;
mod ledger;
mod machine;
mod replay;
mod settings;
mod store;
mod sweep;
mod sys;
mod values;

use policy_schema::{Expect, State};

pub use cli::{Manuals, main, parse_time};
pub use clients::{ManagedSettings, exclusive_managed_settings, managed_settings, setup::System};
pub use judge::text::printable;
pub use records::{Event, Record, Write, otlp_records};
#[cfg(fuzzing)]
pub use sys::read_ssh_config;

/// The verdict that a policy gives a line's calls on a machine with no user settings, scripts or
/// ssh configuration.
pub fn judge_line(line: &str, state: &State) -> Expect {
    judge::judge_example(line, state, &sys::SystemClock)
}
