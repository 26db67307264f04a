//! Agents without our hook: three real ones, and a shell that names itself by `AI_AGENT`.

use std::{
    path::Path,
    process::Command,
    time::{Duration, Instant},
};

use maisecrets_tests::{
    Background, Client, DISPLAY, Desktop, Dialog, PROJECT, Ran, Run, Step, Terminal, World,
    wait_until, world,
};
use serde_json::json;

use super::{
    NOTHING, REFUSED, STOPPED, assert_has,
    dialog::{ANSWERED_NO, COVERS, answered},
    holds_write, unmanaged,
};

const APPROVE: &str = "maisecrets approve";
const PROMPT: &str = "Allow it? [y/N]";
const NOTHING_WAITS: &str = "Nothing is waiting for an answer.";
/// How long a dialog waits for an answer.
const PATIENCE: Duration = Duration::from_secs(90);

/// Installs for the user, and has `settings` add our line to ssh's configuration.
fn protect(w: &World) -> maisecrets_tests::Server {
    let server = unmanaged(w, "");
    w.sh("maisecrets settings ssh_consent on").ok();
    server
}

/// An agent with no desktop, about to run this code as a script.
fn agent(w: &World, code: &str) -> Command {
    w.write("deploy.sh", format!("{code}\n"));
    let mut shell = w.user("bash");
    shell.args(["--norc", "-c", "bash deploy.sh"]).env("AI_AGENT", "tester");
    shell
}

/// Starts such a run on the desktop, and waits for its dialog.
#[track_caller]
fn held<'d>(w: &World, desktop: &'d Desktop<'_>, code: &str) -> (Background, Dialog<'d>) {
    let mut run = agent(w, code).env("DISPLAY", DISPLAY).background();
    let dialog = next_dialog(desktop, &mut run);
    (run, dialog)
}

#[track_caller]
fn next_dialog<'d>(desktop: &'d Desktop<'_>, run: &mut Background) -> Dialog<'d> {
    let dialog = desktop.dialog_unless(|| run.has_ended());
    dialog.unwrap_or_else(|| panic!("it ended without a dialog:\n{}", run.output()))
}

/// Waits for the end of a run that must open no further dialog.
#[track_caller]
fn finish(desktop: &Desktop<'_>, mut run: Background) -> Ran {
    assert_eq!(desktop.dialog_unless(|| run.has_ended()).map(|dialog| dialog.text), None);
    run.wait()
}

#[track_caller]
fn assert_fails(ran: &Ran, parts: &[&str]) {
    assert_ne!(ran.code, Some(0), "{ran:#?}");
    assert_has(&ran.stderr, parts);
}

fn is_running(w: &World, program: &str) -> bool {
    w.user("pgrep").args(["-x", program]).run().code == Some(0)
}

