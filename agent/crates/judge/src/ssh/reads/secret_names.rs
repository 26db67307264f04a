//! Names that people give to a file with a secret in it, such as `db_password.txt` or `deployKey`.
//!
//! A name is split into words, so `keyboard` and `tokenizer.json` say nothing. Source code, pages
//! and logs are often only about secrets, as `reset_password.py` is, so fewer names count there.

/// These count also at the end of a longer word, as in `dbpassword`.
const LONG_WORDS: &[&str] =
    &["credential", "mnemonic", "passcode", "passphrase", "passwd", "password", "secret", "token"];
/// These count alone, or after one of the `OWNERS`, as in `apikey`.
const SHORT_WORDS: &[&str] = &[
    "cred", "jwt", "key", "keyfile", "keypair", "keystore", "pass", "passfile", "pat", "psk", "pw",
    "pwd", "wallet",
];
const OWNERS: &[&str] = &[
    "access", "admin", "api", "app", "auth", "aws", "db", "deploy", "encryption", "gpg", "host",
    "license", "master", "my", "mysql", "pg", "priv", "private", "root", "secret", "server",
    "signing", "ssh", "ssl", "tls", "user", "vault",
];
/// Two words that name a secret only together.
const PHRASES: &[&str] = &[
    "adminsdk", "backupcode", "connectionstring", "recoverycode", "recoveryphrase", "seedphrase",
    "serviceaccountjson",
];
/// Before a word for a secret, these make it something else: `public_key`, `proxy_pass`.
const HARMLESS_BEFORE: &[&str] = &["added", "foreign", "proxy", "pub", "public", "special"];
/// The same after it: `password-policy.conf`, `token-service.yml`.
const HARMLESS_AFTER: &[&str] = &["binding", "map", "policy", "reset", "service"];
/// Endings of files that are rather about a secret than hold one.
const ABOUT: &[&str] = &[
    "c", "cpp", "cs", "css", "erb", "err", "ex", "go", "h", "htm", "html", "java", "js", "jsx",
    "kt", "log", "md", "mjs", "out", "php", "pid", "py", "rb", "rs", "scss", "service", "sh",
    "socket", "sql", "svelte", "swift", "timer", "ts", "tsx", "twig", "vue",
];
/// Even such a file holds one, if its name ends like this.
const SURE_ENDS: &[&str] = &[
    "adminpassword", "apikey", "apikeys", "apitoken", "credentials", "creds", "dbpass",
    "dbpassword", "githubtoken", "passwords", "privatekey", "rootpassword", "secret", "secretkey",
    "secrets",
];
const SURE_STEMS: &[&str] = &["env", "keys"];
const PUBLIC_ENDINGS: &[&str] = &["cer", "crt", "csr", "pub"];
/// Each file in these folders is a secret, whatever its name.
const FOLDERS: &[&str] = &["apikeys", "creds", "keys", "passwords", "tokens", "wallets"];
/// The system's own files about accounts and logging in, which hold no password.
const HARMLESS_PATHS: &str =
    "{/etc/passwd,/etc/passwd-,/etc/pam.d/*,/etc/pki/rpm-gpg/*,/proc/key-users,/proc/sys/**}";
/// Typical names, to compare a pattern with.
pub(super) const SAMPLES: &[&str] = &[
    "api_key.txt", "db_password.txt", "deploy_key", "env.production", "password.txt",
    "passwords.txt", "private_key.txt", "serviceaccountkey.json", "token.json", "token.txt",
    "wallet.dat",
];

/// The words for a secret.
pub(super) fn words() -> impl Iterator<Item = &'static str> {
    LONG_WORDS.iter().chain(SHORT_WORDS).copied()
}

/// Whether the name of this file, or of its folder, says that it holds a secret.
pub(super) fn says_so(path: &str) -> bool {
    let mut names = path.rsplit('/');
    let name = names.next().unwrap_or_default().trim_start_matches('.');
    let folder = split(names.next().unwrap_or_default()).concat();
    let (stem, endings) = name.split_once('.').unwrap_or((name, ""));
    let (stem, endings) = (split(stem).concat(), split(endings));
    let is_public = endings.last().is_some_and(|it| PUBLIC_ENDINGS.contains(&it.as_str()));
    if is_public || fast_glob::glob_match(HARMLESS_PATHS, path) {
        return false;
    }
    let words = split(name);
    let is_about = endings.iter().any(|it| ABOUT.contains(&it.as_str()))
        || (words.len() > 1 && words.last().is_some_and(|it| it == "log"));
    if is_about {
        return SURE_STEMS.contains(&stem.as_str())
            || SURE_ENDS.iter().any(|it| stem.ends_with(it));
    }
    let joined = words.concat();
    let is_ssh_key = name.starts_with("id_") && endings.is_empty();
    is_ssh_key
        || words.first().is_some_and(|first| first == "env")
        || FOLDERS.contains(&folder.as_str())
        || PHRASES.iter().any(|phrase| joined.contains(phrase))
        || has_secret_word(&words)
}

fn has_secret_word(words: &[String]) -> bool {
    let is_one_of = |word: Option<&String>, list: &[&str]| {
        word.is_some_and(|word| list.contains(&word.as_str()) || list.contains(&singular(word)))
    };
    words.iter().enumerate().any(|(at, word)| {
        let before = at.checked_sub(1).and_then(|before| words.get(before));
        let after = words.get(at + 1);
        (is_secret_word(word) || is_secret_word(singular(word)))
            && !is_one_of(before, HARMLESS_BEFORE)
            && !is_one_of(after, HARMLESS_AFTER)
    })
}

fn is_secret_word(word: &str) -> bool {
    let is_owner = |start: &str| start.is_empty() || OWNERS.contains(&start);
    let without_file = word.strip_suffix("file").unwrap_or(word);
    LONG_WORDS.iter().any(|long| without_file.ends_with(long))
        || SHORT_WORDS.iter().any(|short| word.strip_suffix(short).is_some_and(is_owner))
}

fn singular(word: &str) -> &str {
    word.strip_suffix('s').unwrap_or(word)
}

/// The words of a name, in lower case. `myAPI_key2` has `my`, `api` and `key`.
fn split(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower_case = false;
    for letter in name.chars() {
        if after_lower_case && letter.is_ascii_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_ascii_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
        after_lower_case = letter.is_ascii_lowercase();
    }
    spaced.split_whitespace().map(String::from).collect()
}
