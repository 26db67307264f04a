//! Hundreds of connections in one run.

use maisecrets_tests::world;

use super::{
    gate_records, hidden, holds_write, managed,
    session::{Kind, Session},
};

/// Sixteen records of one connection each, and a few that hold the rest.
const MOST_RECORDS: usize = 30;

#[test]
#[ignore = "needs root, Claude Code, sshd and tmux"]
fn two_hundred_connections_make_one_question_and_lose_no_record_when_gates_are_killed() {
    world(|w| {
        let server = managed(w);
        let session = Session::start(w, Kind::ClaudeCode);
        let line = hidden(w, "storm", "python3 storm.py ssh web1");
        session.run(&line);
        assert_eq!(server.logins(), []);
        let output = session.ask(&line).yes().output;

        let killed: usize = output.split_whitespace().nth(1).unwrap().parse().unwrap();
        let ran = server.commands("web1");
        assert!(killed > 0 && ran.len() >= 200 - killed, "{killed} killed, {} ran", ran.len());
        let allowed = gate_records(w, "ssh.write.allowed");
        let lost: Vec<_> = ran.iter().filter(|command| !holds_write(&allowed, command)).collect();
        assert!(lost.is_empty(), "no record of {lost:?}");

        for records in [allowed, gate_records(w, "ssh.write.stopped")] {
            assert!((1..=MOST_RECORDS).contains(&records.len()), "{} records", records.len());
        }
        assert_eq!(w.events().iter().filter(|event| *event == "ssh.write.asked").count(), 1);
    });
}
