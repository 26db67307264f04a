//! A bundle that an MDM still runs after the keys have changed.

use maisecrets_tests::world;

use super::{hook, machine_files, make_key, policy, sign};

#[test]
#[ignore = "needs root and Claude Code"]
fn an_old_bundle_does_not_undo_a_key_rotation() {
    world(|w| {
        // The scripts are for a Mac.
        let bundle = |out: &str| {
            w.root_sh(&format!(
                r#"maisecrets-admin bundle --policy signed.json --trust trust.toml --out {out}
                sed -i "s|^binary=.*|binary=$(command -v maisecrets)|" {out}/jamf/*.sh"#
            ))
            .ok();
        };
        let compliance = || w.root_sh("sh old/jamf/extension-attribute.sh").ok();
        make_key(w);
        sign(w, &policy(1, "mode = 'observe'"), "signed.json");
        bundle("old");
        w.root_sh("sh old/jamf/install.sh").ok();
        assert_eq!(hook(w, "ssh vault1 uptime"), "");

        w.root_sh("rm key key.pub trust.toml policy.toml signed.json").ok();
        make_key(w);
        w.root_sh("sed -i 's/min_serial = 0/min_serial = 6/' trust.toml").ok();
        sign(w, &policy(6, ""), "signed.json");
        bundle("new");
        w.root_sh("sh new/jamf/install.sh").ok();

        let before = machine_files(w);
        assert_eq!(compliance(), "<result>Protected</result>\n");
        let said = w.root_sh("sh old/jamf/install.sh").ok();
        let stayed = "Unchanged: example, serial 6\nKept the machine's trust file";
        assert!(said.starts_with(stayed), "{said}");
        assert_eq!(machine_files(w), before);
        assert!(hook(w, "ssh vault1 uptime").starts_with("deny: "));
        sign(w, &policy(7, ""), "next.json");
        w.root_sh("maisecrets policy install next.json").ok();

        w.root_sh("rm /etc/maisecrets/policy.signed.json").ok();
        assert_eq!(compliance(), "<result>Policy not installed</result>\n");
        let said = w.root_sh("sh old/jamf/install.sh").ok();
        assert!(said.starts_with("Installed: example, serial 7\n"), "{said}");

        w.root_sh("rm /etc/maisecrets/policy.*.json").ok();
        let refused = w.root_sh("sh old/jamf/install.sh").exits(1);
        assert!(refused.stderr.contains("install a current bundle"), "{refused:?}");
        w.root_sh("sh new/jamf/install.sh").ok();
    });
}

#[test]
#[ignore = "needs root"]
fn the_tool_raises_min_serial_with_every_change_of_keys() {
    world(|w| {
        let admin = |args: &str| w.root_sh(&format!("maisecrets-admin {args}"));
        let bundle = || admin("bundle --policy signed.json --trust trust.toml --out bundle");
        for key in ["key", "stolen", "new"] {
            admin(&format!("keygen --out {key} --no-passphrase")).ok();
        }
        admin("init --key key.pub --key stolen.pub").ok();
        admin("sign policy.toml --key key --out signed.json").ok();
        bundle().ok();
        let first = w.read("/root/trust.toml");
        w.write("/root/old.toml", &first);

        w.root_sh("sed -i '/ stolen\"/d' trust.toml").ok();
        assert!(bundle().exits(1).stderr.contains("`min_serial` does not rise"));
        admin("diff --check old.toml trust.toml").exits(1);
        w.write("/root/trust.toml", &first);

        let keys = |args: &str| admin(&format!("keys trust.toml --policy signed.json {args}"));
        for (args, cause) in [
            ("--remove nobody", "none of the trusted keys"),
            ("--remove key.pub", "not in the trust file"),
            ("--add key.pub", "trusted already"),
            ("--threshold 3", "threshold must be"),
        ] {
            assert!(keys(args).exits(1).stderr.contains(cause), "{args}");
            assert_eq!(w.read("/root/trust.toml"), first);
        }
        // As an editor on Windows saves it.
        w.write("/root/trust.toml", format!("\u{feff}{}", first.replace('\n', "\r\n")));
        assert!(keys("--remove stolen --add new.pub").ok().contains("with min_serial 1"));
        assert!(keys("--remove new").exits(1).stderr.contains("raise the policy's `serial`"));
        bundle().ok();

        w.root_sh("maisecrets policy install signed.json --trust trust.toml").ok();
        w.root_sh("maisecrets policy install signed.json --trust old.toml --keep-newer").ok();
        assert!(!w.read("/etc/maisecrets/trust.toml").contains("stolen"));
        w.sh("maisecrets settings ssh_grant_hours 65535").exits(1);
    });
}
