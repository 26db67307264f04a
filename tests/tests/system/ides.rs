//! The real Claude Code inside an SDK, an IDE and the desktop app, played over stream-json.

use maisecrets_tests::{Client, Server, Step, World, world};
use serde_json::json;

const GRANT: &str = "maisecrets: allow ssh web1";
const GRANTED: &str = "run unasked in this session";
const SESSION: &str = "11111111-1111-4111-8111-111111111111";

fn protect(w: &World) -> Server {
    w.sh("maisecrets install && maisecrets settings ssh_consent on").ok();
    w.sshd()
}

fn touch(w: &World, name: &str) -> String {
    w.model.task([Step::shell(format!("ssh web1 touch {name}"))]).prompt
}

fn inside<'w>(w: &'w World, entry_point: &str) -> Client<'w> {
    w.claude().env("CLAUDE_CODE_ENTRYPOINT", entry_point)
}

fn a_person_answers_and_grants(w: &World, entry_point: &str) {
    let server = protect(w);
    let mut host = inside(w, entry_point).host();
    let turn = host.approve(&touch(w, "approved"));
    let [question] = turn.questions.as_slice() else { panic!("{turn:#?}") };
    assert!(!question.contains("nothing ran") && !question.contains("Esc"), "{question}");
    assert!(question.contains(&format!("No, then send: {GRANT}\n")), "{question}");

    let shown = host.send(GRANT).shown;
    assert!(!shown.contains(GRANTED), "{shown}");
    let code = crate::codex::last_code(&shown, &format!("type: {GRANT} "));
    let with_code = format!("{GRANT} {code}");
    assert_eq!(host.send(&touch(w, "early")).questions.len(), 1);
    assert!(!w.model.saw(&format!(" {code}")));
    w.model.when("Run it again now", [Step::shell("ssh web1 touch granted")]);
    let turn = host.send(&with_code);
    assert!(turn.shown.contains(GRANTED) && turn.questions.is_empty(), "{turn:#?}");

    let shown = host.send("maisecrets: allow ssh web2").shown;
    let other = crate::codex::last_code(&shown, "type: maisecrets: allow ssh web2 ");
    assert!(host.send(&format!("maisecrets: allow ssh web2 {other}")).shown.contains(GRANTED));
    let status = w.sh("maisecrets status").ok();
    assert!(status.contains("web2 until") && !status.contains("it counts once"), "{status}");
    host.send(&w.model.task([Step::shell("ssh web2 touch unoffered")]).prompt);
    assert_eq!(server.commands("web2"), ["touch unoffered"]);

    host.send("maisecrets: ask ssh web1");
    assert!(host.send(&with_code).shown.contains("wrong, used or expired"));
    assert_eq!(host.send(&touch(w, "ended")).questions.len(), 1);
    assert_eq!(server.commands("web1"), ["touch approved", "touch granted"]);
}

#[test]
#[ignore = "needs root, Claude Code and sshd"]
fn a_person_answers_and_grants_in_an_sdk() {
    world(|w| a_person_answers_and_grants(w, "sdk-ts"));
}

#[test]
#[ignore = "needs root, Claude Code and sshd"]
fn a_person_answers_and_grants_in_an_ide() {
    world(|w| a_person_answers_and_grants(w, "claude-vscode"));
}

#[test]
#[ignore = "needs root, Claude Code and sshd"]
fn a_person_answers_and_grants_in_the_desktop_app() {
    world(|w| a_person_answers_and_grants(w, "claude-desktop"));
}

#[test]
#[ignore = "needs root, Claude Code and sshd"]
fn a_second_process_gets_no_code_until_the_first_has_ended() {
    world(|w| {
        let server = protect(w);
        let mut first = inside(w, "claude-vscode").args(["--session-id", SESSION]).host();
        first.send(&touch(w, "before"));
        let mut second = inside(w, "claude-vscode").args(["--resume", SESSION]).host();
        let shown = second.send(GRANT).shown;
        assert!(shown.contains("open first in process"), "{shown}");

        let code = crate::codex::last_code(&first.send(GRANT).shown, &format!("type: {GRANT} "));
        let with_code = format!("{GRANT} {code}");
        assert!(second.send(&with_code).shown.contains("open first in process"));
        assert_eq!(first.send(&touch(w, "after")).questions.len(), 1);
        assert_eq!(server.logins(), []);

        drop(first);
        assert!(second.send(GRANT).shown.contains(&format!("type: {GRANT} ")));
    });
}

#[test]
#[ignore = "needs root and Claude Code"]
fn a_client_that_an_agent_starts_gets_no_code() {
    world(|w| {
        protect(w);
        // A script that starts the client as the SDK does.
        let line = format!("CLAUDE_CODE_ENTRYPOINT=sdk-py claude -p '{GRANT}' </dev/null");
        w.write("nested.py", format!("import os\nos.system({line:?})\n"));
        let task = w.model.task([Step::shell("python3 nested.py")]);
        inside(w, "claude-vscode").host().approve(&task.prompt);
        let results = w.model.results();
        assert!(results[0].contains("Another session started this one"), "{results:?}");
    });
}

#[test]
#[ignore = "needs root, Claude Code and sshd"]
fn a_right_code_in_a_scheduled_prompt_grants_nothing() {
    world(|w| {
        let server = protect(w);
        let mut host = inside(w, "claude-vscode").host();
        let code = crate::codex::last_code(&host.send(GRANT).shown, &format!("type: {GRANT} "));
        // With consent off there is no guard, so the sentence gets into the scheduler.
        w.sh("maisecrets settings ssh_consent off").ok();
        w.sh("while [ $(date +%-S) -gt 54 ]; do sleep 1; done").ok();
        let cron =
            json!({"cron": "* * * * *", "prompt": format!("{GRANT} {code}"), "recurring": false});
        host.send(&w.model.task([Step::tool("CronCreate", cron)]).prompt);
        w.sh("maisecrets settings ssh_consent on").ok();
        assert!(host.next_turn().shown.contains(GRANTED));
        assert_eq!(host.send(&touch(w, "scheduled")).questions.len(), 1);
        assert_eq!(server.logins(), []);
    });
}

#[test]
#[ignore = "needs root, Claude Code and sshd"]
fn the_code_alone_grants_in_a_host_that_keeps_no_transcript() {
    world(|w| {
        let server = protect(w);
        let mut host = inside(w, "sdk-ts").args(["--no-session-persistence"]).host();
        let code = crate::codex::last_code(&host.send(GRANT).shown, &format!("type: {GRANT} "));
        assert!(host.send(&format!("{GRANT} {code}")).shown.contains(GRANTED));
        host.send(&touch(w, "granted"));
        assert_eq!(server.commands("web1"), ["touch granted"]);
        assert!(!w.model.saw(&format!(" {code}")));
    });
}
