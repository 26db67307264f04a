//! A grant: writes to some hosts run unasked for some hours.

use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use policy_schema::{GrantHours, Host, Layers};
use serde::{Deserialize, Serialize};

use super::Session;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grant {
    /// The host or group as typed.
    pub name: Host,
    /// What it stood for then. A group that grows later does not widen the grant.
    pub hosts: Vec<Host>,
    pub since: Timestamp,
    pub until: Timestamp,
}

/// The grants of a prompt that is not yet known to come from a person.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Waiting {
    pub prompt: String,
    pub transcript: Option<PathBuf>,
    /// Only a row from here on can confirm the prompt.
    pub offset: u64,
    pub grants: Vec<Grant>,
}

fn after(start: Timestamp, hours: GrantHours) -> Timestamp {
    start.checked_add(SignedDuration::from_hours(hours.into())).unwrap_or(start)
}

impl Grant {
    pub fn new(name: Host, hosts: Vec<Host>, hours: GrantHours, now: Timestamp) -> Self {
        Self { name, hosts, since: now, until: after(now, hours) }
    }

    /// When it ends under today's settings, which may allow less than those it was made under.
    pub fn end(&self, layers: Layers<'_>) -> Timestamp {
        self.until.min(after(self.since, layers.grant_hours().value))
    }

    pub fn covers(&self, host: &Host, layers: Layers<'_>, now: Timestamp) -> bool {
        layers.grant_hours().value > 0
            && now < self.end(layers)
            && self.hosts.contains(host)
            && layers.members(&self.name).contains(host)
    }
}

impl Session {
    /// Adds grants. One for the same name starts anew.
    pub fn grant(&mut self, grants: &[Grant]) {
        self.grants.retain(|old| grants.iter().all(|new| new.name != old.name));
        self.grants.extend_from_slice(grants);
    }

    /// Ends the grants for these hosts or groups, or all when none is named. Returns their hosts.
    pub fn end_grants(&mut self, names: &[Host], layers: Layers<'_>) -> Vec<Host> {
        let mut ended = Vec::new();
        let lists = self.waiting.iter_mut().map(|waiting| &mut waiting.grants);
        for grants in lists.chain([&mut self.grants]) {
            for grant in grants.iter_mut() {
                let whole = names.is_empty() || names.contains(&grant.name);
                ended.extend(grant.hosts.extract_if(.., |host| {
                    whole
                        || names
                            .iter()
                            .any(|name| name == host || layers.members(name).contains(host))
                }));
            }
            grants.retain(|grant| !grant.hosts.is_empty());
        }
        self.waiting.retain(|waiting| !waiting.grants.is_empty());
        ended.sort();
        ended.dedup();
        ended
    }
}
