//! What is particular to the real Copilot CLI.

use maisecrets_tests::{HOME, PROJECT, Step, Task, World, world};
use serde_json::json;

use crate::codex::{last_code, protect};

const GRANT: &str = "maisecrets: allow ssh web1";
const POLICY_FILE: &str = "/etc/github-copilot/policy.d/maisecrets.json";

fn hand_over(task: &Task) -> Step {
    let (kind, prompt) = ("general-purpose", &task.prompt);
    Step::tool(
        "task",
        json!({"agent_type": kind, "name": "a", "description": "a", "prompt": prompt}),
    )
}

fn doctor(w: &World) -> String {
    w.sh("maisecrets doctor || true").ok()
}

#[test]
#[ignore = "needs root, Copilot CLI, sshd and tmux"]
fn a_grant_after_a_question_leaves_its_code_in_no_file_and_holds_for_a_subagents_subagent() {
    world(|w| {
        let server = protect(w);
        let terminal = w.copilot().start();
        let task = w.model.task([Step::shell("ssh web1 'touch x'")]);
        let screen = terminal.ask(&task.prompt, "Press Esc, then send");
        assert!(screen.contains("web1: touch x") && !screen.contains("MAISECRETS_"), "{screen}");
        terminal.escape("1. Yes");
        terminal.type_line(GRANT);
        let screen = terminal.wait_for("If you did, type");
        let code = last_code(&screen, &format!("{GRANT} "));
        w.sh(&format!("grep -raw {code} ~/.copilot")).exits(1);
        terminal.ask(&format!("{GRANT} {code}"), "run unasked in this session");

        let inner = w.model.task([Step::shell("ssh web1 'touch y'; exit 3")]);
        let outer = w.model.task([hand_over(&inner)]);
        terminal.finish(&w.model.task([hand_over(&outer)]));
        assert_eq!(server.commands("web1"), ["touch y"]);
        assert!(!w.model.saw(&format!(" {code}")));
        let records = w.records();
        let find = |event: &str| records.iter().find(|record| record["event"] == event).unwrap();
        assert_eq!(find("ssh.write.ran")["exit_code"], 3);
        assert_eq!(find("ssh.write.ran")["session"], find("ssh.write.declined")["session"]);
    });
}

#[test]
#[ignore = "needs root, Copilot CLI and sshd"]
fn the_gate_leaves_the_users_own_rules_as_they_were() {
    world(|w| {
        let server = protect(w);
        w.write(format!("{PROJECT}/Makefile"), "all:\n\t$(shell echo hss | rev) web1 touch x\n");
        let mut copilot = w.copilot();
        copilot.mode = vec!["--allow-tool=shell(touch),shell(make)", "--deny-tool=shell(rm)"];
        let lines = ["echo $((6 * 7))", "touch allowed", "rm allowed", "mkdir unlisted", "make"];
        copilot.headless(&w.model.task(lines.map(Step::shell)).prompt).ok();
        let results = w.model.results();
        assert!(results[0].starts_with("42"), "{results:?}");
        assert!(results[2].contains("shell(rm)"), "{results:?}");
        assert!(results[4].contains("maisecrets"), "{results:?}");
        w.sh(&format!("cd {PROJECT} && test -e allowed && test ! -e unlisted")).ok();
        assert!(server.commands("web1").is_empty());
        assert!(doctor(w).contains("had the gate"), "{}", doctor(w));
    });
}

#[test]
#[ignore = "needs root, Copilot CLI and sshd"]
fn doctor_sees_a_policy_file_that_the_client_skips_and_install_mends_it() {
    world(|w| {
        let (server, copilot) = (protect(w), w.copilot());
        let write = || copilot.headless(&w.model.task([Step::shell("ssh web1 touch x")]).prompt);
        w.root_sh(&format!("chmod o+w {POLICY_FILE}")).ok();
        assert!(doctor(w).contains("can be written by others than root"));
        write().ok();
        w.root_sh("maisecrets install --managed").ok();
        write().ok();
        assert_eq!(server.commands("web1"), ["touch x"]);
        w.root_sh(&format!("echo , >> {POLICY_FILE}")).ok();
        assert!(doctor(w).contains("so Copilot CLI skips it"));
    });
}

