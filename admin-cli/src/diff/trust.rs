//! What changes between two trust files. It is looser when a machine takes a policy that it refused.

use policy_schema::{Signer, Trust};

use super::difference::{Difference, Differences};

pub(super) fn between(old: &Trust, new: &Trust) -> Vec<Difference> {
    let (both, mut changes) = ([old, new], Differences::default());
    changes.value("organization", both.map(|it| Some(&it.organization)), true);
    changes.value("name", both.map(|it| it.name.as_ref()), old.name.is_some());
    changes.items(true, "keys: added", only_in(new, old));
    changes.items(false, "keys: removed", only_in(old, new));
    changes.value("threshold", both.map(|it| Some(it.threshold)), new.threshold < old.threshold);
    let is_lower = new.min_serial < old.min_serial;
    changes.value("min_serial", both.map(|it| Some(it.min_serial)), is_lower);
    changes.0
}

/// Machines tell which of two trust files is the newer by `min_serial`.
pub(crate) fn fault(old: &Trust, new: &Trust) -> Option<String> {
    let keys_change = only_in(new, old).chain(only_in(old, new)).next().is_some();
    let signers_change = keys_change || old.threshold != new.threshold;
    (signers_change && new.min_serial <= old.min_serial).then(|| {
        "The keys or the threshold change and `min_serial` does not rise, so an old bundle can \
         undo that: make the change with `maisecrets-admin keys`"
            .into()
    })
}

fn only_in<'a>(one: &'a Trust, other: &'a Trust) -> impl Iterator<Item = &'a Signer> {
    one.keys.iter().filter(|key| !other.keys.contains(key))
}
