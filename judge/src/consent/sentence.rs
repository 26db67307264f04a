//! The sentences that a person types as a whole prompt.

use policy_schema::{Host, closest};

use super::Code;
use crate::text::join;

/// Longer prompts are never sentences, which keeps ordinary prompts cheap.
const MAX_BYTES: usize = 8192;

/// Words that show prose, where taking each word for a host could grant the wrong one.
const PROSE: [&str; 24] = [
    "and", "or", "but", "not", "no", "then", "for", "please", "only", "except", "to", "the", "on",
    "if", "until", "is", "does", "what", "why", "how", "it", "with", "in", "hours",
];

#[derive(Debug, PartialEq, Eq)]
pub enum Sentence {
    /// `maisecrets: allow ssh HOST… [CODE]`
    Allow(Vec<Host>, Option<Code>),
    /// `maisecrets: ask ssh [HOST…]`
    Ask(Vec<Host>),
    /// `maisecrets: yes CODE`
    Yes(Code),
    /// Meant as one of the above, with what to type instead.
    Mistyped(String),
}

/// The sentence that this whole prompt is, if it is one.
pub fn parse(prompt: &str) -> Option<Sentence> {
    let prompt = prompt.trim();
    if prompt.len() > MAX_BYTES || prompt.contains('\n') || !prompt.starts_with(char::is_alphabetic)
    {
        return None;
    }
    let (name, rest) = prompt.split_at(prompt.find([':', ' '])?);
    closest(name, ["maisecrets"]).filter(|_| name.len() > 7)?;
    let addressed = rest.trim_start().strip_prefix(':');
    let mut words =
        addressed.unwrap_or(rest).split([' ', '\t', '\u{a0}', ',']).filter(|w| !w.is_empty());
    let typed_verb = words.next()?;
    let words: Vec<_> = words.collect();
    let (typed_ssh, operands) = match words.split_first() {
        Some((first, operands)) if closest(first, ["ssh"]).is_some() && first.len() <= 4 => {
            (*first, operands)
        }
        _ => ("", words.as_slice()),
    };
    let verb = match closest(typed_verb, ["allow", "ask", "yes"]) {
        Some(verb) => verb,
        None if addressed.is_some() && !typed_ssh.is_empty() && !is_prose(&[typed_verb]) => "",
        None => return None,
    };
    let exact = addressed.is_some()
        && name.eq_ignore_ascii_case("maisecrets")
        && typed_verb.eq_ignore_ascii_case(verb)
        && (verb == "yes" || typed_ssh.eq_ignore_ascii_case("ssh"));
    if !exact && is_prose(operands) {
        return None;
    }
    Some(match (verb, exact) {
        ("", _) => Sentence::Mistyped(
            "The sentences are `maisecrets: allow ssh HOST` and `maisecrets: ask ssh HOST`.".into(),
        ),
        ("yes", _) => match operands {
            [word] if exact && let Some(code) = Code::parse(word) => Sentence::Yes(code),
            _ => Sentence::Mistyped("Type `maisecrets: yes CODE`, with the six digits.".into()),
        },
        (_, false) => {
            // A client may keep the hint in its transcript.
            let shown = operands.iter().map(|word| if holds_code(word) { "CODE" } else { word });
            let hosts = if operands.is_empty() { "HOST".into() } else { join(shown, " ") };
            Sentence::Mistyped(format!("Did you mean: maisecrets: {verb} ssh {hosts}"))
        }
        (_, true) => with_hosts(verb, operands).unwrap_or_else(Sentence::Mistyped),
    })
}

/// Whether six digits stand by themselves in a text.
pub fn holds_code(text: &str) -> bool {
    codes(text).next().is_some()
}

pub fn codes(text: &str) -> impl Iterator<Item = Code> {
    text.split(|c: char| c.is_whitespace() || ",.`'\"()!".contains(c)).filter_map(Code::parse)
}

