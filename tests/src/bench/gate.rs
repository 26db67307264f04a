//! What the gate adds to a connection, and to a command that makes none.

use std::{fs, os::unix::fs::PermissionsExt, process::Command};

use maisecrets_tests::{Folders, Run, shell_event};
use serde_json::Value;

use super::{
    Bench, PLAIN, WHOLE_COMMAND, against, event, plain_result,
    timing::{medians, medians_after},
};

const RUNS: usize = 301;
/// Stands for ssh, and counts its connections. Only `ssh -G`, which connects nowhere, is real.
const STUB: &str = r#"#!/bin/sh
case " $* " in *" -G "*) exec /usr/bin/ssh "$@" ;; esac
echo "${MAISECRETS_SSH_DEPTH:+through the gate}" >>"$HOME/connections"
"#;

impl Bench {
    pub(super) fn connections(&self) {
        println!(
            "\n| Connection | Added by the gate, ms | One `ssh -G` and twice `/bin/true`, ms | Added, × that |\n|---|--:|--:|--:|"
        );
        let (usual, denying) =
            (self.machine(20, ""), self.machine(20, "ssh_denied_hosts = ['vault1']"));
        self.connection("a read", &usual, ["web1", "uptime"], false);
        self.connection("a read, with denied hosts", &denying, ["web1", "uptime"], false);
        let write = ["lab1.example.com", "systemctl restart app"];
        self.connection("a write to an autonomous host", &self.machine(20, ""), write, true);
        self.persons_connection();
    }

    /// The person's own ssh starts their shell and our binary, which finds no agent.
    fn persons_connection(&self) {
        let folders = self.machine(20, "");
        self.move_into(&folders);
        folders.write("plain", "");
        let ssh = |config: &str| {
            let mut ssh = folders.command("/usr/bin/ssh");
            ssh.env("SHELL", "/bin/bash").args(["-F", config, "-TG", "web1"]);
            ssh
        };
        let traced = ssh(".ssh/config").arg("-v").run().stderr;
        assert!(traced.contains("gate connection"), "ssh did not start the gate: {traced}");
        let call = event(&folders, shell_event(PLAIN));
        let times = medians(&folders, &mut [ssh("plain"), ssh(".ssh/config")], &call, RUNS);
        let (added, target) = (times[1] - times[0], times[0]);
        println!(
            "| the person's own, against one `ssh -G` alone | {added:.2} | {target:.2} | {:.2} |",
            added / target
        );
    }

    /// In Claude Code, a command costs a hook before it, a step in its shell, and a hook after it.
    pub(super) fn whole_command(&self) {
        let folders = self.machine(20, "");
        let shell = |set_up: &str| {
            // The line is only matched, and the mark shows that the shell has found its call.
            let wrapper = format!(
                "{set_up} && echo $MAISECRETS_CALL >>calls && exit; \
                 true && eval '{PLAIN}' < /dev/null && pwd -P >| cwd"
            );
            with_args(folders.command("/bin/bash"), ["-c", &wrapper])
        };
        let hook = || folders.hook(&self.binaries[0]);
        let (before, after) =
            (event(&folders, shell_event(PLAIN)), event(&folders, plain_result()));
        let start = |_: &mut Command, event: &Value| {
            let mut before = before.clone();
            before["tool_use_id"] = event["tool_use_id"].clone();
            hook().feed(before.to_string()).ok();
        };
        let nothing = || folders.command("/bin/true");
        let first = medians(&folders, &mut [nothing(), hook()], &before, RUNS);
        let shells = &mut [nothing(), shell(":"), shell(". ./session.sh")];
        let shells = medians_after(&folders, shells, &before, RUNS, start);
        let last = medians_after(&folders, &mut [nothing(), hook()], &after, RUNS, start);
        let calls = fs::read_to_string(folders.path("calls")).unwrap();
        assert!(calls.matches("claude-code/s/toolu_").count() >= RUNS, "the shells found no call");

        let parts = [first[1] / first[0], (shells[2] - shells[1]) / shells[0], last[1] / last[0]];
        let ([before, inside, after], sum) = (parts, against(parts.iter().sum(), WHOLE_COMMAND));
        println!(
            "\n| One command without ssh | Before | In its shell | After | Together |\n|---|--:|--:|--:|--:|"
        );
        println!("| in Claude Code | {before:.2} | {inside:.2} | {after:.2} | {sum} |");
    }

    /// Each connection is the first of its run, which costs most: it stores its own record.
    fn connection(&self, name: &str, folders: &Folders, args: [&str; 2], is_recorded: bool) {
        self.move_into(folders);
        let stub = folders.write("stub/ssh", STUB);
        fs::set_permissions(&stub, fs::Permissions::from_mode(0o755)).unwrap();
        folders.write("connections", "");
        let mut commands = [
            folders.command("/bin/true"),
            with_args(folders.command(&stub), ["-G", args[0]]),
            with_args(folders.command(&stub), args),
            with_args(folders.command(folders.path("user/gate/bin/ssh")), args),
        ];
        let call = event(folders, shell_event("make deploy"));
        let times = medians_after(folders, &mut commands, &call, RUNS, |command, call| {
            assert_eq!(folders.hook(&self.binaries[0]).feed(call.to_string()).ok(), "");
            let [session, id] = ["session_id", "tool_use_id"].map(|id| call[id].as_str().unwrap());
            command.env("MAISECRETS_CALL", format!("claude-code/{session}/{id}"));
            command.env("PATH", gated_path(folders));
        });
        let &[nothing, resolving, direct, gated] = times.as_slice() else { unreachable!() };

        let connections = fs::read_to_string(folders.path("connections")).unwrap();
        let through_the_gate = connections.matches("through the gate").count();
        assert!(through_the_gate >= RUNS, "{name}: {through_the_gate} connections ran");
        let log = folders.run(&self.binaries[0], &["log", "--json"]).run().ok();
        let records = log.matches(r#""gate":true"#).count();
        assert_eq!(records, if is_recorded { through_the_gate } else { 0 }, "{name}: records");

        let (added, target) = (gated - direct, resolving + 2.0 * nothing);
        println!("| {name} | {added:.2} | {target:.2} | {:.2} |", added / target);
    }
}

fn with_args(mut command: Command, args: [&str; 2]) -> Command {
    command.args(args);
    command
}

/// The `PATH` of a call's shell.
fn gated_path(folders: &Folders) -> String {
    let (gate, stub) = (folders.path("user/gate/bin"), folders.path("stub"));
    format!("{}:{}:/usr/bin:/bin", gate.display(), stub.display())
}
