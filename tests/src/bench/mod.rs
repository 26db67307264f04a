//! The cases of the benchmark, printed as the tables of `docs/measurements.md`.

mod gate;
mod makefile;
mod timing;

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::Command,
    thread,
};

use maisecrets_tests::{Folders, Run, large_lines, shell_event};
use serde_json::{Value, json};
use timing::{medians, medians_after, reply_and_peak};

const RUNS: usize = 1001;
const PEER_RUNS: usize = 31;
const LARGE_RUNS: usize = 3;
const PLAIN: &str = "git status --short && cargo test -q 2>&1 | tail -n 20";
const READ: &str = "ssh web1 'uptime; df -h'";
const WRITE: &str = "cd deploy && ssh web1 'systemctl restart app'";

struct Bench {
    /// The shipped binary, and the one from `cargo install`.
    binaries: [PathBuf; 2],
}

pub fn run(args: &[String]) {
    let [shipped, installed, peers @ ..] = args else { panic!("run tests/bench") };
    // A package writes its files, and the kernel maps those faster than a linker's own output.
    let folders = Folders::with_settings("");
    let install = |from: &Path, to: &str| {
        let path = folders.write(to, fs::read(from).unwrap());
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    };
    install(&Path::new(shipped).with_file_name("maisecrets-admin"), "maisecrets-admin");
    let binaries = [install(shipped.as_ref(), "maisecrets"), fs::canonicalize(installed).unwrap()];
    let bench = Bench { binaries };
    bench.events();
    bench.connections();
    bench.shell_start();
    bench.peers(peers);
    bench.large_lines();
}

fn event(folders: &Folders, mut event: Value) -> Value {
    event["cwd"] = json!(folders.path("project"));
    event["transcript_path"] = json!(folders.path("transcript.jsonl"));
    event["session_id"] = "s".into();
    event
}

/// The URL of a collector that takes everything.
fn collector() -> String {
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1/logs", server.server_addr());
    thread::spawn(move || {
        for request in server.incoming_requests() {
            let _ = request.respond(tiny_http::Response::from_string("{}"));
        }
    });
    url
}

impl Bench {
    /// A machine under a signed policy with this many autonomous hosts, and protected ones. A
    /// session has started on it, so the gate is on.
    fn machine(&self, hosts: usize, more: &str) -> Folders {
        let folders = Folders::with_settings("ssh_read_profiles = ['status']");
        folders.write("project/deploy/main.rs", "");
        let hosts: Vec<_> = (0..hosts).map(|number| format!("lab{number}.example.com")).collect();
        let policy = format!(
            "format = 1\norganization = 'example'\nserial = 1\n[enforced]\nssh_consent = true\n\
             ssh_autonomous_hosts = {hosts:?}\nssh_protected_hosts = ['prod-*']\n{more}"
        );
        folders.manage(&self.binaries[0], &policy);
        let start =
            event(&folders, json!({"hook_event_name": "SessionStart", "source": "startup"}));
        let mut hook = folders.hook(&self.binaries[0]);
        hook.env("CLAUDE_ENV_FILE", folders.write("session.sh", "")).feed(start.to_string()).ok();
        assert!(folders.path("user/gate/on").exists(), "the session's start left the gate off");
        folders
    }

    /// As after a year in which nothing was cleared away.
    fn old_machine(&self) -> Folders {
        let folders = self.machine(20, "");
        folders.hook(&self.binaries[0]).feed(shell_event(WRITE).to_string()).ok();
        let records = fs::read_to_string(folders.path("user/audit/00000001.jsonl")).unwrap();
        let record = records.split_inclusive('\n').next_back().unwrap();
        for day in 1..=365 {
            folders.write(&format!("user/audit/{day:08}.jsonl"), record.repeat(300));
        }
        fs::remove_file(folders.path("user/audit/head")).unwrap();
        for number in 0..5000 {
            folders.write(
                &format!("user/sessions/{number}.json"),
                include_str!("../../formats/session-1.json"),
            );
            folders.write(&format!("user/marks/{number}"), "");
        }
        folders.write(
            "transcript.jsonl",
            format!("{}\n", json!({"text": "x".repeat(989)})).repeat(100_000),
        );
        let prompt =
            json!({"hook_event_name": "UserPromptSubmit", "prompt": "maisecrets: allow ssh web2"});
        folders.hook(&self.binaries[0]).feed(event(&folders, prompt).to_string()).ok();
        folders
    }

