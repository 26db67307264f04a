//! The names of the settings, made from the table.

use super::table::with_every_setting;

/// A policy that enforces one of these decides where writes run unasked.
pub(crate) const WHERE_WRITES_GO: &[Key] = &[Key::AutonomousHosts, Key::AutonomousLimit];

macro_rules! declare_keys {
    ($(
        $(#[$doc:meta])+
        $key:ident {
            field: $field:ident: $type:ty,
            effective: $method:ident -> $effective:ty,
            layering: $layering:expr,
        }
    )+) => {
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
        }
    };
}

with_every_setting!(declare_keys);

impl Key {
    /// Whether it limits users, so that their own settings cannot hold it.
    pub fn is_policy_only(self) -> bool {
        matches!(self, Self::AutonomousLimit | Self::GrantNeedsReason)
    }
}
