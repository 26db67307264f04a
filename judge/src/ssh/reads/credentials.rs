//! Paths where credentials live. No read may name one.

use crate::shell::Arg;

const NAMES: &[&str] = &[
    ".ssh", ".aws", ".gnupg", ".kube", ".docker", ".azure", ".env", ".envrc", ".netrc", ".pgpass",
    ".my.cnf", ".npmrc", ".pypirc", ".git-credentials", ".vault-token", ".password-store",
    ".htpasswd", "authorized_keys",
];
/// These are ordinary words, except in a path.
const IN_PATHS: &[&str] =
    &["shadow", "gshadow", "environ", "secrets", "credentials", "gcloud", "private"];
const STARTS: &[&str] = &[".env.", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "ssh_host_"];
const ENDS: &[&str] =
    &[".pem", ".key", ".p12", ".pfx", ".ppk", ".jks", ".keystore", ".keytab", ".env"];

pub(super) fn named(arg: &Arg) -> bool {
    let text = arg.text.to_ascii_lowercase();
    let is_path = text.contains('/');
    let is_match = |part: &str| {
        let hides = arg.glob && part.starts_with('.') && part.len() < 64 && !part.contains('{');
        NAMES.contains(&part)
            || (is_path && IN_PATHS.contains(&part))
            || STARTS.iter().any(|start| part.starts_with(start))
            || ENDS.iter().any(|end| part.ends_with(end))
            || (hides && NAMES.iter().any(|name| fast_glob::glob_match(part, name)))
    };
    text.split(['/', '=', ':']).any(|part| is_match(part) || is_match(part.trim_end_matches('*')))
}
