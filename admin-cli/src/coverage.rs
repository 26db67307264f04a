//! What lists of hosts and patterns cover, for asking about many entries at once.
//!
//! The answers about a plain host are those of [`policy_schema::Layers`]. About a pattern or an
//! oddly spelt address they err on one side only: what counts as covered surely is.

mod inclusion;
mod index;

use std::collections::HashSet;

use policy_schema::{Host, HostPattern, Settings};

pub(crate) use inclusion::range;
use index::Index;

/// A restriction matches in any letter case, and with a trailing dot.
pub(crate) fn folded(name: &str) -> String {
    name.trim_end_matches('.').to_ascii_lowercase()
}

/// The members of some tables' groups, each with its group's folded name.
pub(crate) struct Members<'a>(Index<(&'a str, String)>);

impl<'a> Members<'a> {
    pub(crate) fn of(groups: impl IntoIterator<Item = (&'a str, &'a [Host])>) -> Self {
        let mut index = Index::default();
        for (group, members) in groups {
            for member in members {
                index.add(member.name(), (member.name(), folded(group)));
            }
        }
        Self(index)
    }

    pub(crate) fn of_tables(tables: [&'a Settings; 2]) -> Self {
        let groups = tables.into_iter().flat_map(|table| &table.ssh_host_groups);
        Self::of(groups.map(|(name, members)| (name.as_str(), members.as_slice())))
    }
}

/// A list of restrictions.
pub(crate) struct Restricted<'a> {
    patterns: Index<&'a str>,
    /// The entries as the groups that they may name.
    groups: HashSet<String>,
}

impl<'a> Restricted<'a> {
    pub(crate) fn of(patterns: impl IntoIterator<Item = &'a HostPattern>) -> Self {
        let mut all = Self { patterns: Index::default(), groups: HashSet::new() };
        for pattern in patterns {
            all.patterns.add(pattern.name(), pattern.name());
            all.groups.insert(folded(pattern.as_str()));
        }
        all
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    /// Whether it covers every host that a name, glob or range stands for.
    pub(crate) fn covers(&self, name: &str, members: &[&Members<'_>]) -> bool {
        let is_member = |(wide, group): &(&str, String)| {
            self.groups.contains(group) && inclusion::restricts(wide, name)
        };
        !self.is_empty()
            && (self.patterns.any(name, |wide| inclusion::restricts(wide, name))
                || members.iter().any(|members| members.0.any(name, is_member)))
    }
}

/// A list of permissions, with its groups written out.
pub(crate) struct Permitted<'a>(Index<&'a Host>);

impl<'a> Permitted<'a> {
    pub(crate) fn of(entries: impl IntoIterator<Item = &'a Host>) -> Self {
        let mut index = Index::default();
        for entry in entries {
            index.add(entry.name(), entry);
        }
        Self(index)
    }

    /// Whether it permits every host that the entry does.
    pub(crate) fn covers(&self, entry: &Host) -> bool {
        self.0.any(entry.name(), |wide| inclusion::permits(wide, entry))
    }
}

#[cfg(test)]
mod tests {
    use policy_schema::{Layers, State};
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;

    const ENTRY: &str = r"(u@)?(a([abA.]|\*|\?|\[ab\]|\{a,bb\}){0,2}|\*[ab](\.b)?|10\.0\.0\.(0/8|0/31|1|\*)|10\.1\*?|::ffff:10\.0\.0\.0/104|::/8|0:0::1|::1)";
    const NAME: &str = r"[abB]{1,3}\.?|[ab]{1,2}(\.[ab]){1,2}|10\.0\.0\.[12]|10\.1|012\.0\.0\.1|::ffff:10\.0\.0\.1|::1|0::1";

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn it_agrees_with_the_layers_and_never_overstates(
            patterns in vec(ENTRY, 0..4),
            members in vec(ENTRY, 0..3),
            narrow in ENTRY,
            names in vec(NAME, 8),
        ) {
            let text = format!("ssh_denied_hosts = {patterns:?}\nssh_host_groups.a = {members:?}");
            let settings = Settings::parse(text.as_bytes()).unwrap();
            let layers = Layers::new(&State::Unmanaged, &settings);
            let (denied, groups) = (Restricted::of(&settings.ssh_denied_hosts), Members::of(layers.every_group()));
            let entries: Vec<_> = settings.ssh_host_groups.values().flatten().collect();
            let permitted = Permitted::of(entries.iter().copied());
            let (pattern, entry) = (narrow.parse::<HostPattern>().unwrap(), Host::entry(narrow).unwrap());
            for name in names {
                let host: Host = name.parse().unwrap();
                let is_denied = layers.denying(&name).is_some();
                let is_permitted = entries.iter().any(|entry| entry.covers(&host));
                prop_assert!(is_denied || !denied.covers(&name, &[&groups]), "{name}");
                if name.starts_with(['a', 'b']) || name.starts_with("10.0") {
                    prop_assert_eq!(denied.covers(&name, &[&groups]), is_denied, "{}", name);
                }
                prop_assert_eq!(permitted.covers(&host), is_permitted, "{}", name);
                prop_assert!(is_denied || !(pattern.matches(&name) && denied.covers(pattern.name(), &[&groups])), "{name}");
                prop_assert!(is_permitted || !(entry.covers(&host) && permitted.covers(&entry)), "{name}");
            }
        }
    }
}
