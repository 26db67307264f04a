//! Whether one entry covers all the hosts of another. In doubt it does not.

use std::net::IpAddr;

use ipnet::IpNet;
use policy_schema::{Host, HostPattern};

use super::folded;

pub(super) const GLOB_SIGNS: [char; 6] = ['*', '?', '[', ']', '{', '}'];

/// A letter that stands for whatever a wildcard matches. Only a `*` can match it in turn.
const ANYTHING: &str = "\u{1c2}";

/// From this length on, an IPv6 range also restricts the IPv4 addresses that it holds.
pub(super) const MAPPED_BITS: u8 = 96;

pub(crate) fn range(name: &str) -> Option<IpNet> {
    name.contains('/').then(|| name.parse().ok())?
}

/// Whether a name may be an address in another than its usual spelling, such as `10.1`.
pub(super) fn is_odd_address(name: &str) -> bool {
    let is_number = name.starts_with(|c: char| c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_hexdigit() || ".xX+".contains(c));
    let is_usual = |address: IpAddr| address.to_canonical().to_string() == name;
    (is_number || name.contains(':')) && !name.parse().is_ok_and(is_usual)
}

/// For two restrictions, each without its user and port.
pub(super) fn restricts(wide: &str, narrow: &str) -> bool {
    let matches = |name: &str| wide.parse().is_ok_and(|wide: HostPattern| wide.matches(name));
    if folded(wide) == folded(narrow) {
        true
    } else if let Some(narrow) = range(narrow) {
        let maps = |range: IpNet| range.prefix_len() >= MAPPED_BITS;
        range(wide).is_some_and(|wide| wide.contains(&narrow) && maps(wide) == maps(narrow))
    } else if narrow.contains(GLOB_SIGNS) {
        // A wildcard may stand for dots too, so only a first label without one is the same in all
        // of a glob's hosts. After a number, the rest may make an address, which has no label.
        let label = narrow.split('.').next().unwrap_or_default();
        let is_fixed = !label.contains(GLOB_SIGNS) && !is_odd_address(label);
        (is_fixed && matches(label))
            || (has_only_stars(wide)
                && fast_glob::glob_match(folded(wide), folded(&sample(narrow))))
    } else {
        !is_odd_address(narrow) && matches(narrow)
    }
}

/// For two permissions.
pub(super) fn permits(wide: &Host, narrow: &Host) -> bool {
    if wide == narrow || !narrow.is_pattern() {
        return wide.covers(narrow);
    }
    // Any port is covered only by any port, and then one stands for all.
    let text = match narrow.as_str().strip_suffix(":*") {
        Some(rest) if wide.as_str().ends_with(":*") => format!("{rest}:22"),
        Some(_) => return false,
        None => narrow.to_string(),
    };
    let covers = |text: &str| sample(text).parse().is_ok_and(|host| wide.covers(&host));
    match range(narrow.name()) {
        _ if !has_only_stars(wide.as_str()) => false,
        Some(addresses) => {
            let ends = [addresses.network(), addresses.broadcast()];
            range(wide.name()).is_some()
                && ends.iter().all(|end| covers(&text.replace(narrow.name(), &end.to_string())))
        }
        None => covers(&text),
    }
}

fn has_only_stars(pattern: &str) -> bool {
    !pattern.contains(['?', '[', '{']) && !pattern.contains(ANYTHING)
}

/// The glob with [`ANYTHING`] in the place of each wildcard, class and choice.
fn sample(glob: &str) -> String {
    let (mut sample, mut depth) = (String::new(), 0_usize);
    for c in glob.chars() {
        match c {
            '[' | '{' => depth += 1,
            ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        match depth {
            0 if GLOB_SIGNS.contains(&c) => sample.push_str(ANYTHING),
            0 => sample.push(c),
            _ => {}
        }
    }
    sample
}
