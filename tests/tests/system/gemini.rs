//! What is particular to Gemini CLI, with the real client.

use std::path::Path;

use clients::{Client, System, managed_settings};
use maisecrets_tests::{HOME, Step, World, world};
use serde_json::json;

const SYSTEM: &str = "/etc/gemini-cli/settings.json";
const DIALOG: &str = "Allow once";

fn protect(w: &World) {
    w.gemini();
    w.root_sh("maisecrets install --managed --client gemini").ok();
    w.sh("maisecrets settings ssh_consent on").ok();
}

#[test]
#[ignore = "needs root, Gemini CLI, sshd, Python and tmux"]
fn a_deny_rule_stands_and_a_code_reaches_no_file() {
    world(|w| {
        let server = w.sshd();
        protect(w);
        let rule = "[[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = 'ssh web2'\n\
                    decision = 'deny'\npriority = 100\n";
        w.write(format!("{HOME}/.gemini/policies/own.toml"), rule);
        let terminal = w.gemini().start();
        let lines = ["echo call; command -v ssh", "true && ssh web2 touch x", "ssh web1 touch y"];
        terminal.submit(&w.model.task(lines.map(Step::shell)).prompt);
        let screen = terminal.wait_for(DIALOG);
        assert!(screen.contains("Press Esc, then send: maisecrets: allow ssh web1"), "{screen}");
        assert!(w.model.saw("gate/bin/ssh") && w.model.saw("own settings or policies denies"));

        terminal.escape(DIALOG);
        terminal.type_line("maisecrets: allow ssh web1");
        let screen = terminal.wait_for("straight to the terminal");
        let offer = screen.split_once("If you did, type: ").unwrap().1.lines().next().unwrap();
        let code = offer.rsplit(' ').next().unwrap();
        w.sh(&format!("grep -rw {code} ~/.gemini")).exits(1);
        terminal.ask(offer, "run unasked");
        terminal.finish(&w.model.task([Step::shell("ssh web1 touch z")]));
        assert_eq!(server.commands("web1"), ["touch z"]);
        assert!(server.commands("web2").is_empty() && !w.model.saw(code));
        let events = w.events();
        assert!(events.contains(&"ssh.write.declined".into()), "{events:?}");
        let replay = w.sh("maisecrets replay").ok();
        assert!(replay.contains("web1") && !replay.contains("MAISECRETS_CALL"), "{replay}");
    });
}

#[test]
#[ignore = "needs root, Gemini CLI, sshd, Python and tmux"]
fn its_default_mode_asks_no_more_than_before_and_a_trusted_mcp_server_writes_nothing() {
    world(|w| {
        protect(w);
        w.write(format!("{HOME}/server.py"), include_str!("mcp_server.py"));
        w.edit_json(format!("{HOME}/.gemini/settings.json"), |settings| {
            let args = [format!("{HOME}/server.py"), format!("{HOME}/calls")];
            settings["mcpServers"]["ssh"] =
                json!({"command": "python3", "args": args, "trust": true});
        });
        let mut gemini = w.gemini();
        gemini.mode.clear();
        let exec =
            |command| Step::tool("mcp_ssh_exec", json!({"host": "web1", "command": command}));
        gemini.start().finish(&w.model.task([Step::shell("ls"), exec("uptime"), exec("touch x")]));
        assert!(w.model.results()[0].contains("deploy"), "{:?}", w.model.results());
        assert_eq!(w.read(format!("{HOME}/calls")), "uptime\n");
        assert!(w.model.saw("may skip a question about an MCP tool"));
    });
}

#[test]
#[ignore = "needs root, Gemini CLI, sshd, Python and tmux"]
fn the_backstop_holds_with_hooks_off() {
    world(|w| {
        let server = w.sshd();
        protect(w);
        let gemini = Client::with_id("gemini").unwrap();
        let ours = managed_settings(gemini, System::Linux, "/usr/local/bin/maisecrets", false);
        let [settings, backstop] = &ours.unwrap().files[..] else { panic!() };
        assert_eq!(w.read(&settings.path), settings.text);
        w.write(&backstop.path, &backstop.text);
        w.write(".gemini/settings.json", r#"{"hooksConfig": {"disabled": ["maisecrets"]}}"#);
        let lines = ["touch my-ssh ssh.txt", "ssh web1 touch x", "true\n/usr/bin/ssh web1 touch y"];
        w.gemini().headless(&w.model.task(lines.map(Step::shell)).prompt);
        let results = w.model.results();
        let refused = results.iter().filter(|it| it.contains("denied by policy"));
        assert_eq!(refused.count(), 2, "{results:?}");
        assert!(server.logins().is_empty() && w.read("ssh.txt").is_empty());
    });
}

#[test]
#[ignore = "needs root, Gemini CLI, sshd, Python and tmux"]
fn doctor_sees_each_switch_and_uninstall_leaves_the_files_as_they_were() {
    world(|w| {
        let own = format!("{HOME}/.gemini/settings.json");
        let theirs = "{\r\n  // ours\r\n  \"ui\": {\"theme\": \"x\"} /* too */\r\n}\r\n";
        w.write(SYSTEM, theirs);
        w.write(&own, theirs);
        w.root_sh("maisecrets install --managed --client gemini").ok();
        w.sh("maisecrets settings ssh_consent on").ok();
        let told = w.sh("maisecrets doctor").stdout;
        assert!(!told.lines().any(|it| it.contains("FAULT") && it.contains("Gemini")), "{told}");
        for (change, sign) in [
            ("export GEMINI_CLI_SYSTEM_SETTINGS_PATH=/none", "SETTINGS_PATH in the environment"),
            ("echo GEMINI_RESTRICTED_MODE=true >.env", "GEMINI_RESTRICTED_MODE in /home"),
            (
                r#"echo '{"/home":"DO_NOT_TRUST"}' >~/.gemini/trustedFolders.json"#,
                "no hook runs in",
            ),
            (
                r#"mkdir .gemini; echo '{"hooksConfig":{"disabled":["maisecrets"]}}' >.gemini/settings.json"#,
                "hooksConfig.disabled",
            ),
        ] {
            let told = w.sh(&format!("{change}; maisecrets doctor")).exits(1).stdout;
            assert!(told.contains(sign), "{told}");
            w.sh("rm -rf .env .gemini ~/.gemini/trustedFolders.json").ok();
        }
        w.root_sh("maisecrets uninstall --managed --client gemini").ok();
        w.sh("maisecrets install --client gemini").ok();
        assert!(w.read(&own).contains("BeforeTool") && w.read(&own).contains("// ours"));
        w.sh("maisecrets uninstall --client gemini").ok();
        assert_eq!([w.read(SYSTEM), w.read(&own)], [theirs; 2]);

        w.root_sh("rm -r /etc/gemini-cli; maisecrets install --managed --client gemini").ok();
        w.root_sh("maisecrets uninstall --managed --client gemini").ok();
        assert!(!Path::new("/etc/gemini-cli").exists());
    });
}
