//! The record, its masking and its OTLP form. No I/O.
//!
//! This crate serves the binaries of this workspace. Other programs can rely on those of its items
//! that the `maisecrets` library exports too.
#![forbid(unsafe_code)]

mod entry;
mod mask;
pub mod otlp;
mod record;

pub use entry::{Entry, Stamp, masked};
pub use otlp::otlp_records;
pub use record::{AllowedBy, Event, Record, Write};
