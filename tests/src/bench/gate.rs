//! What the gate adds to a connection, and to the start of a shell.

use std::{fs, os::unix::fs::PermissionsExt, process::Command};

use maisecrets_tests::{Folders, Run, shell_event};
use serde_json::Value;

use super::{Bench, event, timing::medians_after};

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
    }

    /// In Claude Code, the shell of each call asks our binary which call it belongs to.
    pub(super) fn shell_start(&self) {
        let folders = self.machine(20, "");
        let line = "echo $MAISECRETS_CALL >>calls";
        let shell = |set_up: &str| {
            let wrapper = format!("{set_up} && eval '{line}' < /dev/null && pwd -P >| cwd");
            with_args(folders.command("/bin/bash"), ["-c", &wrapper])
        };
        let mut commands = [folders.command("/bin/true"), shell(":"), shell(". ./session.sh")];
        let call = event(&folders, shell_event(line));
        let times = medians_after(&folders, &mut commands, &call, RUNS, |_, call| {
            folders.hook(&self.binaries[0]).feed(call.to_string()).ok();
        });
        let calls = fs::read_to_string(folders.path("calls")).unwrap();
        assert!(calls.matches("claude-code/s/toolu_").count() >= RUNS, "the shells found no call");
        let added = times[2] - times[1];
        println!("\n| Shell | Added by the gate, ms | × `/bin/true` |\n|---|--:|--:|");
        println!("| the bash of a call in Claude Code | {added:.2} | {:.2} |", added / times[0]);
    }

    /// Each connection is the first of its run, which costs most: it stores its own record.
    fn connection(&self, name: &str, folders: &Folders, args: [&str; 2], is_recorded: bool) {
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
            command.env("PATH", marked_path(folders, call));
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
fn marked_path(folders: &Folders, call: &Value) -> String {
    let [session, call] = ["session_id", "tool_use_id"].map(|id| call[id].as_str().unwrap());
    format!(
        "{}:/dev/null/maisecrets/claude-code/{session}/{call}:{}:/usr/bin:/bin",
        folders.path("user/gate/bin").display(),
        folders.path("stub").display(),
    )
}
