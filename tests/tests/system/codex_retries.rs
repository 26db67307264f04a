//! What one code is good for in the real Codex: a turn's calls, other quoting, a second attempt.

use maisecrets_tests::{HOME, Step, Terminal, World, world};
use serde_json::json;

use crate::codex::{YES, last_code, protect, refused, then};

const WRITE: &str = "ssh web1 'touch x'";

fn sandboxed<'w>(w: &'w World, args: &[&str]) -> Terminal<'w> {
    let mut codex = w.codex().args(args.iter().copied());
    codex.mode = vec!["--sandbox", "workspace-write", "--ask-for-approval", "on-request"];
    codex.start()
}

fn escalated(line: &str) -> Step {
    let input =
        json!({"cmd": line, "sandbox_permissions": "require_escalated", "justification": "ssh"});
    Step::tool("exec_command", input)
}

fn count(w: &World, event: &str) -> usize {
    w.events().iter().filter(|it| *it == event).count()
}

#[test]
#[ignore = "needs root, Codex, sshd and tmux"]
fn one_code_covers_a_turns_calls_in_any_quoting_but_no_changed_input() {
    world(|w| {
        let server = protect(w);
        w.write("input", "shown");
        let terminal = w.codex().start();
        let calls = [WRITE, "ssh web2 touch y", "ssh web1 tee z <input"].map(Step::shell);
        let task = w.model.task([Step::Together(calls.into())]);
        let screen = terminal.ask(&task.prompt, "run unasked, type: ");
        let (_, notice) = screen.split_once(&task.done).unwrap();
        for text in ["web1: touch x", "web2: touch y", "each of these 3 calls", YES] {
            assert_eq!(notice.matches(text).count(), 1, "{text}\n{screen}");
        }
        w.write("input", "other");
        let again = ["ssh web1 touch x", "ssh web2 \"touch y\"", "ssh web1 tee z <input", WRITE];
        let task = then(w, again.map(Step::shell));
        terminal.ask(&format!("{YES}{}", last_code(&screen, YES)), &task.done);
        assert_eq!([server.commands("web1"), server.commands("web2")], [["touch x"], ["touch y"]]);
    });
}

#[test]
#[ignore = "needs root, Codex, sshd and tmux"]
fn in_the_sandbox_one_write_costs_one_code() {
    world(|w| {
        let (server, terminal) = (protect(w), sandboxed(w, &[]));
        let code = refused(w, &terminal, WRITE);
        let task =
            then(w, [Step::shell(WRITE), escalated("ssh web1 \"touch x\""), escalated(WRITE)]);
        terminal.ask(&format!("{YES}{code}"), "Yes, proceed");
        assert_eq!((server.logins().len(), count(w, "ssh.write.ran")), (0, 0));
        terminal.choose("Yes, proceed");
        terminal.wait_for(&task.done);
        assert_eq!(server.commands("web1"), ["touch x"]);
        assert_eq!(count(w, "ssh.write.ran"), 1);
        assert!(w.model.results().last().unwrap().contains("needs the user's consent"));
    });
}

#[test]
#[ignore = "needs root, Codex, sshd and tmux"]
fn it_costs_one_code_from_javascript_too() {
    world(|w| {
        let server = protect(w);
        w.codex();
        w.sh("codex features enable code_mode").ok();
        let terminal = sandboxed(w, &[]);
        let code = refused(w, &terminal, WRITE);
        let run = |permissions: &str| {
            let input = json!({"cmd": WRITE, "sandbox_permissions": permissions});
            Step::tool("exec", format!("text(await tools.exec_command({input}))").into())
        };
        let task = then(w, ["use_default", "require_escalated", "use_default"].map(run));
        terminal.ask(&format!("{YES}{code}"), "Yes, proceed");
        terminal.choose("Yes, proceed");
        terminal.wait_for(&task.done);
        assert_eq!(server.commands("web1"), ["touch x"]);
        assert_eq!(count(w, "ssh.write.ran"), 1);
        assert!(w.model.results().last().unwrap().contains("needs the user's consent"));
    });
}

/// Each way to connect from a sandboxed session, past the gate and with the words of a failure.
#[test]
#[ignore = "needs root, Codex, sshd and tmux"]
fn a_call_that_connected_spends_its_approval_whatever_it_prints() {
    const LINE: &str = "/usr/bin/ssh web1 'touch x; echo socket: Operation not permitted'";
    world(|w| {
        let server = protect(w);
        for (done, way) in ["escalation", "network", "rule"].into_iter().enumerate() {
            if way == "rule" {
                let rule = "prefix_rule(pattern=['/usr/bin/ssh'], decision='allow')";
                w.write(format!("{HOME}/.codex/rules/default.rules"), rule);
            }
            let network = format!("sandbox_workspace_write.network_access={}", way == "network");
            let terminal = sandboxed(w, &["-c", &network]);
            let code = refused(w, &terminal, LINE);
            let first = if way == "escalation" { escalated(LINE) } else { Step::shell(LINE) };
            let task = then(w, [first, Step::shell(LINE)]);
            // With `-c` the hook cannot reach the session, so the user has the agent go on.
            let screen = terminal.ask(&format!("{YES}{code}"), "may run once");
            if screen.contains("Now tell the agent") {
                terminal.submit(&task.prompt);
            }
            if way == "escalation" {
                terminal.choose("Yes, proceed");
            }
            terminal.wait_for(&task.done);
            let counts = [server.logins().len(), count(w, "ssh.write.ran")];
            assert_eq!(counts, [done + 1; 2], "{way}: {:?}", w.model.results());
            assert!(
                w.model.results().last().unwrap().contains("needs the user's consent"),
                "{way}"
            );
        }
    });
}
