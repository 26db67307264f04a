//! A summary as one page, which loads nothing and runs nothing.

use anyhow::Result;
use jiff::civil::Date;
use judge::text::printable;
use minijinja::{Environment, Value, context};

use super::{
    summary::{Counts, Day, Summary, Told, Top},
    tables,
};
use crate::logs::Filter;

/// One record from a laptop with a wrong clock must not flatten the chart.
const MOST_DAYS: usize = 92;

pub(super) fn page(summary: &Summary) -> Result<String> {
    let figures = tables::figures(summary, summary.total).into_iter();
    let tables = tables::tables(summary).into_iter().map(|table| {
        let most = table.rows.iter().filter_map(|(_, counts)| counts.map(Counts::all)).max();
        let rows = table.rows.into_iter().map(|(cells, counts)| {
            context! { cells, bar => counts.map(|counts| bar(counts, most.unwrap_or(0))) }
        });
        let tables::Table { title, note, header, more, numeric, .. } = table;
        context! { title, note, header, more, numeric, rows => rows.collect::<Vec<_>>() }
    });
    let days = days(&summary.days);
    let most = days.iter().map(|(_, counts)| counts.all()).max().unwrap_or(0);
    let days = days.into_iter().map(|(day, counts)| {
        context! { day => day.to_string(), all => counts.all(), bar => bar(counts, most) }
    });
    let values = context! {
        introduction => tables::introduction(summary),
        figures => figures.map(|(name, count)| context! { name, count }).collect::<Vec<_>>(),
        tables => tables.collect::<Vec<_>>(),
        days => days.collect::<Vec<_>>(),
        most,
        lists => lists(summary),
        filter => options(&summary.filter).trim(),
    };
    // The name's ending has every value escaped.
    Ok(Environment::new().render_named_str("page.html", include_str!("page.html"), values)?)
}

/// The events to read, each kind with the options of `search` that list all of it.
fn lists(summary: &Summary) -> Vec<Value> {
    let list = |title: &str, search: &str, top: &Top<Told>| {
        let rows = top.rows.iter().map(|told| {
            let Told { user, machine, servers, what, reason, count, outcome, .. } = told;
            let time = tables::minute(told.time);
            context! { time, user, machine, servers, what, reason, count, outcome }
        });
        let search = format!("{search}{}", options(&summary.filter));
        let (count, more) = (top.count(), top.more);
        context! { title, search, count, more, rows => rows.collect::<Vec<_>>() }
    };
    let refusals = "--event ssh.denied --event ssh.write.stopped --event value.refused";
    let writes = match summary.filter.host.as_slice() {
        [] => "--event 'ssh.write.*' --host HOST",
        _ => "--event 'ssh.write.*'",
    };
    vec![
        list("Writes to protected hosts", writes, &summary.protected_writes),
        list("Refusals", refusals, &summary.refusals),
        list("Attempts on the set-up", "--event 'guard.*'", &summary.attempts),
    ]
}

/// The filter as one would type it, with a space before each option.
fn options(filter: &Filter) -> String {
    let hosts = filter.host.iter().map(|host| ("host", host.as_str().to_owned()));
    let users = filter.user.iter().map(|user| ("user", printable(user)));
    let since = filter.since.map(|time| ("since", format!("{time:.0}")));
    let until = filter.until.map(|time| ("until", format!("{time:.0}")));
    let option = |(name, value): (&str, String)| {
        format!(" --{name} {}", shlex::try_quote(&value).unwrap_or_default())
    };
    hosts.chain(users).chain(since).chain(until).map(option).collect()
}

/// The parts of a stacked bar, in percent of the longest.
fn bar(counts: Counts, most: u32) -> Vec<Value> {
    let parts = [
        ("ran", counts.approved()),
        ("observed", counts.ran_observed),
        ("declined", counts.declined),
        ("unseen", counts.not_seen_to_run()),
        ("stopped", counts.stops()),
        ("allowed", counts.allowed),
        ("denied", counts.denials()),
    ];
    let part = |(kind, count): (&str, u32)| {
        context! { kind, size => format!("{:.2}", f64::from(count) * 100.0 / f64::from(most)) }
    };
    parts.into_iter().filter(|(_, count)| *count > 0).map(part).collect()
}

/// The latest days, quiet ones too.
fn days(busy: &[Day]) -> Vec<(Date, Counts)> {
    let busy: Vec<_> = busy.iter().rev().take(MOST_DAYS).collect();
    let mut days = Vec::new();
    for (place, day) in busy.iter().enumerate() {
        days.push((day.day, day.counts));
        let Some(earlier) = busy.get(place + 1) else { break };
        let quiet = std::iter::successors(day.day.yesterday().ok(), |day| day.yesterday().ok());
        let quiet: Vec<_> = quiet.take_while(|day| *day > earlier.day).take(MOST_DAYS).collect();
        // A long gap is left out.
        if quiet.len() < MOST_DAYS {
            days.extend(quiet.into_iter().map(|day| (day, Counts::default())));
        }
    }
    days.truncate(MOST_DAYS);
    days.reverse();
    days
}
