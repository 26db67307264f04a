//! Records that should have arrived, by the holes in each spool's numbers.

use std::collections::{BTreeMap, HashMap};

use jiff::{SignedDuration, Timestamp};
use judge::text::printable;
use records::Record;

use super::summary::Gap;

/// How long before the input's earliest record a spool may begin and still be expected whole.
const SLACK: SignedDuration = SignedDuration::from_hours(1);

#[derive(Default)]
pub(super) struct Spools(HashMap<Box<str>, SeenSequences>);

#[derive(Default)]
struct SeenSequences {
    /// The first and last number of each unbroken run, so a whole spool takes one entry.
    runs: BTreeMap<u64, u64>,
    /// From the record with the highest number, as a machine can be renamed.
    machine: String,
    user: String,
}

impl Spools {
    pub(super) fn add(&mut self, record: &Record) {
        let (Some(id), Some(number)) = (record.spool.as_deref(), record.sequence) else { return };
        let spool = self.0.entry(id.into()).or_default();
        if spool.runs.last_key_value().is_none_or(|(_, last)| number > *last) {
            spool.machine.clone_from(&record.machine);
            spool.user.clone_from(&record.user);
        }
        spool.insert(number);
    }

    /// `earliest` is the time of the input's earliest record. The largest gaps come first.
    pub(super) fn gaps(self, earliest: Timestamp) -> Vec<Gap> {
        let mut gaps = Vec::new();
        for (id, spool) in self.0 {
            // The first records of an older spool are in older files.
            let is_whole = began(&id).is_some_and(|began| began.duration_until(earliest) <= SLACK);
            let missing = spool.missing(is_whole);
            if missing > 0 {
                let (machine, user) = (printable(&spool.machine), printable(&spool.user));
                gaps.push(Gap { machine, user, spool: printable(&id), missing });
            }
        }
        gaps.sort_unstable_by(|a, b| (b.missing, &a.spool).cmp(&(a.missing, &b.spool)));
        gaps
    }
}

impl SeenSequences {
    fn insert(&mut self, number: u64) {
        let first = match self.runs.range(..=number).next_back() {
            Some((_, &last)) if last >= number => return,
            Some((&first, &last)) if last + 1 == number => first,
            _ => number,
        };
        let next_run = number.checked_add(1).and_then(|next| self.runs.remove(&next));
        self.runs.insert(first, next_run.unwrap_or(number));
    }

    fn missing(&self, from_the_start: bool) -> u64 {
        let (mut missing, mut previous) = (0, from_the_start.then_some(0));
        for (&first, &last) in &self.runs {
            missing += previous.map_or(0, |previous| (first - previous).saturating_sub(1));
            previous = Some(last);
        }
        missing
    }
}

/// A UUIDv7 starts with its time, in milliseconds.
fn began(id: &str) -> Option<Timestamp> {
    let digits = [id.get(..8)?, id.get(9..13)?].concat();
    let time = Timestamp::from_millisecond(i64::from_str_radix(&digits, 16).ok()?).ok()?;
    (id.get(14..15) == Some("7")).then_some(time)
}
