//! Records in the order of time, each once, and each with what other records tell of its call.
//!
//! Files come in any order, and an outcome may follow its question by days. So records are sorted
//! twice: by their call, which brings the two together, and then by time.

use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use records::{Ending, Event, RealHost, Record};
use serde::{Deserialize, Serialize};

use super::{Filter, input, sorter::Sorter};

/// As many as one record can hold.
const MAX_REAL_HOSTS: usize = 1024;

/// A record, with what is known of its call.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct TimelineEntry {
    pub record: Record,
    /// The real hosts that the record lacks, and a later one has.
    later_hosts: Vec<RealHost>,
    ending: Option<StoredEnding>,
    /// It is an outcome, and its call is in the timeline too.
    pub repeats_call: bool,
}

impl TimelineEntry {
    pub(crate) fn ending(&self) -> Option<Ending> {
        self.record.ending().or(self.ending.map(|StoredEnding(ending)| ending))
    }

    /// The record with all the real hosts that are known.
    pub(crate) fn completed(&self) -> Record {
        let mut record = self.record.clone();
        record.real_hosts.extend_from_slice(&self.later_hosts);
        record
    }

    fn alone(record: Record) -> Self {
        Self { record, later_hosts: Vec::new(), ending: None, repeats_call: false }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct StoredEnding(#[serde(with = "EndingForm")] Ending);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Ending")]
enum EndingForm {
    Ran(Option<i32>),
    ByHook,
    Declined,
    Unattended,
    Refused,
}

/// What waits to meet the other records of its call.
#[derive(Serialize, Deserialize)]
enum CallPart {
    /// What an outcome or a ticket's record tells, whether or not the filter selects it.
    News {
        call: String,
        ending: Option<StoredEnding>,
        real_hosts: Vec<RealHost>,
    },
    Record(Box<Record>),
}

/// The order of a call's parts: all news is in before the first record needs it.
const NEWS: u8 = 0;
const CALL: u8 = 1;
const SEQUEL: u8 = 2;

/// What the parts of one call have told so far.
#[derive(Default)]
struct CallSoFar {
    id: String,
    ending: Option<Ending>,
    has_connected: bool,
    real_hosts: Vec<RealHost>,
    is_listed: bool,
}

/// Gathers the records that a filter selects.
pub(crate) struct Timeline<'a> {
    filter: &'a Filter,
    by_call: Sorter<CallPart>,
    by_time: Sorter<TimelineEntry>,
    /// Damaged lines and records.
    pub skipped: u64,
}

impl<'a> Timeline<'a> {
    pub(crate) fn new(filter: &'a Filter) -> Self {
        Self { filter, by_call: Sorter::new(), by_time: Sorter::new(), skipped: 0 }
    }

    pub(crate) fn read(
        files: &[PathBuf],
        filter: &'a Filter,
        is_wanted: impl Fn(&Record) -> bool,
    ) -> Result<Self> {
        let mut timeline = Self::new(filter);
        for file in files {
            let mut added = Ok(());
            timeline.skipped += input::read(file, |record| {
                if added.is_ok() {
                    added = timeline.add(is_wanted(&record), record);
                }
            })?;
            added?;
        }
        Ok(timeline)
    }

    /// A record that is not wanted still gives its call an outcome.
    pub(crate) fn add(&mut self, is_wanted: bool, record: Record) -> Result<()> {
        if !self.filter.selects_user(&record) {
            return Ok(());
        }
        if let Some(call) = &record.question
            && (record.ending().is_some() || record.question_that_ran().is_some())
        {
            let (ending, real_hosts) =
                (record.ending().map(StoredEnding), record.real_hosts.clone());
            let news = CallPart::News { call: call.clone(), ending, real_hosts };
            self.by_call.add((call, NEWS, &record.id), &news)?;
        }
        let waits_for_outcome = matches!(
            record.event,
            Event::WriteAsked | Event::WriteAllowed | Event::GuardAsked | Event::Denied
        );
        let is_tied = waits_for_outcome || record.question.is_some();
        let may_fit_later = is_tied && record.hosts.iter().any(|host| lacks_real(&record, host));
        let may_fit = may_fit_later || self.filter.selects_host(&record);
        if !(is_wanted && may_fit && self.filter.selects_time(record.time)) {
            return Ok(());
        }
        if !is_tied {
            return add_by_time(&mut self.by_time, &TimelineEntry::alone(record));
        }
        let place = if record.question.is_some() { SEQUEL } else { CALL };
        let key = (call_of(&record).to_owned(), place, record.id.clone());
        self.by_call.add(key, &CallPart::Record(Box::new(record)))
    }

    /// Oldest first.
    pub(crate) fn moments(self) -> Result<impl Iterator<Item = Result<TimelineEntry>> + use<>> {
        let Self { filter, by_call, mut by_time, .. } = self;
        let mut call = CallSoFar::default();
        for part in by_call.sorted() {
            match part? {
                CallPart::News { call: id, ending, real_hosts } => {
                    call.turn_to(&id);
                    call.learn(ending, real_hosts);
                }
                CallPart::Record(record) => {
                    call.turn_to(call_of(&record));
                    let moment = call.moment(*record);
                    if filter.host.is_empty() || filter.selects_host(&moment.completed()) {
                        call.is_listed |= moment.record.question.is_none();
                        add_by_time(&mut by_time, &moment)?;
                    }
                }
            }
        }
        Ok(by_time.sorted())
    }
}

impl CallSoFar {
    fn turn_to(&mut self, id: &str) {
        if self.id != id {
            *self = Self { id: id.into(), ..Self::default() };
        }
    }

    fn learn(&mut self, ending: Option<StoredEnding>, real_hosts: Vec<RealHost>) {
        match ending {
            // A record that says it ran is never hidden by one that says it did not.
            Some(_) if matches!(self.ending, Some(Ending::Ran(Some(_)) | Ending::ByHook)) => {}
            Some(StoredEnding(ending)) => {
                self.has_connected |= matches!(ending, Ending::Ran(_));
                self.ending = Some(ending);
            }
            None => self.has_connected = true,
        }
        for real in real_hosts {
            if self.real_hosts.len() < MAX_REAL_HOSTS && !self.real_hosts.contains(&real) {
                self.real_hosts.push(real);
            }
        }
    }

    fn moment(&self, record: Record) -> TimelineEntry {
        let is_new =
            |real: &&RealHost| record.hosts.contains(&real.host) && lacks_real(&record, &real.host);
        let ending = match self.ending {
            ran @ Some(Ending::Ran(_) | Ending::ByHook) => ran,
            _ if self.has_connected => Some(Ending::Ran(None)),
            other => other,
        };
        TimelineEntry {
            later_hosts: self.real_hosts.iter().filter(is_new).cloned().collect(),
            ending: ending.map(StoredEnding),
            repeats_call: self.is_listed && record.ending().is_some() && record.ending() == ending,
            record,
        }
    }
}

fn call_of(record: &Record) -> &str {
    record.question.as_ref().unwrap_or(&record.id)
}

fn lacks_real(record: &Record, host: &str) -> bool {
    record.real_hosts.iter().all(|real| real.host != host)
}

fn add_by_time(by_time: &mut Sorter<TimelineEntry>, moment: &TimelineEntry) -> Result<()> {
    let Record { time, sequence, id, .. } = &moment.record;
    let nanoseconds = time.as_nanosecond() - Timestamp::MIN.as_nanosecond();
    by_time.add((format!("{nanoseconds:024} {:020}", sequence.unwrap_or(0)), id), moment)
}
