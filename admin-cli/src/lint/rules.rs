//! What can be wrong with a policy that parses.

use std::ops::Range;

use jiff::Timestamp;
use policy_schema::{Audit, Key, Layers, Policy, Settings, State};
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use super::{
    Finding,
    Severity::{self, Error, Warning},
};

pub(super) fn apply(policy: &Policy, text: &str, now: Timestamp) -> Vec<Finding> {
    let root = DeTable::parse_recoverable(text).0;
    let root = Spanned::new(root.span(), DeValue::Table(root.into_inner()));
    let (state, user) = (State::Valid(policy.clone()), Settings::default());
    let mut lint = Lint { policy, root, findings: Vec::new() };
    lint.header(now);
    lint.consent(Layers::new(&state, &user));
    for (table, settings) in [("enforced", &policy.enforced), ("defaults", &policy.defaults)] {
        lint.hosts(table, settings, Layers::new(&state, &user));
    }
    lint.addresses();
    lint.examples(&state);
    lint.findings
}

struct Lint<'a> {
    policy: &'a Policy,
    root: Spanned<DeValue<'a>>,
    findings: Vec<Finding>,
}

impl Lint<'_> {
    fn header(&mut self, now: Timestamp) {
        let policy = self.policy;
        if policy.organization.trim().is_empty() {
            self.add(Error, &["organization"], "the organization is empty; use the trust file's");
        }
        let Some(day) = policy.expires else { return };
        let fix = "set a later day, or remove `expires`";
        if policy.is_expired(now) {
            self.add(Error, &["expires"], &format!("the policy expired on {day}; {fix}"));
        } else if policy.expires_soon(now) {
            self.add(Warning, &["expires"], &format!("the policy expires within two weeks; {fix}"));
        }
    }

    fn consent(&mut self, layers: Layers<'_>) {
        let Policy { enforced, defaults, .. } = self.policy;
        if enforced.ssh_consent == Some(true) {
            let all_protected = layers.protected_hosts().any(|found| found.value.as_str() == "*");
            if layers.pinned(Key::AutonomousHosts).is_none() && !all_protected {
                let text = "consent is enforced, but users can make any host autonomous that is \
                    not protected; set `ssh_autonomous_hosts` under [enforced], to [] for none";
                self.add(Warning, &["enforced", "ssh_consent"], text);
            }
            return;
        }
        for (table, settings) in [("enforced", enforced), ("defaults", defaults)] {
            for (key, list) in [
                (Key::ProtectedHosts, &settings.ssh_protected_hosts),
                (Key::DeniedHosts, &settings.ssh_denied_hosts),
            ] {
                if !list.is_empty() {
                    let text = format!(
                        "`{key}` does nothing for a user whose consent is off; set \
                         `ssh_consent = true` under [enforced]"
                    );
                    self.add(Error, &[table, key.as_str()], &text);
                }
            }
        }
    }

    fn hosts(&mut self, table: &str, settings: &Settings, layers: Layers<'_>) {
        let restricted = layers.protected_hosts().chain(layers.denied_hosts()).next().is_some();
        let autonomous = settings.ssh_autonomous_hosts.iter().flatten().filter(|_| restricted);
        for (index, name) in autonomous.enumerate() {
            for host in layers.members(name) {
                let how = match (layers.denying(host.name()), layers.protecting(host.name())) {
                    (Some(_), _) => "denied",
                    (None, Some(_)) => "protected",
                    (None, None) => continue,
                };
                let group = if host == name { String::new() } else { format!(" (in {name})") };
                let text = format!(
                    "{host}{group} is both autonomous and {how}, and {how} wins; take it off one \
                     of the lists"
                );
                self.add(Error, &[table, "ssh_autonomous_hosts", &index.to_string()], &text);
            }
        }
        let groups = layers.groups();
        for (group, members) in &settings.ssh_host_groups {
            for (index, member) in members.iter().enumerate() {
                if member.as_str() != group.as_str() && groups.contains_key(member.as_str()) {
                    let text =
                        format!("{member} is a group, and groups do not nest; list its hosts");
                    let path = [table, "ssh_host_groups", group.as_str(), &index.to_string()];
                    self.add(Error, &path, &text);
                }
            }
        }
    }

    fn addresses(&mut self) {
        let Policy { audit, update, .. } = self.policy;
        for problem in audit.problems() {
            // Each starts with its key.
            let key = problem.split(['.', ' ', ':']).nth(1).unwrap_or_default();
            self.add(Error, &["audit", key], &problem);
        }
        if audit.headers.keys().any(|name| name.eq_ignore_ascii_case("authorization")) {
            let text = "whoever can fetch the policy can read this token; use `headers_file`";
            self.add(Warning, &["audit", "headers"], text);
        }
        let Some(update) = update else { return };
        let problems = update.problems();
        if problems.is_empty() && !Audit::is_private_url(&update.url) {
            let text = "over plain HTTP anyone on the way can read the policy; use https://";
            self.add(Warning, &["update", "url"], text);
        }
        for (key, problem) in problems {
            self.add(Error, &["update", key], &problem);
        }
    }

    fn examples(&mut self, state: &State) {
        for (index, example) in self.policy.examples.iter().enumerate() {
            let verdict = maisecrets::judge_line(&example.command, state);
            if verdict != example.expect {
                let text = format!(
                    "the example does not hold: `{}` gets \"{verdict}\", not \"{}\"; change the \
                     policy, or expect \"{verdict}\"",
                    example.command, example.expect
                );
                self.add(Error, &["examples", &index.to_string(), "command"], &text);
            }
        }
    }

    fn add(&mut self, severity: Severity, path: &[&str], text: &str) {
        self.findings.push(Finding::new(severity, self.span(path), text));
    }

    /// Where the value at a path of keys and indexes stands, or the nearest one around it.
    fn span(&self, path: &[&str]) -> Range<usize> {
        let mut value = &self.root;
        for part in path {
            let by_index = || value.get_ref().get(part.parse::<usize>().ok()?);
            value = value.get_ref().get(*part).or_else(by_index).unwrap_or(value);
        }
        value.span()
    }
}
