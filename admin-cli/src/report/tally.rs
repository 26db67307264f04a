//! Counting records in any order, each id once, without keeping them.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    hash::{BuildHasher, RandomState},
};

use jiff::{Timestamp, civil::Date, tz::TimeZone};
use judge::text::printable;
use records::{AllowedBy, Event, Record};

use super::{
    fleet::Fleet,
    reads::{Subject, Subjects},
    summary::{Command, Counts, Day, Figure, Options, Row, Summary, Top},
};

const NO_HOST: &str = "(no literal host)";

#[derive(Default)]
pub(super) struct Tally {
    hasher: RandomState,
    seen: HashSet<Id>,
    /// The questions whose write was seen to run.
    ran: HashSet<Id>,
    /// Kept to the end, as an outcome may come before or after its question.
    questions: Vec<Question>,
    total: Counts,
    hosts: Names,
    users: Names,
    commands: Names,
    /// The commands that came in a line that only inspects, with how often.
    reads: Names,
    days: BTreeMap<Date, Counts>,
    period: Option<(Timestamp, Timestamp)>,
    duplicates: u64,
    dropped: u64,
    fleet: Fleet,
    subjects: Subjects,
}

/// 128 bits of an id's hash.
type Id = [u64; 2];

struct Question {
    id: Id,
    day: Date,
    user: usize,
    hosts: Box<[usize]>,
    commands: Box<[usize]>,
    only_inspects: bool,
}

/// Counts by name. A question holds a name's number, which is smaller than the name.
#[derive(Default)]
struct Names {
    numbers: HashMap<Box<str>, usize>,
    counts: Vec<Counts>,
}

impl Tally {
    pub(super) fn add(&mut self, record: Record) {
        let id = self.id(&record.id);
        if !self.seen.insert(id) {
            self.duplicates += 1;
            return;
        }
        let (first, last) = self.period.unwrap_or((record.time, record.time));
        self.period = Some((first.min(record.time), last.max(record.time)));
        self.dropped = self.dropped.saturating_add(record.dropped().unwrap_or(0));
        self.fleet.add(&record);
        if let Some(question) = record.question_that_ran() {
            self.ran.insert(self.id(question));
        }
        let Some(figure) = figure_of(&record) else { return };
        let day = TimeZone::UTC.to_datetime(record.time).date();
        self.total.add(figure, record.count());
        self.days.entry(day).or_default().add(figure, record.count());
        let user = self.users.count(&record.user, figure, record.count());
        let named = record.hosts.iter().map(String::as_str);
        let hosts = named.chain(record.hosts.is_empty().then_some(NO_HOST));
        let hosts = self.hosts.count_each(hosts, figure, |host| record.count_on(host));
        if record.event == Event::WriteAsked {
            let Subject { commands, only_inspects } = self.subjects.of_question(&record.writes);
            let names = if only_inspects { &mut self.reads } else { &mut self.commands };
            let commands = names.count_each(commands.iter().map(AsRef::as_ref), figure, |_| 1);
            self.questions.push(Question { id, day, user, hosts, commands, only_inspects });
        }
    }

    pub(super) fn finish(mut self, options: Options) -> Summary {
        for question in self.questions.into_iter().filter(|asked| self.ran.contains(&asked.id)) {
            self.total.ran += 1;
            self.days.entry(question.day).or_default().ran += 1;
            self.users.ran(&[question.user]);
            self.hosts.ran(&question.hosts);
            let names = if question.only_inspects { &mut self.reads } else { &mut self.commands };
            names.ran(&question.commands);
        }
        let records = self.seen.len() as u64;
        drop((self.seen, self.ran));
        let commands = |names: Names| {
            names.top(options.top, |command, counts| Command {
                command,
                questions: counts.questions(),
                ran: counts.ran,
            })
        };
        // One laptop whose clock is ahead must not make the others look silent.
        let newest = self.period.map_or(options.now, |(_, last)| last.min(options.now));
        Summary {
            records,
            duplicates: self.duplicates,
            skipped: options.skipped,
            dropped: self.dropped,
            from: self.period.map(|(first, _)| first),
            to: self.period.map(|(_, last)| last),
            total: self.total,
            days: self.days.into_iter().map(|(day, counts)| Day { day, counts }).collect(),
            hosts: self.hosts.top(options.top, |name, counts| Row { name, counts }),
            users: self.users.top(options.top, |name, counts| Row { name, counts }),
            worth_making_reads: commands(self.reads),
            other_commands: commands(self.commands),
            machines: self.fleet.len(),
            machines_in_trouble: self.fleet.in_trouble(newest, options),
        }
    }

    fn id(&self, text: &str) -> Id {
        [0u8, 1].map(|half| self.hasher.hash_one((half, text)))
    }
}

fn figure_of(record: &Record) -> Option<Figure> {
    // A code or a ticket is a Yes, and its write is already counted as the question.
    let was_asked = record.question.is_some() || record.is_allowed_by(AllowedBy::Ticket);
    Some(match (&record.event, record.observed) {
        (Event::WriteAsked, false) => Figure::Asked,
        (Event::WriteAsked, true) => Figure::WouldAsk,
        (Event::WriteAllowed, _) if was_asked => return None,
        (Event::WriteAllowed, _) if record.is_allowed_by(AllowedBy::Git) => Figure::Pushed,
        (Event::WriteAllowed, _) => Figure::Allowed,
        (Event::Denied, false) => Figure::Denied,
        (Event::Denied, true) => Figure::WouldDeny,
        (Event::WriteStopped, false) => Figure::Stopped,
        (Event::WriteStopped, true) => Figure::WouldStop,
        _ => return None,
    })
}

impl Names {
    fn count(&mut self, name: &str, figure: Figure, count: u64) -> usize {
        let number = self.numbers.get(name).copied().unwrap_or_else(|| {
            self.numbers.insert(name.into(), self.counts.len());
            self.counts.push(Counts::default());
            self.counts.len() - 1
        });
        if let Some(counts) = self.counts.get_mut(number) {
            counts.add(figure, count);
        }
        number
    }

    /// A name counts once for a record, however often the record holds it.
    fn count_each<'a>(
        &mut self,
        names: impl Iterator<Item = &'a str>,
        figure: Figure,
        count: impl Fn(&str) -> u64,
    ) -> Box<[usize]> {
        let mut names: Vec<_> = names.collect();
        names.sort_unstable();
        names.dedup();
        names.into_iter().map(|name| self.count(name, figure, count(name))).collect()
    }

    fn ran(&mut self, numbers: &[usize]) {
        for &number in numbers {
            if let Some(counts) = self.counts.get_mut(number) {
                counts.ran += 1;
            }
        }
    }

    /// Those with the most questions and stops first.
    fn top<T>(self, limit: usize, row: impl Fn(String, Counts) -> T) -> Top<T> {
        let counts = |number: usize| self.counts.get(number).copied().unwrap_or_default();
        let rank = |number| (counts(number).interruptions(), counts(number).all());
        let mut names: Vec<_> = self.numbers.into_iter().collect();
        names.sort_unstable_by(|a, b| rank(b.1).cmp(&rank(a.1)).then_with(|| a.0.cmp(&b.0)));
        Top::of(names.into_iter(), limit, |(name, number)| row(printable(&name), counts(number)))
    }
}
