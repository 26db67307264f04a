//! A system that tells of no process.

use std::path::PathBuf;

use judge::gate::Moment;

use super::Process;

pub fn now() -> Moment {
    Moment(jiff::Timestamp::now().as_microsecond().unsigned_abs())
}

pub(super) fn find(_: u32) -> Option<Process> {
    None
}

pub(super) fn numbers() -> Vec<u32> {
    Vec::new()
}

pub(super) fn words(_: u32) -> Vec<String> {
    Vec::new()
}

pub(super) fn variables(_: u32) -> Vec<String> {
    Vec::new()
}

pub(super) fn program(_: u32) -> Option<PathBuf> {
    None
}

pub(super) fn folder(_: u32) -> Option<PathBuf> {
    None
}

pub(super) fn opened(_: u32, _: i32) -> Option<PathBuf> {
    None
}
