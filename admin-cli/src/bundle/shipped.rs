//! The files that a policy names, which a bundle takes from beside the signed policy.

use std::path::Path;

use anyhow::Result;
use policy_schema::{MAX_NAMED_FILE_BYTES, Policy};

use super::wrapped_base64;
use crate::files;

const SECRET_KEYS: [&str; 2] = ["audit.client_key_file", "audit.headers_file"];

#[derive(Default)]
pub(super) struct Shipped {
    /// Each under the policy's key for it, so that no script holds a path from the policy.
    pub files: Vec<(&'static str, Vec<u8>)>,
    /// For each named file, a sentence on whether it is in the bundle.
    pub notes: Vec<String>,
}

impl Shipped {
    pub(super) fn beside(signed_file: &Path, policy: &Policy) -> Result<Self> {
        let mut shipped = Self::default();
        for file in policy.named_files() {
            let source = signed_file.with_file_name("").join(file.path);
            let name = format!("{} ({})", file.path.display(), file.key);
            shipped.notes.push(if !file.can_be_installed() {
                format!(
                    "warning: {name} is not in the bundle, which takes only a path within the \
                     machine folder; deliver it by other means"
                )
            } else if source.exists() {
                shipped.files.push((file.key, files::read(&source, MAX_NAMED_FILE_BYTES)?));
                format!("It installs {name}")
            } else {
                format!(
                    "warning: {name} is missing from the bundle; put it beside {}, or deliver it \
                     by other means",
                    signed_file.display()
                )
            });
        }
        Ok(shipped)
    }

    pub(super) fn holds_a_secret(&self) -> bool {
        self.files.iter().any(|(key, _)| SECRET_KEYS.contains(key))
    }

    /// A script gets `--files` only if it has any, as earlier versions do not know the option.
    pub(super) fn option(&self, text: &str) -> String {
        if self.files.is_empty() { String::new() } else { text.into() }
    }

    /// Shell commands that write the files into `$work`.
    pub(super) fn for_shell(&self) -> String {
        let command = |(key, bytes): &(&str, Vec<u8>)| {
            format!("base64 --decode >\"$work/{key}\" <<'EOF'\n{}\nEOF\n", wrapped_base64(bytes))
        };
        self.files.iter().map(command).collect()
    }

    /// Entries of a PowerShell table.
    pub(super) fn for_powershell(&self) -> String {
        let entry = |(key, bytes): &(&str, Vec<u8>)| {
            format!("\n    '{key}' = @'\n{}\n'@", wrapped_base64(bytes))
        };
        self.files.iter().map(entry).collect()
    }

    /// Further items of a list in Ansible.
    pub(super) fn for_ansible(&self) -> String {
        self.files.iter().map(|(key, _)| format!(", '{key}'")).collect()
    }
}
