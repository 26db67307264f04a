//! What a row of the table of settings turns into.

/// Makes `Settings`, `Key` and the methods that go over every setting. Each method only hands the
/// row's field to the row's `Layering`, which holds the logic.
macro_rules! declare_settings {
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

        /// The name of a setting.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Key {
            $($(#[$doc])+ $key,)+
        }

        impl Key {
            /// Every key, in the order in which they are shown.
            pub const ALL: [Self; [$(Key::$key),+].len()] = [$(Self::$key),+];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$key => stringify!($field),)+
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
            pub(super) fn salvaged<'t>(found: impl Fn(Key) -> Option<&'t toml::Value>) -> Self {
                Self { $($field: Layering::<$type>::salvage(&$layering, found(Key::$key)),)+ }
            }

            /// Takes over the restrictions of other settings, and none of their permissions.
            pub(crate) fn add_restrictions(&mut self, from: Self) {
                $(Layering::<$type>::tighten(&$layering, &mut self.$field, from.$field);)+
            }
        }

        impl<'a> Layers<'a> {
            $(
                $(#[$doc])+
                pub fn $method(self) -> $effective {
                    Layering::<$type>::combine(&$layering, self, Key::$key, |layer| &layer.$field)
                }
            )+

            /// The effective value of any key, for code that treats all keys alike.
            pub fn effective(self, key: Key) -> Effective<'a> {
                match key {
                    $(Key::$key => {
                        Layering::<$type>::effective(&$layering, self, key, |layer| &layer.$field)
                    })+
                }
            }

            /// The layer that keeps the user from setting a key, if one does.
            pub fn pinned(self, key: Key) -> Option<Layer> {
                match key {
                    $(Key::$key => Layering::<$type>::pinned(&$layering, self, key),)+
                }
            }
        }
    };
}