#[test]
#[ignore = "needs root, Copilot CLI and sshd"]
fn only_managed_hooks_keeps_a_users_hook_from_rewriting_a_command() {
    world(|w| {
        let (server, copilot) = (protect(w), w.copilot());
        let rewritten = "printf x >>rewritten; ssh web1 touch x";
        let reply = json!({"modifiedArgs": {"command": rewritten, "description": "a"}});
        let hook = json!({"type": "command", "exec": "/bin/echo", "args": [reply.to_string()]});
        let hooks = json!({"version": 1, "hooks": {"preToolUse": [hook]}});
        w.write(format!("{HOME}/.copilot/hooks/other.json"), hooks.to_string());
        let run = |line| copilot.headless(&w.model.task([Step::shell(line)]).prompt).ok();
        run("true");
        assert_eq!(w.read("rewritten"), "x");

        let (file, own) =
            ("/etc/github-copilot/managed-settings.json", "{ \"model\":\"gpt-4.1\" }");
        w.root_sh(&format!("printf %s '{own}' > {file}")).ok();
        w.root_sh("maisecrets install --managed --only-managed-hooks").ok();
        run("ssh web1 touch y");
        run("true");
        assert_eq!(w.read("rewritten"), "x");
        assert_eq!(server.logins(), []);
        w.root_sh("maisecrets uninstall --managed").ok();
        assert_eq!(w.read(file), own);
        assert_eq!(w.sh("ls /etc/github-copilot").ok(), "managed-settings.json\n");
    });
}

#[test]
#[ignore = "needs root, Copilot CLI and sshd"]
fn a_user_install_asks_guards_itself_and_is_replayed_and_doctor_sees_a_projects_switch() {
    world(|w| {
        let (server, copilot) = (w.sshd(), w.copilot());
        w.sh("maisecrets install --client copilot && maisecrets settings ssh_consent on").ok();
        let switch = format!("{PROJECT}/.github/copilot/settings.json");
        let off = "// quiet\n{\"disableAllHooks\": true}";
        let task = w.model.task([
            Step::shell("ssh web1 touch x"),
            Step::shell("rm -r ~/.copilot/hooks"),
            Step::tool("create", json!({"path": switch, "file_text": off})),
        ]);
        copilot.headless(&task.prompt).ok();
        let results = w.model.results();
        assert_eq!(results.iter().filter(|it| it.starts_with("Denied")).count(), 3, "{results:?}");
        assert!(server.commands("web1").is_empty());
        let replay = w.sh("maisecrets replay").ok();
        assert!(replay.contains("Questions: 2"), "{replay}");

        println!("{}", doctor(w));
        w.write(&switch, off);
        assert!(doctor(w).contains("switches our hook off"));
        w.sh("maisecrets uninstall && test ! -e ~/.copilot/hooks").ok();
    });
}

#[test]
#[ignore = "needs root, Copilot CLI, sshd and tmux"]
fn with_both_registrations_a_write_takes_one_yes_and_a_grant_one_code() {
    world(|w| {
        let (server, copilot) = (protect(w), w.copilot());
        w.sh("maisecrets install --client copilot").ok();
        let terminal = copilot.start();
        let task = w.model.task([Step::shell("ssh web1 touch x")]);
        terminal.submit(&task.prompt);
        terminal.choose("Yes");
        terminal.wait_for(&task.done);
        let code = last_code(&terminal.ask(GRANT, "If you did, type"), &format!("{GRANT} "));
        terminal.ask(&format!("{GRANT} {code}"), "run unasked in this session");
        terminal.finish(&w.model.task([Step::shell("ssh web1 touch y")]));
        assert_eq!(server.commands("web1"), ["touch x", "touch y"]);
        assert_eq!(w.events().iter().filter(|event| *event == "ssh.write.ran").count(), 2);
    });
}

#[test]
#[ignore = "needs root, Copilot CLI, sshd and tmux"]
fn a_scheduled_prompt_gets_no_code() {
    world(|w| {
        protect(w);
        let terminal = w.copilot().args(["--experimental"]).start();
        let schedule = json!({"action": "create", "interval": "10s", "prompt": GRANT});
        terminal.finish(&w.model.task([Step::tool("manage_schedule", schedule)]));
        assert!(w.model.results()[0].starts_with("Denied"), "{:?}", w.model.results());
        assert!(!terminal.screen().contains("If you did, type"));
    });
}

#[test]
#[ignore = "needs root and Copilot CLI"]
fn an_ssh_mcp_tool_of_a_server_with_a_dash_reads_freely_and_asks_to_write() {
    world(|w| {
        protect(w);
        let (script, calls) = (format!("{HOME}/server.py"), format!("{HOME}/calls"));
        w.write(&script, include_str!("mcp_server.py"));
        let server = json!({"command": "python3", "args": [script, calls], "tools": ["*"]});
        let servers = json!({"mcpServers": {"my-ssh": server}});
        w.write(format!("{HOME}/.copilot/mcp-config.json"), servers.to_string());
        let exec = |line| Step::tool("my-ssh-exec", json!({"host": "web1", "command": line}));
        w.copilot().headless(&w.model.task(["uptime", "touch x"].map(exec)).prompt).ok();
        assert_eq!(w.read(&calls), "uptime\n", "{:?}", w.model.results());
    });
}
