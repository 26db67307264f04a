//! Moves the pending outcomes of release 0.2 into the ledger, and removes the notes that it replaces.

use std::{fs, path::Path};

use sys::notes::{entries, load};

use super::calls::{self, ToolCall};

const PENDING: &str = "awaited";
/// The first is there wherever one of the others is.
const REPLACED: [&str; 3] = ["marks", "gate/open", "gate/runs"];

/// What cannot be moved now stays for the next time.
pub(crate) fn take_over(user_dir: &Path) {
    if user_dir.join(PENDING).exists() {
        for path in entries(&user_dir.join(PENDING)) {
            if load::<ToolCall>(&path).is_none_or(|call| calls::open(user_dir, &call).is_ok()) {
                let _ = fs::remove_file(path);
            }
        }
        let _ = fs::remove_dir(user_dir.join(PENDING));
    }
    if user_dir.join(REPLACED[0]).exists() {
        for name in REPLACED {
            let _ = fs::remove_dir_all(user_dir.join(name));
        }
    }
}
