//! What `maisecrets-admin bundle` writes, run as an MDM would run it.

use std::path::Path;

use maisecrets_tests::{HOME, Ran, Step, World, checkout, world};

use crate::policy::{hook, make_key, manage, policy, sign};

const BUNDLE: &str = "maisecrets-admin bundle --policy signed.json --trust trust.toml --out";
const DROP_IN: &str = "/etc/claude-code/managed-settings.d/50-maisecrets.json";
const REQUIREMENTS: &str = "/etc/codex/requirements.toml";
const MANAGED_CONFIG: &str = "/etc/codex/managed_config.toml";
const COPILOT: &str = "/etc/github-copilot/policy.d/maisecrets.json";
const COPILOT_LOCK: &str = "/etc/github-copilot/managed-settings.json";
const GEMINI: &str = "/etc/gemini-cli/settings.json";
const PWSH: &str =
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 POWERSHELL_TELEMETRY_OPTOUT=1 pwsh -NoProfile";

/// Writes /root/bundle, for serial 5.
fn bundle(w: &World) {
    make_key(w);
    sign(w, &policy(5, "name = \"o'; $(x) {{ y }}\""), "signed.json");
    w.root_sh(&format!("{BUNDLE} bundle")).ok();
}

fn intune(w: &World, script: &str) -> Ran {
    let args = match script {
        "off" => format!(
            "-DropIn {DROP_IN} -Requirements {REQUIREMENTS} -Copilot {COPILOT} -CopilotLock {COPILOT_LOCK} -Gemini {GEMINI}"
        ),
        _ => "-Binary /opt/maisecrets/bin/maisecrets".into(),
    };
    w.root_sh(&format!("{PWSH} -File bundle/intune/{script}.ps1 {args}"))
}

