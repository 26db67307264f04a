//! Which hosts a list of restrictions covers, for asking about many hosts at once.

use std::collections::{BTreeSet, HashMap, HashSet};

use policy_schema::{HostPattern, Layers, Sourced};

const GLOB_SIGNS: [char; 6] = ['*', '?', '[', ']', '{', '}'];

/// The same answers as [`Layers::denying`], without a pass over every pattern for each host.
#[derive(Default)]
pub(crate) struct Coverage<'a> {
    /// Plain names, and the members of the groups that a pattern names.
    names: HashSet<String>,
    /// Globs, by the literal text with which they start and end.
    globs: HashMap<(String, String), Vec<&'a HostPattern>>,
    /// The lengths of those texts.
    lengths: BTreeSet<(usize, usize)>,
}

/// A restriction matches in any letter case, and with a trailing dot.
pub(crate) fn folded(name: &str) -> String {
    name.trim_end_matches('.').to_ascii_lowercase()
}

impl<'a> Coverage<'a> {
    pub(crate) fn of(
        layers: Layers<'a>,
        patterns: impl Iterator<Item = Sourced<&'a HostPattern>>,
    ) -> Self {
        let (mut coverage, mut written) = (Self::default(), HashSet::new());
        for Sourced { value: pattern, .. } in patterns {
            written.insert(folded(pattern.as_str()));
            coverage.add(pattern);
        }
        for (group, members) in layers.every_group() {
            if written.contains(&folded(group)) {
                coverage.names.extend(members.iter().map(|host| folded(host.name())));
            }
        }
        coverage
    }

    fn add(&mut self, pattern: &'a HostPattern) {
        let name = folded(pattern.name());
        if pattern.literal().is_some() {
            self.names.insert(name);
            return;
        }
        let start = name.split(GLOB_SIGNS).next().unwrap_or_default();
        let end = name.rsplit(GLOB_SIGNS).next().unwrap_or_default();
        self.lengths.insert((start.len(), end.len()));
        self.globs.entry((start.into(), end.into())).or_default().push(pattern);
    }

    pub(crate) fn covers(&self, name: &str) -> bool {
        let name = folded(name);
        let globs = |&(start, end): &(usize, usize)| {
            let ends =
                (name.get(..start)?.into(), name.get(name.len().checked_sub(end)?..)?.into());
            self.globs.get(&ends)
        };
        self.names.contains(&name)
            || self.lengths.iter().filter_map(globs).flatten().any(|glob| glob.matches(&name))
    }
}

#[cfg(test)]
mod tests {
    use policy_schema::{Settings, State};
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn it_covers_what_the_layers_deny(
            patterns in vec(r"(u@)?([abA]|\*|\?|\[ab\]|\{a,bb\}){1,3}\.?", 0..4),
            members in vec("[ab]{1,3}", 0..3),
            name in r"[abB]{1,3}\.?",
        ) {
            let text = format!("ssh_denied_hosts = {patterns:?}\nssh_host_groups.a = {members:?}");
            let settings = Settings::parse(text.as_bytes()).unwrap();
            let layers = Layers::new(&State::Unmanaged, &settings);
            let coverage = Coverage::of(layers, layers.denied_hosts());
            prop_assert_eq!(coverage.covers(&name), layers.denying(&name).is_some());
        }
    }
}
