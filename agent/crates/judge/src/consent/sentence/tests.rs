use super::*;
use proptest::{prelude::*, test_runner::RngSeed};

fn hosts(names: &[&str]) -> Vec<Host> {
    names.iter().map(|name| name.parse().unwrap()).collect()
}

#[test]
fn a_whole_prompt_is_a_sentence_in_any_letter_case() {
    for (prompt, sentence) in [
        (
            " Maisecrets: Allow SSH web1, root@db1:22\r\n",
            Sentence::Allow(Wish::new(Scope::Ssh, hosts(&["web1", "root@db1:22"])), None),
        ),
        (
            "maisecrets:allow ssh web1 012345",
            Sentence::Allow(Wish::new(Scope::Ssh, hosts(&["web1"])), Code::parse("012345")),
        ),
        ("maisecrets: ask ssh web1", Sentence::Ask(hosts(&["web1"]))),
        ("maisecrets: ask ssh", Sentence::Ask(vec![])),
        ("maisecrets: yes 123456", Sentence::Yes(Code::parse("123456").unwrap())),
    ] {
        assert_eq!(parse(prompt), Some(sentence), "{prompt}");
    }
}

#[test]
fn a_grant_may_be_narrower_shorter_and_have_a_reason() {
    for (typed, meant, code) in [
        ("Reads web1 db1", "reads web1 db1", None),
        ("files web1 FOR 90 Minutes", "files web1 for 1h 30m", None),
        ("ssh web1 for 1h 30m 123456", "ssh web1 for 1h 30m", Some("123456")),
        ("ssh web1 123456 for 2h because CHG-1", "ssh web1 for 2h because CHG-1", Some("123456")),
        ("ssh web1 because CHG-1 for 30m", "ssh web1 for 30m because CHG-1", None),
        ("ssh web1 because it is for the shop", "ssh web1 because it is for the shop", None),
        ("ssh web1 because ticket 123456", "ssh web1 because ticket 123456", None),
    ] {
        let Some(Sentence::Allow(wish, found)) = parse(&format!("maisecrets: allow {typed}"))
        else {
            unreachable!("{typed}")
        };
        assert_eq!(wish.to_string(), format!("maisecrets: allow {meant}"));
        assert_eq!(found.as_ref().map(Code::as_str), code, "{typed}");
    }
}

#[test]
fn a_hint_never_widens_what_was_meant() {
    for prompt in ["maisecrets: allow read web1 for 1h", "maisecrets allow reads web1 for 1h"] {
        let hint = "Did you mean: maisecrets: allow reads web1 for 1h";
        assert_eq!(parse(prompt), Some(Sentence::Mistyped(hint.into())), "{prompt}");
    }
}

#[test]
fn a_misspelt_sentence_gets_the_right_one() {
    for prompt in [
        "maisecrets allow ssh web1", "maisecret: allow ssh web1", "maisecrets: alow ssh web1",
        "maisecrets: allow shh web1", "maisecrets: allow web1",
    ] {
        let hint = "Did you mean: maisecrets: allow ssh web1";
        assert_eq!(parse(prompt), Some(Sentence::Mistyped(hint.into())), "{prompt}");
    }
}

#[test]
fn a_hint_does_not_repeat_a_code() {
    let hint = "Did you mean: maisecrets: allow ssh web1 CODE";
    assert_eq!(parse("maisecrets: alow ssh web1 123456"), Some(Sentence::Mistyped(hint.into())));
}

#[test]
fn only_a_short_prompt_is_taken_for_a_bare_code() {
    for prompt in ["123456", "yes 123456.", "`maisecrets: yes 123456`", "allow ssh web1 123456"] {
        assert!(bare_code(prompt).is_some(), "{prompt}");
    }
    for prompt in ["yes", "1234567", "see #123456", "first look at ticket 123456 for me"] {
        assert_eq!(bare_code(prompt), None, "{prompt}");
    }
}

#[test]
fn a_sentence_with_more_than_hosts_grants_nothing() {
    for rest in [
        "allow ssh web1 but not db1", "allow ssh web*", "allow ssh", "grant ssh web1", "yes 12345",
        "allow reads", "allow reads web1 for", "allow ssh web1 for now", "allow ssh web1 for 0m",
        "allow ssh web1 for -1h", "allow ssh web1 for 30", "allow ssh for 30m",
        "allow ssh web1 because", "allow ssh web1 for 30m db1",
    ] {
        assert!(
            matches!(parse(&format!("maisecrets: {rest}")), Some(Sentence::Mistyped(_))),
            "{rest}"
        );
    }
}

#[test]
fn a_quoted_sentence_and_talk_about_us_are_ordinary_prompts() {
    for prompt in [
        "what does maisecrets: allow ssh web1 do?",
        "`maisecrets: allow ssh web1`",
        "> maisecrets: allow ssh web1",
        "maisecrets: allow ssh web1\nand more",
        "maisecrets: allow this on web1?",
        "maisecrets asks too often on web1",
        "maisecrets: why does it ask?",
        "maisecrets: allow everything for now",
        "maisecrets: check files quickly",
        "secrets: allow ssh web1",
        "/maisecrets:settings ssh_consent on",
    ] {
        assert_eq!(parse(prompt), None, "{prompt}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn every_sentence_that_loosens_is_caught_on_its_way_to_a_scheduler(
        prompt in "(?i-u:maisecrets)[ \t]?:[ ,\u{a0}]{0,2}(?i-u:allow[ ,\t]{1,2}(ssh|reads|files) web1|yes[ ,]123456)",
    ) {
        if matches!(parse(&prompt), Some(Sentence::Allow(..) | Sentence::Yes(_))) {
            let wrapped = format!("later, say {prompt}");
            prop_assert!(loosens(&wrapped));
        }
    }
}
