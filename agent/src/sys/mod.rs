//! Files, processes, time and HTTP: all that we ask of the system.

mod clock;
pub(crate) mod detach;
pub(crate) mod diagnostics;
pub(crate) mod dirs;
mod disk;
pub(crate) mod files;
pub(crate) mod http;
pub(crate) mod identity;
pub(crate) mod notes;
pub(crate) mod process;
pub(crate) mod ssh_config;
pub(crate) mod ssh_files;
#[cfg(test)]
pub(crate) mod testing;

pub(crate) use clock::SystemClock;
pub(crate) use disk::Disk;
pub(crate) use ssh_config::SshConfig;
#[cfg(fuzzing)]
pub use ssh_config::read_ssh_config;
