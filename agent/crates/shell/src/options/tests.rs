use proptest::{collection::vec, prelude::*, sample::select};

use super::*;
use crate::testing::seeded;

const TABLE: &[Options<char>] = &[
    flags('v', &["-v", "--verbose"]),
    flags('V', &["--version"]),
    flags('b', &["-batch"]),
    flags('#', &[NUMBER]),
    valued('s', &["-s", "--signal"]),
    joined('i', &["-i", "--in-place"]),
];

fn args(line: &str) -> Vec<Arg> {
    line.split_whitespace().map(Arg::literal).collect()
}

/// Each option as its role and value, and then the operands.
fn shown(parsed: &Parsed<char>) -> String {
    let mut words = Vec::new();
    for option in &parsed.options {
        let value = option.value.as_ref().map(|value| format!("={}", value.text));
        words.push(format!("{}{}", option.role.unwrap_or('?'), value.unwrap_or_default()));
    }
    format!("{} | {}", words.join(" "), Arg::join(&parsed.operands))
}

#[test]
fn every_spelling_of_an_option_has_its_role_and_value() {
    for (line, expected) in [
        ("-vsKILL a", "v s=KILL | a"),
        ("-vs KILL a", "v s=KILL | a"),
        ("-s=1 a", "s==1 | a"),
        ("--sig KILL a --signal=1", "s=KILL s=1 | a"),
        ("a -i b -i.bak --in-pl=c", "i i=.bak i=c | a b"),
        ("-batch -bat -15", "b ? ? ? #=15 | "),
        ("--ver --verb --other=1 a", "? v ?=1 | a"),
        ("-s -- -v -- -v -", "s=-- v | -v -"),
    ] {
        assert_eq!(shown(&Grammar::getopt(TABLE).permuted(&args(line))), expected, "{line}");
    }
    assert_eq!(shown(&Grammar::exact(TABLE).permuted(&args("--sig KILL"))), "? | KILL");
}

#[test]
fn letters_that_are_built_at_run_time_are_an_unknown_option() {
    let built = |text, from| Arg { unknown_from: Some(from), ..Arg::literal(text) };
    let parsed = Grammar::getopt(TABLE).permuted(&[built("-v$s", 2), built("-s$v", 2)]);
    assert_eq!(shown(&parsed), "v ? s=$v | ");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn an_abbreviation_means_what_the_whole_name_means(
        words in vec(select(&["--verbose", "--signal", "--in-place", "-v", "a"][..]), 0..6),
        length in 6..10_usize,
    ) {
        let short: Vec<_> = words.iter().map(|word| word.get(..length).unwrap_or(word)).collect();
        let roles = |words: &[&str]| {
            let parsed = Grammar::getopt(TABLE).permuted(&args(&words.join(" ")));
            (parsed.options.iter().map(|it| it.role).collect::<Vec<_>>(), parsed.operands)
        };
        prop_assert_eq!(roles(&short), roles(&words));
    }
}
