//! How a policy's restrictions meet git, whose connections the gate sees too.

use judge::gate::FORGES;
use policy_schema::{Host, HostPattern, Layer, Layers};

/// The git hosts, with each group replaced by its members.
pub(crate) fn hosts(layers: Layers<'_>) -> impl Iterator<Item = &Host> {
    layers.git_hosts().value.iter().flat_map(move |name| layers.members(name))
}

/// Whether the list of git hosts stands high enough to except git from this layer's restrictions.
pub(crate) fn is_excepted_from(layers: Layers<'_>, restricting: Layer) -> bool {
    layers.git_hosts().layer <= restricting
}

/// A well-known forge that a glob of this layer covers. A policy that excepts a host from the glob
/// has named the forges that it uses, and gets no answer.
pub(crate) fn overlooked_forge(
    layers: Layers<'_>,
    pattern: &HostPattern,
    layer: Layer,
) -> Option<&'static str> {
    if pattern.literal().is_some() {
        return None;
    }
    let forge = FORGES.iter().find(|forge| !forge.contains('*') && pattern.matches(forge))?;
    let has_exception =
        is_excepted_from(layers, layer) && hosts(layers).any(|host| pattern.matches(host.name()));
    (!has_exception).then_some(forge)
}
