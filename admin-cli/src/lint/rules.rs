//! What can be wrong with a policy that parses.

use std::ops::Range;

use jiff::Timestamp;
use policy_schema::{Audit, Host, HostPattern, Key, Layer, Layers, Policy, Settings, State};
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use super::{
    Diagnostic,
    Severity::{self, Error, Warning},
    near::NearGroups,
};
use crate::{
    clock::ParserClock,
    coverage::{Coverage, folded},
    git,
};
use Step::{Index, Name};

const ENFORCED: &str = "enforced";

pub(super) fn apply(policy: &Policy, text: &str, now: Timestamp) -> Vec<Diagnostic> {
    let root = DeTable::parse_recoverable(text).0;
    let root = Spanned::new(root.span(), DeValue::Table(root.into_inner()));
    let (state, user) = (State::Valid(policy.clone()), Settings::default());
    let layers = Layers::new(&state, &user);
    let mut lint =
        Lint { policy, layers, near: NearGroups::of(layers), root, diagnostics: Vec::new() };
    lint.header(now);
    for (table, settings) in [(ENFORCED, &policy.enforced), ("defaults", &policy.defaults)] {
        for key in Key::ALL.into_iter().filter(|&key| settings.sets(key)) {
            lint.setting(table, settings, key);
        }
    }
    lint.audit();
    lint.update();
    lint.examples(&state);
    lint.diagnostics
}

/// One step of the way from the top of the file to a value.
#[derive(Clone, Copy)]
enum Step<'a> {
    Name(&'a str),
    Index(usize),
}

struct Lint<'a> {
    policy: &'a Policy,
    /// The policy on a machine whose user has no settings.
    layers: Layers<'a>,
    near: NearGroups<'a>,
    root: Spanned<DeValue<'a>>,
    diagnostics: Vec<Diagnostic>,
}

