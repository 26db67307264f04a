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
