//! The one settings type that serves every layer.

mod fields;
pub(crate) mod form;
pub(crate) mod key;
pub(crate) mod layering;
pub(crate) mod table;

use std::{fmt, str::FromStr};

pub use fields::Settings;
pub use form::{Effective, Form, ItemForm};
pub use key::Key;
pub(crate) use layering::Groups;

use crate::spelling::{folded, one_of};

/// The life of a grant, in hours.
pub type GrantHours = u16;

/// A key that can loosen is suggested only for a slip or its own start. Otherwise somebody who
/// wrote `ssh_blocked_hosts` could be told to write `ssh_autonomous_hosts`.
pub(crate) fn may_suggest(name: &str, typed: &str) -> bool {
    let typed = folded(typed);
    let loosens = Key::ALL.iter().any(|key| key.as_str() == name && !key.adds_up());
    let slips = strsim::damerau_levenshtein(
        typed.trim_start_matches("ssh_"),
        name.trim_start_matches("ssh_"),
    );
    !loosens || slips <= 2 || name.starts_with(&typed)
}

impl FromStr for Key {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        one_of("key", word, &Self::ALL, Self::as_str, |name| may_suggest(name, word))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}
