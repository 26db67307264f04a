//! The packages.
