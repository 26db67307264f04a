//! The variables that a read may set or show.

use crate::{Arg, variables::OF_THE_SHELL};

/// A program in one of these is the one that its bare name would find.
pub const SYSTEM_FOLDERS: &[&str] = &[
    "/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/usr/local/sbin",
    "/opt/homebrew/bin", "/opt/homebrew/sbin", "/opt/local/bin", "/snap/bin",
    "/run/current-system/sw/bin",
];

/// These steer the shell, or programs that find them exported by a server's login files.
const STEERING: &[&str] = &[
    "BROWSER", "CLASSPATH", "EDITOR", "ENV", "EXECIGNORE", "GLOBIGNORE", "HOME", "IFS",
    "KUBECONFIG", "LOGNAME", "NULLCMD", "POSIXLY_CORRECT", "PS1", "PS2", "PS3", "PS4",
    "READNULLCMD", "SHELL", "STTY", "TMPDIR", "USER", "VISUAL", "ZDOTDIR", "ARGV0", "NODE_PATH",
    "module_path",
];
const STEERING_STARTS: &[&str] = &[
    "BASH", "COMPOSE_", "DOCKER_", "DYLD_", "GCONV_", "GIT_", "HIST", "LD_", "LESS", "NPM_",
    "NVM_", "PERL", "PM2_", "PROMPT", "PYTHON", "RUBY", "SSH_", "SUDO_", "SYSTEMD_", "XDG_", "ZSH",
];
const STEERING_ENDS: &[&str] =
    &["PAGER", "_CONF", "_CONFIG", "_HOME", "_OPTIONS", "_OPTS", "_PROXY", "_proxy"];
/// They only change how output looks.
const COSMETIC: &[&str] =
    &["COLUMNS", "LANG", "LANGUAGE", "NO_COLOR", "SYSTEMD_COLORS", "TERM", "TZ"];

/// The server's variables that a read may show. Any other may hold a secret, whatever its name.
pub const HARMLESS_VARIABLES: &[&str] = &[
    "APP_ENV", "BASH_VERSION", "COLUMNS", "CONDA_DEFAULT_ENV", "CONDA_PREFIX", "CUDA_HOME",
    "CUDA_VISIBLE_DEVICES", "DISPLAY", "EDITOR", "EUID", "GOPATH", "GOROOT", "HOME", "HOSTNAME",
    "HOSTTYPE", "JAVA_HOME", "LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "LD_LIBRARY_PATH",
    "LOGNAME", "MACHTYPE", "MANPATH", "NODE_ENV", "NVM_DIR", "OLDPWD", "OSTYPE", "PAGER", "PATH",
    "PPID", "PWD", "PYTHONPATH", "RAILS_ENV", "RANDOM", "REPLY", "SECONDS", "SHELL", "SHLVL",
    "SSH_CLIENT", "SSH_CONNECTION", "SSH_TTY", "SUDO_USER", "TERM", "TMPDIR", "TZ", "UID", "USER",
    "VIRTUAL_ENV", "XDG_RUNTIME_DIR", "ZSH_VERSION",
];

/// Whether the line may give this variable any value, as long as it does not export it.
pub(super) fn is_own(name: &str) -> bool {
    // `MANPATH` and `FPATH` steer, while `LOG_PATH` is a name that people choose.
    let is_search_path = name.ends_with("PATH") && !name.ends_with("_PATH");
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !is_search_path
        && !OF_THE_SHELL.contains(&name)
        && !STEERING.contains(&name)
        && !STEERING_STARTS.iter().any(|start| name.starts_with(start))
        && !STEERING_ENDS.iter().any(|end| name.ends_with(end))
}

/// Whether every read stays one with this in its environment.
pub fn is_harmless_setting(name: &str, value: &Arg) -> bool {
    let Some(value) = value.as_literal() else { return false };
    let is_word = value.chars().all(|c| c.is_ascii_alphanumeric() || "-_./+".contains(c))
        && !value.starts_with('/')
        && !value.contains("..");
    match name {
        "PAGER" | "GIT_PAGER" | "SYSTEMD_PAGER" => matches!(value, "" | "cat"),
        "PATH" => value.split(':').all(|folder| SYSTEM_FOLDERS.contains(&folder)),
        // Arithmetic in a number could set another variable.
        "COLUMNS" => value.bytes().all(|byte| byte.is_ascii_digit()),
        _ => is_word && (COSMETIC.contains(&name) || name.starts_with("LC_")),
    }
}
