//! From calls, settings, grants and the time to a verdict with reasons. Pure.
//!
//! These are the verdicts with consent on; with consent off nobody asks for one.

#[cfg(test)]
mod tests;

use jiff::Timestamp;
use policy_schema::{Host, Layer, Layers, Profile, ReadRules};
use serde::Serialize;

use crate::{
    consent::{Grant, Scope},
    ssh::{Access, Call, Exception, Lack, Route},
};

/// Of the jump hosts behind one host.
const MAX_HOPS: usize = 16;

/// From loosest to strictest. A line's verdict is the strictest of its calls'.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    Read,
    Allowed,
    Ask,
    Deny,
}

/// The rule that decides a call. A name in it is the host that the rule is about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Rule {
    Denied(String, Layer),
    /// The name may be an alias of a restricted host, and the text says why we cannot tell.
    Unresolved(String, String),
    Read(Layer),
    /// A read by the user's own profiles or commands alone.
    OwnRead,
    /// A read by a grant of reads or files for this host or group.
    GrantedRead(Host),
    Unreadable,
    Protected(String, Layer),
    Autonomous(Layer),
    /// The name of the host or group that was granted.
    Granted(Host),
    /// Nothing covers these hosts.
    Uncovered(Vec<Host>),
}

/// A call and what becomes of it.
#[derive(Debug)]
pub struct Ruling<'a> {
    pub call: &'a Call,
    pub access: Access,
    pub rule: Rule,
    /// It is a read of a file's content, which leaves a record whoever has permitted it.
    pub shows_files: bool,
}

impl Ruling<'_> {
    /// What the user's settings lack to make the call a read, if they can make it one.
    pub fn lack(&self, layers: Layers<'_>) -> Option<Lack> {
        // The user's own reads do not count on a host that the policy protects.
        let is_users = match &self.rule {
            Rule::Uncovered(_) => true,
            Rule::Protected(_, layer) => !layer.is_policy(),
            _ => false,
        };
        self.call.lack(layers.read_rules()).filter(|lack| is_users && !lack.is_empty())
    }

    pub fn verdict(&self) -> Verdict {
        match self.rule {
            Rule::Denied(..) => Verdict::Deny,
            Rule::Read(_) | Rule::OwnRead | Rule::GrantedRead(_) => Verdict::Read,
            Rule::Autonomous(_) | Rule::Granted(_) => Verdict::Allowed,
            Rule::Unresolved(..) | Rule::Unreadable | Rule::Protected(..) | Rule::Uncovered(_) => {
                Verdict::Ask
            }
        }
    }
}

/// Tells where the ssh configuration sends a host. It is asked only when the answer can change a verdict.
pub trait Aliases {
    fn route(&self, host: &Host) -> Result<Route, String>;
}

/// No ssh configuration: every host is itself.
pub struct NoAliases;

impl Aliases for NoAliases {
    fn route(&self, host: &Host) -> Result<Route, String> {
        Ok(Route::direct(host))
    }
}

/// All that a verdict depends on besides the call.
#[derive(Clone, Copy)]
pub struct Grounds<'a> {
    pub layers: Layers<'a>,
    pub grants: &'a [Grant],
    pub aliases: &'a dyn Aliases,
    pub now: Timestamp,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Restriction {
    Denied,
    Protected,
    /// The user's own protected hosts do not switch off the user's own reads.
    ProtectedByPolicy,
}

impl<'a> Grounds<'a> {
    pub(crate) fn decide(self, call: &Call) -> Ruling<'_> {
        let restricted = |restriction, with_aliases| self.on_call(restriction, call, with_aliases);

