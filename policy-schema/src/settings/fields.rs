//! One layer of settings, made from the table. Each method hands a row's field to the row's
//! `Layering`, which holds the logic.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    GrantHours,
    form::Form,
    key::{Key, WHERE_WRITES_GO},
    layering::{AddsUp, Fails, FirstWins, Layering, PinnedWith, PolicyOnly, PolicyWins},
    table::with_every_setting,
};
use crate::{DeniedCommand, GroupName, Host, HostPattern, Profile, ReadCommand, ReadPath};

macro_rules! declare_fields {
    ($(
        $(#[$doc:meta])+
        $key:ident {
            field: $field:ident: $type:ty,
            effective: $method:ident -> $effective:ty,
            layering: $layering:expr,
        }
    )+) => {
        /// One layer of settings. A key that is `None` is left to the layers below.
        #[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
        #[serde(default, deny_unknown_fields)]
        pub struct Settings {
            $($(#[$doc])+ pub $field: $type,)+
        }

        impl Key {
            /// Whether setting it can only restrict.
            pub(super) fn adds_up(self) -> bool {
                match self {
                    $(Self::$key => Layering::<$type>::adds_up(&$layering),)+
                }
            }

            /// What kind of value the setting takes.
            pub fn form(self) -> Form {
                match self {
                    $(Self::$key => Layering::<$type>::form(&$layering),)+
                }
            }
        }

        impl Settings {
            /// Whether this layer says anything about a key.
            pub fn sets(&self, key: Key) -> bool {
                match key {
                    $(Key::$key => self.$field != <$type>::default(),)+
                }
            }

            /// The strictest settings, given what could be made out for each key.
            pub(crate) fn salvaged<'t>(found: impl Fn(Key) -> Option<&'t toml::Value>) -> Self {
                Self { $($field: Layering::<$type>::salvage(&$layering, found(Key::$key)),)+ }
            }

            /// Takes over the restrictions of other settings, and none of their permissions.
            pub(crate) fn add_restrictions(&mut self, from: Self) {
                $(Layering::<$type>::tighten(&$layering, &mut self.$field, from.$field);)+
            }
        }
    };
}

with_every_setting!(declare_fields);
