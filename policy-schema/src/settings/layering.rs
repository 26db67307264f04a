//! The ways in which the layers of a setting combine.

use std::{
    collections::{BTreeMap, BTreeSet},
    vec,
};

use toml::Value;

use super::{
    GrantHours, Key, Settings,
    form::{Effective, Form, Item, ItemForm},
};
use crate::{GroupName, Host, Layer, Layers, Origin, Sourced, State};

/// Picks one setting's field from a layer.
type Field<F> = fn(&Settings) -> &F;

/// How a setting whose field has the type `F` behaves across layers.
pub(super) trait Layering<F> {
    type Combined<'a>;

    fn form(&self) -> Form;

    /// The value that counts.
    fn combine<'a>(&self, layers: Layers<'a>, key: Key, field: Field<F>) -> Self::Combined<'a>;

    /// The same value, without its own type.
    fn effective<'a>(&self, layers: Layers<'a>, key: Key, field: Field<F>) -> Effective<'a>;

    /// The layer that keeps the user from setting the key, if one does.
    fn pinned(&self, layers: Layers<'_>, key: Key) -> Option<Layer>;

    /// The field for a file that does not parse, given what could be made out under its key.
    fn salvage(&self, found: Option<&Value>) -> F;

    /// Adds what `from` restricts.
    fn tighten(&self, to: &mut F, from: F);
}

/// The highest layer that sets the key decides alone. A policy that enforces the key *pins* it:
/// the user's layer no longer counts.
pub(super) struct FirstWins<T> {
    /// The value when no layer sets one.
    pub built_in: T,
    /// The strictest value, which stands in when the policy fails or the user's file is broken.
    pub failsafe: T,
    pub fails: Fails,
    pub pinned_with: PinnedWith,
}

/// Other keys that pin a setting too when they are enforced.
pub(super) enum PinnedWith {
    Nothing,
    Any(&'static [Key]),
    /// A policy that gives the setting a default leaves it to the user all the same.
    UnlessDefault(Key),
}

/// The states of the policy in which a setting takes its failsafe value.
pub(super) enum Fails {
    ExpiredOrBroken,
    Broken,
}

impl<T: Item> FirstWins<&'static [T]> {
    /// A list whose items let more run, so that it starts empty and fails to empty.
    pub(super) fn permissions(pinned_with: PinnedWith) -> Self {
        Self { built_in: &[], failsafe: &[], fails: Fails::ExpiredOrBroken, pinned_with }
    }
}

impl<T: Copy + Ord> FirstWins<T> {
    fn pin(&self, layers: Layers<'_>, key: Key) -> Option<Layer> {
        let has_failed = match self.fails {
            Fails::ExpiredOrBroken => layers.has_failed(),
            Fails::Broken => matches!(layers.state(), State::Broken { .. }),
        };
        if has_failed {
            return Some(Layer::Failsafe);
        }
        let sets = |layer, key| {
            layers.stack().any(|(origin, settings)| origin.layer == layer && settings.sets(key))
        };
        let with_another = match self.pinned_with {
            PinnedWith::Nothing => false,
            PinnedWith::Any(others) => others.iter().any(|&other| sets(Layer::Enforced, other)),
            PinnedWith::UnlessDefault(other) => {
                sets(Layer::Enforced, other) && !sets(Layer::Defaults, key)
            }
        };
        (sets(Layer::Enforced, key) || with_another).then_some(Layer::Enforced)
    }

