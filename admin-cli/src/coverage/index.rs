//! Finds the few entries that may cover a name, without a pass over all of them.

use std::{
    collections::{BTreeSet, HashMap},
    net::IpAddr,
};

use ipnet::IpNet;

use super::{
    folded,
    inclusion::{GLOB_SIGNS, MAPPED_BITS, is_odd_address, range},
};

pub(super) struct Index<T> {
    names: HashMap<String, Vec<T>>,
    /// By the literal text with which they start, and then by that with which they end.
    globs: HashMap<String, HashMap<String, Vec<T>>>,
    /// The lengths of those texts.
    lengths: BTreeSet<(usize, usize)>,
    ranges: HashMap<IpNet, Vec<T>>,
    /// The prefix lengths of those ranges.
    bits: BTreeSet<u8>,
    /// Addresses and ranges that also cover other spellings than their own.
    odd: Vec<T>,
}

impl<T> Default for Index<T> {
    fn default() -> Self {
        Self {
            names: HashMap::new(),
            globs: HashMap::new(),
            lengths: BTreeSet::new(),
            ranges: HashMap::new(),
            bits: BTreeSet::new(),
            odd: Vec::new(),
        }
    }
}

impl<T> Index<T> {
    /// Files a value under a name, glob or range.
    pub(super) fn add(&mut self, name: &str, value: T) {
        let name = folded(name);
        let list = if name.contains(GLOB_SIGNS) {
            let start = name.split(GLOB_SIGNS).next().unwrap_or_default();
            let end = name.rsplit(GLOB_SIGNS).next().unwrap_or_default();
            self.lengths.insert((start.len(), end.len()));
            self.globs.entry(start.into()).or_default().entry(end.into()).or_default()
        } else if let Some(range) = range(&name).filter(|range| !holds_ipv4(range)) {
            self.bits.insert(range.prefix_len());
            self.ranges.entry(range).or_default()
        } else if is_odd_address(&name) {
            &mut self.odd
        } else {
            self.names.entry(name).or_default()
        };
        list.push(value);
    }

    /// Whether the test holds for one of the values that may cover this name, glob or range.
    pub(super) fn any(&self, name: &str, test: impl Fn(&T) -> bool) -> bool {
        let name = folded(name);
        let by_first_label =
            name.split_once('.').is_some_and(|(label, _)| self.under(label, &test));
        by_first_label || self.under(&name, &test) || self.odd.iter().any(test)
    }

    /// The same for the values that are filed under what fits this whole text.
    fn under(&self, name: &str, test: impl Fn(&T) -> bool) -> bool {
        let globs = self.lengths.iter().filter_map(|&(start, end)| {
            self.globs.get(name.get(..start)?)?.get(name.get(name.len().checked_sub(end)?..)?)
        });
        let address = name.split('/').next().and_then(|start| start.parse::<IpAddr>().ok());
        let ranges = (self.bits.iter())
            .filter_map(|&bits| self.ranges.get(&IpNet::new(address?, bits).ok()?.trunc()));
        let lists = self.names.get(name).into_iter().chain(globs).chain(ranges);
        lists.flatten().any(test)
    }
}

fn holds_ipv4(range: &IpNet) -> bool {
    range.prefix_len() >= MAPPED_BITS && range.network().to_string().starts_with("::")
}
