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
    let name = uid.as_deref().and_then(in_passwd).or_else(of_login);
    #[cfg(not(target_os = "linux"))]
    let name = whoami::username().ok();
    (name.or_else(|| uid.clone()).unwrap_or_else(|| UNKNOWN.into()), uid)
}

/// The account's name for a policy's sections, which no variable can change.
#[cfg(target_os = "linux")]
pub(crate) fn account() -> Option<String> {
    let uid = rustix::process::getuid().as_raw().to_string();
    in_passwd(&uid).or_else(|| {
        // Unlike a static binary, `id` can ask a directory service.
        let mut id = std::process::Command::new("/usr/bin/id");
        let output = id.args(["-un", &uid]).env_clear().output().ok()?;
        let name = String::from_utf8(output.stdout).ok().filter(|_| output.status.success())?;
        Some(name.trim().into())
    })
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn account() -> Option<String> {
    whoami::username().ok()
}

#[cfg(target_os = "linux")]
fn in_passwd(uid: &str) -> Option<String> {
    let accounts = std::fs::read("/etc/passwd").unwrap_or_default();
    let accounts = String::from_utf8_lossy(&accounts);
    let own = accounts.lines().find(|line| line.split(':').nth(2) == Some(uid));
    own.and_then(|line| line.split(':').next().map(Into::into))
}

/// A record does not wait for a directory service, and takes the name from the login session.
#[cfg(target_os = "linux")]
fn of_login() -> Option<String> {
    std::env::var("USER").ok().filter(|name| (1..=256).contains(&name.len()))
}
