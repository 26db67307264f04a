//! `replay` over the transcripts that the real clients write.

use maisecrets_tests::{Step, world};
use serde_json::json;

#[test]
#[ignore = "needs root, both clients and sshd"]
fn the_transcripts_of_both_clients_are_replayed_and_nothing_runs_again() {
    world(|w| {
        let server = w.sshd();
        for client in [w.claude(), w.codex()] {
            let lines = ["ls", "ssh web1 uptime", "ssh web1 ps", "ssh web1 touch x"];
            client.headless(&w.model.task(lines.map(Step::shell)).prompt).ok();
        }
        let summary = w.sh("maisecrets replay --json").json();
        let sessions = summary["sessions"].as_array().unwrap().iter();
        let sessions: Vec<_> = sessions
            .map(|it| json!([it["client"], it["folder"], it["lines"], it["questions"]]))
            .collect();
        assert_eq!(
            sessions,
            ["codex", "claude-code"].map(|client| json!([client, "/home/dev/project", 4, 2]))
        );
        let text = w.sh("maisecrets replay --client codex").ok();
        for line in [
            "Questions: 2,",
            "maisecrets settings ssh_read_profiles add status",
            "maisecrets: allow ssh web1",
        ] {
            assert!(text.contains(line), "{text}");
        }
        assert_eq!(server.logins().len(), 6);
    });
}

#[test]
#[ignore = "needs root, Codex and sshd"]
fn lines_that_codex_runs_from_code_are_replayed_once() {
    world(|w| {
        let server = w.sshd();
        let code = [
            r#"text(await tools.exec_command({cmd: "ssh web1 uptime"}));"#,
            r#"for (const name of ["a", "b"]) {
                text(await tools.exec_command({cmd: `ssh web1 'touch ${name}'`, workdir: "/tmp"}));
            }"#,
            r#"if (false) await tools.exec_command({cmd: "ssh web1 reboot"});"#,
        ];
        let steps = code.map(|code| Step::tool("exec", code.into()));
        let task = w.model.task(steps.into_iter().chain([Step::shell("ssh web1 touch c")]));
        w.codex().args(["--enable", "code_mode"]).headless(&task.prompt).ok();
        assert_eq!(server.logins().len(), 4);

        let summary = w.sh("maisecrets replay --json").json();
        let session = &summary["sessions"][0];
        assert_eq!(json!([session["lines"], session["questions"]]), json!([4, 3]), "{summary}");
    });
}
