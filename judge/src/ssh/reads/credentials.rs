//! Paths where credentials live. No read may name one.

use crate::shell::{Arg, options::has};

const NAMES: &str = ".ssh .aws .gnupg .kube .docker .azure .env .envrc .netrc .pgpass .my.cnf .npmrc .pypirc \
    .git-credentials .vault-token .password-store .htpasswd authorized_keys";
/// These are ordinary words, except in a path.
const IN_PATHS: &str = "shadow gshadow environ secrets credentials gcloud private";
const STARTS: &str = ".env. id_rsa id_dsa id_ecdsa id_ed25519 ssh_host_";
const ENDS: &str = ".pem .key .p12 .pfx .ppk .jks .keystore .keytab .env";

pub(super) fn named(arg: &Arg) -> bool {
    let text = arg.text.to_ascii_lowercase();
    let is_match = |part: &str| {
        let hides = arg.glob && part.starts_with('.') && part.len() < 64 && !part.contains('{');
        has(NAMES, part)
            || (text.contains('/') && has(IN_PATHS, part))
            || STARTS.split(' ').any(|start| part.starts_with(start))
            || ENDS.split(' ').any(|end| part.ends_with(end))
            || (hides
                && NAMES.split_ascii_whitespace().any(|name| fast_glob::glob_match(part, name)))
    };
    text.split(['/', '=', ':']).any(|part| is_match(part) || is_match(part.trim_end_matches('*')))
}
