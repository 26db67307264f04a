//! Entries of a restriction that may name a group which was renamed or never written.

use std::collections::HashSet;

use policy_schema::Policy;

use crate::{coverage::folded, tables::Table};

/// The policy's groups and their members, as a restriction matches them.
pub(super) struct KnownNames(HashSet<String>);

impl KnownNames {
    pub(super) fn of(policy: &Policy) -> Self {
        let mut names = HashSet::new();
        for (group, members) in Table::all(policy).flat_map(|it| &it.settings.ssh_host_groups) {
            names.insert(folded(group.as_str()));
            names.extend(members.iter().map(|member| folded(member.name())));
        }
        Self(names)
    }

    /// Whether a plain entry is no group, is in none, and does not look like a host either.
    pub(super) fn lacks(&self, name: &str) -> bool {
        !self.0.contains(&folded(name)) && !looks_like_a_host(name)
    }
}

/// Hosts have a domain, an address or a number. Inventories put underscores into groups' names.
fn looks_like_a_host(name: &str) -> bool {
    let is_numbered = name.contains(|c: char| c.is_ascii_digit()) && !name.contains('_');
    is_numbered || name.contains(['.', ':']) || name.eq_ignore_ascii_case("localhost")
}
