//! How each kind of layering makes one value of a machine's layers.

use std::{collections::BTreeMap, vec};

use super::Layers;
use crate::{
    Effective, Host, Key, Layer, Origin, Settings, Sourced, State,
    settings::{
        Groups,
        form::Item,
        layering::{AddsUp, Fails, FirstWins, PinnedWith, PolicyOnly, PolicyWins, Single},
    },
};

/// Picks one setting's field from a layer.
type Field<F> = fn(&Settings) -> &F;

/// How a setting whose field has the type `F` behaves across layers.
pub(super) trait Combining<F> {
    type Combined<'a>;

    /// The value that counts.
    fn combine<'a>(&self, layers: Layers<'a>, key: Key, field: Field<F>) -> Self::Combined<'a>;

    /// The same value, without its own type.
    fn effective<'a>(&self, layers: Layers<'a>, key: Key, field: Field<F>) -> Effective<'a>;

    /// The layer that keeps the user from setting the key, if one does.
    fn pinned(&self, layers: Layers<'_>, key: Key) -> Option<Layer>;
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
            if pinned.is_some() && !origin.layer.is_policy() {
                return None;
            }
            let layer = pinned.unwrap_or(origin.layer);
            Some(Origin { layer, ..origin }.of(value_in(settings)?))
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

impl<T: Single> Combining<Option<T>> for FirstWins<T> {
    type Combined<'a> = Sourced<T>;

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
}

impl<T: Item> Combining<Option<Vec<T>>> for FirstWins<&'static [T]> {
    type Combined<'a> = Sourced<&'a [T]>;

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
}

impl<T: Item> Combining<Vec<T>> for AddsUp {
    type Combined<'a> = vec::IntoIter<Sourced<&'a T>>;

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
}

impl Combining<Groups> for PolicyWins {
    type Combined<'a> = BTreeMap<&'a str, Sourced<&'a [Host]>>;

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
}

impl Combining<Option<bool>> for PolicyOnly {
    type Combined<'a> = Sourced<bool>;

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
}

impl Combining<Option<Vec<Host>>> for PolicyOnly {
    type Combined<'a> = Option<Sourced<&'a [Host]>>;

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
}

fn as_texts<T: Item>(list: Sourced<&[T]>) -> Effective<'static> {
    Effective::List(list.origin().of(list.value.iter().map(T::to_string).collect()))
}
