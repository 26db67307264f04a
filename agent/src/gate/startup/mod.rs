//! How the gate gets first on the PATH of an agent's shells, and the evidence that it did.
//!
//! The work is done in the shell, by `library.sh`. The hook keeps the files that it needs.

mod evidence;
mod exports;
mod folder;
mod prefix;
mod scripts;
mod session;

pub(crate) use evidence::{after_call, last_session};
pub(crate) use folder::{ensure_fits_path, is_due, is_on, refresh};
pub(crate) use prefix::{with_prefix, without_prefix};
pub(crate) use scripts::{GateFolder, scripts};
pub(crate) use session::session_start;
