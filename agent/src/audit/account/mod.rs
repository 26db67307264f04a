//! Whose spool it is, and what they may do there. Nothing here changes a file.

#[cfg(unix)]
mod unix;
#[cfg(not(unix))]
mod windows;

#[cfg(unix)]
pub(super) use unix::Account;
#[cfg(not(unix))]
pub(super) use windows::Account;

/// What is to be done with a file or a folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Need {
    /// To reach what lies in a folder.
    Enter,
    /// To list a folder and make files in it.
    Fill,
    Read,
    Write,
}
