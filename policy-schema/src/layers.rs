//! The effective settings: the policy's, the user's and the built-in ones, each knowing its layer.

use std::{fmt, slice, sync::LazyLock};

use serde::Serialize;

use crate::{Host, HostPattern, Key, Profile, ReadRules, Settings, State, pattern::same_name};

/// Where a value comes from, the winning layer first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layer {
    /// What an expired or broken policy forces.
    Failsafe,
    Enforced,
    User,
    Defaults,
    BuiltIn,
}

impl Layer {
    pub fn is_policy(self) -> bool {
        matches!(self, Self::Failsafe | Self::Enforced | Self::Defaults)
    }

    /// A policy's list never sees the user's groups.
    fn sees_groups_of(self, owner: Self) -> bool {
        owner.is_policy() || !self.is_policy()
    }
}

impl fmt::Display for Layer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Failsafe => "policy failsafe",
            Self::Enforced => "policy, enforced",
            Self::User => "user settings",
            Self::Defaults => "policy default",
            Self::BuiltIn => "built in",
        })
    }
}

/// A value and the layer that set it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Sourced<T> {
    pub value: T,
    pub layer: Layer,
}

/// A machine's policy state over a user's settings. The table of settings gives it a method for
/// each one's effective value.
#[derive(Clone, Copy, Debug)]
pub struct Layers<'a> {
    state: &'a State,
    user: &'a Settings,
}

impl<'a> Layers<'a> {
    /// The layers as the policy means them, whatever its mode.
    pub fn new(state: &'a State, user: &'a Settings) -> Self {
        Self { state, user }
    }

    /// The layers that may interrupt the user: under an observing policy, only their own.
    pub fn in_force(state: &'a State, user: &'a Settings) -> Self {
        Self::new(if state.observes() { &State::Unmanaged } else { state }, user)
    }

    pub fn read_rules(self) -> ReadRules<'a> {
        let own = self.read_profiles();
        let loses_files = own.layer == Layer::User && !self.lets_user_show_files();
        ReadRules {
            profiles: if loses_files { Profile::without_files(own.value) } else { own.value },
            commands: self.read_commands().value,
            paths: self.read_paths().value,
        }
    }

    /// A policy that takes `ssh_read_paths` from the user takes the `files` profile too.
    pub fn lets_user_show_files(self) -> bool {
        self.pinned(Key::ReadPaths).is_none()
    }

    /// The reads that hold without the user's settings.
    pub fn policy_read_rules(self) -> ReadRules<'a> {
        static NO_SETTINGS: LazyLock<Settings> = LazyLock::new(Settings::default);
        Self::new(self.state, &NO_SETTINGS).read_rules()
    }

    /// The hosts that a name stands for when the user writes it.
    pub fn members<'h>(self, name: &'h Host) -> &'h [Host]
    where
        'a: 'h,
    {
        self.resolve(name, Layer::User)
    }

    /// The layer whose list makes this host autonomous.
    pub fn autonomous(self, host: &Host) -> Option<Layer> {
        let Sourced { value: names, layer } = self.autonomous_hosts();
        names.iter().any(|name| self.resolve(name, layer).contains(host)).then_some(layer)
    }

    /// The layer whose list makes this a git host. An entry's user and port count only where it
    /// gives them.
    pub fn git_host(self, host: &Host) -> Option<Layer> {
        let Sourced { value: names, layer } = self.git_hosts();
        let is_meant = |entry: &Host| {
            same_name(entry.name(), host.name())
                && entry.user().is_none_or(|user| host.user() == Some(user))
                && entry.port().is_none_or(|port| host.port() == Some(port))
        };
        names.iter().flat_map(|name| self.resolve(name, layer)).any(is_meant).then_some(layer)
    }

    /// The layer that protects the host with this name, the policy's before the user's.
    pub fn protecting(self, name: &str) -> Option<Layer> {
        self.restricting(self.protected_hosts(), name)
    }

    /// The layer that denies the host with this name, the policy's before the user's.
    pub fn denying(self, name: &str) -> Option<Layer> {
        self.restricting(self.denied_hosts(), name)
    }

    /// The hosts that a restriction covers by naming their group.
    pub fn restricted_members(self, pattern: &HostPattern) -> impl Iterator<Item = &'a Host> {
        let groups = self.stack().flat_map(|(_, settings)| &settings.ssh_host_groups);
        let named = groups.filter(|(name, _)| same_name(name.as_str(), pattern.as_str()));
        named.flat_map(|(_, members)| members)
    }

    /// The groups of every layer, also one whose name a higher layer has taken.
    pub fn every_group(self) -> impl Iterator<Item = (&'a str, &'a [Host])> {
        let groups = self.stack().flat_map(|(_, settings)| &settings.ssh_host_groups);
        groups.map(|(name, members)| (name.as_str(), members.as_slice()))
    }

    pub(crate) fn state(self) -> &'a State {
        self.state
    }

    pub(crate) fn has_failed(self) -> bool {
        matches!(self.state, State::Expired(_) | State::Broken { .. })
    }

    /// The layers that hold settings, the winning one first.
    pub(crate) fn stack(self) -> impl Iterator<Item = (Layer, &'a Settings)> {
        let policy = self.state.policy();
        [
            policy.map(|policy| (Layer::Enforced, &policy.enforced)),
            Some((Layer::User, self.user)),
            policy.map(|policy| (Layer::Defaults, &policy.defaults)),
        ]
        .into_iter()
        .flatten()
    }

    pub(crate) fn policy_first(self) -> impl Iterator<Item = (Layer, &'a Settings)> {
        self.stack().filter(|(layer, _)| layer.is_policy()).chain([(Layer::User, self.user)])
    }

    /// A group as a list of `layer` sees it.
    fn group(self, name: &str, layer: Layer) -> Option<&'a [Host]> {
        let mut visible = self.policy_first().filter(|(owner, _)| layer.sees_groups_of(*owner));
        visible.find_map(|(_, settings)| settings.ssh_host_groups.get(name)).map(Vec::as_slice)
    }

    fn resolve<'h>(self, name: &'h Host, layer: Layer) -> &'h [Host]
    where
        'a: 'h,
    {
        self.group(name.as_str(), layer).unwrap_or(slice::from_ref(name))
    }

    fn restricting(
        self,
        patterns: impl Iterator<Item = Sourced<&'a HostPattern>>,
        name: &str,
    ) -> Option<Layer> {
        let groups = self.groups_with(name);
        for Sourced { value: pattern, layer } in patterns {
            // A restriction is broad here too: it covers every group of its name, in any case.
            let is_named = |group: &Sourced<&str>| {
                layer.sees_groups_of(group.layer) && same_name(group.value, pattern.as_str())
            };
            if pattern.matches(name) || groups.iter().any(is_named) {
                return Some(layer);
            }
        }
        None
    }

    /// The groups of every layer that list the host with this name.
    fn groups_with(self, name: &str) -> Vec<Sourced<&'a str>> {
        let mut groups = Vec::new();
        for (layer, settings) in self.stack() {
            for (group, members) in &settings.ssh_host_groups {
                if members.iter().any(|host| same_name(host.name(), name)) {
                    groups.push(Sourced { value: group.as_str(), layer });
                }
            }
        }
        groups
    }
}

#[cfg(test)]
mod tests;
