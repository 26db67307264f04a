//! The way to the gate through ssh's configuration: our line comes and goes, and we say so truly.

use maisecrets_tests::{HOME, Run, Step, USER_DIR, World, world};

use crate::policy::{make_key, manage, policy};

const LINE: &str = "Include maisecrets.con[!x]";
const CONFIG: &str = "/home/dev/.ssh/config";
const INSTALL: &str = "maisecrets settings ssh_consent on; maisecrets install --client claude-code";

/// Names, modes, owners, links and bytes.
fn snapshot(w: &World) -> String {
    let list = "find .ssh dot -printf '%p %m %u %l\\n' -type f -exec sha256sum {} +";
    w.sh(&format!("cd; {list} 2>&1 | sort")).ok()
}

fn says_not_gated(w: &World, environment: &str, why: &str) {
    let doctor = w.sh(&format!("{environment} maisecrets doctor")).exits(1).stdout;
    assert!(doctor.contains(why) && doctor.contains("Not protected"), "{doctor}");
    let status = w.sh(&format!("{environment} maisecrets status --json")).json();
    assert_eq!(status["gate"]["in_effect"], false);
}

#[test]
#[ignore = "needs root"]
fn whatever_turns_the_gate_off_leaves_the_configuration_as_it_was() {
    world(|w| {
        for theirs in [
            "true",
            "mkdir .ssh; : >.ssh/config",
            "mkdir .ssh; printf 'Host *\\n User a\\n' >.ssh/config; chmod 640 .ssh/config",
            "mkdir .ssh; printf 'Include a/*\\r\\nHost b\\r\\n Port 2' >.ssh/config",
            "mkdir .ssh dot; echo 'Host *' >dot/config; ln -s ../dot/config .ssh/",
        ] {
            w.sh(&format!("cd; rm -rf .ssh dot; {theirs}")).ok();
            let (before, resolved) = (snapshot(w), w.sh("ssh -TG b").ok());
            assert!(w.sh(INSTALL).ok().contains(&format!("Added `{LINE}`")), "{theirs}");
            assert!(w.read(CONFIG).starts_with(LINE));
            assert_eq!(w.sh("ssh -TG b").ok(), resolved, "{theirs}");
            for key in ["ssh_gate", "ssh_consent"] {
                w.sh(&format!("maisecrets settings {key} off")).ok();
                assert_eq!(snapshot(w), before, "{theirs}");
                assert!(w.sh(&format!("maisecrets settings {key} on")).ok().contains(LINE));
            }
            w.sh("maisecrets uninstall").ok();
            assert_eq!(snapshot(w), before, "{theirs}");
        }
    });
}

#[test]
#[ignore = "needs root, zsh, fish and OpenSSH 10"]
fn every_ssh_and_shell_starts_the_gate_in_any_folder_and_is_silent_without_it() {
    world(|w| {
        w.write("/tmp/stand-in", "#!/bin/sh\necho \"$*\" >&2; exit 1\n");
        w.root_sh("chmod 755 /tmp/stand-in").ok();
        for name in ["plain", "a b $HOME `x` #é*", "100%d ${X} it's \"q\" \\n!"] {
            let folder = format!("{HOME}/{name}");
            let install = ["install", "--enable", "--client", "claude-code", "--user-dir", &folder];
            w.user("maisecrets").args(install).run().ok();
            for (program, said) in [("/tmp/stand-in", "gate connection\n"), ("/gone", "")] {
                let entry = format!("{folder}/gate/maisecrets");
                w.user("ln").args(["-sf", program, &entry]).run().ok();
                for ssh in ["ssh", "ssh-newer"] {
                    for shell in ["/bin/sh", "/bin/bash", "/usr/bin/zsh", "/usr/bin/fish"] {
                        let ran = w.user(ssh).args(["-TG", "a"]).env("SHELL", shell).run();
                        assert_eq!(ran.exits(0).stderr, said, "{name} {ssh} {shell}");
                    }
                }
            }
        }
    });
}

#[test]
#[ignore = "needs root"]
fn what_keeps_ssh_from_the_gate_is_named() {
    world(|w| {
        w.root_sh("rm /var/cache/maisecrets-tests/bin/codex").ok();
        w.write(CONFIG, "Host a\n");
        w.sh("chmod 444 ~/.ssh/config").ok();
        assert!(w.sh(INSTALL).exits(0).stderr.contains(LINE));
        assert_eq!(w.read(CONFIG), "Host a\n");
        says_not_gated(w, "", LINE);

        std::fs::write(CONFIG, format!("{LINE}\nHost a\n")).unwrap();
        w.sh("maisecrets doctor").ok();
        says_not_gated(w, "SHELL=/bin/gone", "SHELL is /bin/gone");
        w.sh(&format!("mkdir /tmp/other; export HOME=/tmp/other; {INSTALL}")).ok();
        says_not_gated(w, "HOME=/tmp/other", "HOME is /tmp/other");
        assert!(w.read(format!("{HOME}/.ssh/maisecrets.conf")).contains(USER_DIR));
    });
}

#[test]
#[ignore = "needs root"]
fn root_adds_and_removes_the_line_with_each_users_own_rights() {
    world(|w| {
        w.write(CONFIG, "Host a\n");
        w.root_sh(
            "useradd --create-home --shell /bin/bash other; echo kept >/etc/roots
            runuser -u other -- sh -c 'mkdir ~/.ssh; ln -s /etc/roots ~/.ssh/config'",
        )
        .ok();
        let before = snapshot(w);
        make_key(w);
        manage(w, &policy(1, ""));
        for command in ["install --managed", "policy update"] {
            let ran = w.root_sh(&format!("maisecrets {command}")).exits(0);
            assert!(ran.stdout.contains(CONFIG) && ran.stderr.contains("/home/other/.ssh/config"));
            assert_eq!(w.read(CONFIG), format!("{LINE}\nHost a\n"));
            assert_eq!(w.read("/etc/roots"), "kept\n");
            assert_eq!(w.sh("find ~ ! -user dev; sed -i 1d ~/.ssh/config").ok(), "");
        }
        w.root_sh("maisecrets policy update; maisecrets uninstall --managed").ok();
        assert_eq!(snapshot(w), before);
    });
}

#[test]
#[ignore = "needs root, Claude Code and tmux"]
fn a_session_mends_a_lost_line_and_tells_once_when_it_cannot() {
    world(|w| {
        w.sh(&format!("{INSTALL}; rm -r ~/.ssh")).ok();
        let terminal = w.claude().start();
        let run = || terminal.finish(&w.model.task([Step::shell("true")]));
        terminal.wait_for("Added `Include");
        w.write(CONFIG, "Host a\n");
        run();
        assert_eq!(w.read(CONFIG), format!("{LINE}\nHost a\n"));

        w.sh("sed -i 1d ~/.ssh/config; chmod 444 ~/.ssh/config").ok();
        run();
        run();
        assert_eq!(terminal.wait_for("does not include").matches("does not include").count(), 1);
        w.claude().headless(&w.model.task([Step::shell("true")]).prompt).ok();
        let started = w.records().into_iter().filter(|it| it["event"] == "session.started");
        let had_gate: Vec<_> = started.map(|it| it["attributes"]["has_gate"].clone()).collect();
        assert_eq!(had_gate, [true, false]);
    });
}