#[test]
#[ignore = "needs root, Ansible, dpkg, Claude Code, Codex and sshd"]
fn the_ansible_role_holds_both_clients_to_the_policy_until_removal() {
    world(|w| {
        let server = w.sshd();
        bundle(w);
        let package = checkout().join("deploy/package");
        let deb =
            w.root_sh(&format!("{} deb --binaries /usr/local/bin --out /tmp", package.display()));
        let deb = deb.ok();
        w.root_sh("rm /usr/local/bin/maisecrets /usr/local/bin/maisecrets-admin").ok();
        w.write(format!("{HOME}/.claude/settings.json"), r#"{"disableAllHooks": true}"#);
        let codex = w.codex().args(["--disable", "hooks"]);
        let clients = [w.claude(), codex];
        let play = |options: &str| {
            let local = "-i laptop, -c local -e ansible_become=false \
                         -e ansible_python_interpreter=/usr/bin/python3";
            let package = format!("-e maisecrets_package={}", deb.trim());
            w.root_sh(&format!(
                "ansible-playbook {local} {package} {options} bundle/ansible/playbook.yml"
            ))
            .ok()
        };
        let writes_reach_web1 = |file: &str| {
            for client in &clients {
                let write = format!("ssh web1 touch {file}-{}", client.program);
                client.headless(&w.model.task([Step::shell(&write)]).prompt).ok();
                assert!(server.folder("web1").join(format!("{file}-{}", client.program)).exists());
            }
        };

        play("--check");
        assert!(!Path::new("/etc/maisecrets").exists());
        assert!(!play("").contains("changed=0"));
        assert!(play("").contains("changed=0"));
        for client in &clients {
            let lines =
                ["ssh web1 uptime", "ssh web1 touch a", "ssh ops1 touch b", "ssh vault1 id"];
            client.headless(&w.model.task(lines.map(Step::shell)).prompt).ok();
        }
        assert_eq!(server.commands("web1"), ["uptime"; 2]);
        assert_eq!(server.commands("ops1"), ["touch b"; 2]);
        assert_eq!(server.commands("vault1"), [""; 0]);

        w.root_sh("chmod 0 /usr/bin/maisecrets").ok();
        assert!(play("-e maisecrets_enabled=false").contains("changed=1"));
        writes_reach_web1("off");

        w.root_sh("chmod 755 /usr/bin/maisecrets").ok();
        assert!(play("").contains("changed=1"));
        w.root_sh("dpkg --remove maisecrets").ok();
        writes_reach_web1("removed");
    });
}

#[test]
#[ignore = "needs root and PowerShell"]
fn the_jamf_and_intune_scripts_install_and_report_with_powershell() {
    world(|w| {
        bundle(w);
        let assert_reports = |result: &str| {
            let attribute = w.root_sh("bundle/jamf/extension-attribute.sh").ok();
            assert_eq!(attribute, format!("<result>{result}</result>\n"));
            let detected = intune(w, "detect").exits((result != "Protected").into());
            assert!(
                detected.stdout.starts_with(result) && detected.stderr.is_empty(),
                "{detected:?}"
            );
        };
        assert_reports("Not installed");
        w.root_sh("bundle/jamf/install.sh").exits(1);
        intune(w, "install").exits(1);

        w.root_sh("install -D /usr/local/bin/maisecrets /opt/maisecrets/bin/maisecrets").ok();
        assert_reports("Policy not installed");
        w.root_sh("bundle/jamf/install.sh / laptop dev").ok();
        assert_reports("Protected");
        w.root_sh("rm -r /etc/maisecrets").ok();
        intune(w, "install").ok();
        assert!(hook(w, "ssh vault1 uptime").starts_with("deny: "));

        manage(w, &w.read("/root/policy.toml").replace("serial = 5", "serial = 6"));
        assert!(w.root_sh("bundle/jamf/install.sh").ok().contains("serial 6"));
        assert_reports("Protected");
        w.root_sh("maisecrets uninstall --managed").ok();
        assert_reports("Not protected");

        // PowerShell would hand a file that cannot run to a desktop's opener.
        w.root_sh("chmod 0 /opt/maisecrets/bin/maisecrets; rm -f /usr/bin/xdg-open").ok();
        assert_reports("Not installed");
        intune(w, "install").exits(1);
        assert_eq!(w.root_sh("ls /opt/maisecrets/bin").ok(), "maisecrets\n");
    });
}

#[test]
#[ignore = "needs root and PowerShell"]
fn each_off_switch_gives_the_company_its_own_settings_back_with_powershell() {
    world(|w| {
        bundle(w);
        let shell = || w.root_sh("bundle/ansible/roles/maisecrets/files/off.sh");
        for off in [&shell as &dyn Fn() -> Ran, &|| intune(w, "off")] {
            let for_gemini = "// é\r\n{\"hooks\": {\"BeforeTool\": [{\"hooks\": []}]}}\r\n";
            w.write(GEMINI, for_gemini);
            for theirs in [
                "",
                "# é\r\nallow_managed_hooks_only = false\r\n[features]\r\nhooks = false\r\n",
                "[features]\napps = false\n\n[[hooks.PreToolUse]]\nmatcher = 'Bash'\n",
            ] {
                w.write(REQUIREMENTS, theirs);
                w.root_sh("maisecrets install --managed --only-managed-hooks").ok();
                off().ok();
                assert_eq!(w.sh(&format!("cat {REQUIREMENTS}")).ok(), theirs);
                assert!(!Path::new(DROP_IN).exists() && !Path::new(COPILOT).exists());
                assert_eq!(w.read(GEMINI), for_gemini);
                assert!(!w.read(COPILOT_LOCK).contains("true"));
            }
            assert_eq!(off().ok(), "");

            w.root_sh(&format!("rm {REQUIREMENTS}; maisecrets install --managed")).ok();
            let ours = w.read(REQUIREMENTS);
            w.write(REQUIREMENTS, ours.replace("hooks = true", "apps = false\nhooks = true"));
            off().ok();
            assert_eq!(w.read(REQUIREMENTS), "[features]\napps = false\n");

            let damaged = ours.replace("# END maisecrets", "[theirs]");
            w.write(REQUIREMENTS, &damaged);
            assert!(off().exits(1).stderr.contains("END"));
            assert_eq!(w.read(REQUIREMENTS), damaged);
        }
    });
}

#[test]
#[ignore = "needs root, shellcheck and plistutil"]
fn a_bundle_passes_its_validators_and_overwrites_only_itself() {
    world(|w| {
        bundle(w);
        w.root_sh(
            r#"cd bundle
            find . -name '*.sh' -exec shellcheck {} +
            if grep -rE '@[A-Z_]+@' .; then exit 1; fi
            cd settings/macos
            plistutil -i com.anthropic.claudecode.plist -f bin -o /tmp/binary.plist
            python3 -c 'import json, plistlib
assert plistlib.load(open("/tmp/binary.plist", "rb")) == json.load(open("claude-code.json"))'"#,
        )
        .ok();
        w.root_sh("cp /usr/local/bin/maisecrets /usr/bin; /usr/bin/maisecrets install --managed")
            .ok();
        assert_eq!(w.read("/root/bundle/settings/linux/claude-code.json"), w.read(DROP_IN));
        assert_eq!(
            w.read("/root/bundle/settings/linux/codex-requirements.toml"),
            w.read(REQUIREMENTS)
        );
        let config = w.read("/root/bundle/settings/linux/codex-managed-config.toml");
        assert_eq!(config, w.read(MANAGED_CONFIG));
        assert_eq!(w.read("/root/bundle/settings/linux/copilot-hooks.json"), w.read(COPILOT));
        assert_eq!(w.read("/root/bundle/settings/linux/gemini-settings.json"), w.read(GEMINI));
        assert!(!Path::new("/root/bundle/settings/windows/codex-managed-config.toml").exists());

        w.root_sh(&format!("{BUNDLE} bundle")).ok();
        w.write("/root/README.md", "mine");
        w.root_sh(&format!("{BUNDLE} .")).exits(1);
        assert_eq!(w.read("/root/README.md"), "mine");
        w.root_sh(&format!("echo \"name = 'other'\" >>trust.toml; {BUNDLE} refused")).exits(1);
        assert!(!Path::new("/root/refused").exists());
    });
}

#[test]
#[ignore = "needs root, Ansible and PowerShell"]
fn a_bundle_can_lock_out_other_hooks_through_every_mdm_with_powershell() {
    world(|w| {
        bundle(w);
        w.root_sh(&format!("{BUNDLE} bundle --only-managed-hooks")).ok();
        w.root_sh("install -D /usr/local/bin/maisecrets /opt/maisecrets/bin/maisecrets").ok();
        w.root_sh("cp /usr/local/bin/maisecrets /usr/bin").ok();
        let play = "ansible-playbook -i laptop, -c local -e ansible_become=false \
                    -e ansible_python_interpreter=/usr/bin/python3 bundle/ansible/playbook.yml";
        let jamf = || w.root_sh("bundle/jamf/install.sh");
        for install in [&jamf as &dyn Fn() -> Ran, &|| intune(w, "install"), &|| w.root_sh(play)] {
            w.root_sh("maisecrets uninstall --managed").ok();
            install().ok();
            intune(w, "detect").ok();
            assert!(w.read(DROP_IN).contains("allowManagedHooksOnly"));
            assert!(w.read(REQUIREMENTS).contains("allow_managed_hooks_only = true"));
        }
        let emitted = |name| w.read(format!("/root/bundle/settings/{name}"));
        assert_eq!(emitted("linux/claude-code.json"), w.read(DROP_IN));
        assert_eq!(emitted("linux/codex-requirements.toml"), w.read(REQUIREMENTS));
        assert!(emitted("macos/com.anthropic.claudecode.plist").contains("allowManagedHooksOnly"));

        let attribute = || w.root_sh("bundle/jamf/extension-attribute.sh").ok();
        for file in [DROP_IN, REQUIREMENTS, COPILOT_LOCK] {
            assert_eq!(attribute(), "<result>Protected</result>\n");
            let locked = w.read(file);
            let open = locked.replace("HooksOnly\": true", "HooksOnly\": false");
            w.write(file, open.replace("hooks_only = true", "hooks_only = false"));
            assert_eq!(attribute(), "<result>Not protected</result>\n", "{file}");
            assert!(intune(w, "detect").exits(1).stdout.contains("projects still run"));
            w.write(file, locked);
        }

        w.root_sh(&format!("{BUNDLE} bundle --only-managed-hooks=false")).ok();
        jamf().ok();
        assert!(!w.read(DROP_IN).contains("allowManagedHooksOnly"));
    });
}

#[test]
#[ignore = "needs root, Ansible and PowerShell"]
fn every_mdm_sets_labels_and_checks_them_with_powershell() {
    world(|w| {
        bundle(w);
        w.root_sh("install -D /usr/local/bin/maisecrets /opt/maisecrets/bin/maisecrets").ok();
        w.root_sh("cp /usr/local/bin/maisecrets /usr/bin").ok();
        let labels = || w.sh("maisecrets status --json").json()["labels"].to_string();
        let play = |options: &str| {
            w.root_sh(&format!(
                "ansible-playbook -i laptop, -c local -e ansible_become=false {options} \
                 -e ansible_python_interpreter=/usr/bin/python3 bundle/ansible/playbook.yml"
            ))
        };
        let jamf =
            |labels: &str| w.root_sh(&format!("bundle/jamf/install.sh / laptop dev {labels}"));
        jamf("'shop, 1'").ok();
        play("").ok();
        assert_eq!(labels(), r#"["1","shop"]"#);
        play("-e maisecrets_labels=data").ok();
        assert_eq!(labels(), r#"["data"]"#);
        play(r#"-e '{"maisecrets_labels": []}'"#).ok();
        assert_eq!(labels(), "[]");

        w.root_sh(&format!("{BUNDLE} bundle --label contractor,ring-2")).ok();
        for install in [&(|| jamf("")) as &dyn Fn() -> Ran, &|| intune(w, "install"), &|| play("")]
        {
            jamf("-").ok();
            assert!(w.root_sh("bundle/jamf/extension-attribute.sh").ok().contains("not installed"));
            intune(w, "detect").exits(1);
            install().ok();
            assert_eq!(labels(), r#"["contractor","ring-2"]"#);
        }
        intune(w, "detect").ok();
    });
}

#[test]
#[ignore = "needs root"]
fn the_off_switch_takes_the_gate_out_of_the_companys_configuration() {
    world(|w| {
        bundle(w);
        let off =
            || w.root_sh("bundle/jamf/off.sh; bundle/ansible/roles/maisecrets/files/off.sh").ok();
        for theirs in [
            "",
            "model = 'x'\r\n[shell_environment_policy.set]\r\nZDOTDIR = '/company'\r\n",
            "[shell_environment_policy]\nset = {\n  BASH_ENV = '/company',\n}\n\n[tui]\n",
            "shell_environment_policy.set.A = '1'\n",
        ] {
            w.write(MANAGED_CONFIG, theirs);
            w.root_sh("maisecrets install --managed").ok();
            assert!(w.read(MANAGED_CONFIG).contains("/etc/codex/maisecrets-gate/first-zsh"));
            off();
            assert_eq!(w.read(MANAGED_CONFIG), theirs);
        }
        w.root_sh(&format!("rm {MANAGED_CONFIG}; maisecrets install --managed")).ok();
        w.write(MANAGED_CONFIG, w.read(MANAGED_CONFIG) + "A = '1'\n");
        off();
        assert_eq!(w.read(MANAGED_CONFIG), "[shell_environment_policy.set]\nA = '1'\n");
    });
}

#[test]
#[ignore = "needs root, Ansible, shellcheck and PowerShell"]
fn a_bundle_ships_or_misses_the_files_that_the_policy_names_with_powershell() {
    world(|w| {
        const INSTALLED: &str = "/etc/maisecrets/otel/headers";
        let audit = "[audit]\nendpoint = 'http://127.0.0.1:4318'\nheaders_file = 'otel/headers'";
        make_key(w);
        sign(w, &policy(5, audit), "signed.json");
        w.root_sh("install -D /usr/local/bin/maisecrets /opt/maisecrets/bin/maisecrets").ok();
        w.root_sh("cp /usr/local/bin/maisecrets /usr/bin").ok();
        let make = || w.root_sh(&format!("{BUNDLE} bundle")).ok();
        let attribute = || w.root_sh("bundle/jamf/extension-attribute.sh").ok();
        let jamf = || w.root_sh("umask 077; bundle/jamf/install.sh");
        assert!(make().contains("otel/headers (audit.headers_file) is missing"));
        jamf().ok();
        assert_eq!(attribute(), "<result>Not protected</result>\n");

        w.root_sh("mkdir otel; echo 'X-Token: one' >otel/headers").ok();
        assert!(make().contains("It installs otel/headers"));
        assert_eq!(w.root_sh("find bundle -type f -perm /077").ok(), "");
        w.root_sh("shellcheck bundle/jamf/*.sh").ok();
        let play = "ansible-playbook -i laptop, -c local -e ansible_become=false \
                    -e ansible_python_interpreter=/usr/bin/python3 bundle/ansible/playbook.yml";
        for install in [&jamf as &dyn Fn() -> Ran, &|| intune(w, "install"), &|| w.root_sh(play)] {
            w.root_sh("rm -rf /etc/maisecrets/otel").ok();
            assert_eq!(attribute(), "<result>Policy not installed</result>\n");
            install().ok();
            assert_eq!(w.sh(&format!("cat {INSTALLED}")).ok(), "X-Token: one\n");
            assert_eq!(attribute(), "<result>Protected</result>\n");
        }
        intune(w, "detect").ok();

        // An old bundle does not bring its token back.
        manage(w, &policy(6, audit));
        w.write(INSTALLED, "X-Token: two\n");
        jamf().ok();
        assert_eq!(w.read(INSTALLED), "X-Token: two\n");
    });
}
