//! FNV-1a: a checksum that stays the same across releases, and can be continued from its value.

pub(super) const EMPTY: u64 = 0xcbf2_9ce4_8422_2325;

pub(super) fn extend(digest: u64, bytes: &[u8]) -> u64 {
    bytes.iter().fold(digest, |sum, &byte| (sum ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}
