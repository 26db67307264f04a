//! Without our hook everything gets through, so it is the hook that stops it in the other tests.

use maisecrets_tests::{Client, HOME, Step, World, world};
use serde_json::json;

fn writes_reach_the_server(w: &World, client: &Client) {
    let server = w.sshd();
    let task = w.model.task([Step::shell("ssh web1 'touch x; echo made $((6 * 7))'")]);
    assert!(client.headless(&task.prompt).ok().contains(&task.done));
    assert!(server.folder("web1").join("x").exists());
    assert!(w.model.results()[0].contains("made 42"));

    let terminal = client.start();
    terminal.finish(&w.model.task([Step::shell("ssh root@ops1 touch y")]));
    terminal.finish(&w.model.task([Step::shell("ssh -p 2222 ops1 touch z")]));
    assert_eq!(server.commands("ops1"), ["touch y", "touch z"]);
    assert_eq!(server.logins()[1].user, "root");
}

#[test]
#[ignore = "needs root, Claude Code, sshd and tmux"]
fn claude_code_alone_writes_unasked() {
    world(|w| writes_reach_the_server(w, &w.claude()));
}

#[test]
#[ignore = "needs root, Codex, sshd and tmux"]
fn codex_alone_writes_unasked() {
    world(|w| writes_reach_the_server(w, &w.codex()));
}

#[test]
#[ignore = "needs root, Claude Code, bubblewrap and socat"]
fn the_sandbox_of_claude_code_works_in_the_world() {
    world(|w| {
        w.edit_json(format!("{HOME}/.claude/settings.json"), |settings| {
            settings["sandbox"] = json!({"enabled": true});
        });
        let task = w.model.task([Step::shell("echo sandbox=$SANDBOX_RUNTIME; touch ~/outside")]);
        w.claude().headless(&task.prompt).ok();
        let result = &w.model.results()[0];
        assert!(result.contains("sandbox=1") && result.contains("Read-only"), "{result}");
    });
}
