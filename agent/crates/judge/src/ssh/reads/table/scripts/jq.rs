//! Whether a jq filter looks at its input alone. The language cannot write or run anything.

use super::{Rest, is_word_character};

/// These show the environment, or open or name a file.
const BARRED: &[&str] = &[
    "env", "ENV", "import", "include", "modulemeta", "input_filename", "get_search_list",
    "get_prog_origin", "get_jq_origin",
];

/// Strings are searched too, as they can hold code.
pub(super) fn only_filters(filter: &str) -> bool {
    let mut rest = Rest(filter);
    while !rest.0.is_empty() {
        let before = rest.take_while(|c| !is_word_character(c));
        // After a dot it is a field. After a quote it is text, or else an error.
        if BARRED.contains(&rest.take_while(is_word_character)) && !before.ends_with(['.', '"']) {
            return false;
        }
    }
    !filter.starts_with('-')
}
