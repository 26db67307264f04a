//! What changes between two policies, by its effect and not by where it is written.

use std::{collections::BTreeSet, fmt::Display};

use policy_schema::{
    Audit, Effective, Form, HostPattern, Key, Layer, Layers, Mode, Policy, Settings, Sourced, State,
};

use crate::{coverage::Coverage, git};

/// The settings whose changes are told first, in this order. The others follow as declared.
const TOLD_FIRST: [Key; 7] = [
    Key::Consent,
    Key::GrantHours,
    Key::AutonomousHosts,
    Key::ReadProfiles,
    Key::ReadCommands,
    Key::HostGroups,
    Key::DeniedHosts,
];

#[derive(Debug)]
pub(super) struct Difference {
    /// Whether more can run unasked, or less is recorded.
    pub looser: bool,
    pub text: String,
}

pub(super) fn between(old: &Policy, new: &Policy) -> Vec<Difference> {
    let user = Settings::default();
    let states = [old, new].map(|policy| State::Valid(policy.clone()));
    let layers = states.each_ref().map(|state| Layers::new(state, &user));
    let mut changes = Differences(Vec::new());
    changes.header([old, new]);
    for key in Key::ALL {
        changes.pin(key, layers);
    }
    let others = Key::ALL.into_iter().filter(|key| !TOLD_FIRST.contains(key));
    for key in TOLD_FIRST.into_iter().chain(others) {
        changes.setting(key, layers);
    }
    changes.audit([&old.audit, &new.audit]);
    changes.rest([old, new]);
    changes.0
}

struct Differences(Vec<Difference>);

/// The old one and the new one.
type Pair<T> = [T; 2];

impl Differences {
    fn header(&mut self, both @ [old, new]: Pair<&Policy>) {
        self.value("organization", both.map(|p| Some(&p.organization)), false);
        self.value("name", both.map(|p| p.name.as_ref()), false);
        self.value("serial", both.map(|p| Some(p.serial)), false);
        match (old.mode, new.mode) {
            (Mode::Enforce, Mode::Observe) => self.add(true, "the policy now only observes"),
            (Mode::Observe, Mode::Enforce) => self.add(false, "the policy now enforces"),
            _ => {}
        }
        let later = old.expires.is_some_and(|old| new.expires.is_none_or(|new| new > old));
        self.value("expires", both.map(|p| p.expires), later);
    }

    /// Whether users can still set the key themselves.
    fn pin(&mut self, key: Key, both @ [_, new]: Pair<Layers<'_>>) {
        match both.map(|layers| layers.pinned(key).is_some()) {
            [true, false] => self.add(true, format!("users can now change {key}")),
            [false, true] => match (key.form(), new.effective(key)) {
                // A user who had chosen the strict position loses it, which no value shows.
                (Form::Switch { strict }, Effective::Switch(now)) if now.value != strict => {
                    let position = if strict { "on" } else { "off" };
                    self.add(true, format!("users can no longer turn {key} {position}"));
                }
                _ => self.add(false, format!("users can no longer change {key}")),
            },
            _ => {}
        }
    }

