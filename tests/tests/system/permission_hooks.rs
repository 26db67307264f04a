//! A `PermissionRequest` hook in the real Claude Code: one that answers, and one that only notifies.

use maisecrets_tests::{HOME, Server, Step, World, wait_until, world};
use serde_json::{Value, json};

use crate::{
    codex::last_code,
    policy::{make_key, manage, policy},
};

const WRITE: &str = "ssh prod-db1 touch changed";

fn with_hook(w: &World, command: &str) -> Server {
    w.root_sh("maisecrets install --managed").ok();
    make_key(w);
    manage(w, &policy(1, ""));
    w.edit_json(format!("{HOME}/.claude/settings.json"), |settings| {
        let handler = json!({"type": "command", "command": command});
        settings["hooks"]["PermissionRequest"] = json!([{"hooks": [handler]}]);
    });
    w.sshd()
}

fn allowing() -> String {
    let answer = json!({"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}});
    format!("echo '{}'", json!({"hookSpecificOutput": answer}))
}

/// Who answered, by each record of this event.
fn answers(w: &World, event: &str) -> Vec<Value> {
    let records = w.records().into_iter().filter(|record| record["event"] == event);
    records.map(|record| record["answered_by"].clone()).collect()
}

#[test]
#[ignore = "needs root, Claude Code, sshd and tmux"]
fn its_yes_gives_no_ticket_and_the_person_then_answers_by_a_code() {
    world(|w| {
        let server = with_hook(w, &allowing());
        let terminal = w.claude().start();
        terminal.finish(&w.model.task([Step::shell(WRITE)]));
        assert_eq!(server.logins(), []);
        assert_eq!(answers(w, "ssh.write.stopped"), ["hook"]);
        wait_until("the outcome", || answers(w, "ssh.write.ran") == ["hook"]);
        assert!(w.sh("maisecrets log").ok().contains("answered by another hook"));

        // Also for a connection that the gate would not see.
        let unseen = format!("/usr/bin/ssh -F /dev/null {} touch unseen", server.address("web1"));
        let task = w.model.task([WRITE, &unseen].map(Step::shell));
        let screen = terminal.ask(&task.prompt, "maisecrets: yes ");
        assert_eq!(server.logins(), []);
        let code = last_code(&screen, "maisecrets: yes ");
        assert!(!w.model.saw(&code));
        let retry = w.model.when("maisecrets: yes ", [Step::shell(WRITE)]);
        terminal.ask(&format!("maisecrets: yes {code}"), &retry.done);
        assert_eq!(server.commands("prod-db1"), ["touch changed"]);
        assert_eq!(answers(w, "ssh.write.ran"), ["hook", "code"]);
    });
}

#[test]
#[ignore = "needs root, Claude Code, sshd and tmux"]
fn a_slow_hooks_yes_gives_no_ticket_either() {
    world(|w| {
        let server = with_hook(w, &format!("sleep 10; {}", allowing()));
        w.claude().start().finish(&w.model.task([Step::shell(WRITE)]));
        assert_eq!(server.logins(), []);
        assert_eq!(answers(w, "ssh.write.stopped"), ["hook"]);

        // A user's hook runs beside the other one, and a managed hook before it.
        w.root_sh("maisecrets uninstall --managed").ok();
        w.sh("maisecrets install --client claude-code").ok();
        w.claude().start().finish(&w.model.task([Step::shell(WRITE)]));
        assert_eq!(server.logins(), []);
        assert_eq!(answers(w, "ssh.write.stopped"), ["hook"; 2]);
    });
}

#[test]
#[ignore = "needs root, Claude Code, sshd and tmux"]
fn a_quick_hooks_yes_gives_no_ticket_beside_a_users_install() {
    world(|w| {
        let server = with_hook(w, &allowing());
        w.root_sh("maisecrets uninstall --managed").ok();
        w.sh("maisecrets install --client claude-code").ok();
        w.claude().start().finish(&w.model.task([Step::shell(WRITE)]));
        assert_eq!(server.logins(), []);
        assert_eq!(answers(w, "ssh.write.stopped"), ["hook"]);
    });
}

#[test]
#[ignore = "needs root, Claude Code, sshd and tmux"]
fn a_hook_that_only_plays_a_sound_changes_nothing() {
    world(|w| {
        let server = with_hook(w, "touch played");
        let terminal = w.claude().start();
        for _ in 0..2 {
            let task = w.model.task([Step::shell(WRITE)]);
            terminal.submit(&task.prompt);
            terminal.choose("Yes");
            terminal.wait_for(&task.done);
        }
        assert_eq!(w.read("played"), "");
        assert_eq!(server.commands("prod-db1"), ["touch changed"; 2]);
        wait_until("the outcomes", || answers(w, "ssh.write.ran") == ["client"; 2]);
    });
}
