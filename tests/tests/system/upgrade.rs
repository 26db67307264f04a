//! A machine that the last release has set up gets this one, and loses nothing.

use maisecrets_tests::{Run, Step, TOOLS, USER_DIR, World, world};
use serde_json::Value;

use crate::{
    audit::collector::Rotel,
    packages::{package, reads_run_and_writes_do_not, unpacked},
    policy::{make_key, manage, policy},
};

const COLLECTOR: &str = "[audit]\nendpoint = 'http://127.0.0.1:4318/v1/logs'";
const VALUE: &str = "someone.secret@example.com";

fn stored_files(w: &World) -> String {
    let files =
        format!("/etc/maisecrets/*.{{json,toml}} {USER_DIR}/settings.toml {USER_DIR}/values/*");
    w.sh(&format!("sha256sum {files}")).ok()
}

/// A release may add fields, and must keep the others.
#[track_caller]
fn assert_holds(new: &Value, old: &Value) {
    match (new, old) {
        (_, Value::Object(old)) => old.iter().for_each(|(key, old)| assert_holds(&new[key], old)),
        (Value::Array(new), Value::Array(old)) if new.len() >= old.len() => {
            new.iter().zip(old).for_each(|(new, old)| assert_holds(new, old));
        }
        _ => assert_eq!(new, old),
    }
}

#[test]
#[ignore = "needs root, dpkg, the last release's deb, both clients, sshd, tmux and Rotel"]
fn a_machine_of_the_last_release_loses_nothing() {
    world(|w| {
        let server = w.sshd();
        unpacked(w);
        w.root_sh(&format!("dpkg --install {TOOLS}/released/*.deb")).ok();
        let old_version = w.sh("maisecrets --version").ok();
        make_key(w);
        manage(w, &policy(1, COLLECTOR));
        w.sh("maisecrets settings ssh_grant_hours 2").ok();
        let placeholder = w.user("maisecrets").args(["value", "add", "email"]).feed(VALUE).ok();
        let terminal = w.claude().start();
        terminal.ask("maisecrets: allow ssh web1", "web1");
        terminal.finish(&w.model.task([Step::shell("ssh web1 touch before")]));
        let (files, records) = (stored_files(w), w.records());
        let status = || w.sh("maisecrets status --json").json();
        let old_status = status();
        assert_eq!(old_status["grants"].as_array().unwrap().len(), 1, "{old_status:#}");
        assert!(old_status["audit"]["pending"].as_u64() > Some(0), "{old_status:#}");

        w.root_sh(&format!("dpkg --install {}", package(w, "deb", "1"))).ok();
        assert_ne!(w.sh("maisecrets --version").ok(), old_version);
        assert_eq!(stored_files(w), files);
        assert_holds(&w.records().into(), &records.clone().into());
        for part in ["grants", "policy"] {
            assert!(!old_status[part].is_null(), "{old_status:#}");
            assert_holds(&status()[part], &old_status[part]);
        }

        has_both_ways(w);

        // The open session keeps its grant, and the value stays hidden from the model.
        w.write("note", VALUE);
        let lines = ["ssh web1 touch after", "cat note"];
        terminal.finish(&w.model.task(lines.map(Step::shell)));
        assert_eq!(server.commands("web1"), ["touch before", "touch after"]);
        assert_eq!(w.model.results().pop().unwrap().trim(), placeholder.trim());

        for client in [w.claude(), w.codex()] {
            reads_run_and_writes_do_not(w, &server, &client);
        }
        let rotel = Rotel::start(w);
        w.sh("maisecrets audit flush").ok();
        let arrived = format!("{:?}", rotel.wait_for("ssh.write.stopped"));
        for record in records {
            assert!(arrived.contains(record["id"].as_str().unwrap()), "{record}");
        }
    });
}

#[test]
#[ignore = "needs root, dpkg, the last release's deb and both clients"]
fn a_user_install_of_the_last_release_gets_both_ways() {
    world(|w| {
        w.codex();
        w.root_sh(&format!(
            "dpkg-deb --extract {TOOLS}/released/*.deb /tmp/old; cd /usr/local/bin
            mv maisecrets /tmp/new; cp /tmp/old/usr/bin/maisecrets ."
        ))
        .ok();
        w.sh("maisecrets settings ssh_consent on; maisecrets install").ok();
        w.sh("grep gate/bash_env ~/.codex/config.toml").ok();
        w.root_sh("mv /tmp/new /usr/local/bin/maisecrets").ok();
        w.sh("maisecrets install").ok();
        has_both_ways(w);

        // What the shells of a session that is still open do.
        let old = format!("BASH_ENV={USER_DIR}/gate/bash_env CODEX_TOOL_CALL_ID=c");
        let said = w.sh(&format!("{old} bash -c 'command -v ssh'")).exits(0);
        assert_eq!((&*said.stdout, &*said.stderr), ("/usr/bin/ssh\n", ""));
    });
}

fn has_both_ways(w: &World) {
    assert!(w.read("/home/dev/.ssh/config").starts_with("Include maisecrets.con[!x]\n"));
    let files = "~/.codex/*.toml /etc/codex/*.toml ~/.claude/*.json";
    assert_eq!(w.sh(&format!("grep -sE 'gate/(bash_env|zsh)' {files} || :")).ok(), "");
    for client in [w.claude(), w.codex().args(["--dangerously-bypass-hook-trust"])] {
        client.headless(&w.model.task([Step::shell("command -v ssh")]).prompt).ok();
        let found = w.model.results().pop().unwrap();
        assert!(found.contains("gate/bin/ssh"), "{}: {found}", client.program);
    }
    assert_eq!(w.sh("maisecrets status --json").json()["gate"]["in_effect"], true);
}
