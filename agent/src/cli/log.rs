//! `maisecrets log`

use std::{
    collections::{HashSet, VecDeque},
    io::{self, BufWriter, Write},
    process::ExitCode,
};

use anyhow::Result;
use jiff::{Span, Timestamp, ZonedDateTime, civil::DateTime, tz::TimeZone};
use policy_schema::{Host, HostPattern};
use records::{Event, Record};

use crate::{audit, printable, sys::dirs::Dirs};

const DEFAULT_ROWS: usize = 50;
const HOSTS_WIDTH: usize = 32;
const DETAIL_WIDTH: usize = 100;

/// Show this user's records: what was asked, allowed, refused and seen to run
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  maisecrets log --host 'prod-*' --since 2d")]
pub(super) struct Args {
    /// Only this host, under any user or port; a glob works, and so does repeating the option
    #[arg(long, value_name = "HOST")]
    host: Vec<HostPattern>,
    /// Only from this time on: 2h, 7d, 2027-01-31 or "2027-01-31 14:00"
    #[arg(long, value_name = "TIME", value_parser = time)]
    since: Option<Timestamp>,
    /// Only before this time
    #[arg(long, value_name = "TIME", value_parser = time)]
    until: Option<Timestamp>,
    /// Only the newest N [default: 50 in the table, all with --json]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
    /// Print whole records, one JSON object a line
    #[arg(long)]
    json: bool,
}

impl Args {
    fn selects(&self, record: &Record) -> bool {
        let is_named = |host: &String| {
            let parsed = host.parse::<Host>();
            let name = parsed.as_ref().map_or(host.as_str(), Host::name);
            self.host.iter().any(|pattern| pattern.matches(name))
        };
        (self.host.is_empty() || record.hosts.iter().any(is_named))
            && self.since.is_none_or(|since| record.time >= since)
            && self.until.is_none_or(|until| record.time < until)
    }
}

pub(super) fn run(args: Args, dirs: &Dirs) -> Result<ExitCode> {
    match print(&args, dirs) {
        // `log | head` is no failure.
        Err(error)
            if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) => {}
        done => done?,
    }
    Ok(ExitCode::SUCCESS)
}

fn print(args: &Args, dirs: &Dirs) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    let limit = args.limit.or((!args.json).then_some(DEFAULT_ROWS));
    let (mut newest, mut total, mut ran) = (VecDeque::new(), 0, HashSet::new());
    for record in audit::records(dirs)? {
        let record = record?;
        if record.event == Event::WriteRan {
            ran.extend(record.question.clone());
        }
        // In the table, an outcome stands in the row of its question.
        let is_shown_elsewhere = |newest: &VecDeque<Record>| {
            !args.json
                && record.event == Event::WriteRan
                && newest.iter().rev().any(|row| Some(&row.id) == record.question.as_ref())
        };
        if !args.selects(&record) || is_shown_elsewhere(&newest) {
            continue;
        }
        total += 1;
        match limit {
            None => writeln!(out, "{}", super::json(&record)?)?,
            Some(limit) => {
                newest.push_back(record);
                newest.drain(..newest.len().saturating_sub(limit));
            }
        }
    }
    if args.json {
        for record in &newest {
            writeln!(out, "{}", super::json(record)?)?;
        }
    } else if total == 0 {
        let filtered = !args.host.is_empty() || args.since.or(args.until).is_some();
        writeln!(out, "{}", if filtered { "No record matches." } else { "No records yet." })?;
    } else {
        writeln!(out, "{}", table(&newest, &ran))?;
        if total > newest.len() {
            writeln!(out, "The newest {} of {total}; `-n {total}` shows all.", newest.len())?;
        }
    }
    Ok(out.flush()?)
}

fn table(records: &VecDeque<Record>, ran: &HashSet<String>) -> String {
    let zone = TimeZone::system();
    let row = |record: &Record| {
        [
            zone.to_datetime(record.time).strftime("%Y-%m-%d %H:%M:%S").to_string(),
            printable(&record.event.to_string()),
            printable(&outcome(record, ran.contains(&record.id))),
            cell(&record.hosts.join(" "), HOSTS_WIDTH),
            cell(&detail(record), DETAIL_WIDTH),
        ]
    };
    super::table(["TIME", "EVENT", "OUTCOME", "HOSTS", "DETAIL"], records.iter().map(row))
}

fn outcome(record: &Record, ran: bool) -> String {
    let outcome = match (&record.event, &record.allowed_by) {
        (Event::WriteAsked, _) if ran => Some("ran"),
        (Event::WriteAsked, _) => Some("not seen to run"),
        (_, by) => by.as_deref(),
    };
    let parts: Vec<_> = record.observed.then_some("observed").into_iter().chain(outcome).collect();
    parts.join(", ")
}

fn detail(record: &Record) -> String {
    if let Some(command) = &record.command {
        return command.clone();
    }
    let mut parts = record.programs.clone();
    parts.extend(record.reason.clone());
    parts.extend(record.attributes.iter().map(|(name, value)| match value.as_str() {
        Some(text) => format!("{name}: {text}"),
        None => format!("{name}: {value}"),
    }));
    if record.event == Event::SessionStarted {
        parts.extend(record.client.clone());
        parts.extend(record.policy_serial.map(|serial| format!("policy serial {serial}")));
    }
    parts.join(", ")
}

fn cell(text: &str, width: usize) -> String {
    let text = printable(text);
    if text.chars().count() <= width {
        return text;
    }
    text.chars().take(width - 1).chain(['…']).collect()
}

/// A time ago, an instant, or a date and time in the local zone.
fn time(text: &str) -> Result<Timestamp, &'static str> {
    let (text, now) = (text.trim(), ZonedDateTime::now());
    let ago = || now.checked_sub(text.parse::<Span>().ok()?.abs()).ok();
    let local = || now.time_zone().to_zoned_datetime(text.parse::<DateTime>().ok()?).ok();
    (text.parse().ok())
        .or_else(|| ago().or_else(local).map(|time| time.timestamp()))
        .ok_or("write a time ago such as 2h or 7d, or a date such as 2027-01-31")
}
