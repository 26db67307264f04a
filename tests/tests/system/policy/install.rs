//! `maisecrets policy install`

use std::path::Path;

use maisecrets_tests::{Run, world};

use super::{hook, machine_files, make_key, manage, policy, sign, sign_by_hand};

#[test]
#[ignore = "needs root and OpenSSH"]
fn a_repeated_or_refused_install_changes_nothing() {
    world(|w| {
        make_key(w);
        sign(w, &policy(1, ""), "first.json");
        let refused = w.root_sh("maisecrets policy install first.json").exits(1);
        assert!(refused.stderr.contains("--trust FILE"), "{refused:?}");
        w.root_sh("maisecrets policy install first.json --trust trust.toml --check").exits(1);
        assert!(!Path::new("/etc/maisecrets").exists());

        manage(w, &policy(2, ""));
        let before = machine_files(w);
        for args in
            ["signed.json --trust trust.toml", "signed.json --check", "first.json --keep-newer"]
        {
            let said = w.root_sh(&format!("maisecrets policy install {args}")).ok();
            assert_eq!(said, "Unchanged: example, serial 2\n");
        }
        for (text, cause) in [
            (policy(1, ""), "rollback"),
            (policy(2, "# another"), "needs a higher serial"),
            (policy(3, "ssh_quarantine = true"), "unknown key `ssh_quarantine`"),
            (policy(3, "").replace("format = 1", "format = 2"), "upgrade maisecrets"),
        ] {
            sign_by_hand(w, &text, "key", "policy@maisecrets", "offered.json");
            let refused = w.root_sh("maisecrets policy install offered.json").exits(1);
            assert!(refused.stderr.contains(cause), "{refused:?}");
        }
        sign(w, &policy(3, ""), "/tmp/third.json");
        let refused = w.sh("maisecrets policy install /tmp/third.json").exits(1);
        assert!(refused.stderr.contains("as the administrator"), "{refused:?}");
        assert_eq!(machine_files(w), before);
    });
}

#[test]
#[ignore = "needs root"]
fn an_install_leaves_files_that_every_user_can_read_and_none_can_write() {
    world(|w| {
        make_key(w);
        sign(w, &policy(1, ""), "signed.json");
        for before in [
            "umask 077", "rm -r /etc/maisecrets; umask 000", "chmod -R go= /etc/maisecrets",
            "chown dev /etc/maisecrets/*",
        ] {
            let install = "maisecrets policy install signed.json --trust trust.toml";
            assert!(w.root_sh(&format!("{before}; {install}")).ok().starts_with("Installed"));
            assert_eq!(hook(w, "ssh ops1 reboot"), "", "{before}");
        }
    });
}

/// Files change only through system calls, so dying at each of them covers every moment.
#[test]
#[ignore = "needs root and strace"]
fn an_install_killed_at_any_moment_leaves_the_old_policy_or_the_new() {
    world(|w| {
        make_key(w);
        manage(w, &policy(1, ""));
        w.root_sh("cp -a /etc/maisecrets before; rm key key.pub trust.toml policy.toml").ok();
        make_key(w);
        sign(w, &policy(2, "").replace("ops1", "ops2"), "new.json");
        let install = ["maisecrets", "policy", "install", "new.json", "--trust", "trust.toml"];

        let mut seen = std::collections::BTreeSet::new();
        for call in ["openat", "write", "fchmod", "fsync", "/^rename", "/^unlink"] {
            for count in 1.. {
                w.root_sh("rm -r /etc/maisecrets; cp -a before /etc/maisecrets").ok();
                let kill = format!("--inject={call}:signal=KILL:when={count}");
                let ran = w.root("strace").args(["-o", "/dev/null", &kill]).args(install).run();
                let runs = ["ops1", "ops2"].map(|h| hook(w, &format!("ssh {h} reboot")).is_empty());
                assert!(runs[0] != runs[1], "{kill}: {runs:?}");
                if ran.code.is_some() {
                    ran.ok();
                    assert!(runs[1] && count > 1, "{kill}");
                    break;
                }
                seen.insert(runs);
                w.root("env").args(install).run().ok();
                assert!(!machine_files(w).contains("staged"), "{kill}");
            }
        }
        assert_eq!(seen.len(), 2);
    });
}
