//! The files that a policy names: certificates, a key and headers.

use std::path::Path;

use crate::{Folder, Policy};

/// The largest such file that an install takes.
pub const MAX_NAMED_FILE_BYTES: usize = 1 << 20;

/// A file that a machine needs beside its policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NamedFile<'a> {
    /// The policy's key, such as `audit.ca_file`.
    pub key: &'static str,
    pub path: &'a Path,
}

impl NamedFile<'_> {
    /// Whether an install may write it: on every system it lies within the machine folder, and it
    /// is none of that folder's own files.
    pub fn can_be_installed(&self) -> bool {
        let path = self.path.to_string_lossy();
        let path = path.trim_start_matches("./");
        let own = [Folder::TRUST, Folder::POLICY, Folder::ACCEPTED, Folder::STAGED, Folder::LABELS];
        let is_plain = |part: &str| !part.is_empty() && !part.ends_with('.');
        path.split('/').all(is_plain)
            && !path.contains(['\\', ':'])
            && !own.iter().any(|name| name.eq_ignore_ascii_case(path))
    }
}

impl Policy {
    /// The files of `[audit]` and `[update]`.
    pub fn named_files(&self) -> Vec<NamedFile<'_>> {
        let all = [
            ("audit.ca_file", self.audit.ca_file.as_deref()),
            ("audit.client_cert_file", self.audit.client_cert_file.as_deref()),
            ("audit.client_key_file", self.audit.client_key_file.as_deref()),
            ("audit.headers_file", self.audit.headers_file.as_deref()),
            ("update.ca_file", self.update.as_ref().and_then(|update| update.ca_file.as_deref())),
        ];
        all.into_iter().filter_map(|(key, path)| Some(NamedFile { key, path: path? })).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_install_writes_only_within_the_machine_folder() {
        let can = |path| NamedFile { key: "", path: Path::new(path) }.can_be_installed();
        for path in ["ca.pem", "./ca.pem", "tls/our ca.pem"] {
            assert!(can(path), "{path}");
        }
        for path in ["", "/etc/ca.pem", "../ca", "a/../../ca", r"C:\ca", "C:ca", "./Trust.toml"] {
            assert!(!can(path), "{path}");
        }
    }
}
