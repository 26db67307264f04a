//! How a policy's restrictions meet git, whose connections the gate sees too.

use judge::ssh::FORGES;
use policy_schema::{HostPattern, Layer, Layers};

use crate::{coverage::folded, tables::Table};

/// A well-known forge that a glob or a name without a domain covers. A policy that excepts a host
/// from it has named the forges that it uses, and gets no answer.
pub(crate) fn overlooked_forge(
    top_level: Layers<'_>,
    pattern: &HostPattern,
    table: Table<'_>,
) -> Option<&'static str> {
    if pattern.literal().is_some_and(|name| folded(name).contains('.')) {
        return None;
    }
    let forge = FORGES.iter().find(|forge| !forge.contains('*') && pattern.matches(forge))?;
    let own = table.section.and_then(|(_, section)| {
        let defaults = section.defaults.ssh_git_hosts.as_deref();
        section
            .enforced
            .ssh_git_hosts
            .as_deref()
            .or(defaults.filter(|_| table.layer == Layer::Defaults))
    });
    // A list excepts git from the restrictions of its own layer and below.
    let shared = Some(top_level.git_hosts()).filter(|list| list.layer <= table.layer);
    let names = own.or(shared.map(|list| list.value)).unwrap_or_default();
    let mut excepted = names.iter().flat_map(|name| top_level.members(name));
    (top_level.gate().value && !excepted.any(|host| pattern.matches(host.name()))).then_some(forge)
}
