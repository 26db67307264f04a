//! A gate that only observes, and one that is turned off.

use maisecrets_tests::{Step, World};

use super::{STOPPED, furnish, gate_records, hidden, holds_write, managed, session::Kind};
use crate::policy::{manage, policy};

in_both_clients!(observe_mode_records_and_stops_nothing);
fn observe_mode_records_and_stops_nothing(w: &World, kind: Kind) {
    let server = managed(w);
    manage(w, &policy(2, "mode = 'observe'"));
    let line = hidden(w, "deploy", "ssh web1 touch a; ssh vault1 touch b; ssh ops1 touch c");
    kind.client(w).headless(&w.model.task([&line, &line].map(Step::shell)).prompt).ok();
    for (host, command) in [("web1", "touch a"), ("vault1", "touch b"), ("ops1", "touch c")] {
        assert_eq!(server.commands(host), [command; 2]);
    }
    assert!(!w.model.saw(STOPPED));
    let (stopped, denied) = (gate_records(w, "ssh.write.stopped"), gate_records(w, "ssh.denied"));
    assert!(holds_write(&stopped, "touch a"), "{:#?}", w.records());
    assert!(denied.iter().any(|record| record["hosts"][0] == "vault1"), "{:#?}", w.records());
    assert!(stopped.iter().chain(&denied).all(|record| record["observed"] == true));
}

in_both_clients!(the_setting_turns_the_gate_off_unless_a_policy_enforces_consent);
fn the_setting_turns_the_gate_off_unless_a_policy_enforces_consent(w: &World, kind: Kind) {
    let server = furnish(w);
    w.root_sh("maisecrets install --managed").ok();
    let attempt = |name: &str| {
        let line = hidden(w, name, &format!("command -v ssh >found; ssh web1 touch {name}"));
        let steps = [line.as_str(), "ssh web1 touch in-the-line"].map(Step::shell);
        let steps = steps.into_iter().take(if name == "no-consent" { 1 } else { 2 });
        kind.client(w).headless(&w.model.task(steps).prompt).ok();
        w.read("found")
    };
    assert_eq!(attempt("no-consent"), "/usr/bin/ssh\n");
    w.sh("maisecrets settings ssh_consent on").ok();
    assert_ne!(attempt("on"), "/usr/bin/ssh\n");
    w.sh("maisecrets settings ssh_gate off").ok();
    assert_eq!(attempt("off"), "/usr/bin/ssh\n");
    crate::policy::make_key(w);
    manage(w, &policy(1, ""));
    attempt("enforced");
    assert_eq!(server.commands("web1"), ["touch no-consent", "touch off"]);
}