    fn row(&self, name: &str, folders: &Folders, sent: Value, asks: bool) {
        let event = event(folders, sent);
        let [shipped, installed] = self.binaries.each_ref().map(|binary| folders.hook(binary));
        let (reply, peak) = reply_and_peak(folders, &shipped, &event);
        assert_eq!(
            (reply.contains(r#":"ask""#), reply.is_empty()),
            (asks, !asks),
            "{name}: {reply}"
        );
        let mut commands = [folders.command("/bin/true"), shipped, installed];
        let times = medians_after(folders, &mut commands, &event, RUNS, |_, event| {
            // The result of a shell call ends the run that its start has noted.
            if event["hook_event_name"] == "PostToolUse" && event["tool_name"] == "Bash" {
                let mut start = event.clone();
                start["hook_event_name"] = "PreToolUse".into();
                folders.hook(&self.binaries[0]).feed(start.to_string()).ok();
            }
        });
        let [shipped, installed] = [times[1] / times[0], times[2] / times[0]];
        println!("| {name} | {:.2} | {shipped:.2} | {installed:.2} | {peak:.1} |", times[1]);
    }

    fn events(&self) {
        println!(
            "| Event | Shipped, ms | Shipped, × `/bin/true` | `cargo install`, × `/bin/true` | Shipped, peak MB |\n|---|--:|--:|--:|--:|"
        );
        let usual = self.machine(20, "");
        let edit = json!({"file_path": "deploy/main.rs", "old_string": "a", "new_string": "b"});
        let output = json!({"stdout": "test passed\n".repeat(300), "stderr": ""});
        let mut result = shell_event(PLAIN);
        result["hook_event_name"] = "PostToolUse".into();
        result["tool_response"] = output.clone();
        for (name, event, asks) in [
            ("a line without ssh", shell_event(PLAIN), false),
            (
                "a file edit",
                json!({"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": edit}),
                false,
            ),
            (
                "a prompt",
                json!({"hook_event_name": "UserPromptSubmit", "prompt": "Run the tests."}),
                false,
            ),
            (
                "a tool's output",
                json!({"hook_event_name": "PostToolUse", "tool_response": output}),
                false,
            ),
            ("a shell call's result", result, false),
            ("a read", shell_event(READ), false),
            ("an asked write", shell_event(WRITE), true),
        ] {
            self.row(name, &usual, event, asks);
        }
        usual.write("project/Makefile", makefile::large());
        self.row(
            "an asked write, in a Makefile of 4,000 lines",
            &usual,
            shell_event("make deploy"),
            true,
        );
        self.row(
            "an asked write, 10,000 hosts in the policy",
            &self.machine(10_000, ""),
            shell_event(WRITE),
            true,
        );
        let old = self.old_machine();
        self.row("a read, after a year", &old, shell_event(READ), false);
        self.row("an asked write, after a year", &old, shell_event(WRITE), true);
        self.row(
            "a read, resolving an alias",
            &self.machine(20, "ssh_denied_hosts = ['vault1']"),
            shell_event(READ),
            false,
        );
        let logging = self.machine(20, &format!("[audit]\nendpoint = '{}'", collector()));
        self.row("an asked write, with a collector", &logging, shell_event(WRITE), true);
        logging.run(&self.binaries[0], &["audit", "flush"]).run().ok();
    }

    fn peers(&self, lines: &[String]) {
        println!("\n| Program, on the line without ssh | ms | × `/bin/true` |\n|---|--:|--:|");
        let folders = self.machine(20, "");
        let names: Vec<_> = ["/bin/true", "ssh -G web1"]
            .into_iter()
            .chain(lines.iter().map(String::as_str))
            .collect();
        let command = |line: &&str| {
            let words = shlex::split(line).unwrap();
            let mut command: Command = folders.command(&words[0]);
            command.args(&words[1..]).env("PATH", std::env::var_os("PATH").unwrap());
            command
        };
        // Each has its own turns with `/bin/true`, which starts more slowly after a heavy program.
        for name in &names[1..] {
            let times = medians(
                &folders,
                &mut [command(&names[0]), command(name)],
                &event(&folders, shell_event(PLAIN)),
                PEER_RUNS,
            );
            println!("| `{name}` | {:.1} | {:.1} |", times[1], times[1] / times[0]);
        }
    }

    fn large_lines(&self) {
        println!("\n| Line | Verdict | ms | Peak MB |\n|---|---|--:|--:|");
        let folders = self.machine(20, "");
        for (name, line, _) in large_lines() {
            let (hook, event) =
                (folders.hook(&self.binaries[0]), event(&folders, shell_event(&line)));
            let (reply, peak) = reply_and_peak(&folders, &hook, &event);
            let time = medians(&folders, &mut [hook], &event, LARGE_RUNS)[0];
            println!(
                "| {name} | {} | {time:.0} | {peak:.0} |",
                if reply.is_empty() { "pass" } else { "ask" }
            );
        }
    }
}
