//! What serves Windows and can run on Linux: PowerShell as Codex's shell, WSL, and the gate's script.

use clients::{Client, System, managed_settings};
use maisecrets_tests::{Run, Step, TOOLS, USER_DIR, World, checkout, shell_event, world};
use serde_json::json;

use crate::policy::{make_key, manage, policy};

const INVARIANT: &str = "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT";

fn set_up(w: &World) {
    w.root_sh("maisecrets install --managed").ok();
    make_key(w);
    manage(w, &policy(1, ""));
}

/// The text of a client's managed registration on Windows.
fn registration(client: &str, binary: &str) -> String {
    let client = Client::with_id(client).unwrap();
    managed_settings(client, System::Windows, binary, false).unwrap().files.remove(0).text
}

#[test]
#[ignore = "needs root, Codex, sshd and PowerShell"]
fn codex_keeps_a_refusals_text_and_fails_closed_with_powershell() {
    world(|w| {
        let server = w.sshd();
        set_up(w);
        // What a profile prints would defeat an answer in JSON.
        w.write("/home/dev/.config/powershell/profile.ps1", "'hello'");
        w.root_sh(&format!("sed -i '/^dev:/s|[^:]*$|{TOOLS}/bin/pwsh|' /etc/passwd")).ok();
        let run = |line: &str| {
            let task = w.model.task([Step::shell(line)]);
            w.codex().env(INVARIANT, "1").headless(&task.prompt).ok();
            w.model.results().pop().unwrap()
        };
        let told = run("ssh root@vault1 uptime");
        assert!(told.contains("vault1 is denied by the machine policy"), "{told}");
        w.root_sh("rm /usr/local/bin/maisecrets").ok();
        run("ssh root@web1 touch a");
        assert_eq!(server.logins(), []);
    });
}

#[test]
#[ignore = "needs root and PowerShell"]
fn the_line_for_codex_on_windows_keeps_exit_code_2_with_powershell() {
    world(|w| {
        set_up(w);
        let settings = registration("codex", "/usr/local/bin/maisecrets");
        let line = settings.lines().find(|line| line.contains(";exit")).unwrap();
        let line = line.split_once(" = ").unwrap().1.trim_matches(['"', '\'']);
        // It stands for cmd, which only passes the rest on.
        w.write("/usr/local/bin/cmd", "#!/bin/sh\nshift 3\nexec \"$@\"\n");
        w.root_sh("chmod 755 /usr/local/bin/cmd").ok();
        let hook = |command: &str| {
            // Without the variable, the hook answers by its exit code as it does on Windows.
            let line = format!("$env:PSModulePath = $null; {line}");
            let mut pwsh = w.user("pwsh");
            pwsh.env(INVARIANT, "1").args(["-NoProfile", "-Command", &line]);
            pwsh.feed(shell_event(command).to_string())
        };
        assert_eq!(hook("ssh web1 uptime").ok(), "");
        assert!(hook("ssh vault1 uptime").exits(2).stderr.contains("vault1 is denied"));
        w.root_sh("rm /usr/local/bin/maisecrets").ok();
        hook("ssh web1 uptime").exits(2);
    });
}

#[test]
#[ignore = "needs root"]
fn doctor_in_wsl_names_the_setting_that_blocks_every_tool() {
    world(|w| {
        set_up(w);
        w.root_sh("mount -t tmpfs windows /mnt").ok();
        let folder = "/mnt/c/Program Files/ClaudeCode";
        let ours = registration("claude-code", r"C:\Program Files\maisecrets\maisecrets.exe");
        w.write(format!("{folder}/managed-settings.d/50-maisecrets.json"), ours);
        let doctor = || w.sh("WSL_DISTRO_NAME=Debian maisecrets doctor");
        doctor().ok();
        w.write(
            format!("{folder}/managed-settings.json"),
            r#"{"wslInheritsWindowsSettings": true}"#,
        );
        assert!(doctor().exits(1).stdout.contains("wslInheritsWindowsSettings"));
    });
}

#[test]
#[ignore = "needs root and sshd"]
fn the_script_for_git_bash_decides_as_the_gate_does() {
    world(|w| {
        let server = w.sshd();
        set_up(w);
        let send = |event: serde_json::Value| {
            let mut hook = w.user("maisecrets");
            hook.env("CLAUDE_ENV_FILE", "/tmp/session.sh")
                .args(["hook", "--client", "claude-code"]);
            hook.feed(event.to_string()).ok()
        };
        send(json!({"hook_event_name": "SessionStart", "session_id": "s"}));
        let script = checkout().join("agent/src/gate/startup/git_bash.sh");
        let place =
            format!("for name in ssh scp sftp; do install -T {} $name; done", script.display());
        w.sh(&format!("cd {USER_DIR}/gate/bin; rm ssh scp sftp; {place}")).ok();
        // The hook is told of one line, and the shell runs what that line hides.
        let run = |told: &str, hidden: &str| {
            let mut event = shell_event(told);
            event["session_id"] = "s".into();
            event["tool_use_id"] = format!("call-{}", hidden.len()).into();
            send(event.clone());
            w.write("job", hidden);
            let wrapper =
                format!(". /tmp/session.sh && eval '{told}' < /dev/null && pwd -P >| /tmp/cwd");
            let ran =
                w.user("bash").args(["-c", &format!("make() {{ sh job; }}; {wrapper}")]).run();
            event["hook_event_name"] = "PostToolUse".into();
            event["tool_response"] = json!({});
            send(event);
            ran
        };
        run("make a", "ssh web1 ls /var/log && ssh ops1 touch a && scp job ops1:").ok();
        assert!(
            run("make b", "ssh web1 touch b").exits(255).stderr.contains("maisecrets: stopped")
        );
        assert!(run("make c", "scp job vault1:").stderr.contains("maisecrets: refused"));
        run("make b", "ssh web1 touch b #again").ok();
        assert_eq!(server.commands("web1"), ["ls /var/log", "touch b"]);
        assert!(server.folder("ops1").join("job").exists() && server.commands("vault1").is_empty());
    });
}
