use jiff::tz::TimeZone;
use proptest::prelude::*;
use records::{Ending, Event};

use super::{csv, row, safe_json, table};
use crate::logs::{
    Filter, Timeline,
    tests::{seeded, session},
};

#[test]
fn a_cell_is_never_a_formula() {
    for (text, cell) in [
        ("=1+1", "'=1+1"),
        (" @SUM(A1)", "' @SUM(A1)"),
        ("\t=1", "\\t=1"),
        ("ls;=1+1", "\"ls;'=1+1\""),
        ("echo \"a,b\" -n", "\"echo \"\"a,b\"\" -n\""),
    ] {
        let mut row = csv::writer(Vec::new());
        row.write_record([csv::cell(text)]).unwrap();
        assert_eq!(String::from_utf8(row.into_inner().unwrap()).unwrap(), format!("{cell}\r\n"));
    }
}

#[test]
fn what_was_only_observed_is_not_called_approved_or_refused() {
    let mut record = session().remove(0);
    record.observed = true;
    for (event, words) in [
        (Event::WriteAsked, "would ask; ran"),
        (Event::Denied, "would refuse; ran"),
        (Event::WriteStopped, "would stop; went through"),
    ] {
        record.event = event;
        assert_eq!(row::outcome(&record, Some(Ending::Ran(None))), words);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_text_drives_the_terminal(text in "[a;,\"\n\r\u{1b}\u{7f}\u{9b}\u{202e}\u{e0001}é]{1,12}") {
        let is_safe = |shown: &str| shown.chars().all(|c| matches!(c, ' '..='~' | 'é'));
        let (filter, mut record) = (Filter::default(), session().remove(0));
        (record.user, record.hosts) = (text.clone(), vec![text.clone()]);
        (record.command, record.reason) = (Some(text.clone()), Some(text.clone()));
        let (mut timeline, mut out) = (Timeline::new(&filter), Vec::new());
        timeline.add(true, record).unwrap();
        table::write(timeline.moments().unwrap(), &TimeZone::UTC, &mut out).unwrap();
        let table = String::from_utf8(out).unwrap();
        prop_assert!(table.lines().count() == 4 && table.lines().all(is_safe), "{table}");

        let json = safe_json(&serde_json::to_string(&text).unwrap());
        prop_assert!(is_safe(&json) && is_safe(&csv::cell(&text)));
        prop_assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
    }
}
