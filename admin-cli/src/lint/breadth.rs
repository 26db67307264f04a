//! Patterns among permissions that cover far more than one company's machines of a kind.

use ipnet::IpNet;
use policy_schema::Host;

use crate::coverage::range;

/// Anyone can have a name directly below these.
const PUBLIC_ENDINGS: [&str; 7] = ["com", "net", "org", "io", "dev", "cloud", "de"];

/// Why an entry is too broad, if it is.
pub(super) fn too_broad(entry: &Host) -> Option<&'static str> {
    let name = entry.name();
    let parts: Vec<_> = name.split('.').collect();
    let is_address = parts.len() == 4 && !name.contains(char::is_alphabetic);
    let stars = parts.iter().filter(|part| **part == "*").count();
    match (range(name), parts.as_slice()) {
        (Some(IpNet::V4(range)), _) if range.prefix_len() < 16 => Some("is wider than a /16"),
        (Some(IpNet::V6(range)), _) if range.prefix_len() < 48 => Some("is wider than a /48"),
        _ if !name.contains('*') => None,
        _ if is_address && stars > 2 => Some("is wider than a /16"),
        (_, [.., domain, ending]) if domain.contains('*') && PUBLIC_ENDINGS.contains(ending) => {
            Some("covers domains that anyone can register")
        }
        _ if name.matches(char::is_alphanumeric).count() < 2 => Some("fixes only one letter"),
        _ => None,
    }
}