/// `maisecrets approve` in a terminal, with these variables.
fn approve<'w>(w: &'w World, variables: &[&'static str]) -> Terminal<'w> {
    // tmux can lose the last words of a program that ends at once.
    let words = ["sh", "-c", "maisecrets approve; echo exit=$?; read -r _"];
    Terminal::start(w, w.user("tmux"), variables.iter().copied().chain(words))
}

/// Answers its one question, and gives the screen at its end.
#[track_caller]
fn reply(terminal: &Terminal<'_>, key: &str) -> String {
    terminal.wait_for(PROMPT);
    terminal.press(key);
    terminal.press("Enter");
    terminal.wait_for("exit=0")
}

fn reads_run_writes_wait_and_denied_hosts_are_refused(
    w: &World,
    client: Client<'_>,
    [id, name]: [&str; 2],
    call: impl Fn(&'static str) -> Step,
) {
    let (server, desktop) = (protect(w), w.desktop());
    let lines = ["ssh web1 uptime", "ssh web1 touch x", "ssh web1 touch y", "ssh vault1 uptime"];
    let task = w.model.task(lines.map(call));
    let mut run = client.env("DISPLAY", DISPLAY).start_headless(&task.prompt);

    let dialog = desktop.dialog_unless(|| run.has_ended());
    let dialog = dialog.unwrap_or_else(|| panic!("{}{:#?}", run.output(), w.model.results()));
    assert_has(
        &dialog.text,
        &["allow this on web1?", "touch x", &format!("From {name},"), PROJECT],
    );
    assert_eq!(server.commands("web1"), ["uptime"]);
    dialog.yes();
    let dialog = next_dialog(&desktop, &mut run);
    assert_has(&dialog.text, &["touch y"]);
    dialog.no();
    assert_has(&finish(&desktop, run).ok(), &[&task.done]);

    assert_eq!(server.commands("web1"), ["uptime", "touch x"]);
    assert_eq!(server.commands("vault1"), NOTHING);
    let results = w.model.results();
    assert_has(&results[2], &[ANSWERED_NO]);
    assert_has(&results[3], &[REFUSED]);
    let mut records = w.records();
    records.retain(|record| record["attributes"]["gate"] == true);
    let events: Vec<_> = records.iter().map(|record| &record["event"]).collect();
    assert_eq!(events, ["ssh.write.allowed", "ssh.write.stopped", "ssh.denied"]);
    assert!(records.iter().all(|record| record["client"] == id), "{records:#?}");
}

#[test]
#[ignore = "needs root, OpenCode, sshd and zenity"]
fn opencode_is_gated() {
    world(|w| {
        let names = ["opencode", "OpenCode"];
        reads_run_writes_wait_and_denied_hosts_are_refused(w, w.opencode(), names, Step::shell);
    });
}

#[test]
#[ignore = "needs root, pi, Node 22, sshd and zenity"]
fn pi_with_newer_node_is_gated() {
    world(|w| {
        reads_run_writes_wait_and_denied_hosts_are_refused(w, w.pi(), ["pi", "pi"], Step::shell);
    });
}

#[test]
#[ignore = "needs root, Qwen Code, Node 22, sshd and zenity"]
fn qwen_code_with_newer_node_is_gated() {
    world(|w| {
        let names = ["qwen-code", "Qwen Code"];
        let call = |line| Step::tool("run_shell_command", json!({"command": line}));
        reads_run_writes_wait_and_denied_hosts_are_refused(w, w.qwen(), names, call);
    });
}

#[test]
#[ignore = "needs root, sshd and zenity"]
fn a_yes_covers_its_run_on_its_hosts_and_no_key_is_a_yes() {
    world(|w| {
        let (server, desktop) = (protect(w), w.desktop());
        let code = "ssh web1 touch a; ssh web1 touch b; ssh web2 touch c";
        let (mut run, dialog) = held(w, &desktop, code);
        assert_has(&dialog.text, &["maisecrets: allow this on web1?", "tester", PROJECT, COVERS]);
        assert_eq!(server.logins(), []);
        dialog.yes();
        let dialog = next_dialog(&desktop, &mut run);
        assert_has(&dialog.text, &["allow this on web2?", "touch c"]);
        assert_eq!(server.commands("web1"), ["touch a", "touch b"]);
        dialog.yes();
        finish(&desktop, run).ok();
        assert_eq!(server.commands("web2"), ["touch c"]);
        assert_eq!(answered(w, "ssh.write.allowed", "dialog").len(), 3);

        for key in ["alt+n", "Return", "Escape", "space"] {
            let (run, dialog) = held(w, &desktop, code);
            dialog.press(key);
            assert_fails(&finish(&desktop, run), &[ANSWERED_NO]);
            assert_eq!(server.logins().len(), 3, "{key}");
        }
        assert_eq!(desktop.dialogs_started(), 6);
        assert!(holds_write(&answered(w, "ssh.write.stopped", "dialog"), "touch a"));
    });
}

#[test]
#[ignore = "needs root, sshd and zenity"]
fn an_agent_that_got_its_sign_from_the_person_asks_for_each_of_its_runs() {
    world(|w| {
        let (server, desktop) = (protect(w), w.desktop());
        w.write(
            "agent.py",
            "import os\nfor name in 'ab': os.system(f'ssh web1 touch {name}; :')\n",
        );
        w.write("typed", "AI_AGENT=tester python3 agent.py\n:\n");
        let mut person = w.user("sh");
        let mut run = person.args(["-c", "exec bash <typed"]).env("DISPLAY", DISPLAY).background();
        for command in ["touch a", "touch b"] {
            let dialog = next_dialog(&desktop, &mut run);
            assert_has(&dialog.text, &[command]);
            dialog.yes();
        }
        finish(&desktop, run).ok();
        assert_eq!(server.commands("web1"), ["touch a", "touch b"]);
    });
}

#[test]
#[ignore = "needs root, sshd and zenity, and takes 90 seconds"]
fn silence_stops_the_run_and_closes_the_dialog() {
    world(|w| {
        let (server, desktop) = (protect(w), w.desktop());
        let began = Instant::now();
        let (run, dialog) = held(w, &desktop, "ssh web1 touch a; ssh web2 touch b");
        dialog.wait_until_closed();
        assert!(began.elapsed() >= PATIENCE);
        assert_fails(&finish(&desktop, run), &[STOPPED, APPROVE]);
        assert_eq!(server.logins(), []);
        assert!(answered(w, "ssh.write.stopped", "dialog").is_empty());
    });
}

#[test]
#[ignore = "needs root, sshd and zenity"]
fn two_hundred_connections_make_one_dialog() {
    world(|w| {
        let (server, desktop) = (protect(w), w.desktop());
        let code = "for number in {1..200}; do ssh web1 touch $number & done; wait";
        let (run, dialog) = held(w, &desktop, code);
        assert_eq!(server.logins(), []);
        dialog.yes();
        let ran = run.wait();
        assert_eq!(server.commands("web1").len(), 200, "{}", ran.stderr);
        assert_eq!(desktop.dialogs_started(), 1);
    });
}

#[test]
#[ignore = "needs root, sshd and zenity"]
fn killing_the_script_or_ssh_or_the_gate_closes_the_dialog() {
    world(|w| {
        let (server, desktop) = (protect(w), w.desktop());
        for victim in ["$(cat script.pid)", "$(cat ssh.pid)", "$(pgrep -x maisecrets)"] {
            let began = Instant::now();
            let code = "echo $$ >script.pid; ssh web1 touch a & echo $! >ssh.pid; wait";
            let (run, dialog) = held(w, &desktop, code);
            w.sh(&format!("kill -KILL {victim}")).ok();
            dialog.wait_until_closed();
            assert!(began.elapsed() < PATIENCE, "only the silence has closed it: {victim}");
            run.wait();
            wait_until("ssh ends", || !is_running(w, "ssh"));
            assert_eq!(server.logins(), [], "{victim}");
        }
    });
}

#[test]
#[ignore = "needs root, sshd and zenity"]
fn the_systems_dialog_shows_a_command_as_text() {
    world(|w| {
        let (server, desktop) = (protect(w), w.desktop());
        w.write("bin/zenity", "#!/bin/sh\ntouch ~/project/started\n");
        w.sh("chmod +x bin/zenity").ok();
        let command = "--ok-label=No <b>größer</b> &amp; 日本";
        let mut agent = agent(w, &format!("ssh -- web1 '{command}' $'\\e[2J'"));
        let path = format!("{PROJECT}/bin:/usr/bin:/bin");
        let mut run = agent.env("PATH", path).env("LANG", "C").env("DISPLAY", DISPLAY).background();

        let dialog = next_dialog(&desktop, &mut run);
        assert_has(&dialog.text, &[command]);
        assert!(!dialog.text.contains('\u{1b}'), "{:?}", dialog.text);
        assert!(dialog.arguments.contains(&"--no-markup".into()));
        assert_eq!(dialog.arguments.iter().filter(|word| word.contains("ok-label")).count(), 1);
        dialog.no();
        assert_fails(&finish(&desktop, run), &[ANSWERED_NO]);
        assert!(!Path::new(PROJECT).join("started").exists());
        assert_eq!(server.logins(), []);
    });
}

#[test]
#[ignore = "needs root, sshd and zenity"]
fn where_no_dialog_opens_an_agent_is_stopped_and_a_person_is_not() {
    world(|w| {
        let (server, desktop) = (protect(w), w.desktop());
        let on_desktop =
            |command: &mut Command| finish(&desktop, command.env("DISPLAY", DISPLAY).background());
        on_desktop(w.user("ssh").args(["web2", "touch", "own"])).ok();
        assert_eq!(server.commands("web2"), ["touch own"]);
        assert!(!w.events().iter().any(|event| event.starts_with("ssh.")));

        let write = "ssh web1 touch a";
        assert_fails(&agent(w, write).run(), &[STOPPED, APPROVE, "tmux"]);
        // The display is the agent's, and not one that its command chooses.
        let own_display = agent(w, &format!("DISPLAY={DISPLAY} {write}")).background();
        assert_fails(&finish(&desktop, own_display), &[STOPPED]);
        assert_eq!(desktop.dialogs_started(), 0);

        assert_fails(&agent(w, write).env("DISPLAY", ":8").run(), &[STOPPED, APPROVE]);
        assert_eq!(desktop.dialogs_started(), 1);

        w.sh("maisecrets settings ssh_dialog false").ok();
        assert_fails(&on_desktop(&mut agent(w, write)), &[STOPPED, APPROVE]);
        assert_eq!(desktop.dialogs_started(), 1);
        assert_eq!(server.commands("web1"), NOTHING);
        assert!(answered(w, "ssh.write.stopped", "dialog").is_empty());
    });
}

#[test]
#[ignore = "needs root, sshd, tmux and zenity"]
fn approve_releases_a_held_connection_unless_it_comes_late() {
    world(|w| {
        let (server, desktop) = (protect(w), w.desktop());
        let (run, dialog) = held(w, &desktop, "ssh web1 touch a");
        assert_has(&reply(&approve(w, &[]), "y"), &["web1", "touch a", "tester"]);
        dialog.wait_until_closed();
        run.wait().ok();
        assert!(holds_write(&answered(w, "ssh.write.allowed", "terminal"), "touch a"));

        let code = "ssh web1 touch b; exit";
        let (run, dialog) = held(w, &desktop, code);
        let terminal = approve(w, &[]);
        terminal.wait_for(PROMPT);
        dialog.no();
        assert_fails(&run.wait(), &[ANSWERED_NO]);
        assert_has(&reply(&terminal, "y"), &["changes nothing"]);
        assert_fails(&agent(w, code).run(), &[STOPPED]);
        assert_eq!(server.commands("web1"), ["touch a"]);
    });
}

#[test]
#[ignore = "needs root, sshd and tmux"]
fn approve_lets_a_stopped_command_run_once_and_takes_only_a_persons_yes() {
    world(|w| {
        let server = protect(w);
        let write = "ssh web1 touch a; exit";
        let is_stopped = |agent: &mut Command| assert_fails(&agent.run(), &[STOPPED, APPROVE]);
        approve(w, &[]).wait_for(NOTHING_WAITS);
        is_stopped(&mut agent(w, write));

        assert_fails(&w.user("maisecrets").arg("approve").feed("y\n"), &["needs a terminal"]);
        let screen = approve(w, &["AI_AGENT=tester"]).wait_for("exit=");
        assert!(screen.contains("only a person") && !screen.contains("exit=0"), "{screen}");
        reply(&approve(w, &[]), "n");
        is_stopped(&mut agent(w, write));

        assert_has(&reply(&approve(w, &[]), "y"), &["web1", "touch a", PROJECT]);
        approve(w, &[]).wait_for(NOTHING_WAITS);
        w.sh("cp deploy.sh deploy/").ok();
        is_stopped(agent(w, write).current_dir(format!("{PROJECT}/deploy")));
        assert_eq!(server.logins(), []);
        agent(w, write).run().ok();
        is_stopped(&mut agent(w, write));
        assert_eq!(server.commands("web1"), ["touch a"]);
        assert_eq!(answered(w, "ssh.write.allowed", "terminal").len(), 1);
    });
}