impl Lint<'_> {
    fn header(&mut self, now: Timestamp) {
        let policy = self.policy;
        if policy.organization.trim().is_empty() {
            let fix = Some("use the trust file's");
            self.add(Error, &[Name("organization")], "the organization is empty", fix);
        }
        let Some(day) = policy.expires else { return };
        let (place, fix) = ([Name("expires")], Some("set a later day, or remove `expires`"));
        if policy.is_expired(now) {
            self.add(Error, &place, &format!("the policy expired on {day}"), fix);
        } else if policy.expires_soon(now) {
            self.add(Warning, &place, "the policy expires within two weeks", fix);
        }
    }

    /// Checks a key that a table sets. Every setting needs its own answer, so there is no
    /// wildcard arm.
    #[deny(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]
    fn setting(&mut self, table: &str, settings: &Settings, key: Key) {
        let place = [Name(table), Name(key.as_str())];
        match key {
            Key::Consent if table == ENFORCED => self.consent_has_no_way_around(place),
            Key::AutonomousHosts => {
                self.autonomous_hosts_are_unrestricted(place, settings);
                self.permission(place, settings.ssh_autonomous_hosts.as_deref());
            }
            Key::GitHosts => self.permission(place, settings.ssh_git_hosts.as_deref()),
            Key::Gate if settings.ssh_gate == Some(false) => {
                let text =
                    "without the gate, ssh that a script or a build tool starts is not checked";
                self.add(Warning, &place, text, Some("remove `ssh_gate`"));
            }
            Key::Gate if self.enforces_consent() && self.layers.pinned(key).is_none() => {
                let text = "consent is enforced, but users can turn the gate off";
                self.add(Warning, &place, text, Some("remove `ssh_gate`"));
            }
            Key::HostGroups => self.groups_do_not_nest(place, settings),
            Key::ProtectedHosts => {
                self.restriction(place, key, &settings.ssh_protected_hosts);
                self.reaches_git(
                    table, key, &settings.ssh_protected_hosts, "a push there needs a Yes",
                );
            }
            Key::DeniedHosts => {
                self.restriction(place, key, &settings.ssh_denied_hosts);
                self.reaches_git(
                    table, key, &settings.ssh_denied_hosts, "git cannot fetch or push there",
                );
            }
            Key::ReadOnlyHosts => {
                self.restriction(place, key, &settings.ssh_read_only_hosts);
                self.reaches_git(
                    table, key, &settings.ssh_read_only_hosts, "git cannot push there",
                );
            }
            Key::JumpHosts => self.permission(place, settings.ssh_jump_hosts.as_deref()),
            Key::AutonomousLimit => {
                self.permission(place, settings.ssh_autonomous_limit.as_deref())
            }
            Key::DeniedCommands | Key::GrantNeedsReason => {}
            Key::ReadCommands => self.read_commands_only_look(place, settings),
            Key::ReadPaths => self.read_paths_are_narrow(place, settings),
            // Any value that parses is sound.
            Key::Consent | Key::Gate | Key::GrantHours | Key::ReadProfiles => {}
        }
    }

    fn read_paths_are_narrow(&mut self, [table, key]: [Step<'_>; 2], settings: &Settings) {
        let paths = settings.ssh_read_paths.iter().flatten().enumerate();
        for (index, path) in paths.filter(|(_, path)| path.is_everything()) {
            let text = format!("{path} lets the model see almost any file, and the secrets in it");
            self.add(Warning, &[table, key, Index(index)], &text, Some("name the folders"));
        }
    }

    fn enforces_consent(&self) -> bool {
        self.policy.enforced.ssh_consent == Some(true)
    }

    fn consent_has_no_way_around(&mut self, place: [Step<'_>; 2]) {
        let all_protected = self.layers.protected_hosts().any(|found| found.value.as_str() == "*");
        let hosts_pinned = self.layers.pinned(Key::AutonomousHosts).is_some();
        if self.enforces_consent() && !hosts_pinned && !all_protected {
            let text =
                "consent is enforced, but users can make any host autonomous that is not protected";
            let fix = "set `ssh_autonomous_hosts` under [enforced], to [] for none";
            self.add(Warning, &place, text, Some(fix));
        }
    }

    fn permission(&mut self, [table, key]: [Step<'_>; 2], names: Option<&[Host]>) {
        for (index, name) in names.into_iter().flatten().enumerate() {
            let meant = self.near.meant(name.as_str());
            self.misses_a_group(&[table, key, Index(index)], name.as_str(), meant);
        }
    }

    fn restriction(&mut self, [table, name]: [Step<'_>; 2], key: Key, patterns: &[HostPattern]) {
        if !self.enforces_consent() {
            let text = format!("`{key}` does nothing for a user whose consent is off");
            self.add(
                Error,
                &[table, name],
                &text,
                Some("set `ssh_consent = true` under [enforced]"),
            );
        }
        for (index, pattern) in patterns.iter().enumerate() {
            let place = [table, name, Index(index)];
            if pattern.as_str().trim_matches(['[', ']']) != pattern.name() {
                let text = format!(
                    "a restriction ignores the user and the port, so this covers all of {}",
                    pattern.name()
                );
                self.add(Warning, &place, &text, Some(&format!("write \"{}\"", pattern.name())));
            } else if let Some(name) = pattern.literal() {
                // A restriction finds its group in any letter case.
                let meant = self.near.meant(name).filter(|group| folded(group) != folded(name));
                self.misses_a_group(&place, name, meant);
            }
        }
    }

    fn reaches_git(&mut self, table: &str, key: Key, patterns: &[HostPattern], effect: &str) {
        if !self.layers.gate().value {
            return;
        }
        let layer = if table == ENFORCED { Layer::Enforced } else { Layer::Defaults };
        for (index, pattern) in patterns.iter().enumerate() {
            if let Some(forge) = git::overlooked_forge(self.layers, pattern, layer) {
                let text = format!("this also covers forges such as {forge}, so {effect}");
                let fix =
                    format!("list the forges that you use in `ssh_git_hosts` under [{table}]");
                self.add(
                    Warning,
                    &[Name(table), Name(key.as_str()), Index(index)],
                    &text,
                    Some(&fix),
                );
            }
        }
    }

    fn misses_a_group(&mut self, place: &[Step<'_>], name: &str, meant: Option<&str>) {
        let Some(group) = meant else { return };
        let text = format!("{name} is no group, so it counts as one host");
        self.add(Warning, place, &text, Some(&format!("did you mean the group `{group}`?")));
    }

    fn read_commands_only_look(&mut self, [table, key]: [Step<'_>; 2], settings: &Settings) {
        for (index, entry) in settings.ssh_read_commands.iter().flatten().enumerate() {
            if let Some(why) = judge::ssh::too_wide(entry, &ParserClock::default()) {
                let text = format!("`{entry}` would run unasked with any arguments, and {why}");
                let fix =
                    "name the words of one command that only looks, such as \"appctl status\"";
                self.add(Warning, &[table, key, Index(index)], &text, Some(fix));
            }
        }
    }

    fn autonomous_hosts_are_unrestricted(
        &mut self,
        [table, key]: [Step<'_>; 2],
        settings: &Settings,
    ) {
        let layers = self.layers;
        let denied = Coverage::of(layers, layers.denied_hosts());
        let protected = Coverage::of(layers, layers.protected_hosts());
        for (index, name) in settings.ssh_autonomous_hosts.iter().flatten().enumerate() {
            for host in layers.members(name) {
                let how = match (denied.covers(host.name()), protected.covers(host.name())) {
                    (true, _) => "denied",
                    (false, true) => "protected",
                    (false, false) => continue,
                };
                let group = if host == name { String::new() } else { format!(" (in {name})") };
                let text = format!("{host}{group} is both autonomous and {how}, and {how} wins");
                let fix = Some("take it off one of the lists");
                self.add(Error, &[table, key, Index(index)], &text, fix);
            }
        }
    }

    fn groups_do_not_nest(&mut self, [table, key]: [Step<'_>; 2], settings: &Settings) {
        let groups = self.layers.groups();
        for (group, members) in &settings.ssh_host_groups {
            for (index, member) in members.iter().enumerate() {
                if member.as_str() != group.as_str() && groups.contains_key(member.as_str()) {
                    let text = format!("{member} is a group, and groups do not nest");
                    let place = [table, key, Name(group.as_str()), Index(index)];
                    self.add(Error, &place, &text, Some("list its hosts"));
                }
            }
        }
    }

    fn audit(&mut self) {
        let audit = &self.policy.audit;
        for problem in audit.problems_by_key() {
            self.add(Error, &[Name("audit"), Name(problem.key)], &problem.message, problem.help);
        }
        if audit.headers.keys().any(|name| name.eq_ignore_ascii_case("authorization")) {
            let text = "whoever can fetch the policy can read this token";
            self.add(Warning, &[Name("audit"), Name("headers")], text, Some("use `headers_file`"));
        }
    }

    fn update(&mut self) {
        let Some(update) = &self.policy.update else { return };
        let problems = update.problems();
        if problems.is_empty() && !Audit::is_private_url(&update.url) {
            let text = "over plain HTTP anyone on the way can read the policy";
            self.add(Warning, &[Name("update"), Name("url")], text, Some("use https://"));
        }
        for (key, problem) in problems {
            self.add(Error, &[Name("update"), Name(key)], &problem, None);
        }
    }

    fn examples(&mut self, state: &State) {
        let mut state = state.clone();
        for (index, example) in self.policy.examples.iter().enumerate() {
            if let State::Valid(policy) = &mut state {
                policy.select_for(example);
            }
            let verdict = judge::judge_example(&example.command, &state, &ParserClock::default());
            if verdict != example.expect {
                let text = format!(
                    "the example does not hold: `{}` gets \"{verdict}\", not \"{}\"",
                    example.command, example.expect
                );
                let fix = format!("change the policy, or expect \"{verdict}\"");
                let place = [Name("examples"), Index(index), Name("command")];
                self.add(Error, &place, &text, Some(&fix));
            }
        }
    }

    fn add(&mut self, severity: Severity, place: &[Step<'_>], message: &str, fix: Option<&str>) {
        self.diagnostics.push(Diagnostic::new(severity, self.span(place), message, fix));
    }

    /// Where the value at a place stands, or the nearest one around it.
    fn span(&self, place: &[Step<'_>]) -> Range<usize> {
        let mut value = &self.root;
        for step in place {
            let inner = match *step {
                Name(name) => value.get_ref().get(name),
                Index(index) => value.get_ref().get(index),
            };
            value = inner.unwrap_or(value);
        }
        value.span()
    }
}
