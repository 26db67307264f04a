//! One policy for several teams: labels, accounts, a freeze and reasons for grants.

use jiff::{SignedDuration, Timestamp};
use maisecrets_tests::{Step, World, checkout, wait_until, world};
use serde_json::json;

use super::{hook, make_key, manage, policy, sign};
use crate::codex::last_code;

const INSTALL: &str = "maisecrets policy install signed.json --trust trust.toml";
const CONTRACTORS: &str = "[[sections]]\nlabels = ['contractor']\n\
    message = 'Contractors only look at production.'\nenforced.ssh_read_only_hosts = ['prod-*']\n";

fn labels(w: &World) -> serde_json::Value {
    w.sh("maisecrets status --json").json()["labels"].clone()
}

#[test]
#[ignore = "needs root, Claude Code, sshd and tmux"]
fn a_contractor_only_reads_production_and_a_freeze_passes_within_one_session() {
    world(|w| {
        let server = w.sshd();
        w.root_sh("maisecrets install --managed").ok();
        make_key(w);
        let company = policy(1, "message = 'Ask the platform team.'") + CONTRACTORS;
        sign(w, &company, "signed.json");
        w.root_sh(&format!("{INSTALL} --label Contractor")).ok();
        w.write("job.py", "import os, sys\nos.system(open(sys.argv[1]).read())\n");
        w.write("job", "ssh prod-db1 touch hidden");

        let terminal = w.claude().start();
        let run = |line: &str| {
            terminal.finish(&w.model.task([Step::shell(line)]));
            w.model.results().pop().unwrap()
        };
        run("ssh prod-db1 uptime");
        for line in ["ssh prod-db1 touch a", "python3 job.py job"] {
            let told = run(line);
            assert!(told.contains("Contractors only look at production."), "{told}");
            assert!(told.contains("Ask the platform team."), "{told}");
        }
        assert_eq!(server.commands("prod-db1"), ["uptime"]);

        // No install happens from here on: only the clock moves.
        let from = Timestamp::now() + SignedDuration::from_secs(25);
        let until = from + SignedDuration::from_secs(25);
        let freeze = format!(
            "[[sections]]\nfrom = {from:.0}\nuntil = {until:.0}\nmessage = 'Change freeze'\n\
             enforced.ssh_read_only_hosts = ['ops1']\n"
        );
        manage(w, &(company.replace("serial = 1", "serial = 2") + &freeze));
        run("ssh ops1 touch before");
        wait_until("the freeze", || Timestamp::now() > from);
        let told = run("ssh ops1 touch during");
        assert!(told.contains("Change freeze") && told.contains("Section 2 ends at"), "{told}");
        wait_until("its end", || Timestamp::now() > until);
        run("ssh ops1 touch after");
        assert_eq!(server.commands("ops1"), ["touch before", "touch after"]);
    });
}

#[test]
#[ignore = "needs root"]
fn labels_stay_until_they_are_replaced_and_damage_keeps_the_restrictions() {
    world(|w| {
        make_key(w);
        sign(w, &(policy(1, "") + CONTRACTORS), "signed.json");
        let install = |options: &str| w.root_sh(&format!("umask 077; {INSTALL} {options}"));
        let verdict = || hook(w, "ssh prod-db1 reboot");
        assert!(install("--label contracter").ok().contains("Did you mean contractor?"));
        assert!(verdict().starts_with("ask: "));
        install("--label ring-2,contractor --check").exits(1);
        install("--label 'ring-2, Contractor'").ok();
        let sample = w.read(checkout().join("tests/formats/labels-1.toml"));
        assert_eq!(w.read("/etc/maisecrets/labels.toml"), sample);
        for same in ["", "--check", "--label contractor --label ring-2 --check"] {
            assert!(install(same).ok().starts_with("Unchanged"));
        }
        assert_eq!(labels(w), json!(["contractor", "ring-2"]));
        assert!(verdict().starts_with("deny: "));
        assert!(w.sh("maisecrets check 'ssh prod-db1 reboot'").ok().contains("section 1"));

        for damage in ["echo oops >", "chmod 666"] {
            w.root_sh(&format!("{damage} /etc/maisecrets/labels.toml")).ok();
            assert!(verdict().starts_with("deny: "));
            assert!(install("--check").exits(1).stderr.contains("--no-labels"));
            install("--no-labels").ok();
            assert!(verdict().starts_with("ask: "));
        }
        install("--label 'a b'").exits(2);
    });
}

#[test]
#[ignore = "needs root"]
fn no_variable_changes_the_account_that_a_section_goes_by() {
    world(|w| {
        make_key(w);
        let sections = "[[sections]]\nusers = ['dev']\nenforced.ssh_read_only_hosts = ['web1']\n\
                        [[sections]]\nusers = ['oncall']\nenforced.ssh_autonomous_hosts = ['web2']\n";
        manage(w, &(policy(1, "") + sections));
        for (host, verdict) in [("web1", "deny"), ("web2", "ask")] {
            let check =
                format!("USER=oncall LOGNAME=oncall maisecrets check --json 'ssh {host} reboot'");
            assert_eq!(w.sh(&check).json()["verdict"], verdict);
        }
    });
}

#[test]
#[ignore = "needs root, Codex, sshd and tmux"]
fn a_grant_in_codex_takes_the_reason_that_the_policy_needs() {
    world(|w| {
        let server = w.sshd();
        w.root_sh("maisecrets install --managed").ok();
        make_key(w);
        manage(w, &(policy(1, "") + "ssh_grant_needs_reason = true\n"));
        let terminal = w.codex().start();
        let offer = "maisecrets: allow ssh web1 because <reason> ";
        let screen = terminal.ask(&w.model.task([Step::shell("ssh web1 touch a")]).prompt, offer);
        let code = last_code(&screen, offer);
        terminal.ask(&format!("maisecrets: allow ssh web1 {code}"), "needs a reason");
        let retry =
            w.model.when("Run the refused command again", [Step::shell("ssh web1 touch a")]);
        terminal.ask(&format!("maisecrets: allow ssh web1 because INC-42 {code}"), &retry.done);
        assert_eq!(server.commands("web1"), ["touch a"]);
        assert_eq!(w.sh("maisecrets status --json").json()["grants"][0]["reason"], "INC-42");
    });
}
