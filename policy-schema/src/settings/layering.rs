//! The kinds of layering that a row of the table can name. `layers/combining.rs` applies them to a
//! machine's layers.

use std::collections::{BTreeMap, BTreeSet};

use toml::Value;

use super::{
    GrantHours,
    form::{Effective, Form, Item, ItemForm},
    key::Key,
};
use crate::{GroupName, Host, Sourced};

/// What follows from a setting's layering for one layer, whose field has the type `F`.
pub(super) trait Layering<F> {
    fn form(&self) -> Form;

    /// Whether the items of every layer count, so that setting it can only restrict.
    fn adds_up(&self) -> bool {
        false
    }

    /// The field for a file that does not parse, given what could be made out under its key.
    fn salvage(&self, found: Option<&Value>) -> F;

    /// Adds what `from` restricts.
    fn tighten(&self, to: &mut F, from: F);
}

/// The highest layer that sets the key decides alone. A policy that enforces the key *pins* it:
/// the user's layer no longer counts.
pub(crate) struct FirstWins<T> {
    /// The value when no layer sets one.
    pub built_in: T,
    /// The strictest value, which stands in when the policy fails or the user's file is broken.
    pub failsafe: T,
    pub fails: Fails,
    pub pinned_with: PinnedWith,
}

/// Other keys that pin a setting too when they are enforced.
pub(crate) enum PinnedWith {
    Nothing,
    Any(&'static [Key]),
    /// A policy that gives the setting a default leaves it to the user all the same.
    UnlessDefault(Key),
}

/// The states of the policy in which a setting takes its failsafe value.
pub(crate) enum Fails {
    ExpiredOrBroken,
    Broken,
}

impl<T: Item> FirstWins<&'static [T]> {
    /// A list whose items let more run, so that it starts empty and fails to empty.
    pub(crate) fn permissions(pinned_with: PinnedWith) -> Self {
        Self { built_in: &[], failsafe: &[], fails: Fails::ExpiredOrBroken, pinned_with }
    }
}

/// A value that is not a list.
pub(crate) trait Single: Copy + Ord + 'static {
    fn form(failsafe: Self) -> Form;
    fn effective(found: Sourced<Self>) -> Effective<'static>;
}

impl Single for bool {
    fn form(failsafe: Self) -> Form {
        Form::Switch { strict: failsafe }
    }

    fn effective(found: Sourced<Self>) -> Effective<'static> {
        Effective::Switch(found)
    }
}

impl Single for GrantHours {
    fn form(_: Self) -> Form {
        Form::Hours
    }

    fn effective(found: Sourced<Self>) -> Effective<'static> {
        Effective::Hours(found)
    }
}

impl<T: Single> Layering<Option<T>> for FirstWins<T> {
    fn form(&self) -> Form {
        T::form(self.failsafe)
    }

    fn salvage(&self, _: Option<&Value>) -> Option<T> {
        Some(self.failsafe)
    }

    fn tighten(&self, _: &mut Option<T>, _: Option<T>) {}
}

impl<T: Item> Layering<Option<Vec<T>>> for FirstWins<&'static [T]> {
    fn form(&self) -> Form {
        Form::List(ItemForm::of::<T>())
    }

    fn salvage(&self, _: Option<&Value>) -> Option<Vec<T>> {
        Some(self.failsafe.to_vec())
    }

    fn tighten(&self, _: &mut Option<Vec<T>>, _: Option<Vec<T>>) {}
}

/// A restriction: the items of every layer count, whatever the state of the policy.
pub(crate) struct AddsUp;

impl<T: Item> Layering<Vec<T>> for AddsUp {
    fn form(&self) -> Form {
        Form::List(ItemForm::of::<T>())
    }

    fn adds_up(&self) -> bool {
        true
    }

    fn salvage(&self, found: Option<&Value>) -> Vec<T> {
        found.map(valid_items).unwrap_or_default()
    }

    fn tighten(&self, to: &mut Vec<T>, from: Vec<T>) {
        unite(to, from);
    }
}

/// Every layer can add groups, and of two with one name the policy's counts. Groups survive
/// wherever restrictions do, because a restriction may name one.
pub(crate) struct PolicyWins;

pub(crate) type Groups = BTreeMap<GroupName, Vec<Host>>;

impl Layering<Groups> for PolicyWins {
    fn form(&self) -> Form {
        Form::Groups(ItemForm::of::<Host>())
    }

    fn salvage(&self, found: Option<&Value>) -> Groups {
        let mut groups = Groups::new();
        for (name, members) in found.and_then(Value::as_table).into_iter().flatten() {
            if let Ok(name) = GroupName::try_from(name.clone()) {
                groups.insert(name, valid_items(members));
            }
        }
        groups
    }

    fn tighten(&self, to: &mut Groups, from: Groups) {
        for (name, members) in from {
            unite(to.entry(name).or_default(), members);
        }
    }
}

/// A limit on users, which only a policy can set. Its highest table that sets the key decides, and
/// a policy that fails keeps it.
pub(crate) struct PolicyOnly;

impl Layering<Option<bool>> for PolicyOnly {
    fn form(&self) -> Form {
        Form::Switch { strict: true }
    }

    fn salvage(&self, _: Option<&Value>) -> Option<bool> {
        None
    }

    fn tighten(&self, to: &mut Option<bool>, from: Option<bool>) {
        *to = from.filter(|is_on| *is_on).or(*to);
    }
}

impl Layering<Option<Vec<Host>>> for PolicyOnly {
    fn form(&self) -> Form {
        Form::List(ItemForm::of::<Host>())
    }

    fn salvage(&self, _: Option<&Value>) -> Option<Vec<Host>> {
        None
    }

    // A policy that fails leaves no host autonomous.
    fn tighten(&self, _: &mut Option<Vec<Host>>, _: Option<Vec<Host>>) {}
}

/// The items that parse, of a list or of a lone string that was meant as one.
fn valid_items<T: Item>(list: &Value) -> Vec<T> {
    let items = list.as_array().map_or(std::slice::from_ref(list), Vec::as_slice);
    items.iter().filter_map(|item| T::parse(item.as_str()?.to_owned()).ok()).collect()
}

fn unite<T: Ord>(list: &mut Vec<T>, more: Vec<T>) {
    let united: BTreeSet<_> = list.drain(..).chain(more).collect();
    list.extend(united);
}
