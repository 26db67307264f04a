//! Whatever goes wrong with the machine folder, the hook gets no more permissive.

use maisecrets_tests::{USER_DIR, World, world};

use super::{hook, make_key, manage, policy, sign, sign_by_hand};

const NAMESPACE: &str = "policy@maisecrets";

#[track_caller]
fn assert_fails_safe(w: &World, fault: &str, cause: &str) {
    for write in ["ssh ops1 reboot", "ssh web1 reboot"] {
        let reply = hook(w, write);
        assert!(reply.starts_with("ask: ") && reply.contains(cause), "{fault}: {reply}");
    }
    assert!(hook(w, "ssh vault1 uptime").starts_with("deny: "), "{fault}");
    assert_eq!(hook(w, "ssh web1 uptime") + &hook(w, "cargo test"), "", "{fault}");
    assert!(w.sh("maisecrets status").stdout.contains(cause), "{fault}");
}

#[test]
#[ignore = "needs root, OpenSSH and jq"]
fn each_fault_leaves_writes_asking_and_denied_hosts_denied() {
    world(|w| {
        let own =
            "ssh_consent = false\nssh_autonomous_hosts = ['web1']\nssh_read_commands = ['reboot']";
        w.write(format!("{USER_DIR}/settings.toml"), own);
        make_key(w);
        w.root_sh("ssh-keygen -q -t ed25519 -N '' -f other").ok();
        let next = policy(6, "mode = 'observe'");
        sign(w, &policy(4, ""), "older.json");
        sign_by_hand(w, &next, "other", NAMESPACE, "foreign.json");
        sign_by_hand(w, &next, "key", "git", "namespace.json");
        sign_by_hand(w, &next.replace("example", "else"), "key", NAMESPACE, "organization.json");
        sign_by_hand(w, &policy(6, "expires = 2020-01-01"), "key", NAMESPACE, "expired.json");

        for (fault, cause) in [
            (
                r#"jq '.payload |= (@base64d | sub("vault1"; "vault2") | @base64)' signed.json >$P"#,
                "altered",
            ),
            ("jq '.signatures = []' signed.json >$P", "no readable ed25519 signature"),
            (
                "jq '.signatures += .signatures' signed.json >$P
                 maisecrets-admin init --key key.pub --key other.pub --threshold 2 --out two
                 cp two/trust.toml $T",
                "1 of the 2 different trusted keys",
            ),
            ("cp foreign.json $P", "not in the trust file"),
            ("cp namespace.json $P", "namespace"),
            ("cp organization.json $P", "organization"),
            ("cp older.json $P", "rollback"),
            ("maisecrets policy install expired.json", "expired on 2020-01-01"),
            ("rm $P", "policy.signed.json is missing"),
            ("truncate --size 200 $P", "cut short"),
            ("rm $P; mkfifo $P", "not a regular file"),
            ("chmod 600 $P", "cannot be read"),
            ("rm $T", "trust.toml is missing"),
            ("chmod 666 $P", "writable by others"),
            ("chmod 664 $T", "writable by others"),
            ("chown dev $P", "belongs to uid 1000"),
            ("chmod 777 /etc/maisecrets", "writable by others"),
            // Half of a key rotation, made by copying files in either order.
            (
                "maisecrets-admin init --key other.pub --out new; cp new/trust.toml $T",
                "not in the trust file",
            ),
        ] {
            w.root_sh("rm -rf /etc/maisecrets").ok();
            manage(w, &policy(5, ""));
            assert_eq!(hook(w, "ssh ops1 reboot"), "");
            let names = "P=/etc/maisecrets/policy.signed.json T=/etc/maisecrets/trust.toml";
            w.root_sh(&format!("{names}\n{fault}")).ok();
            assert_fails_safe(w, fault, cause);
        }
    });
}

#[test]
#[ignore = "needs root"]
fn observe_mode_interrupts_only_a_user_who_turned_consent_on() {
    world(|w| {
        make_key(w);
        manage(w, &policy(1, "mode = 'observe'"));
        assert_eq!(hook(w, "ssh web1 reboot") + &hook(w, "ssh vault1 uptime"), "");
        let records = w.sh("maisecrets log --json").ok();
        assert!(records.contains("ssh.write.asked") && records.contains("ssh.denied"), "{records}");

        w.write(format!("{USER_DIR}/settings.toml"), "ssh_consent = true");
        assert!(hook(w, "ssh web1 reboot").starts_with("ask: "));
    });
}
