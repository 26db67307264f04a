//! What a line did or tried, from strace's record of it.

use std::collections::BTreeSet;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// This path differs afterwards.
    Changed(String),
    /// It asked to write, create, change or remove this path, with or without success.
    Writes(String),
    /// It started a program of this name, or tried to.
    Starts(String),
    /// It sent this signal to a process that it had not started.
    Signals(String),
    /// It asked the kernel to change a setting, with this call or message.
    Sets(String),
}

const OPENS: &[&str] = &["open", "openat", "openat2"];
const CHANGES: &[&str] = &[
    "creat", "truncate", "unlink", "unlinkat", "rmdir", "mkdir", "mkdirat", "mknod", "mknodat",
    "rename", "renameat", "renameat2", "chmod", "fchmod", "fchmodat", "chown", "fchown", "lchown",
    "fchownat", "utime", "utimes", "utimensat", "futimesat", "setxattr", "lsetxattr", "fsetxattr",
    "removexattr", "lremovexattr", "fremovexattr",
];
/// Only their last path is written.
const LINKS: &[&str] = &["link", "linkat", "symlink", "symlinkat"];
const STARTS: &[&str] = &["execve", "execveat"];
const SIGNALS: &[&str] =
    &["kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo", "pidfd_send_signal"];
const SETTINGS: &[&str] = &[
    "sethostname", "setdomainname", "settimeofday", "clock_settime", "mount", "umount2",
    "move_mount", "swapon", "swapoff", "reboot", "init_module", "finit_module", "delete_module",
    "kexec_load", "acct",
];
/// These change something only with some arguments.
const MESSAGES: &[&str] = &["sendto", "sendmsg", "syslog"];
const CHANGING_MESSAGES: &[&str] = &[
    "nlmsg_type=RTM_NEW", "nlmsg_type=RTM_DEL", "nlmsg_type=RTM_SET", "NFT_MSG_NEW", "NFT_MSG_DEL",
    "SOCK_DESTROY", "SYSLOG_ACTION_CLEAR", "SYSLOG_ACTION_READ_CLEAR", "SYSLOG_ACTION_CONSOLE",
];
/// `ip link` sends a request without a link or a setting, to learn whether the kernel knows its kind.
const EMPTY_LINK: &str = "ifi_index=0, ifi_flags=0, ifi_change=0}], 32,";
/// What is written to these is not kept.
const SINKS: &[&str] = &["/dev/null", "/dev/tty", "/dev/stdout", "/dev/stderr"];

pub fn options() -> Vec<String> {
    let calls = [OPENS, CHANGES, LINKS, STARTS, SIGNALS, SETTINGS, MESSAGES].concat();
    // With `?`, a call may be missing on this processor. `--status` keeps each call on one line.
    let options = "-f -q --seccomp-bpf --decode-fds=path --status=successful,failed --signal=!URG";
    let options = options.split(' ').map(String::from);
    options.chain([format!("--trace=?{}", calls.join(",?"))]).collect()
}

pub fn effects(trace: &str) -> BTreeSet<Effect> {
    let lines: Vec<_> = trace.lines().filter_map(|line| line.split_once(' ')).collect();
    let own: BTreeSet<&str> = lines.iter().map(|(process, _)| *process).collect();
    let mut effects = BTreeSet::new();
    for (_, call) in &lines {
        let Some((name, args)) = call.trim_start().split_once('(') else { continue };
        if STARTS.contains(&name) {
            let path = paths(args).into_iter().next().unwrap_or_default();
            effects.insert(Effect::Starts(path.rsplit('/').next().unwrap().into()));
        } else if SIGNALS.contains(&name) {
            let target = args.split(',').next().unwrap().trim_start_matches('-');
            // Signal 0 only asks whether a process exists, and has no name.
            let signal = args.split([' ', ',', ')']).find(|word| word.starts_with("SIG"));
            effects.extend(
                signal.filter(|_| !own.contains(target)).map(|it| Effect::Signals(it.into())),
            );
        } else if SETTINGS.contains(&name) {
            effects.insert(Effect::Sets(name.into()));
        } else if MESSAGES.contains(&name) {
            if args.contains(EMPTY_LINK) {
                continue;
            }
            let sent = CHANGING_MESSAGES.iter().filter(|message| args.contains(**message));
            effects.extend(sent.map(|message| Effect::Sets((*message).into())));
        } else {
            let written = written(name, args).into_iter();
            effects
                .extend(written.filter(|path| !SINKS.contains(&path.as_str())).map(Effect::Writes));
        }
    }
    effects
}

fn written(call: &str, args: &str) -> Vec<String> {
    let for_writing =
        || ["O_WRONLY", "O_RDWR", "O_CREAT", "O_TRUNC"].iter().any(|it| args.contains(it));
    let is_there_already = call.starts_with("mkdir") && args.contains("EEXIST");
    if LINKS.contains(&call) {
        paths(args).pop().into_iter().collect()
    } else if (OPENS.contains(&call) && for_writing())
        || (CHANGES.contains(&call) && !is_there_already)
    {
        paths(args)
    } else {
        Vec::new()
    }
}

/// The paths among a call's arguments. strace writes a descriptor as `3</srv>`, and a relative path
/// starts from the one before it.
fn paths(args: &str) -> Vec<String> {
    let descriptor = |text: &str| Some(text.split_once('<')?.1.split_once('>')?.0.to_owned());
    let pieces: Vec<_> = args.split('"').collect();
    let mut paths = Vec::new();
    for [before, path] in pieces.as_chunks().0 {
        paths.push(match path.starts_with('/') {
            true => (*path).to_owned(),
            false => format!("{}/{path}", descriptor(before).unwrap_or("/srv".into())),
        });
    }
    if paths.is_empty() {
        paths.push(descriptor(args).unwrap_or(args.into()));
    }
    paths
}
