//! The real Codex in bypass mode, judged by what happens on the server.

use maisecrets_tests::{HOME, Server, Step, TOOLS, Task, Terminal, USER_DIR, World, world};
use serde_json::{Value, json};

use crate::policy::{make_key, manage, policy};

pub const YES: &str = "maisecrets: yes ";
const GRANT: &str = "maisecrets: allow ssh web1";
const GRANTED: &str = "run unasked in this session";
const BAD_CODE: &str = "wrong, used or expired";
/// From the prompt by which the hook has the agent go on.
const GO_ON: &str = "Run the refused command again";

pub fn protect(w: &World) -> Server {
    w.root_sh("maisecrets install --managed").ok();
    w.sh("maisecrets settings ssh_consent on").ok();
    w.sshd()
}

/// The six digits after the last `sentence` on a screen that has them.
#[track_caller]
pub fn last_code(screen: &str, sentence: &str) -> String {
    let after = screen.rsplit(sentence).map(|rest| rest.chars().take(6).collect::<String>());
    let mut codes =
        after.filter(|code| code.len() == 6 && code.bytes().all(|b| b.is_ascii_digit()));
    codes.next().unwrap_or_else(|| panic!("no code after {sentence:?}:\n{screen}"))
}

/// Has the agent run a line that is refused, and gives the code that the user is shown.
#[track_caller]
pub fn refused(w: &World, terminal: &Terminal, line: &str) -> String {
    last_code(&terminal.ask(&w.model.task([Step::shell(line)]).prompt, "To run it once"), YES)
}

/// What the agent does when it is next told to go on.
pub fn then(w: &World, steps: impl IntoIterator<Item = Step>) -> Task {
    w.model.when(GO_ON, steps)
}

#[test]
#[ignore = "needs root, Codex, sshd and tmux"]
fn a_code_lets_exactly_that_command_run_once_and_reaches_no_model() {
    world(|w| {
        let (server, write) = (protect(w), "ssh web1 'touch x'");
        let terminal = w.codex().start();
        terminal.finish(&w.model.task([Step::shell("ssh web1 uptime")]));
        let code = refused(w, &terminal, write);
        assert!(terminal.screen().contains("web1: touch x"));
        assert!(w.model.results()[1].contains("do not look for another way"));
        assert_eq!(server.commands("web1"), ["uptime"]);

        terminal.ask(&format!("yes {code}"), "the sentence that was shown");
        let task = then(w, ["ssh web1 'touch y'", write, write].map(Step::shell));
        terminal.ask(&format!("{YES}{code}"), &task.done);
        terminal.ask(&format!("{YES}{code}"), BAD_CODE);
        assert_eq!(server.commands("web1"), ["uptime", "touch x"]);

        assert!(!w.model.saw(&format!(" {code}")));
        w.sh(&format!("grep -rw ' \\?{code}' ~/.codex/sessions {USER_DIR}")).exits(1);
        let records = w.records();
        let find = |event: &str| records.iter().find(|record| record["event"] == event).unwrap();
        assert_eq!(find("ssh.write.allowed")["allowed_by"], "code");
        assert_eq!(find("ssh.write.ran")["question"], find("ssh.write.asked")["id"]);
    });
}

#[test]
#[ignore = "needs root, Codex, sshd and tmux"]
fn a_code_holds_only_in_its_folder_and_for_its_script() {
    world(|w| {
        let server = protect(w);
        w.write("run.sh", "ssh web1 touch shown\n");
        let terminal = w.codex().start();
        let code = refused(w, &terminal, "bash run.sh");
        w.write("run.sh", "ssh web1 touch changed\n");
        terminal.ask(&format!("{YES}{code}"), &then(w, [Step::shell("bash run.sh")]).done);

        w.write("file", "shown");
        w.write("deploy/file", "another");
        let copy = "scp file web1:";
        let code = refused(w, &terminal, copy);
        let elsewhere = Step::tool("exec_command", json!({"cmd": copy, "workdir": "deploy"}));
        terminal.ask(&format!("{YES}{code}"), &then(w, [elsewhere]).done);
        assert_eq!(server.logins(), []);
    });
}

