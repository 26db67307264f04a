//! The narrow match of a permission: a host as written, a glob or a range of addresses.

use crate::{
    Host, HostError, address,
    host::{is_name_char, split},
    pattern::GLOB_CHARS,
};

/// No wildcard crosses one of these.
const BORDERS: [char; 3] = ['.', '@', ':'];

impl Host {
    /// An entry of a list or a group. Unlike a call's host, it may be a pattern.
    pub fn entry(text: String) -> Result<Self, HostError> {
        if !is_pattern(&text) {
            return text.try_into();
        }
        let (user, name, port) = split(text.trim());
        let is_port = |port: &str| port == "*" || port.parse::<u16>().is_ok_and(|it| it > 0);
        let range = address::range(name);
        if name.contains('/') && range.is_none() {
            return Err(HostError::Range(text));
        }
        if !(range.is_some() || is_glob(name))
            || !user.is_none_or(is_glob)
            || !port.is_none_or(is_port)
        {
            return Err(HostError::Pattern(text));
        }
        if !name.contains(char::is_alphanumeric) || range.is_some_and(|it| it.prefix_len() == 0) {
            return Err(HostError::Everything(text));
        }
        Ok(Self(text.trim().into()))
    }

    /// Whether this entry is a glob or a range.
    pub fn is_pattern(&self) -> bool {
        is_pattern(&self.0)
    }

    /// Whether this entry permits a host as a call writes it, with its user and port.
    pub fn covers(&self, host: &Self) -> bool {
        if self == host || !self.is_pattern() || host.is_pattern() {
            return self == host;
        }
        let ((user, _, port), (its_user, _, its_port)) = (split(&self.0), split(&host.0));
        let fits = |pattern: Option<&str>, text: Option<&str>| match (pattern, text) {
            (Some(pattern), Some(text)) => matches(pattern, text),
            _ => pattern == text,
        };
        fits(user, its_user) && fits(port, its_port) && self.covers_name(host.name())
    }

    /// As [`Self::covers`], but a user and a port count only where the entry gives them.
    pub(crate) fn covers_any_login(&self, host: &Self) -> bool {
        let ((user, name, port), (its_user, _, its_port)) = (split(&self.0), split(&host.0));
        let fits = |pattern: Option<&str>, text: Option<&str>| {
            pattern.is_none_or(|pattern| text.is_some_and(|text| matches(pattern, text)))
        };
        let is_named =
            crate::pattern::same_name(name, host.name()) || self.covers_name(host.name());
        is_named && fits(user, its_user) && fits(port, its_port)
    }

    fn covers_name(&self, name: &str) -> bool {
        let pattern = self.name();
        if let Some(range) = address::range(pattern) {
            return address::usual(name).is_some_and(|address| range.contains(&address));
        }
        // `10.9.*.*` means addresses and not 10.9.example.com, and `*0*` no address in one number.
        let means_addresses = pattern.contains(':') || !pattern.contains(char::is_alphabetic);
        let must_be_address = means_addresses || !address::spelt_by(name).is_empty();
        pattern == name
            || (matches(pattern, name) && (!must_be_address || address::usual(name).is_some()))
    }
}

/// The brackets of `[::1]:22` are no glob.
fn is_pattern(text: &str) -> bool {
    // A policy may list thousands of plain names, and this test of bytes is the fastest.
    if !text.bytes().any(|byte| matches!(byte, b'*' | b'?' | b'[' | b'{' | b'/')) {
        return false;
    }
    let (user, name, port) = match text.contains('[') {
        true => split(text.trim()),
        false => (None, text, None),
    };
    let has_wildcard = |part: &str| part.contains(GLOB_CHARS) || part.contains('/');
    user.into_iter().chain([name]).chain(port).any(has_wildcard)
}

fn is_glob(text: &str) -> bool {
    let is_valid = |part: &str| {
        let allowed =
            |c| is_name_char(c) || "*?[]{}".contains(c) || (c == ',' && part.contains('{'));
        part.chars().all(allowed) && fast_glob::validate(part).is_ok()
    };
    !text.is_empty() && !text.starts_with('-') && text.split(BORDERS).all(is_valid)
}

