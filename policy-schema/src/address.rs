//! The addresses that a name may spell. DNS is never asked.

use std::net::{IpAddr, Ipv4Addr};

use ipnet::IpNet;

/// The address, if the name is its one usual spelling. Only that can gain a permission.
pub(crate) fn usual(name: &str) -> Option<IpAddr> {
    let address: IpAddr = name.parse().ok()?;
    (address.to_string() == name && address.to_canonical() == address).then_some(address)
}

/// Every address that some system would take the name for, so that none escapes a restriction.
pub(crate) fn spelt_by(name: &str) -> Vec<IpAddr> {
    if name.contains(':') {
        let without_zone = name.split('%').next().unwrap_or(name);
        return without_zone.parse().iter().map(IpAddr::to_canonical).collect();
    }
    if !name.starts_with(|c: char| c.is_ascii_digit()) {
        return Vec::new();
    }
    // Linux reads a leading zero as octal, and macOS as decimal.
    let mut all: Vec<_> = [8, 10].into_iter().filter_map(|radix| as_in_c(name, radix)).collect();
    all.dedup();
    all
}

/// One to four numbers, of which the last fills all the bytes that are left: `10.1` is 10.0.0.1.
fn as_in_c(name: &str, radix_after_zero: u32) -> Option<IpAddr> {
    let number = |text: &str| match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        Some(hex) => u32::from_str_radix(hex, 16).ok(),
        None if text.starts_with('0') => u32::from_str_radix(text, radix_after_zero).ok(),
        None => text.parse().ok(),
    };
    let numbers: Vec<_> =
        name.trim_end_matches('.').split('.').map(number).collect::<Option<_>>()?;
    let (last, first) = numbers.split_last().filter(|_| numbers.len() <= 4)?;
    let mut bytes = last.to_be_bytes();
    for (byte, number) in bytes.iter_mut().zip(first) {
        *byte = u8::try_from(*number).ok().filter(|_| *byte == 0)?;
    }
    Some(Ipv4Addr::from(bytes).into())
}

/// A range such as `10.9.0.0/16`, written with its first address.
pub(crate) fn range(text: &str) -> Option<IpNet> {
    let (start, _) = text.split_once('/')?;
    let range: IpNet = text.parse().ok()?;
    // The standard parser refuses leading zeros, on which systems disagree.
    (start.parse() == Ok(range.network())).then_some(range)
}

/// An IPv4 address is also in a range that holds its IPv6 form.
pub(crate) fn is_in(address: IpAddr, range: IpNet) -> bool {
    let mapped = match address {
        IpAddr::V4(address) if range.prefix_len() >= 96 => address.to_ipv6_mapped().into(),
        _ => address,
    };
    range.contains(&address) || range.contains(&mapped)
}
