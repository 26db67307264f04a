//! The names of this machine and this user.

const UNKNOWN: &str = "unknown";

pub(crate) fn machine() -> String {
    whoami::hostname().unwrap_or_else(|_| UNKNOWN.into())
}

/// The user's name and, on Unix, the number that no variable can change.
pub(crate) fn user() -> (String, Option<String>) {
    #[cfg(unix)]
    let uid = Some(rustix::process::getuid().as_raw().to_string());
    #[cfg(not(unix))]
    let uid = None;
    #[cfg(target_os = "linux")]
    let name = uid.as_deref().and_then(account);
    #[cfg(not(target_os = "linux"))]
    let name = whoami::username().ok();
    (name.or_else(|| uid.clone()).unwrap_or_else(|| UNKNOWN.into()), uid)
}

/// A static binary cannot load NSS modules, and a directory service could keep the hook waiting.
/// Its accounts get the name that the login session gives them.
#[cfg(target_os = "linux")]
fn account(uid: &str) -> Option<String> {
    let accounts = std::fs::read("/etc/passwd").unwrap_or_default();
    let accounts = String::from_utf8_lossy(&accounts);
    let own = accounts.lines().find(|line| line.split(':').nth(2) == Some(uid));
    own.and_then(|line| line.split(':').next().map(Into::into))
        .or_else(|| std::env::var("USER").ok().filter(|name| (1..=256).contains(&name.len())))
}
