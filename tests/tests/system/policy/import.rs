//! `maisecrets-admin import` with Ansible's and OpenSSH's own reading of the same files.

use maisecrets_tests::{World, world};

use super::{hook, make_key, manage};

const POLICY: &str = r#"# Our policy
format = 1
organization = "example"
serial = 1

[enforced]
ssh_consent = true
ssh_autonomous_hosts = ["lab"]
ssh_read_only_hosts = ["prod"]

[enforced.ssh_host_groups]
lab = ["lab1"] # free for all
prod = ["prod-*"]
"#;

const INVENTORY: &str = r#"
loner
[lab]
lab1
[web]
web[1:2] ansible_port=2222
[db]
db1 ansible_host=192.0.2.5
db2 ansible_host="{{ secret_address }}"
[spare]
[prod:children]
web
db
spare
[web:vars]
ansible_user=deploy
"#;

fn members(w: &World, group: &str) -> Vec<String> {
    let policy: toml::Table = w.read("policy.toml").parse().unwrap();
    policy["enforced"]["ssh_host_groups"][group].clone().try_into().unwrap()
}

#[test]
#[ignore = "needs root and Ansible"]
fn an_inventory_restricts_at_once_and_loosens_only_when_told() {
    world(|w| {
        w.write("policy.toml", POLICY);
        let import = "maisecrets-admin import policy.toml --ansible - <hosts.json";
        let list = |inventory: &str| {
            w.write("hosts.ini", inventory);
            w.sh("ansible-inventory -i hosts.ini --list >hosts.json").ok();
        };
        list(INVENTORY);
        assert!(w.sh(&format!("{import} --dry-run")).ok().contains("group db: added"));
        assert_eq!(w.read("policy.toml"), POLICY);

        let ran = w.sh(&format!("chmod 640 policy.toml; {import} --group prod")).exits(0);
        assert!(ran.stderr.contains(r#"the address of "db2" is left out"#), "{ran:?}");
        let prod = "prod-* 192.0.2.5 db1 db2 deploy@web1:2222 deploy@web2:2222 web1 web2";
        assert_eq!(members(w, "prod").join(" "), prod);
        assert_eq!(w.sh(&format!("{import} --group prod")).ok(), "No changes\n");
        assert_eq!(w.sh("stat -c %a policy.toml").ok(), "640\n");
        let imported = w.read("policy.toml");
        assert!(imported.starts_with(POLICY.strip_suffix("\"prod-*\"]\n").unwrap()), "{imported}");

        make_key(w);
        manage(w, &imported);
        assert!(hook(w, "ssh root@192.0.2.5 reboot").starts_with("deny"));
        assert_eq!(hook(w, "ssh web1 uptime"), "");

        // A permission that grows, and a restriction that shrinks.
        for (from, to, host) in [("lab1", "lab[1:2]", "lab2"), ("web[1:2]", "web1", "web2")] {
            list(&INVENTORY.replace(from, to));
            let ran = w.sh(import).exits(1);
            let mut looser = ran.stdout.lines().filter(|line| line.starts_with("LOOSER"));
            assert!(looser.any(|line| line.contains(host)), "{ran:?}");
            assert_eq!(w.read("policy.toml"), imported);
        }
        w.sh(&format!("{import} --allow-looser --names-only")).ok();
        assert_eq!(members(w, "prod"), ["prod-*", "db1", "db2", "web1"]);
        assert!(!w.read("policy.toml").contains("loner"));
        w.sh(&format!("{import} --allow-looser --group rest=ungrouped")).ok();
        assert_eq!(members(w, "rest"), ["loner"]);
    });
}

#[test]
#[ignore = "needs root"]
fn a_group_that_only_a_section_uses_does_not_grow_unasked() {
    world(|w| {
        let section = "[[sections]]\nlabels = ['shop']\nenforced.ssh_autonomous_hosts = ['stage']";
        w.write("policy.toml", format!("{POLICY}stage = ['stage1']\n{section}\n"));
        w.write("config", "Host stage1 stage2\n");
        let ran = w.sh("maisecrets-admin import policy.toml --ssh-config config --group stage");
        assert!(ran.exits(1).stderr.contains("--allow-looser"));
        assert_eq!(members(w, "stage"), ["stage1"]);
    });
}

#[test]
#[ignore = "needs root and OpenSSH"]
fn each_host_of_a_configuration_gets_the_login_that_ssh_gives_it() {
    world(|w| {
        w.write("policy.toml", POLICY);
        w.write(
            "/home/dev/.ssh/config",
            "Include conf.d/*\n\
             Host a1 \"a2\" # two\n  hostname=%h.example.com\n\
             Host a* !a2\n  User CORP\\deploy\n  Include ~/.ssh/inner\n\
             Match exec \"touch /tmp/ran; false\"\n  HostName never\n\
             Host b1\n  HostName late.example.com\n  Port = 2200\n\
             Match all\n  User ops\n  Port 2022\n",
        );
        w.write("/home/dev/.ssh/conf.d/2", "Host b1 b2\n  HostName 2001:db8::2\n");
        w.write("/home/dev/.ssh/conf.d/1", "Host b1\n  HostName 192.0.2.1\n");
        w.write("/home/dev/.ssh/inner", "Port 2222\nHost c1\n  HostName never\n");
        let import = "maisecrets-admin import policy.toml --ssh-config ~/.ssh/config";
        let ran = w.sh(&format!("{import} --group prod --allow-looser; [ ! -e /tmp/ran ]"));
        assert!(ran.exits(0).stderr.contains("line 8: settings under Match are left out"));

        let mut expected = vec!["prod-*".to_owned()];
        for host in ["a1", "a2", "b1", "b2", "c1"] {
            let printed = w.sh(&format!("ssh -G {host}")).ok();
            let value = |key| printed.lines().find_map(|line| line.strip_prefix(key)).unwrap();
            let (user, port) = (Some(value("user ")), value("port ").parse().ok());
            let login = policy_schema::Host::new(user, value("hostname "), port).unwrap();
            expected.extend([host.into(), login.to_string()]);
        }
        expected[1..].sort();
        assert_eq!(members(w, "prod"), expected);

        w.sh(&format!("{import} --group 'some=a?,b*,!b1' --names-only --allow-looser")).ok();
        assert_eq!(members(w, "some"), ["a1", "a2", "b2"]);
    });
}

#[test]
#[ignore = "needs root and Ansible"]
fn bad_input_is_explained_and_leaves_the_policy_alone() {
    world(|w| {
        w.write("policy.toml", POLICY);
        w.write("hosts.ini", INVENTORY);
        w.sh(r"ansible-inventory -i hosts.ini --list >hosts.json
            ansible-inventory -i hosts.ini --list --export >export.json
            ansible-inventory -i missing.ini --list >none.json
            head -c 200 hosts.json >cut.json
            iconv -t UTF-16 hosts.json >wide.json; iconv -t UTF-16 policy.toml >wide.toml
            echo 'Include loop' >loop; echo 'Host a1' >config; echo 'Host prod' >clash
            maisecrets-admin keygen --out key --no-passphrase
            maisecrets-admin sign policy.toml --key key --out signed.json")
            .ok();
        let before = w.sh("find . -type f | sort | xargs sha256sum").ok();
        for (args, cause) in [
            ("policy.toml --ansible hosts.ini", "run: ansible-inventory -i hosts.ini --list |"),
            ("policy.toml --ansible cut.json", "EOF"),
            ("policy.toml --ansible none.json", "has no hosts"),
            ("policy.toml --ansible export.json", "without --export"),
            ("policy.toml --ansible wide.json", "UTF-16"),
            ("wide.toml --ansible hosts.json", "UTF-16"),
            ("signed.json --ansible hosts.json", "is signed"),
            ("policy.toml --ansible hosts.json --group prood", r#"did you mean "prod""#),
            ("policy.toml --ansible hosts.json --group a=db --group a=web", "twice"),
            ("policy.toml --ssh-config loop --group a", "includes itself"),
            ("policy.toml --ssh-config hosts.json --group a", "line 1"),
            ("policy.toml --ssh-config config --group 'lab=b*'", "no host that fits"),
            ("policy.toml --ssh-config clash --group lab --allow-looser", "both autonomous"),
        ] {
            let ran = w.sh(&format!("maisecrets-admin import {args}")).exits(1);
            assert!(ran.stderr.contains(cause), "{ran:?}");
        }
        w.sh("maisecrets-admin import policy.toml --ssh-config config").exits(2);
        assert_eq!(w.sh("find . -type f | sort | xargs sha256sum").ok(), before);
    });
}
