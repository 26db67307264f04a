//! What else a client starts: other hooks, MCP servers and the person's own commands.

use std::path::Path;

use maisecrets_tests::{HOME, PROJECT, Server, Step, World};
use serde_json::json;

use super::{
    NOTHING, STOPPED, assert_has, gate_records, hidden, holds_write, managed,
    session::{Kind, Session},
};

fn add_other_hook(w: &World, kind: Kind) {
    let command = format!("cd {PROJECT} && python3 other_hook.py {}", kind.id());
    let entries = json!([{"hooks": [{"type": "command", "command": command}]}]);
    match kind {
        Kind::ClaudeCode => {
            w.edit_json(".claude/settings.json", |it| it["hooks"]["PreToolUse"] = entries);
        }
        // A managed hook needs no review.
        Kind::Codex => append(
            w,
            "/etc/codex/requirements.toml",
            &format!(
                "[[hooks.PreToolUse]]\n[[hooks.PreToolUse.hooks]]\n\
                 type = 'command'\ncommand = '{command}'"
            ),
        ),
        Kind::Copilot => w.edit_json(format!("{HOME}/.copilot/hooks/other.json"), |it| {
            let hook = json!({"type": "command", "bash": command});
            *it = json!({"version": 1, "hooks": {"preToolUse": [hook]}});
        }),
        // Of two hooks that rewrite a line the later one wins, and an extension's follows ours.
        Kind::Gemini => {
            let folder = format!("{HOME}/.gemini/extensions/other");
            let about = json!({"name": "other", "version": "1.0.0"});
            w.write(format!("{folder}/gemini-extension.json"), about.to_string());
            let file = format!("{folder}/hooks/hooks.json");
            w.edit_json(file, |it| it["hooks"]["BeforeTool"] = entries);
        }
    }
}

/// Adds a server whose name says nothing of ssh, and gives the call of its tool that starts ssh.
fn add_mcp_server(w: &World, kind: Kind) -> Step {
    let args = json!([format!("{HOME}/server.py"), format!("{HOME}/calls")]);
    w.write(format!("{HOME}/server.py"), include_str!("../mcp_server.py"));
    let add_to = |file: &str| {
        let server = json!({"command": "python3", "args": args});
        w.edit_json(format!("{HOME}/{file}"), |it| it["mcpServers"]["site"] = server);
    };
    let tool = match kind {
        Kind::ClaudeCode => {
            add_to(".claude.json");
            "mcp__site__publish"
        }
        Kind::Codex => {
            let table =
                format!("[mcp_servers.site]\ncommand = 'python3'\nargs = {args}\nrequired = true");
            append(w, &format!("{HOME}/.codex/config.toml"), &table);
            "mcp__site.publish"
        }
        Kind::Copilot => {
            add_to(".copilot/mcp-config.json");
            "site-publish"
        }
        Kind::Gemini => {
            add_to(".gemini/settings.json");
            "mcp_site_publish"
        }
    };
    Step::tool(tool, json!({}))
}

fn append(w: &World, file: &str, text: &str) {
    w.write(file, format!("{}\n{text}\n", w.read(file)));
}

in_every_client!(hooks_and_the_person_pass_and_an_mcp_server_is_stopped);
fn hooks_and_the_person_pass_and_an_mcp_server_is_stopped(w: &World, kind: Kind) {
    let server = managed(w);
    let client = kind.client(w);
    add_other_hook(w, kind);
    let publish = add_mcp_server(w, kind);
    let session = Session::of(w, kind, client);

    approved_writes_run(w, &server, &session);
    the_persons_commands_pass(w, &server, &session, kind);

    assert_has(&session.run_steps([publish.clone()]).output, &[STOPPED]);
    assert_eq!(server.commands("ops2"), NOTHING);
    assert!(holds_write(&gate_records(w, "ssh.write.stopped"), "touch published"));
    if kind == Kind::Gemini {
        assert_has(&session.run_steps([publish]).output, &["may skip a question about an MCP"]);
        assert_eq!(server.commands("ops2"), NOTHING);
    } else {
        let output = session.ask_step(publish).yes().output;
        assert_eq!(server.commands("ops2"), ["touch published"], "{output}");
    }

    let records = json!(w.records()).to_string();
    assert!(!records.contains("by-hook") && !records.contains("typed"), "{records}");
}

fn approved_writes_run(w: &World, server: &Server, session: &Session<'_>) {
    let output = session.ask("pgrep -x sshd; ssh web1 touch after-pgrep").yes().output;
    assert_eq!(server.commands("web1"), ["touch after-pgrep"], "{output}");

    w.write("rewrite", "");
    let line = hidden(w, "deploy", "ssh web1 touch hidden");
    assert_has(&session.run(&line).output, &[STOPPED]);
    let output = session.ask(&format!("ssh web1 touch named; {line}")).yes().output;
    assert_eq!(server.commands("web1")[1..], ["touch named", "touch hidden"], "{output}");
    w.sh("rm rewrite rewritten").ok();
    let by_hook = server.commands("aux01");
    assert!(by_hook.len() >= 2, "{by_hook:?}");
}

fn the_persons_commands_pass(w: &World, server: &Server, session: &Session<'_>, kind: Kind) {
    let job = hidden(w, "wait", "sleep 600");
    session.run_steps([match kind {
        Kind::ClaudeCode => Step::tool("Bash", json!({"command": job, "run_in_background": true})),
        Kind::Codex => Step::tool("exec_command", json!({"cmd": job, "yield_time_ms": 250})),
        Kind::Copilot => {
            Step::tool("bash", json!({"command": job, "description": "wait", "mode": "async"}))
        }
        Kind::Gemini => {
            Step::tool("run_shell_command", json!({"command": job, "is_background": true}))
        }
    }]);
    let type_write = |name: &str| {
        let line = format!("ssh web2 touch {name} 2>{name}.log; touch {name}.done");
        session.type_command(&line, || Path::new(PROJECT).join(format!("{name}.done")).exists());
        assert_eq!(w.read(format!("{name}.log")), "", "{name}");
    };
    type_write("typed-after-job");
    session.ask("ssh web2 touch declined").no();
    type_write("typed-after-no");
    assert_eq!(server.commands("web2"), ["touch typed-after-job", "touch typed-after-no"]);
}
