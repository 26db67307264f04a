//! What a report says. Every text in it is printable, and `--json` prints it as it is.

use jiff::{Timestamp, civil::Date};
use serde::Serialize;

#[derive(Clone, Copy)]
pub(super) struct Options {
    pub top: usize,
    pub silent_days: u16,
    pub now: Timestamp,
    pub skipped: u64,
}

#[derive(Debug, Serialize)]
pub(super) struct Summary {
    pub records: u64,
    pub duplicates: u64,
    /// Damaged lines and records in the input.
    pub skipped: u64,
    /// Records that the machines say will never arrive.
    pub dropped: u64,
    pub from: Option<Timestamp>,
    pub to: Option<Timestamp>,
    pub total: Counts,
    pub days: Vec<Day>,
    pub hosts: Top<Row>,
    pub users: Top<Row>,
    pub worth_making_reads: Top<Command>,
    pub other_commands: Top<Command>,
    pub machines: usize,
    pub machines_in_trouble: Top<Machine>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub(super) struct Counts {
    pub asked: u32,
    pub would_ask: u32,
    /// Of those two, the writes that were seen to run.
    pub ran: u32,
    pub allowed: u32,
    pub denied: u32,
    pub would_deny: u32,
}

impl Counts {
    pub(super) fn questions(self) -> u32 {
        self.asked + self.would_ask
    }

    pub(super) fn not_seen_to_run(self) -> u32 {
        self.questions() - self.ran
    }

    pub(super) fn all(self) -> u32 {
        self.questions() + self.allowed + self.denied + self.would_deny
    }
}

#[derive(Debug, Serialize)]
pub(super) struct Top<T> {
    pub rows: Vec<T>,
    /// How many rows are left out.
    pub more: usize,
}

impl<T> Top<T> {
    pub(super) fn of<U>(
        sorted: impl ExactSizeIterator<Item = U>,
        limit: usize,
        row: impl Fn(U) -> T,
    ) -> Self {
        Self {
            more: sorted.len().saturating_sub(limit),
            rows: sorted.take(limit).map(row).collect(),
        }
    }
}

#[derive(Debug, Serialize)]
pub(super) struct Day {
    pub day: Date,
    #[serde(flatten)]
    pub counts: Counts,
}

#[derive(Debug, Serialize)]
pub(super) struct Row {
    pub name: String,
    #[serde(flatten)]
    pub counts: Counts,
}

#[derive(Debug, Serialize)]
pub(super) struct Command {
    pub command: String,
    pub questions: u32,
    pub ran: u32,
}

#[derive(Debug, Serialize)]
pub(super) struct Machine {
    pub name: String,
    pub last_seen: Timestamp,
    pub version: String,
    pub problems: Vec<String>,
}