fn matches(pattern: &str, text: &str) -> bool {
    let mut parts = pattern.split(BORDERS).zip(text.split(BORDERS));
    pattern.matches(BORDERS).eq(text.matches(BORDERS))
        && parts.all(|(pattern, part)| pattern == part || fast_glob::glob_match(pattern, part))
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;
    use crate::HostPattern;

    fn covers(entry: &str, host: &str) -> bool {
        Host::entry(entry.into()).unwrap().covers(&host.parse().unwrap())
    }

    #[test]
    fn a_pattern_permits_no_more_than_it_shows() {
        for (entry, covered, others) in [
            ("lab-*", "lab-7", "lab-7.example.com root@lab-7 lab-7:22 lab-x@db1 LAB-7 lab-7."),
            ("*.lab.example.com", "a.lab.example.com", "a.b.lab.example.com lab.example.com"),
            ("*@localhost:*", "vagrant@localhost:2222", "localhost a@localhost a@localhost.x:22"),
            ("{web,db}[0-9]", "db7", "db77 app1"),
            ("10.9.*.*", "10.9.0.1", "10.9.example.com 10.9.0.010 10.9.0.0x1 10.9.0.256"),
            ("10.9.0.0/16", "10.9.3.4", "10.10.0.1 10.9.0.1.example.com 10.9.1 root@10.9.0.1"),
            ("*@10.9.0.0/16:*", "a@10.9.3.4:22", "10.9.3.4 a@10.8.0.1:22"),
            ("fd00:1::/32", "fd00:1::7", "fd00:2::7 FD00:1::7 fd00:1:0::7 fd00:1::7%eth0"),
            ("[fd00::/8]:22", "[fd00::7]:22", "fd00::7"),
            ("*a*", "lab", "0xa090001"),
            ("[::1]:22", "[::1]:22", "::1"),
        ] {
            assert!(covers(entry, covered), "{entry} {covered}");
            for other in others.split(' ') {
                assert!(!covers(entry, other), "{entry} {other}");
            }
        }
    }

    #[test]
    fn a_pattern_for_every_host_or_for_none_is_refused() {
        for text in ["*", " ** ", "*@*", "root@*:22", "*.*", "?*", "0.0.0.0/0", "::/0"] {
            assert_eq!(Host::entry(text.into()), Err(HostError::Everything(text.into())));
        }
        for text in ["10.9.1.0/16", "10.9.0.0/33", "010.9.0.0/16", "10.9/16", "web/1"] {
            assert_eq!(Host::entry(text.into()), Err(HostError::Range(text.into())));
        }
        for text in ["db[0-9", "a* b", "{a.b,c}", "!a*", "a*:x", "@a*"] {
            assert_eq!(Host::entry(text.into()), Err(HostError::Pattern(text.into())));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn another_spelling_gains_no_permission_and_escapes_no_restriction(
            [a, b, c, d] in any::<[u8; 4]>(),
            bits in 1u8..=32,
        ) {
            let address = Ipv4Addr::new(a, b, c, d);
            let (number, low) = (address.to_bits(), u16::from_be_bytes([c, d]));
            let range = ipnet::Ipv4Net::new(address, bits).unwrap().trunc();
            for entry in [range.to_string(), address.to_string(), format!("{a}.{b}.*.*")] {
                prop_assert!(covers(&entry, &address.to_string()));
                for name in [
                    number.to_string(),
                    format!("{number:#x}"),
                    format!("{a}.{b}.{low}"),
                    format!("0{a:o}.{b}.{c}.{d}"),
                    format!("0{a}.{b}.{c}.{d}"),
                    format!("{a}.{b}.{c}.0X{d:X}"),
                    format!("{address}."),
                    format!("::ffff:{address}"),
                    format!("0:0:0:0:0:FFFF:{:x}:{low:x}", number >> 16),
                ] {
                    prop_assert!(!covers(&entry, &name), "{entry} {name}");
                    let restriction: HostPattern = entry.parse().unwrap();
                    prop_assert!(restriction.matches(&name), "{entry} {name}");
                }
            }
        }
    }
}
