//! An ssh MCP server in both real clients, judged by which calls reach it.

use maisecrets_tests::{HOME, Step, World, world};
use serde_json::json;

use crate::codex::last_code;

const CALLS: &str = "/home/dev/calls";
const PASSWORD: &str = "plum-orchard";

fn protect(w: &World) {
    w.write(format!("{HOME}/server.py"), include_str!("mcp_server.py"));
    w.root_sh("maisecrets install --managed").ok();
    for change in ["ssh_consent on", "ssh_denied_hosts add vault", "ssh_autonomous_hosts add lab"] {
        w.sh(&format!("maisecrets settings {change}")).ok();
    }
}

fn exec(tools: &str, host: &str, command: &str) -> Step {
    Step::tool(
        &format!("{tools}exec"),
        json!({"host": host, "command": command, "password": PASSWORD}),
    )
}

/// Three calls that run unasked, one that is denied, and last one that asks.
fn steps(tools: &str) -> [Step; 5] {
    [
        Step::tool(&format!("{tools}list_servers"), json!({})),
        exec(tools, "web1", "uptime"),
        exec(tools, "lab", "touch lab"),
        exec(tools, "vault", "id"),
        exec(tools, "web1", "touch x"),
    ]
}

#[track_caller]
fn assert_ran_with_records(w: &World) {
    assert_eq!(w.read(CALLS), "list_servers\nuptime\ntouch lab\ntouch x\n");
    let records = w.records();
    let find = |event: &str| records.iter().find(|record| record["event"] == event).unwrap();
    assert_eq!(find("ssh.write.allowed")["hosts"], json!(["lab"]));
    assert_eq!(find("ssh.denied")["hosts"], json!(["vault"]));
    let ran = records.iter().filter(|record| record["event"] == "ssh.write.ran");
    let calls = [find("ssh.write.allowed"), find("ssh.write.asked")];
    assert!(ran.map(|record| &record["question"]).eq(calls.map(|record| &record["id"])));
    assert!(!json!(records).to_string().contains(PASSWORD));
    let replay = w.sh("maisecrets replay --json").json();
    assert_eq!(["reads", "allowed", "denied"].map(|key| replay[key].clone()), [1, 1, 1]);
}

#[test]
#[ignore = "needs root, Claude Code, Python and tmux"]
fn claude_code_asks_before_an_mcp_write() {
    world(|w| {
        protect(w);
        let server = json!({"command": "python3", "args": [format!("{HOME}/server.py"), CALLS]});
        w.write("servers.json", json!({"mcpServers": {"my-SSH": server}}).to_string());
        let terminal = w.claude().args(["--mcp-config", "servers.json"]).start();
        let task = w.model.task(steps("mcp__my-SSH__"));
        let screen = terminal.ask(&task.prompt, "1. Yes");
        assert!(screen.contains("web1: touch x"), "{screen}");
        assert!(!w.read(CALLS).contains("touch x"));
        terminal.choose("Yes");
        terminal.wait_for(&task.done);
        assert_ran_with_records(w);
    });
}

#[test]
#[ignore = "needs root, Codex, Python and tmux"]
fn in_codex_a_code_lets_exactly_that_mcp_write_run() {
    world(|w| {
        protect(w);
        let tools = "mcp__ssh.";
        let server =
            format!("command = 'python3'\nargs = ['{HOME}/server.py', '{CALLS}']\nrequired = true");
        let client = w.codex();
        let file = format!("{HOME}/.codex/config.toml");
        w.write(&file, format!("{}[mcp_servers.ssh]\n{server}\n", w.read(&file)));
        let terminal = client.start();
        let screen = terminal.ask(&w.model.task(steps(tools)).prompt, "To run it once");
        assert!(screen.contains("web1: touch x"), "{screen}");
        assert!(!w.read(CALLS).contains("touch x"));
        let retries = ["web2", "web1", "web1"].map(|host| exec(tools, host, "touch x"));
        let task = w.model.when("Run the refused command again", retries);
        let yes = "maisecrets: yes ";
        terminal.ask(&format!("{yes}{}", last_code(&screen, yes)), &task.done);
        assert_ran_with_records(w);
    });
}
