use proptest::{collection::vec, prelude::*};
use shell::testing::seeded;

use super::*;

fn second(count: u64) -> Moment {
    Moment(count * 1_000_000)
}

#[test]
fn after_its_end_a_call_vouches_only_for_what_it_started() {
    let span = Span { began: second(10), ended: Some(second(20)) };
    for (lineage, next_call, expected) in [
        (&[(99, "ssh web1"), (15, "python3 job.py"), (0, "init")][..], None, true),
        (&[(99, "ssh web1"), (30, "python3 job.py"), (0, "init")], None, false),
        // A window that the call opened, a later one, and a later command in the first.
        (&[(99, "ssh web1"), (15, "sh -c ./deploy"), (14, "tmux new -d")], None, true),
        (&[(99, "ssh web1"), (90, "sh -c ./deploy"), (14, "tmux new -d")], None, false),
        (&[(99, "ssh web1"), (90, "sh -c ./deploy"), (14, "SCREEN -dm")], None, false),
        (&[(99, "ssh web1"), (15, "-bash"), (14, "tmux new -d")], None, false),
        // Keys that the call sent, and keys that the next call sent.
        (&[(21, "ssh web1"), (15, "-bash"), (14, "tmux new -d")], None, true),
        (&[(21, "ssh web1"), (15, "-bash"), (14, "tmux new -d")], Some(second(21)), false),
    ] {
        let words: Vec<_> = lineage.iter().map(|(_, line)| shlex::split(line).unwrap()).collect();
        let processes = lineage.iter().zip(&words).map(|(it, words)| (second(it.0), &words[..]));
        assert_eq!(span.vouches_for(processes, next_call), expected, "{lineage:?}");
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    Waiting,
    Approved,
    Running,
    Declined,
    Ended,
}

#[derive(Clone, Debug)]
enum Step {
    /// The agent makes a call with one of a few lines, which may ask.
    Call {
        line: u8,
        asks: bool,
    },
    Yes(usize),
    /// The client's transcript may show a No late, or never.
    No {
        call: usize,
        is_seen: bool,
    },
    /// Another hook may have rewritten the line, a shell may be unable to leave its claim, and
    /// the gate may find only its variables, only its process, or both.
    Shell {
        call: usize,
        is_rewritten: bool,
        can_claim: bool,
        known_by: u8,
    },
    End(usize),
}

struct FakeCall {
    stage: Stage,
    span: Span,
    lines: Vec<String>,
    is_seen_declined: bool,
    is_claimed: bool,
}

fn any_step() -> impl Strategy<Value = Step> {
    let call = || 0..4usize;
    prop_oneof![
        2 => (0..2u8, any::<bool>()).prop_map(|(line, asks)| Step::Call { line, asks }),
        1 => call().prop_map(Step::Yes),
        1 => (call(), any::<bool>()).prop_map(|(call, is_seen)| Step::No { call, is_seen }),
        3 => (call(), any::<bool>(), any::<bool>(), 0..3u8).prop_map(
            |(call, is_rewritten, can_claim, known_by)| {
                Step::Shell { call, is_rewritten, can_claim, known_by }
            }
        ),
        1 => call().prop_map(Step::End),
    ]
}

/// Starts the shell of a call, as the start-up line and then the gate see it.
fn start_shell(calls: &mut [FakeCall], now: Moment, line: &str, can_claim: bool, by: u8) -> Claim {
    let is_free = |call: &FakeCall| call.stage != Stage::Ended && !call.is_claimed;
    let named: Vec<_> = calls.iter().map(is_free).collect();
    if can_claim && named.iter().filter(|it| **it).count() == 1 {
        calls.iter_mut().filter(|call| is_free(call)).for_each(|call| call.is_claimed = true);
    }
    let (has_variables, has_process) = (by != 0, by != 1);
    let mut candidates = Vec::new();
    for (call, is_named) in calls.iter().zip(named) {
        let (span, is_named) = (call.span, is_named && has_variables);
        let is_declined = call.is_seen_declined;
        candidates.push(Candidate { span, lines: &call.lines, is_declined, is_named });
    }
    let shell =
        ShellProcess { started: has_process.then_some(now), line: has_process.then_some(line) };
    claim(shell, &candidates)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_shell_gets_the_ticket_of_a_call_that_was_declined_or_is_still_waiting(
        steps in vec(any_step(), 0..60),
    ) {
        let mut calls = Vec::<FakeCall>::new();
        for (now, step) in (1..).map(second).zip(steps) {
            let recent = |back: usize, stage| {
                let place = calls.len().checked_sub(back + 1)?;
                (calls[place].stage == stage).then_some(place)
            };
            match step {
                Step::Call { line, asks } => calls.push(FakeCall {
                    stage: if asks { Stage::Waiting } else { Stage::Approved },
                    span: Span { began: now, ended: None },
                    lines: vec![format!("line {line}")],
                    is_seen_declined: false,
                    is_claimed: false,
                }),
                Step::Yes(call) if let Some(at) = recent(call, Stage::Waiting) => {
                    calls[at].stage = Stage::Approved;
                }
                Step::No { call, is_seen } if let Some(at) = recent(call, Stage::Waiting) => {
                    (calls[at].stage, calls[at].is_seen_declined) = (Stage::Declined, is_seen);
                }
                Step::End(call) if let Some(at) = recent(call, Stage::Running) => {
                    (calls[at].stage, calls[at].span.ended) = (Stage::Ended, Some(now));
                }
                Step::Shell { call, is_rewritten, can_claim, known_by }
                    if let Some(own) = recent(call, Stage::Approved) =>
                {
                    let line = if is_rewritten { "other".into() } else { calls[own].lines.concat() };
                    let is_alone = calls.iter().enumerate().all(|(at, call)| {
                        at == own || call.stage == Stage::Ended || call.is_seen_declined
                    });
                    calls[own].stage = Stage::Running;
                    let claim = start_shell(&mut calls, now, &line, can_claim, known_by);
                    let may_doubt = !is_alone && claim == Claim::Doubt;
                    prop_assert!(claim == Claim::Call(own) || may_doubt, "{claim:?} for {own}");
                }
                _ => {}
            }
        }
    }
}
