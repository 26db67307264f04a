//! Small stand-ins for what a million records repeat or must be remembered by.

use std::{
    collections::HashMap,
    hash::{BuildHasher, Hash, RandomState},
    rc::Rc,
};

/// A record's id, hashed with a key that no sender knows. Among a million, two meet once in
/// 30 million runs.
pub(super) type Id = u64;

#[derive(Default)]
pub(super) struct Ids(RandomState);

impl Ids {
    pub(super) fn of(&self, id: &str) -> Id {
        self.0.hash_one(id)
    }
}

/// Keeps each value once, under a number.
#[derive(Default)]
pub(super) struct Numbered<T> {
    numbers: HashMap<Rc<T>, u32>,
    values: Vec<Rc<T>>,
}

impl<T: Eq + Hash> Numbered<T> {
    pub(super) fn number(&mut self, value: T) -> u32 {
        if let Some(number) = self.numbers.get(&value) {
            return *number;
        }
        let (number, value) = (self.values.len() as u32, Rc::new(value));
        self.values.push(Rc::clone(&value));
        self.numbers.insert(value, number);
        number
    }

    pub(super) fn get(&self, number: u32) -> Option<&T> {
        self.values.get(number as usize).map(Rc::as_ref)
    }
}
