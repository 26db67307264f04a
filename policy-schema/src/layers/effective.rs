//! A method for each setting's effective value, made from the table of settings.

use std::collections::BTreeMap;

use super::{Layers, combining::Combining};
use crate::{
    DeniedCommand, Effective, GrantHours, GroupName, Host, HostPattern, Key, Layer, Profile,
    ReadCommand, ReadPath, Sourced,
    settings::{
        key::WHERE_WRITES_GO,
        layering::{AddsUp, Fails, FirstWins, PinnedWith, PolicyOnly, PolicyWins},
        table::with_every_setting,
    },
};

macro_rules! declare_methods {
    ($(
        $(#[$doc:meta])+
        $key:ident {
            field: $field:ident: $type:ty,
            effective: $method:ident -> $effective:ty,
            layering: $layering:expr,
        }
    )+) => {
        impl<'a> Layers<'a> {
            $(
                $(#[$doc])+
                pub fn $method(self) -> $effective {
                    Combining::<$type>::combine(&$layering, self, Key::$key, |layer| &layer.$field)
                }
            )+

            /// The effective value of any key, for code that treats all keys alike.
            pub fn effective(self, key: Key) -> Effective<'a> {
                match key {
                    $(Key::$key => {
                        Combining::<$type>::effective(&$layering, self, key, |layer| &layer.$field)
                    })+
                }
            }

            /// The layer that keeps the user from setting a key, if one does.
            pub fn pinned(self, key: Key) -> Option<Layer> {
                match key {
                    $(Key::$key => Combining::<$type>::pinned(&$layering, self, key),)+
                }
            }
        }
    };
}

with_every_setting!(declare_methods);