        let (mut rules, read_grant) = (self.layers.read_rules(), self.read_grant(call));
        let mut access = call.access(rules);
        if read_grant.is_some() {
            (access, rules.profiles) = (Access::Read, &Profile::LOOKS);
        }
        let rule = if let Some(rule) = restricted(Restriction::Denied, true) {
            rule
        } else {
            match &access {
                Access::Unreadable(_) => Rule::Unreadable,
                Access::Read => match call.access(self.layers.policy_read_rules()) {
                    Access::Read => Rule::Read(self.read_layer(call)),
                    by_policy => match restricted(Restriction::ProtectedByPolicy, true) {
                        Some(rule) => {
                            access = by_policy;
                            rule
                        }
                        None => read_grant
                            .map_or(Rule::OwnRead, |it| Rule::GrantedRead(it.name.clone())),
                    },
                },
                Access::Write(_) => {
                    let permission = self.permission(&call.hosts);
                    let would_run = !matches!(permission, Rule::Uncovered(_));
                    restricted(Restriction::Protected, would_run).unwrap_or(permission)
                }
            }
        };
        let shows_files = access == Access::Read && call.shows_files(rules);
        Ruling { call, access, rule, shows_files }
    }

    /// The grant that makes a read of a call which the settings do not.
    fn read_grant(self, call: &Call) -> Option<&'a Grant> {
        let grants = || self.grants.iter().filter(|grant| grant.scope != Scope::Ssh);
        grants().next()?;
        let lack = call.lack(self.layers.read_rules()).filter(|lack| !lack.is_empty())?;
        let covering = |host| {
            let mut wide_enough = grants().filter(|grant| grant.scope >= Scope::supplying(&lack));
            wide_enough.find(|grant| grant.covers(host, self.layers, self.now))
        };
        call.hosts.iter().map(covering).collect::<Option<Vec<_>>>()?.pop()
    }

    /// The rule that protects a host which the call reaches, or says that we cannot tell.
    pub(crate) fn protection(self, call: &Call) -> Option<Rule> {
        self.on_call(Restriction::Protected, call, true)
    }

    fn on_call(self, restriction: Restriction, call: &Call, with_aliases: bool) -> Option<Rule> {
        let names: Vec<_> = call.host_names().collect();
        let mut hosts = Vec::new();
        if with_aliases {
            // A host's user and port go to ssh with it, as the configuration can match on them.
            let others =
                names.iter().filter(|name| call.hosts.iter().all(|it| it.name() != **name));
            hosts.extend(call.hosts.iter().cloned().chain(others.filter_map(|it| it.parse().ok())));
        }
        self.restricted(restriction, &names, &hosts, call.exception.as_ref())
    }

    /// Why a grant for this host would not work, if it would not.
    pub fn bars_grant(self, host: &Host, scope: Scope) -> Option<Rule> {
        let protected = match scope {
            Scope::Reads | Scope::Files => Restriction::ProtectedByPolicy,
            Scope::Ssh => Restriction::Protected,
        };
        [Restriction::Denied, protected].into_iter().find_map(|restriction| {
            self.restricted(restriction, &[host.name()], std::slice::from_ref(host), None)
        })
    }

    fn read_layer(self, call: &Call) -> Layer {
        let layers = self.layers;
        let by_profiles =
            ReadRules { profiles: layers.read_rules().profiles, ..ReadRules::default() };
        let with_paths = ReadRules { paths: layers.read_paths().value, ..by_profiles };
        let widening = [
            (ReadRules::default(), Layer::BuiltIn),
            (by_profiles, layers.read_profiles().layer),
            (with_paths, layers.read_paths().layer),
        ];
        let first = widening.into_iter().find(|(rules, _)| call.access(*rules) == Access::Read);
        first.map_or(layers.read_commands().layer, |(_, layer)| layer)
    }

    fn permission(self, hosts: &[Host]) -> Rule {
        let mut rule = None;
        let mut uncovered = Vec::new();
        for host in hosts {
            let mut of_writes = self.grants.iter().filter(|grant| grant.scope == Scope::Ssh);
            if let Some(layer) = self.layers.autonomous(host) {
                rule.get_or_insert(Rule::Autonomous(layer));
            } else if let Some(grant) = of_writes.find(|it| it.covers(host, self.layers, self.now))
            {
                rule = Some(Rule::Granted(grant.name.clone()));
            } else {
                uncovered.push(host.clone());
            }
        }
        rule.filter(|_| uncovered.is_empty()).unwrap_or(Rule::Uncovered(uncovered))
    }

    /// Matches the names as written, and then the real names and jump hosts of `aliases`.
    fn restricted(
        self,
        restriction: Restriction,
        names: &[&str],
        aliases: &[Host],
        exception: Option<&Exception>,
    ) -> Option<Rule> {
        let layers = self.layers;
        let counts =
            |layer: &Layer| layer.is_policy() || restriction != Restriction::ProtectedByPolicy;
        let rule = |name: &str, shown: String| {
            let holds = |layer: &Layer| !exception.is_some_and(|it| it.lifts(name, *layer));
            match restriction {
                Restriction::Denied => {
                    Some(Rule::Denied(shown, layers.denying(name).filter(holds)?))
                }
                _ => Some(Rule::Protected(
                    shown,
                    layers.protecting(name).filter(counts).filter(holds)?,
                )),
            }
        };
        // Without such a restriction, no alias can matter.
        match restriction {
            Restriction::Denied => layers.denied_hosts().next()?,
            _ => layers.protected_hosts().find(|pattern| counts(&pattern.layer))?,
        };
        if let Some(found) = names.iter().find_map(|name| rule(name, (*name).into())) {
            return Some(found);
        }
        let mut unresolved = None;
        for host in aliases {
            let (reached, problem) = self.reached(host);
            if let Some(found) = reached.into_iter().find_map(|(name, shown)| rule(&name, shown)) {
                return Some(found);
            }
            unresolved =
                unresolved.or(problem.map(|why| Rule::Unresolved(host.name().into(), why)));
        }
        unresolved
    }

    /// Every name that a connection to the host goes to or through, each with how to say so, and
    /// why there may be more.
    fn reached(self, host: &Host) -> (Vec<(String, String)>, Option<String>) {
        let (mut reached, mut problem) = (Vec::new(), None);
        let (mut hosts, mut next) = (vec![host.clone()], 0);
        let on_the_way =
            |name: &str| (name.to_owned(), format!("{name}, on the way to {},", host.name()));
        while let Some(hop) = hosts.get(next).cloned() {
            if next > MAX_HOPS {
                return (reached, Some("it has too many jump hosts".into()));
            }
            next += 1;
            let route = match self.aliases.route(&hop) {
                Ok(route) => route,
                Err(why) => {
                    problem = Some(why);
                    continue;
                }
            };
            reached.push(if hop == *host {
                (route.name.clone(), format!("{} ({})", host.name(), route.name))
            } else {
                on_the_way(&route.name)
            });
            let hops = route.hops(hop.name());
            reached.extend(hops.words.iter().map(|word| on_the_way(word)));
            for further in hops.hosts {
                reached.push(on_the_way(further.name()));
                if !hosts.contains(&further) {
                    hosts.push(further);
                }
            }
        }
        (reached, problem)
    }
}