    /// What a new value means. Every setting needs its own answer, so there is no wildcard arm.
    #[deny(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]
    fn setting(&mut self, key: Key, both @ [old, new]: Pair<Layers<'_>>) {
        match key {
            Key::Consent => {
                let consent = both.map(|layers| Some(layers.consent().value));
                self.value(key.as_str(), consent, !new.consent().value);
            }
            Key::GrantHours => {
                let longer = new.grant_hours().value > old.grant_hours().value;
                self.value(key.as_str(), both.map(|l| Some(l.grant_hours().value)), longer);
            }
            Key::Gate => {
                self.value(key.as_str(), both.map(|l| Some(l.gate().value)), !new.gate().value);
            }
            Key::GitHosts => self.git_hosts(both),
            Key::AutonomousHosts => self.list("autonomous hosts", both.map(autonomous), true),
            Key::ReadProfiles => {
                self.list("read profiles", both.map(|l| words(l.read_profiles().value)), true);
            }
            Key::ReadCommands => {
                self.list("read commands", both.map(|l| words(l.read_commands().value)), true);
            }
            Key::ReadPaths => {
                self.list("read paths", both.map(|l| words(l.read_paths().value)), true);
            }
            Key::HostGroups => self.groups(both),
            Key::JumpHosts => {
                self.list("jump hosts", both.map(|l| words(l.entries(l.jump_hosts()))), true);
            }
            Key::ReadOnlyHosts => {
                let hosts = both.map(|l| words(l.read_only_hosts().map(|it| it.value)));
                self.list("read-only hosts", hosts, false);
            }
            Key::DeniedCommands => {
                let commands = both.map(|l| words(l.denied_commands().map(|it| it.value)));
                self.list("denied commands", commands, false);
            }
            Key::AutonomousLimit => {
                let limit = both.map(|l| l.autonomous_limit().map(|it| words(l.entries(it))));
                match limit {
                    [Some(old), Some(new)] => self.list("autonomous limit", [old, new], true),
                    [Some(_), None] => self.add(true, format!("{key} is gone")),
                    [None, Some(_)] => self.add(false, format!("{key} is new")),
                    [None, None] => {}
                }
            }
            Key::GrantNeedsReason => {
                let needs = both.map(|l| Some(l.grant_needs_reason().value));
                self.value(key.as_str(), needs, !new.grant_needs_reason().value);
            }
            Key::DeniedHosts => {
                let patterns @ [_, now_denied] = &both.map(denied);
                let coverage = Coverage::of(new, new.denied_hosts());
                let is_covered =
                    |gone: &HostPattern| now_denied.contains(gone) || covers(&coverage, gone);
                self.restriction("denied hosts", patterns, is_covered);
            }
            Key::ProtectedHosts => {
                let now_denied = denied(new);
                let coverage = Coverage::of(new, new.denied_hosts().chain(new.protected_hosts()));
                let is_covered =
                    |gone: &HostPattern| now_denied.contains(gone) || covers(&coverage, gone);
                self.restriction("protected hosts", &both.map(protected), is_covered);
            }
        }
    }

    /// The list excepts git from the restrictions of its own layer and below, so here it also
    /// matters in which table a list stands.
    fn git_hosts(&mut self, both @ [old, new]: Pair<Layers<'_>>) {
        let [was_listed, listed] = both.map(|layers| words(git::hosts(layers)));
        let [was_restricted, restricted] = both.map(restricted_git_hosts);
        let freed = was_restricted.difference(&restricted).filter(|host| listed.contains(*host));
        self.items(true, "git is no longer restricted on", freed);
        self.list("git hosts", [was_listed, listed], true);
        if new.pinned(Key::GitHosts).is_none() {
            let patterns =
                |layers, layer| words(restrictions_of(layers, layer).map(|found| found.value));
            let no_longer_enforced =
                &patterns(old, Layer::Enforced) - &patterns(new, Layer::Enforced);
            let moved = &no_longer_enforced & &patterns(new, Layer::Defaults);
            self.items(true, "users can now except git on", moved);
        }
    }

    fn groups(&mut self, both: Pair<Layers<'_>>) {
        let groups = both.map(Layers::groups);
        for name in groups.iter().flat_map(|groups| groups.keys()).collect::<BTreeSet<_>>() {
            let members = groups.each_ref().map(|groups| groups.get(name).map(|group| group.value));
            // A user's list or grant may name the group, so a new member may run unasked.
            let existed = matches!(members, [Some(_), _]);
            self.list(&format!("group {name}"), members.map(|m| words(m.unwrap_or(&[]))), existed);
        }
    }

    fn restriction(
        &mut self,
        what: &str,
        [old, new]: &Pair<BTreeSet<HostPattern>>,
        is_covered: impl Fn(&HostPattern) -> bool,
    ) {
        let (covered, freed): (Vec<_>, _) = old.difference(new).partition(|gone| is_covered(gone));
        self.items(false, &format!("{what}: added"), new.difference(old));
        self.items(true, &format!("{what}: removed"), freed);
        self.items(false, &format!("{what}: removed, but still covered:"), covered);
    }

    fn audit(&mut self, both @ [old, new]: Pair<&Audit>) {
        self.value("audit.endpoint", both.map(|a| a.endpoint.as_ref()), old.endpoint.is_some());
        let commands = both.map(|audit| Some(audit.commands));
        self.value("audit.commands", commands, new.commands < old.commands);
        // These may hold tokens.
        let [old, new] = both.map(|audit| serde_json::json!(audit));
        for (key, value) in new.as_object().into_iter().flatten() {
            if !["endpoint", "commands"].contains(&key.as_str()) && old.get(key) != Some(value) {
                self.add(false, format!("audit.{key} changes"));
            }
        }
    }

