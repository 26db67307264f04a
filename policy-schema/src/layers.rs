//! The effective settings: the policy's, the user's and the built-in ones, each knowing its layer.

use std::{collections::BTreeMap, fmt, slice};

use serde::Serialize;

use crate::{
    GrantHours, Host, HostPattern, Key, Profile, ReadCommand, ReadRules, Settings, State,
    pattern::same_name,
};

const GRANT_HOURS: GrantHours = 8;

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

/// A machine's policy state over a user's settings.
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

    pub fn consent(self) -> Sourced<bool> {
        self.first(Key::Consent, true, false, |layer| layer.ssh_consent)
    }

    pub fn grant_hours(self) -> Sourced<GrantHours> {
        self.first(Key::GrantHours, 0, GRANT_HOURS, |layer| layer.ssh_grant_hours)
    }

    /// The hosts and groups as listed; [`Self::autonomous`] resolves them.
    pub fn autonomous_hosts(self) -> Sourced<&'a [Host]> {
        self.first(Key::AutonomousHosts, &[], &[], |layer| layer.ssh_autonomous_hosts.as_deref())
    }

    pub fn read_profiles(self) -> Sourced<&'a [Profile]> {
        self.first(Key::ReadProfiles, &[], &[], |layer| layer.ssh_read_profiles.as_deref())
    }

    pub fn read_commands(self) -> Sourced<&'a [ReadCommand]> {
        self.first(Key::ReadCommands, &[], &[], |layer| layer.ssh_read_commands.as_deref())
    }

    pub fn read_rules(self) -> ReadRules<'a> {
        ReadRules { profiles: self.read_profiles().value, commands: self.read_commands().value }
    }

    /// The reads that hold without the user's settings.
    pub fn policy_read_rules(self) -> ReadRules<'a> {
        let layers = || self.stack().filter(|(layer, _)| layer.is_policy() && !self.has_failed());
        ReadRules {
            profiles: layers()
                .find_map(|(_, s)| s.ssh_read_profiles.as_deref())
                .unwrap_or_default(),
            commands: layers()
                .find_map(|(_, s)| s.ssh_read_commands.as_deref())
                .unwrap_or_default(),
        }
    }

    /// The layer that keeps the user from setting a key, if one does.
    pub fn pinned(self, key: Key) -> Option<Layer> {
        let failsafe = match key {
            Key::HostGroups | Key::ProtectedHosts | Key::DeniedHosts => return None,
            Key::GrantHours => matches!(self.state, State::Broken { .. }),
            _ => self.has_failed(),
        };
        if failsafe {
            return Some(Layer::Failsafe);
        }
        let enforced = &self.state.policy()?.enforced;
        let hosts = enforced.ssh_autonomous_hosts.is_some();
        match key {
            Key::Consent => enforced.ssh_consent.is_some(),
            Key::GrantHours => enforced.ssh_grant_hours.is_some(),
            Key::ReadProfiles => enforced.ssh_read_profiles.is_some(),
            // One's own read commands would be a way around a pinned list of hosts.
            Key::ReadCommands => hosts || enforced.ssh_read_commands.is_some(),
            _ => hosts,
        }
        .then_some(Layer::Enforced)
    }

    /// Every group by name. The policy's win.
    pub fn groups(self) -> BTreeMap<&'a str, Sourced<&'a [Host]>> {
        self.stack()
            .flat_map(|(_, settings)| settings.ssh_host_groups.keys())
            .filter_map(|name| Some((name.as_str(), self.group(name.as_str(), Layer::User)?)))
            .collect()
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

    /// The protected patterns of every layer.
    pub fn protected_hosts(self) -> impl Iterator<Item = Sourced<&'a HostPattern>> {
        self.added_up(|settings| &settings.ssh_protected_hosts)
    }

    /// The denied patterns of every layer.
    pub fn denied_hosts(self) -> impl Iterator<Item = Sourced<&'a HostPattern>> {
        self.added_up(|settings| &settings.ssh_denied_hosts)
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

    fn has_failed(self) -> bool {
        matches!(self.state, State::Expired(_) | State::Broken { .. })
    }

    fn stack(self) -> impl Iterator<Item = (Layer, &'a Settings)> {
        let policy = self.state.policy();
        [
            policy.map(|policy| (Layer::Enforced, &policy.enforced)),
            Some((Layer::User, self.user)),
            policy.map(|policy| (Layer::Defaults, &policy.defaults)),
        ]
        .into_iter()
        .flatten()
    }

    fn policy_first(self) -> impl Iterator<Item = (Layer, &'a Settings)> {
        self.stack().filter(|(layer, _)| layer.is_policy()).chain([(Layer::User, self.user)])
    }

    fn first<T>(
        self,
        key: Key,
        failsafe: T,
        built_in: T,
        get: impl Fn(&'a Settings) -> Option<T>,
    ) -> Sourced<T> {
        let pinned = self.pinned(key);
        if pinned == Some(Layer::Failsafe) {
            return Sourced { value: failsafe, layer: Layer::Failsafe };
        }
        let (value, layer) = self
            .stack()
            .filter(|(layer, _)| pinned.is_none() || layer.is_policy())
            .find_map(|(layer, settings)| Some((get(settings)?, layer)))
            .unwrap_or((built_in, Layer::BuiltIn));
        Sourced { value, layer: pinned.unwrap_or(layer) }
    }

    /// A group as a list of `layer` sees it: a policy's list never sees the user's groups.
    fn group(self, name: &str, layer: Layer) -> Option<Sourced<&'a [Host]>> {
        self.policy_first().filter(|(owner, _)| owner.is_policy() || !layer.is_policy()).find_map(
            |(layer, settings)| {
                Some(Sourced { value: settings.ssh_host_groups.get(name)?.as_slice(), layer })
            },
        )
    }

    fn resolve<'h>(self, name: &'h Host, layer: Layer) -> &'h [Host]
    where
        'a: 'h,
    {
        self.group(name.as_str(), layer).map_or(slice::from_ref(name), |group| group.value)
    }

    fn added_up(
        self,
        list: fn(&'a Settings) -> &'a Vec<HostPattern>,
    ) -> impl Iterator<Item = Sourced<&'a HostPattern>> {
        self.policy_first().flat_map(move |(layer, settings)| {
            list(settings).iter().map(move |value| Sourced { value, layer })
        })
    }

    fn restricting(
        self,
        mut patterns: impl Iterator<Item = Sourced<&'a HostPattern>>,
        name: &str,
    ) -> Option<Layer> {
        // A restriction is broad here too: it covers every group of its name, in any letter case.
        let groups: Vec<_> = self
            .stack()
            .flat_map(|(layer, s)| s.ssh_host_groups.iter().map(move |group| (layer, group)))
            .filter(|(_, (_, members))| members.iter().any(|host| same_name(host.name(), name)))
            .map(|(layer, (group, _))| (layer, group.as_str()))
            .collect();
        let found = patterns.find(|Sourced { value: pattern, layer }| {
            pattern.matches(name)
                || groups.iter().any(|(owner, group)| {
                    (owner.is_policy() || !layer.is_policy()) && same_name(group, pattern.as_str())
                })
        });
        found.map(|pattern| pattern.layer)
    }
}

#[cfg(test)]
mod tests;