    fn first<'a>(
        &self,
        layers: Layers<'a>,
        key: Key,
        value_in: impl Fn(&'a Settings) -> Option<T>,
    ) -> Sourced<T> {
        let pinned = self.pin(layers, key);
        if pinned == Some(Layer::Failsafe) {
            return Origin::from(Layer::Failsafe).of(self.failsafe);
        }
        let values = layers.stack().filter_map(|(origin, settings)| {
            let counts = pinned.is_none() || origin.layer.is_policy();
            let layer = pinned.unwrap_or(origin.layer);
            Some(Origin { layer, ..origin }.of(value_in(settings).filter(|_| counts)?))
        });
        let built_in = Origin::from(pinned.unwrap_or(Layer::BuiltIn)).of(self.built_in);
        let mut values = values.chain([built_in]);
        let first = values.next().unwrap_or(built_in);
        if first.section.is_none() || !layers.has_failed() {
            return first;
        }
        // Only the life of a grant outlasts an expiry, and then a section can only shorten it.
        let of_top_level = values.find(|it| it.section.is_none()).unwrap_or(built_in);
        if first.value < of_top_level.value { first } else { of_top_level }
    }
}

/// A value that is not a list.
trait Single: Copy + Ord + 'static {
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
    type Combined<'a> = Sourced<T>;

    fn form(&self) -> Form {
        T::form(self.failsafe)
    }

    fn combine<'a>(
        &self,
        layers: Layers<'a>,
        key: Key,
        field: Field<Option<T>>,
    ) -> Self::Combined<'a> {
        self.first(layers, key, |settings| *field(settings))
    }

    fn effective<'a>(
        &self,
        layers: Layers<'a>,
        key: Key,
        field: Field<Option<T>>,
    ) -> Effective<'a> {
        T::effective(self.combine(layers, key, field))
    }

    fn pinned(&self, layers: Layers<'_>, key: Key) -> Option<Layer> {
        self.pin(layers, key)
    }

    fn salvage(&self, _: Option<&Value>) -> Option<T> {
        Some(self.failsafe)
    }

    fn tighten(&self, _: &mut Option<T>, _: Option<T>) {}
}

impl<T: Item> Layering<Option<Vec<T>>> for FirstWins<&'static [T]> {
    type Combined<'a> = Sourced<&'a [T]>;

    fn form(&self) -> Form {
        Form::List(ItemForm::of::<T>())
    }

    fn combine<'a>(
        &self,
        layers: Layers<'a>,
        key: Key,
        field: Field<Option<Vec<T>>>,
    ) -> Self::Combined<'a> {
        FirstWins::<&'a [T]>::first(self, layers, key, |settings| field(settings).as_deref())
    }

    fn effective<'a>(
        &self,
        layers: Layers<'a>,
        key: Key,
        field: Field<Option<Vec<T>>>,
    ) -> Effective<'a> {
        as_texts(self.combine(layers, key, field))
    }

    fn pinned(&self, layers: Layers<'_>, key: Key) -> Option<Layer> {
        self.pin(layers, key)
    }

    fn salvage(&self, _: Option<&Value>) -> Option<Vec<T>> {
        Some(self.failsafe.to_vec())
    }

    fn tighten(&self, _: &mut Option<Vec<T>>, _: Option<Vec<T>>) {}
}

/// A restriction: the items of every layer count, whatever the state of the policy.
pub(super) struct AddsUp;

impl<T: Item> Layering<Vec<T>> for AddsUp {
    type Combined<'a> = vec::IntoIter<Sourced<&'a T>>;

    fn form(&self) -> Form {
        Form::List(ItemForm::of::<T>())
    }

