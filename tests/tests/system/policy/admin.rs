//! `maisecrets-admin` with OpenSSH's own keys and tools.

use maisecrets_tests::{Terminal, world};

use super::{make_key, policy, sign};

#[test]
#[ignore = "needs root, OpenSSH and tmux"]
fn passphrases_are_read_without_echo_and_keys_work_both_ways() {
    world(|w| {
        w.sh("ssh-keygen -q -t ed25519 -N 'open sesame' -f theirs").ok();
        let script = "maisecrets-admin keygen --out ours
            maisecrets-admin init --key ours.pub --key theirs --threshold 2
            maisecrets-admin sign policy.toml --key ours --key theirs --out signed.json
            maisecrets-admin verify signed.json --trust trust.toml";
        let terminal = Terminal::start(w, w.user("tmux"), ["bash", "-ec", script]);
        for prompt in ["Passphrase:", "The same again:", "for ours:", "for theirs:"] {
            terminal.wait_for(prompt);
            // The prompt comes just before the echo goes off, and a person is slower than that.
            let silent = "stty -a -F /dev/pts/$(ps -o tty= -C maisecrets-admin | cut -d/ -f2)";
            maisecrets_tests::wait_until("the echo is off", || {
                w.root_sh(silent).stdout.contains("-echo ")
            });
            terminal.press("open sesame");
            terminal.press("Enter");
        }
        assert!(!terminal.wait_for("Valid: example, serial 1").contains("sesame"));
        assert_eq!(w.sh("ssh-keygen -y -P 'open sesame' -f ours").ok(), w.read("ours.pub"));
        w.sh("ssh-keygen -y -P '' -f ours").exits(255);
    });
}

#[test]
#[ignore = "needs root, OpenSSH and jq"]
fn a_key_that_only_ssh_agent_holds_signs() {
    world(|w| {
        make_key(w);
        let script = r#"
            eval "$(ssh-agent)"; ssh-add key; rm key
            maisecrets-admin sign policy.toml --key key.pub --out ours.json
            ssh-keygen -Y sign -n policy@maisecrets -f key.pub policy.toml
            jq -Rs --rawfile s policy.toml.sig '{payload: @base64, signatures: [$s]}' policy.toml >theirs.json
            maisecrets policy install theirs.json --trust trust.toml
            maisecrets policy install ours.json"#;
        w.root_sh(script).ok();
        let alone = w.root_sh("maisecrets-admin sign policy.toml --key key.pub --out x").exits(1);
        assert!(alone.stderr.contains("ssh-add"), "{alone:?}");
    });
}

#[test]
#[ignore = "needs root, OpenSSH and jq"]
fn a_mistake_is_explained_and_loses_no_file() {
    world(|w| {
        make_key(w);
        sign(w, &policy(1, ""), "signed.json");
        w.write("/root/past.toml", policy(2, "expires = 2020-01-01"));
        w.root_sh(
            r#"ssh-keygen -q -t ecdsa -N '' -f ecdsa; touch lone.pub
            jq '.payload |= (@base64d + "\n" | @base64)' signed.json >altered.json"#,
        )
        .ok();
        let before = w.root_sh("sha256sum *").ok();
        for (args, cause) in [
            ("keygen --out key --no-passphrase", "key exists already"),
            ("keygen --out lone --no-passphrase", "lone.pub exists already"),
            ("init", "policy.toml exists already"),
            ("sign policy.toml --key key --out policy.toml", "not a signed policy"),
            ("sign policy.toml --key key --out key", "not a signed policy"),
            ("sign policy.toml --key ecdsa --out signed.json", "ed25519"),
            ("sign past.toml --key key --out signed.json", "past.toml:4:11"),
            ("sign altered.json --key key --out signed.json", "altered after signing"),
            ("verify policy.toml --trust trust.toml", "not a signed policy"),
            ("lint /dev/zero", "larger than"),
        ] {
            let ran = w.root_sh(&format!("maisecrets-admin {args}")).exits(1);
            assert!(ran.stderr.contains(cause), "{ran:?}");
        }
        w.root_sh("maisecrets-admin sign policy.toml").exits(2);
        assert_eq!(w.root_sh("sha256sum *").ok(), before);
        assert_eq!(w.root_sh("stat -c %a key").ok(), "600\n");
    });
}

#[test]
#[ignore = "needs root and Python's jsonschema"]
fn the_schema_takes_the_example_and_no_unknown_key() {
    world(|w| {
        let example = w.read(maisecrets_tests::checkout().join("deploy/policy.example.toml"));
        w.sh("maisecrets-admin schema >schema.json").ok();
        for (text, code) in [(example.clone(), 0), (example.replace("ssh_consent", "consent"), 1)] {
            let policy: toml::Table = text.parse().unwrap();
            w.write("policy.json", serde_json::to_string(&policy).unwrap());
            w.sh("/usr/bin/python3 -m jsonschema --instance policy.json schema.json").exits(code);
        }
    });
}

#[test]
#[ignore = "needs root and OpenSSH"]
fn a_pipeline_is_stopped_by_what_gets_looser_and_a_second_signer_sees_the_policy() {
    world(|w| {
        let freeze = |labels| {
            format!(
                "[[sections]]\nlabels = {labels}\n\
                 enforced.ssh_read_only_hosts = ['shop-*']\n"
            )
        };
        w.write("/root/wide.toml", policy(1, &freeze("['a', 'b']")));
        w.write("/root/narrow.toml", policy(2, &freeze("['a']")));
        let admin = |args: &str| w.root_sh(&format!("maisecrets-admin {args}"));
        let looser = admin("diff --check wide.toml narrow.toml").exits(1).stdout;
        assert!(
            looser.contains("LOOSER  read-only hosts: removed shop-* (for label b)"),
            "{looser}"
        );
        assert_eq!(admin("diff wide.toml narrow.toml").ok(), looser);
        assert!(admin("diff --check narrow.toml wide.toml").exits(1).stdout.contains("`serial`"));
        w.write("/root/next.toml", policy(3, &freeze("['a', 'b']")));
        admin("diff --check narrow.toml next.toml").ok();
        admin("diff --check next.toml next.toml").ok();
        assert!(admin("lint wide.toml").ok().contains("0.2.0 or later, for: sections"));

        admin("keygen --out first --no-passphrase").ok();
        admin("keygen --out second --no-passphrase").ok();
        admin("init --key first.pub --out one").ok();
        admin("init --key first.pub --key second.pub --out two").ok();
        let added = admin("diff --check one/trust.toml two/trust.toml").exits(1).stdout;
        assert!(added.contains("LOOSER  keys: added") && added.contains("`min_serial`"), "{added}");
        w.root_sh("sed -i 's/min_serial = 0/min_serial = 2/' one/trust.toml").ok();
        let removed = admin("diff --check two/trust.toml one/trust.toml").ok();
        assert!(removed.contains("keys: removed") && !removed.contains("FAULT"), "{removed}");
        assert!(admin("diff wide.toml one/trust.toml").exits(1).stderr.contains("two of a kind"));

        assert!(!admin("sign wide.toml --key first --out signed.json").ok().contains("shop-*"));
        let shown = admin("sign signed.json --key second --out signed.json").ok();
        assert!(shown.contains("  | enforced.ssh_read_only_hosts = ['shop-*']"), "{shown}");
        assert!(shown.contains("Already signed by SHA256:"), "{shown}");
    });
}
