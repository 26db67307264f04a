use judge::{Intent, Situation, gate::Ticket, judge, shell::Context};
use policy_schema::{Settings, State};
use serde_json::{Value, json};

use super::{runs::Run, *};
use crate::{
    audit,
    clients::Client,
    sys::{SystemClock, testing::Home},
};

const START: Timestamp = Timestamp::UNIX_EPOCH;

fn mark() -> Mark {
    Mark::parse("claude-code/s/toolu_1").unwrap()
}

fn client() -> Client {
    mark().client
}

fn second(count: i64) -> Timestamp {
    START + SignedDuration::from_secs(count)
}

fn asked_run() -> Run {
    let intent = Intent::of_line("ssh web1 reboot", &Context::nowhere(&SystemClock));
    let user = Settings::default();
    let situation = Situation::preview(&State::Unmanaged, &user);
    let ticket = Ticket::for_question(&judge(&intent, situation).binding, situation);
    Run { call: mark().call, noted: second(10), ticket, ..Run::default() }
}

#[test]
fn after_its_call_a_ticket_is_only_for_what_the_run_left_behind() {
    let run = Run { ended: Some(second(20)), ..asked_run() };
    let holds = |starts: [i64; 3]| run.ticket_for(client(), starts.map(second).into_iter());
    assert!(holds([99, 15, 0]).is_some());
    assert!(holds([99, 22, 0]).is_none());
}

#[test]
fn a_refused_call_leaves_no_ticket() {
    let home = Home::new();
    let transcript = home.dirs.home.join("transcript.jsonl");
    let run = Run { transcript: Some((transcript, 0)), ..asked_run() };
    home.write("transcript.jsonl", "");
    assert!(run.ticket_for(client(), std::iter::empty()).is_some());

    let result = json!({"type": "tool_result", "tool_use_id": "toolu_1", "is_error": true});
    home.write(
        "transcript.jsonl",
        json!({"type": "user", "message": {"content": [result]}}).to_string(),
    );
    assert!(run.ticket_for(client(), std::iter::empty()).is_none());
}

#[test]
fn of_two_calls_with_one_line_a_shell_takes_its_own_and_in_doubt_the_one_without_a_ticket() {
    let asked = Run { key: "there".into(), ..asked_run() };
    let unasked = Run { key: "here".into(), noted: second(9), ..Run::default() };
    for (folder, now, expected) in [
        (Some("here"), 11, "here"),
        (Some("there"), 11, "there"),
        (None, 11, "here"),
        // A call that a crash has left open must not spoil every later Yes.
        (None, 99, "there"),
    ] {
        let mut runs = [asked.clone(), unasked.clone()];
        runs::sort_for_claim(&mut runs, folder, second(now));
        assert_eq!(runs[0].key, expected, "{folder:?} at {now}");
    }
}

#[test]
fn this_process_started_after_its_parent_and_before_now() {
    let starts: Vec<_> = lineage::starts().collect();
    let slack = SignedDuration::from_secs(1);
    assert!(starts[1] <= starts[0] + slack && starts[0] <= Timestamp::now() + slack, "{starts:?}");
    assert!(Timestamp::now().duration_since(starts[0]) < SignedDuration::from_hours(1));
}

#[test]
fn a_remembered_line_of_format_1_opens_whole() {
    let (home, stored) = (Home::new(), include_str!("../../../tests/formats/remembered-1.json"));
    home.write(".config/maisecrets/gate/lines/key.json", stored);
    let stopped = memory::stopped(&home.dirs.user, "key");
    assert_eq!(json!(stopped), stored.parse::<Value>().unwrap()["stopped"]);
}

#[test]
fn a_journal_that_no_hook_came_back_for_is_recorded_once() {
    let (home, name) = (Home::new(), mark().file_name());
    let stored = include_str!("../../../tests/formats/journal-1.jsonl");
    home.write(&format!(".config/maisecrets/gate/notes/{name}.jsonl"), stored);
    home.write(&format!(".config/maisecrets/gate/notes/new/{name}"), mark().to_string());
    for _ in 0..2 {
        recorder::fold_all(&home.dirs, Timestamp::now());
    }
    let records: Vec<_> =
        audit::records(&home.dirs).unwrap().map(|it| json!(it.unwrap())).collect();
    let records: Vec<_> = records.iter().filter(|it| it["session"] == "s").collect();
    assert_eq!(records.len(), 1);
    assert_eq!(records[0]["allowed_by"], "autonomous");
}