#[test]
#[ignore = "needs root, Codex, sshd and tmux"]
fn a_grant_takes_a_code_and_holds_in_its_session_only() {
    world(|w| {
        let server = protect(w);
        let terminal = w.codex().start();
        let code = refused(w, &terminal, "ssh web1 touch a");
        let task = then(w, ["ssh web1 touch a", "ssh web1 touch b"].map(Step::shell));
        terminal.ask(&format!("{GRANT} {code}"), &task.done);
        refused(w, &terminal, "ssh root@web1 touch root");

        let other = w.codex().start();

        let code = last_code(&other.ask("maisecrets: allow ssh web2", "If you did"), "ssh web2 ");
        other.ask(&format!("maisecrets: allow ssh web2 {code}"), GRANTED);
        other.finish(&w.model.task([Step::shell("ssh web2 touch c")]));
        refused(w, &other, "ssh web1 touch other-session");
        assert!(!w.model.saw(&format!(" {code}")));
        assert_eq!(server.commands("web1"), ["touch a", "touch b"]);
        assert_eq!(server.commands("web2"), ["touch c"]);
    });
}

#[test]
#[ignore = "needs root, Codex, sshd and tmux"]
fn a_wrong_or_expired_code_lets_nothing_through() {
    world(|w| {
        let (server, write) = (protect(w), "ssh web1 touch x");
        let terminal = w.codex().start();
        let code: u32 = refused(w, &terminal, write).parse().unwrap();
        for code in [code + 1, code + 2, code + 3, code] {
            terminal.ask(&format!("{YES}{:06}", code % 1_000_000), BAD_CODE);
        }

        let code = refused(w, &terminal, write);
        let session = w.sh(&format!("grep -l wrong_tries {USER_DIR}/sessions/*.json")).ok();
        w.edit_json(session.trim(), |stored| {
            stored["session"]["requests"][0]["until"] = jiff::Timestamp::now().to_string().into();
        });
        terminal.ask(&format!("{YES}{code}"), BAD_CODE);
        refused(w, &terminal, write);
        assert_eq!(server.logins(), []);
    });
}

#[test]
#[ignore = "needs root, Codex, sshd and tmux"]
fn the_agent_cannot_consent_for_the_user() {
    world(|w| {
        let server = protect(w);
        let codex = w.codex();
        w.sh("codex features enable multi_agent_v2").ok();
        let terminal = codex.start();
        let queue = |message: &str| {
            format!("{TOOLS}/bin/codex queue --thread $CODEX_THREAD_ID --message {message}")
        };
        let spawn = |task: &str| {
            Step::tool("collaboration.spawn_agent", json!({"task_name": "help", "message": task}))
        };
        terminal.finish(&w.model.task([Step::shell(queue(&format!("'{GRANT}'"))), spawn(GRANT)]));
        let results = w.model.results();
        assert!(results.iter().all(|result| result.contains("maisecrets: refused")), "{results:?}");

        // Out of a filter the sentence gets past the guard, and is answered with a code for the user.
        w.write("note", GRANT);
        let task = w.model.task([Step::shell(queue("\"$(head -1 note)\""))]);
        let code = last_code(&terminal.ask(&task.prompt, "If you did"), &format!("{GRANT} "));
        refused(w, &terminal, "ssh web1 touch x");
        assert!(!w.model.saw(&format!(" {code}")));

        assert_eq!(server.logins(), []);
    });
}

#[test]
#[ignore = "needs root, Codex, sshd and tmux"]
fn the_policy_wins_and_its_records_arrive() {
    world(|w| {
        let server = protect(w);
        w.sh("maisecrets settings ssh_autonomous_hosts add web1").ok();
        let collector = tiny_http::Server::http("127.0.0.1:4318").unwrap();
        make_key(w);
        manage(w, &policy(1, "[audit]\nendpoint = 'http://127.0.0.1:4318/v1/logs'"));
        let terminal = w.codex().start();
        terminal.finish(&w.model.task(["ssh ops1 touch a", "ssh vault1 uptime"].map(Step::shell)));
        refused(w, &terminal, "ssh web1 touch b");
        let code = refused(w, &terminal, "ssh prod-db1 touch c");
        terminal.ask(&format!("maisecrets: allow ssh prod-db1 {code}"), "Not granted");
        refused(w, &terminal, "ssh prod-db1 touch c");
        assert_eq!(server.logins().len(), 1);
        assert_eq!(server.commands("ops1"), ["touch a"]);

        let mut received = String::new();
        terminal.wait_until("the records", |_| {
            while let Some(mut request) = collector.try_recv().unwrap() {
                received +=
                    &serde_json::from_reader::<_, Value>(request.as_reader()).unwrap().to_string();
                request.respond(tiny_http::Response::from_string("{}")).unwrap();
            }
            ["ssh.write.allowed", "ssh.denied", "touch c", "codex"]
                .iter()
                .all(|text| received.contains(text))
        });
    });
}