/// The hint for a code in less or more than its sentence, such as `yes 123456`, which the model must not get.
pub fn bare_code(prompt: &str) -> Option<Sentence> {
    (prompt.len() <= MAX_BYTES
        && (prompt.split_whitespace().count() <= 5 || loosens(prompt))
        && holds_code(prompt))
    .then(|| {
        Sentence::Mistyped(
            "Type the sentence that was shown, from `maisecrets:` on, and nothing else.".into(),
        )
    })
}

fn is_prose(words: &[&str]) -> bool {
    words.iter().any(|word| PROSE.iter().any(|prose| word.eq_ignore_ascii_case(prose)))
}

fn with_hosts(verb: &str, operands: &[&str]) -> Result<Sentence, String> {
    let (names, code) = match operands.split_last() {
        Some((last, names)) if let Some(code) = Code::parse(last) => (names, Some(code)),
        _ => (operands, None),
    };
    if is_prose(names) || (verb == "allow" && names.is_empty()) {
        return Err(format!(
            "Name hosts or groups and nothing else, as in: maisecrets: {verb} ssh web1 web2"
        ));
    }
    let hosts = names.iter().map(|name| name.parse()).collect::<Result<_, _>>();
    let hosts = hosts.map_err(|error: policy_schema::HostError| error.to_string())?;
    Ok(if verb == "allow" { Sentence::Allow(hosts, code) } else { Sentence::Ask(hosts) })
}

/// Whether a text holds, anywhere, something that would loosen a setting if it became a prompt.
pub fn loosens(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    text.match_indices("maisecrets").any(|(at, name)| {
        let rest = text.get(at + name.len()..).unwrap_or_default();
        let Some(rest) = rest.trim_start().strip_prefix(':') else { return false };
        let mut words =
            rest.split(|c: char| c.is_whitespace() || c == ',').filter(|w| !w.is_empty());
        matches!(
            (words.next(), words.next(), words.next()),
            (Some("allow"), Some("ssh"), _)
                | (Some("yes"), Some(_), _)
                | (Some("settings"), Some(_), Some(_))
        )
    })
}

#[cfg(test)]
mod tests {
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
                Sentence::Allow(hosts(&["web1", "root@db1:22"]), None),
            ),
            (
                "maisecrets:allow ssh web1 012345",
                Sentence::Allow(hosts(&["web1"]), Code::parse("012345")),
            ),
            ("maisecrets: ask ssh web1", Sentence::Ask(hosts(&["web1"]))),
            ("maisecrets: ask ssh", Sentence::Ask(vec![])),
            ("maisecrets: yes 123456", Sentence::Yes(Code::parse("123456").unwrap())),
        ] {
            assert_eq!(parse(prompt), Some(sentence), "{prompt}");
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
        assert_eq!(
            parse("maisecrets: alow ssh web1 123456"),
            Some(Sentence::Mistyped(hint.into()))
        );
    }

    #[test]
    fn only_a_short_prompt_is_taken_for_a_bare_code() {
        for prompt in ["123456", "yes 123456.", "`maisecrets: yes 123456`", "allow ssh web1 123456"]
        {
            assert!(bare_code(prompt).is_some(), "{prompt}");
        }
        for prompt in ["yes", "1234567", "see #123456", "first look at ticket 123456 for me"] {
            assert_eq!(bare_code(prompt), None, "{prompt}");
        }
    }

    #[test]
    fn a_sentence_with_more_than_hosts_grants_nothing() {
        for rest in [
            "allow ssh web1 but not db1", "allow ssh web*", "allow ssh", "grant ssh web1",
            "yes 12345",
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
            prompt in "(?i-u:maisecrets)[ \t]?:[ ,\u{a0}]{0,2}(?i-u:allow[ ,\t]{1,2}ssh web1|yes[ ,]123456)",
        ) {
            if matches!(parse(&prompt), Some(Sentence::Allow(..) | Sentence::Yes(_))) {
                let wrapped = format!("later, say {prompt}");
                prop_assert!(loosens(&wrapped));
            }
        }
    }
}
