//! No ssh configuration panics or hangs our reader of it.
#![no_main]

use std::{fs, sync::LazyLock};

use libfuzzer_sys::Corpus;
use tempfile::TempDir;

static HOME: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| -> Corpus {
    // Without a slash, an `Include` cannot lead to this machine's own files.
    if bytes.contains(&b'/') {
        return Corpus::Reject;
    }
    fs::create_dir_all(HOME.path().join(".ssh")).unwrap();
    fs::write(HOME.path().join(".ssh/config"), bytes).unwrap();
    sys::read_ssh_config(HOME.path(), &"web1".parse().unwrap());
    Corpus::Keep
});
