//! The hook as a process: bad events, large lines, and many at once.

use std::{
    fs,
    os::unix::{fs::PermissionsExt, process::CommandExt},
    thread,
    time::Duration,
};

use maisecrets_tests::{Folders, Run, binary, large_lines, shell_event, world};
use serde_json::json;

#[test]
fn a_broken_event_blocks_a_tool_call_and_no_prompt() {
    let folders = Folders::with_settings("");
    let send = |event: &str| folders.hook(&binary("maisecrets")).feed(event);
    for event in [
        "",
        "[]",
        "{",
        r#"{"hook_event_name": "PreToolUse"}"#,
        &shell_event("ls").to_string().replace("\"ls\"", "7"),
        &" ".repeat(65 << 20),
    ] {
        let ran = send(event).exits(2);
        assert!(ran.stdout.is_empty() && ran.stderr.contains("could not judge"), "{ran:?}");
    }
    assert_eq!(send(r#"{"hook_event_name": "UserPromptSubmit", "prompt": "cut"#).ok(), "");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux")]
fn large_lines_get_their_verdicts_within_a_gibibyte() {
    let folders = Folders::with_settings("ssh_consent = true");
    let hook = folders.hook(&binary("maisecrets"));
    for (name, line, asks) in large_lines() {
        let mut capped = folders.command("prlimit");
        capped.arg(format!("--as={}", 1 << 30)).arg(hook.get_program()).args(hook.get_args());
        let ran = capped.feed(shell_event(&line).to_string());
        assert_eq!(
            (ran.code, ran.stdout.contains(r#":"ask""#)),
            (Some(0), asks),
            "{name}: {}",
            ran.stderr
        );
    }
}

#[test]
fn fifty_hooks_of_which_some_are_killed_lose_no_acknowledged_change() {
    let (folders, binary) =
        (Folders::with_settings("# Mine.\nssh_consent = true\n"), binary("maisecrets"));
    let sentence = |number: u64| format!("maisecrets: allow ssh h{number}");
    let transcript = folders.path("transcript.jsonl");
    let change = |number: u64| {
        let event = json!({
            "hook_event_name": if number.is_multiple_of(2) { "UserPromptExpansion" } else { "UserPromptSubmit" },
            "command_name": "maisecrets:settings", "command_args": format!("ssh_autonomous_hosts add h{number}"),
            "prompt": sentence(number), "prompt_id": number.to_string(), "session_id": "s", "transcript_path": transcript,
        });
        let hook = folders.hook(&binary).start(event.to_string());
        if number.is_multiple_of(3) {
            thread::sleep(Duration::from_millis(number));
            return hook.kill().stdout.ends_with("}\n").then_some(number);
        }
        assert!(!hook.wait().ok().contains("nothing changed"));
        Some(number)
    };
    let acknowledged: Vec<_> = thread::scope(|scope| {
        let hooks: Vec<_> = (0..50).map(|number| scope.spawn(move || change(number))).collect();
        hooks.into_iter().filter_map(|hook| hook.join().unwrap()).collect()
    });
    let row = |number| json!({"type": "user", "origin": {"kind": "human"}, "message": {"content": sentence(number)}});
    fs::write(&transcript, (0..50).map(|number| format!("{}\n", row(number))).collect::<String>())
        .unwrap();

    let asks = |number| {
        !folders
            .hook(&binary)
            .feed(shell_event(&format!("ssh h{number} reboot")).to_string())
            .ok()
            .is_empty()
    };
    assert!(acknowledged.len() >= 33 && asks(50));
    assert_eq!(acknowledged.into_iter().find(|number| asks(*number)), None);
    assert_eq!(folders.run(&binary, &["status", "--json"]).run().json()["notes"], json!([]));
    let settings = folders.path("user/settings.toml");
    assert!(fs::read_to_string(&settings).unwrap().starts_with("# Mine.\n"));
    assert_eq!(settings.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
#[ignore = "needs root"]
fn a_process_without_a_home_or_an_account_is_served() {
    world(|w| {
        w.root_sh("mkdir -m 777 /tmp/own; echo 'ssh_consent = true' >/tmp/own/settings.toml").ok();
        for folder in [&["--user-dir", "/tmp/own"][..], &[]] {
            let reply = |line: &str| {
                let mut hook = w.root("maisecrets");
                hook.args(["hook", "--client", "claude-code"]).args(folder);
                hook.env_remove("HOME").current_dir("/tmp").uid(54321);
                hook.feed(shell_event(line).to_string()).ok()
            };
            assert_eq!(reply("ls"), "");
            assert!(reply("ssh web1 reboot").contains(r#":"ask""#));
        }
    });
}

#[test]
#[ignore = "needs root and OpenSSH"]
fn a_restriction_holds_for_a_jump_host_in_the_ssh_configuration() {
    world(|w| {
        w.write(
            "/home/dev/.ssh/config",
            "Host a\n ProxyJump door\nHost b\n ProxyCommand ssh -W %h:%p door\n\
             Host c\n ProxyJump other\nHost door\n HostName vault1\n",
        );
        w.sh("maisecrets settings ssh_denied_hosts add vault1").ok();
        let verdict = |host| {
            w.sh(&format!("maisecrets check --json 'ssh {host} uptime'")).json()["verdict"].clone()
        };
        assert_eq!(["a", "b", "c"].map(verdict), ["deny", "deny", "read"]);
    });
}