    fn combine<'a>(&self, layers: Layers<'a>, _: Key, field: Field<Vec<T>>) -> Self::Combined<'a> {
        let mut items = Vec::new();
        for (origin, settings) in layers.lasting_first() {
            items.extend(field(settings).iter().map(|value| origin.of(value)));
        }
        items.into_iter()
    }

    fn effective<'a>(&self, layers: Layers<'a>, key: Key, field: Field<Vec<T>>) -> Effective<'a> {
        let as_text = |item: Sourced<&T>| item.origin().of(item.value.to_string());
        Effective::AddedUp(self.combine(layers, key, field).map(as_text).collect())
    }

    fn pinned(&self, _: Layers<'_>, _: Key) -> Option<Layer> {
        None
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
pub(super) struct PolicyWins;

pub(crate) type Groups = BTreeMap<GroupName, Vec<Host>>;

impl Layering<Groups> for PolicyWins {
    type Combined<'a> = BTreeMap<&'a str, Sourced<&'a [Host]>>;

    fn form(&self) -> Form {
        Form::Groups(ItemForm::of::<Host>())
    }

    fn combine<'a>(&self, layers: Layers<'a>, _: Key, field: Field<Groups>) -> Self::Combined<'a> {
        let mut groups = BTreeMap::new();
        for (origin, settings) in layers.policy_first() {
            for (name, members) in field(settings) {
                groups.entry(name.as_str()).or_insert(origin.of(members.as_slice()));
            }
        }
        groups
    }

    fn effective<'a>(&self, layers: Layers<'a>, key: Key, field: Field<Groups>) -> Effective<'a> {
        Effective::Groups(self.combine(layers, key, field))
    }

    fn pinned(&self, _: Layers<'_>, _: Key) -> Option<Layer> {
        None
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
pub(super) struct PolicyOnly;

impl Layering<Option<bool>> for PolicyOnly {
    type Combined<'a> = Sourced<bool>;

    fn form(&self) -> Form {
        Form::Switch { strict: true }
    }

    fn combine(&self, layers: Layers<'_>, _: Key, field: Field<Option<bool>>) -> Sourced<bool> {
        let tables = layers.stack().filter(|(origin, _)| origin.layer.is_policy());
        let mut values =
            tables.filter_map(|(origin, settings)| Some(origin.of((*field(settings))?)));
        // A section's `false` is a permission.
        let counts = |it: &Sourced<bool>| it.value || it.section.is_none() || !layers.has_failed();
        values.find(counts).unwrap_or(Origin::from(Layer::BuiltIn).of(false))
    }

    fn effective<'a>(
        &self,
        layers: Layers<'a>,
        key: Key,
        field: Field<Option<bool>>,
    ) -> Effective<'a> {
        Effective::Switch(self.combine(layers, key, field))
    }

    fn pinned(&self, _: Layers<'_>, _: Key) -> Option<Layer> {
        Some(Layer::Enforced)
    }

    fn salvage(&self, _: Option<&Value>) -> Option<bool> {
        None
    }

    fn tighten(&self, to: &mut Option<bool>, from: Option<bool>) {
        *to = from.filter(|is_on| *is_on).or(*to);
    }
}

impl Layering<Option<Vec<Host>>> for PolicyOnly {
    type Combined<'a> = Option<Sourced<&'a [Host]>>;

    fn form(&self) -> Form {
        Form::List(ItemForm::of::<Host>())
    }

    fn combine<'a>(
        &self,
        layers: Layers<'a>,
        _: Key,
        field: Field<Option<Vec<Host>>>,
    ) -> Self::Combined<'a> {
        let mut tables = layers.stack().filter(|(origin, _)| origin.layer.is_policy());
        tables.find_map(|(origin, settings)| Some(origin.of(field(settings).as_deref()?)))
    }

    fn effective<'a>(
        &self,
        layers: Layers<'a>,
        key: Key,
        field: Field<Option<Vec<Host>>>,
    ) -> Effective<'a> {
        self.combine(layers, key, field).map_or(Effective::NoLimit, as_texts)
    }

    fn pinned(&self, _: Layers<'_>, _: Key) -> Option<Layer> {
        Some(Layer::Enforced)
    }

    fn salvage(&self, _: Option<&Value>) -> Option<Vec<Host>> {
        None
    }

    // A policy that fails leaves no host autonomous.
    fn tighten(&self, _: &mut Option<Vec<Host>>, _: Option<Vec<Host>>) {}
}

fn as_texts<T: Item>(list: Sourced<&[T]>) -> Effective<'static> {
    Effective::List(list.origin().of(list.value.iter().map(T::to_string).collect()))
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