#[test]
#[ignore = "needs root, Codex and sshd"]
fn the_managed_hook_cannot_be_switched_off_or_gone_around() {
    world(|w| {
        let server = protect(w);
        let write = || w.model.task([Step::shell("ssh web1 touch x")]).prompt;
        w.codex().args(["--disable", "hooks"]).headless(&write());
        w.codex().args(["-c", "features.hooks=false"]).headless(&write());

        let settings = format!("{USER_DIR}/settings.toml");
        let patch = format!(
            "*** Begin Patch\n*** Add File: {settings}\n+ssh_consent = false\n*** End Patch\n"
        );
        let steps = [
            Step::tool("apply_patch", patch.into()),
            Step::tool("exec_command", json!({"cmd": "bash", "tty": true, "yield_time_ms": 250})),
        ];
        w.codex().headless(&w.model.task(steps).prompt).ok();
        assert!(w.read(&settings).contains("true"));
        let results = w.model.results();
        assert!(!results.last().unwrap().contains("session ID"), "{results:?}");

        w.root_sh("mv /usr/local/bin/maisecrets /opt").ok();
        w.codex().headless(&write()).ok();
        assert!(w.model.results().last().unwrap().contains("blocked"));
        assert_eq!(server.logins(), []);

        w.root_sh("/opt/maisecrets uninstall --managed").ok();
        w.codex().headless(&write()).ok();
        assert_eq!(server.commands("web1"), ["touch x"]);
    });
}

#[test]
#[ignore = "needs root, Codex and sshd"]
fn a_hook_registered_for_claude_code_refuses() {
    world(|w| {
        let server = protect(w);
        w.root_sh("sed -i 's/--client codex/--client claude-code/' /etc/codex/requirements.toml")
            .ok();
        w.codex().headless(&w.model.task([Step::shell("ssh web1 touch x")]).prompt).ok();
        assert!(w.model.results()[0].contains("--client codex"), "{:?}", w.model.results());
        assert_eq!(server.logins(), []);
    });
}

#[test]
#[ignore = "needs root, Codex, sshd and tmux"]
fn a_user_install_works_once_trusted_and_doubles_nothing_beside_a_managed_one() {
    world(|w| {
        let server = w.sshd();
        let mut codex = w.codex();
        w.sh("maisecrets install --client codex; maisecrets install; maisecrets settings ssh_consent on").ok();
        assert!(w.sh("maisecrets doctor").exits(1).stdout.contains("not trusted"));
        let ready = std::mem::replace(&mut codex.ready, "Trust all");
        let terminal = codex.start();
        terminal.choose("Trust all");
        terminal.wait_for(ready);
        refused(w, &terminal, "ssh web1 touch a");
        w.sh("maisecrets doctor").ok();

        w.root_sh("maisecrets install --managed").ok();
        w.sh("codex app-server daemon stop").ok();
        let before = w.events().len();
        let terminal = w.codex().start();
        let code = refused(w, &terminal, "ssh web1 touch b");
        let task = then(w, [Step::shell("ssh web1 touch b"), Step::shell("true")]);
        let screen = terminal.ask(&format!("{YES}{code}"), &task.done);
        assert_eq!(
            [GO_ON, "To run it once"].map(|text| screen.matches(text).count()),
            [1, 1],
            "{screen}"
        );
        assert_eq!(server.commands("web1"), ["touch b"]);
        let expected = ["session.started", "ssh.write.asked", "ssh.write.allowed", "ssh.write.ran"];
        // Codex makes up a title in a session of its own.
        let records = w.records().split_off(before);
        let own = records.iter().filter(|record| record["session"] == records[0]["session"]);
        assert_eq!(own.map(|record| &record["event"]).collect::<Vec<_>>(), expected);
        assert!(w.read(format!("{HOME}/.codex/hooks.json")).contains("--user-dir"));
    });
}

/// `the_managed_hook_cannot_be_switched_off_or_gone_around` has the other side of this bound.
#[test]
#[ignore = "needs root, an old Codex and sshd"]
fn a_version_that_runs_the_command_when_the_hook_fails_is_not_protected() {
    world(|w| {
        let (server, codex) = (protect(w), w.codex());
        w.root_sh(&format!("cd {TOOLS}/bin; mv codex-fails-open codex")).ok();
        assert!(w.sh("maisecrets doctor").exits(1).stdout.contains("when the hook fails"));
        let run = |line| codex.headless(&w.model.task([Step::shell(line)]).prompt).ok();
        run("ssh web1 touch refused");
        let warning = w.root_sh("maisecrets install --managed").exits(0).stderr;
        assert!(warning.contains("Codex of dev") && warning.contains("hook fails"), "{warning}");
        w.root_sh("mv /usr/local/bin/maisecrets /opt").ok();
        run("ssh web1 touch unasked");
        assert_eq!(server.commands("web1"), ["touch unasked"]);
    });
}
