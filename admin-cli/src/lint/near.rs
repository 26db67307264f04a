//! Names that are one slip of the hand away from a group's.

use std::collections::{HashMap, HashSet};

use policy_schema::Host;

/// A longer name is not compared, and a shorter one is near too many others.
const LENGTHS: std::ops::RangeInclusive<usize> = 3..=64;

/// Two names are near when leaving out at most one letter of each makes them equal.
pub(super) struct NearGroups<'a> {
    by_variant: HashMap<String, &'a str>,
    /// The groups, and the hosts in them, which are surely meant as they are written.
    known: HashSet<&'a str>,
}

impl<'a> NearGroups<'a> {
    pub(super) fn of(groups: impl Iterator<Item = (&'a str, &'a [Host])>) -> Self {
        let (mut by_variant, mut known) = (HashMap::new(), HashSet::new());
        for (group, members) in groups {
            by_variant.extend(variants(group).into_iter().map(|variant| (variant, group)));
            known.insert(group);
            known.extend(members.iter().map(Host::as_str));
        }
        Self { by_variant, known }
    }

    /// The group that this name was likely meant to be.
    pub(super) fn meant(&self, name: &str) -> Option<&'a str> {
        if self.by_variant.is_empty() || self.known.contains(name) {
            return None;
        }
        // `web1` beside a group `web` is a host.
        let letters = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
        let mut near =
            variants(name).into_iter().filter_map(|it| self.by_variant.get(&it).copied());
        near.find(|group| letters(group) != letters(name))
    }
}

fn variants(name: &str) -> Vec<String> {
    if !LENGTHS.contains(&name.len()) {
        return Vec::new();
    }
    let name = name.to_ascii_lowercase();
    let mut variants = vec![name.clone()];
    for (at, _) in name.char_indices() {
        let mut shorter = name.clone();
        shorter.remove(at);
        variants.push(shorter);
    }
    variants
}