    fn rest(&mut self, both @ [_, new]: Pair<&Policy>) {
        let update = both.map(|policy| policy.update.as_ref());
        self.value("update.url", update.map(|u| Some(&u?.url)), false);
        self.value("update.proxy", update.map(|u| u?.proxy.as_ref()), false);
        let ca_file = update.map(|u| Some(u?.ca_file.as_ref()?.to_string_lossy()));
        self.value("update.ca_file", ca_file, false);
        self.value("values.enabled", both.map(|p| Some(p.values.enabled)), new.values.enabled);
        let examples = both.map(|policy| {
            words(policy.examples.iter().map(|e| format!("`{}` ({})", e.command, e.expect)))
        });
        self.list("examples", examples, false);
    }

    fn value<T: Display + PartialEq>(&mut self, key: &str, both: Pair<Option<T>>, looser: bool) {
        match both {
            [old, new] if old == new => {}
            [Some(old), Some(new)] => self.add(looser, format!("{key} goes from {old} to {new}")),
            [None, Some(new)] => self.add(looser, format!("{key} is now {new}")),
            [Some(old), None] => self.add(looser, format!("{key} is removed; it was {old}")),
            [None, None] => {}
        }
    }

    fn list(&mut self, what: &str, [old, new]: Pair<BTreeSet<String>>, more_is_looser: bool) {
        self.items(more_is_looser, &format!("{what}: added"), new.difference(&old));
        self.items(false, &format!("{what}: removed"), old.difference(&new));
    }

    fn items(&mut self, looser: bool, lead: &str, items: impl IntoIterator<Item: Display>) {
        let items = Vec::from_iter(words(items));
        if !items.is_empty() {
            self.add(looser, format!("{lead} {}", items.join(", ")));
        }
    }

    fn add(&mut self, looser: bool, text: impl Into<String>) {
        self.0.push(Difference { looser, text: text.into() });
    }
}

fn words(items: impl IntoIterator<Item: Display>) -> BTreeSet<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}

/// The autonomous hosts, with each group replaced by its members.
fn autonomous(layers: Layers<'_>) -> BTreeSet<String> {
    words(layers.autonomous_hosts().value.iter().flat_map(|name| layers.members(name)))
}

/// The restrictions of one layer.
fn restrictions_of(
    layers: Layers<'_>,
    layer: Layer,
) -> impl Iterator<Item = Sourced<&HostPattern>> {
    layers.denied_hosts().chain(layers.protected_hosts()).filter(move |found| found.layer == layer)
}

/// The git hosts on which an enforced restriction holds for git all the same.
fn restricted_git_hosts(layers: Layers<'_>) -> BTreeSet<String> {
    if git::is_excepted_from(layers, Layer::Enforced) {
        return BTreeSet::new();
    }
    let enforced = Coverage::of(layers, restrictions_of(layers, Layer::Enforced));
    words(git::hosts(layers).filter(|host| enforced.covers(host.name())))
}

fn denied(layers: Layers<'_>) -> BTreeSet<HostPattern> {
    resolved(layers, layers.denied_hosts())
}

fn protected(layers: Layers<'_>) -> BTreeSet<HostPattern> {
    resolved(layers, layers.protected_hosts())
}

fn covers(coverage: &Coverage<'_>, pattern: &HostPattern) -> bool {
    pattern.literal().is_some_and(|name| coverage.covers(name))
}

