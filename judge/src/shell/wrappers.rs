//! Finds a wrapper in the table of programs.

pub(super) use crate::programs::wrapper as find;
