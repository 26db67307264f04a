//! `maisecrets-admin search`

mod csv;
mod row;
mod table;
#[cfg(test)]
mod tests;

use std::{
    io::{self, BufWriter, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::Result;
use judge::text::printable;
use records::Record;

use crate::logs::{Filter, Moment, Timeline, unless_pipe_closed};

pub(crate) use row::what;

/// List events, oldest first: who did what on which server, why it was asked, and how it ended
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  \
    maisecrets-admin search /var/log/otelcol/maisecrets* --host prod-db1 --since 7d\n  \
    maisecrets-admin search records.jsonl.gz --event 'guard.*' --csv > attempts.csv")]
pub(crate) struct Args {
    /// A collector's OTLP JSON lines, or the output of `maisecrets log --json`, plain or gzipped; - is stdin
    #[arg(required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    filter: Filter,
    /// Only this event, such as ssh.denied; a glob works, and so does repeating the option
    #[arg(long, value_name = "EVENT")]
    event: Vec<String>,
    /// Print whole records, one JSON object a line
    #[arg(long)]
    json: bool,
    /// Print one row for each record, for a spreadsheet
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

impl Args {
    fn wants_event(&self, record: &Record) -> bool {
        let fits = |glob: &String| {
            fast_glob::glob_match(glob.trim().to_lowercase(), record.event.to_string())
        };
        self.event.is_empty() || self.event.iter().any(fits)
    }
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let timeline = Timeline::read(&args.files, &args.filter, |record| args.wants_event(record))?;
    let moments = timeline.moments()?;
    let mut out = BufWriter::new(io::stdout().lock());
    let printed = if args.json {
        json(moments, &mut out)
    } else if args.csv {
        csv::write(moments, &mut out)
    } else {
        table::write(moments, &jiff::tz::TimeZone::system(), &mut out)
    };
    unless_pipe_closed(printed.and_then(|()| Ok(out.flush()?)))
}

fn json(moments: impl Iterator<Item = Result<Moment>>, out: &mut impl Write) -> Result<()> {
    for moment in moments {
        writeln!(out, "{}", safe_json(&serde_json::to_string(&moment?.record)?))?;
    }
    Ok(())
}

/// The same JSON, with escapes for the characters that JSON allows and a terminal would obey.
pub(crate) fn safe_json(json: &str) -> String {
    let mut safe = String::with_capacity(json.len());
    for c in json.chars() {
        if c < '\u{7f}' || printable(c.encode_utf8(&mut [0; 4])).starts_with(c) {
            safe.push(c);
        } else {
            safe.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        }
    }
    safe
}