/// The patterns, and the members of each group of either table that one names.
fn resolved<'a>(
    layers: Layers<'a>,
    patterns: impl Iterator<Item = Sourced<&'a HostPattern>>,
) -> BTreeSet<HostPattern> {
    let mut all = BTreeSet::new();
    for Sourced { value: pattern, .. } in patterns {
        all.extend(layers.restricted_members(pattern).filter_map(|host| host.name().parse().ok()));
        all.insert(pattern.clone());
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changes(old: &str, new: &str) -> String {
        let [old, new] = [old, new].map(|rest| {
            Policy::parse(format!("format = 1\norganization = 'e'\nserial = 1\n{rest}").as_bytes())
        });
        let show = |change: &Difference| {
            format!("{}{}", if change.looser { "!" } else { "" }, change.text)
        };
        between(&old.unwrap(), &new.unwrap()).iter().map(show).collect::<Vec<_>>().join("\n")
    }

    #[test]
    fn what_is_looser_one_way_is_not_the_other_way() {
        let lab = "enforced.ssh_autonomous_hosts = ['lab']\nenforced.ssh_host_groups.lab";
        let prod = "enforced.ssh_denied_hosts = ['PROD']\ndefaults.ssh_host_groups.prod";
        for (old, new, expected) in [
            ("", "mode = 'observe'", "!the policy now only observes"),
            ("expires = 2030-01-01", "", "!expires is removed; it was 2030-01-01"),
            (
                "enforced.ssh_consent = true",
                "defaults.ssh_consent = true",
                "!users can now change ssh_consent\n!users can now change ssh_gate",
            ),
            (
                "enforced.ssh_denied_hosts = ['*']", "defaults.ssh_denied_hosts = ['*']",
                "!users can now except git on *",
            ),
            ("", "defaults.ssh_gate = false", "!ssh_gate goes from true to false"),
            ("", "defaults.ssh_git_hosts = ['code']", "!git hosts: added code"),
            ("defaults.ssh_consent = true", "", "!ssh_consent goes from true to false"),
            ("", "defaults.ssh_grant_hours = 9", "!ssh_grant_hours goes from 8 to 9"),
            ("", "defaults.ssh_read_profiles = ['sudo']", "!read profiles: added sudo"),
            ("", "defaults.ssh_read_commands = ['rm']", "!read commands: added rm"),
            (
                &format!("{lab} = ['a']"),
                &format!("{lab} = ['a', 'b']"),
                "!autonomous hosts: added b\n!group lab: added b",
            ),
            ("enforced.ssh_protected_hosts = ['db*']", "", "!protected hosts: removed db*"),
            (
                "enforced.ssh_denied_hosts = ['db*']",
                "enforced.ssh_protected_hosts = ['db*']",
                "!denied hosts: removed db*\nprotected hosts: added db*",
            ),
            (
                "enforced.ssh_denied_hosts = ['db*']",
                "enforced.ssh_denied_hosts = ['db1']",
                "denied hosts: added db1\n!denied hosts: removed db*",
            ),
            ("audit.endpoint = 'https://a'", "", "!audit.endpoint is removed; it was https://a"),
            ("", "audit.commands = 'none'", "!audit.commands goes from masked to none"),
            ("values.enabled = false", "", "!values.enabled goes from false to true"),
        ] {
            assert_eq!(changes(old, new), expected);
            assert!(!changes(new, old).contains('!'), "{}", changes(new, old));
        }
        assert_eq!(
            changes(&format!("{prod} = ['a', 'b']"), &format!("{prod} = ['a']")),
            "group prod: removed b\n!denied hosts: removed b"
        );
    }

    #[test]
    fn pinning_a_switch_is_looser_only_in_its_loose_position() {
        let pinned = |on| {
            changes(
                &format!("defaults.ssh_consent = {on}"),
                &format!("enforced.ssh_consent = {on}"),
            )
        };
        let gate = "users can no longer change ssh_gate";
        assert_eq!(pinned(false), format!("!users can no longer turn ssh_consent on\n{gate}"));
        assert_eq!(pinned(true), format!("users can no longer change ssh_consent\n{gate}"));
    }

    #[test]
    fn enforcing_a_git_host_lifts_an_enforced_restriction_for_git() {
        let [default, enforced] = ["defaults", "enforced"].map(|table| {
            format!("enforced.ssh_denied_hosts = ['c*']\n{table}.ssh_git_hosts = ['code', 'vcs']")
        });
        assert_eq!(
            changes(&default, &enforced),
            "users can no longer change ssh_git_hosts\n!git is no longer restricted on code"
        );
    }

    #[test]
    fn order_and_secrets_are_not_shown() {
        let denied = "enforced.ssh_denied_hosts";
        assert_eq!(
            changes(&format!("{denied} = ['a', 'b']"), &format!("{denied} = ['b', 'a']")),
            ""
        );
        assert_eq!(changes("", "audit.headers.x = 'token'"), "audit.headers changes");
    }
}
