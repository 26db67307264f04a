//! What a read may do besides looking: start its own helpers, and keep its own lock, cache or log.

use super::trace::Effect;

struct Exception {
    programs: &'static [&'static str],
    starts: &'static [&'static str],
    /// How the paths that it may write begin. One `*` stands for any text.
    writes: &'static [&'static str],
    /// The same for paths that it may open for writing, but must leave as they were.
    opens: &'static [&'static str],
}

const fn starts(programs: &'static [&'static str], starts: &'static [&'static str]) -> Exception {
    Exception { programs, starts, writes: &[], opens: &[] }
}

const fn writes(programs: &'static [&'static str], writes: &'static [&'static str]) -> Exception {
    Exception { programs, starts: &[], writes, opens: &[] }
}

const fn opens(programs: &'static [&'static str], opens: &'static [&'static str]) -> Exception {
    Exception { programs, starts: &[], writes: &[], opens }
}

const ANSIBLE: &[&str] = &["ansible", "ansible-playbook"];
const LVM: &[&str] = &["lvs", "pvs", "vgs", "lvdisplay", "pvdisplay", "vgdisplay"];

/// A helper's own effects count as those of the program that started it.
const EXCEPTIONS: &[Exception] = &[
    // Shell scripts around grep and gzip.
    starts(&["egrep", "fgrep"], &["grep"]),
    starts(
        &["zcat", "gunzip", "zgrep", "zegrep", "zfgrep"],
        &["gzip", "zgrep", "grep", "sed", "expr"],
    ),
    starts(&["bzgrep", "xzgrep", "zstdgrep"], &["bzip2", "xz", "zstdcat", "grep", "sed", "expr"]),
    // The same around a pager. less starts the unpacker through a shell.
    starts(&["zmore"], &["gzip", "more"]),
    starts(&["zless", "xzless"], &["gzip", "xz", "less", "sh", "bash"]),
    starts(&["bzless"], &["bzip2", "less", "sed", "stty", "dd"]),
    // The parts that do the work.
    starts(&["sar"], &["sadc"]),
    starts(&["mtr"], &["mtr-packet"]),
    starts(&["git"], &["git-remote-https"]),
    starts(&["apachectl", "apache2ctl"], &["apache2", "id", "stat"]),
    // It asks whether the machine is a Mac.
    starts(&["parted"], &["sh", "dmidecode"]),
    // They name their own threads.
    opens(&["dig", "host", "nslookup"], &["/proc/self/task/*/comm"]),
    // `git submodule` is a shell script.
    starts(&["git"], &["git-submodule", "basename", "envsubst", "gettext", "sed", "uname"]),
    // A launcher, which looks for the real program.
    starts(&["pg_config"], &["ls", "tail"]),
    // It asks git for its version.
    starts(&["git-lfs"], &["git"]),
    // They ask for the machine's architectures.
    starts(&["apt", "apt-cache", "apt-get", "apt-mark"], &["dpkg"]),
    // Its folder for temporary files, and libuuid, which Python finds through ldconfig.
    starts(ANSIBLE, &["ldconfig"]),
    writes(ANSIBLE, &["/root/.ansible", "/var/lib/libuuid/clock.txt"]),
    // Python finds the folder for temporary files by making one there and removing it.
    opens(&["supervisord", "certbot"], &["/tmp"]),
    // Locks, a cache of which disks to scan, and the device through which the kernel is asked.
    writes(LVM, &["/run/lock/lvm", "/run/lvm/hints"]),
    opens(&["dmsetup", "cryptsetup", "multipath"], &["/dev/mapper/control"]),
    opens(&["ipmitool"], &["/dev/ipmi"]),
    // Caches, of the names given to disks and of the cluster's answers.
    writes(&["multipath"], &["/etc/multipath/bindings"]),
    writes(&["kubectl"], &["/root/.kube/cache/"]),
    // Locks and logs.
    writes(&["iptables-legacy", "ip6tables-legacy"], &["/run/xtables.lock"]),
    writes(&["nginx"], &["/run/nginx.pid", "/var/log/nginx/"]),
    writes(&["monit"], &["/var/log/monit.log"]),
    writes(
        &["certbot"],
        &[
            "/etc/letsencrypt/.certbot.lock", "/var/lib/letsencrypt/.certbot.lock",
            "/var/log/letsencrypt/", "/tmp/certbot-log-",
        ],
    ),
    // The socket on which it gets the answer.
    writes(&["chronyc"], &["/run/chrony/chronyc."]),
    // It has no daemon, so each command locks its database, asks for its monitor's version and
    // enters a namespace of its own.
    starts(&["podman"], &["conmon"]),
    writes(&["podman"], &["/run/libpod/", "/var/lib/containers/storage/libpod/bolt_state.db"]),
    opens(&["podman"], &["/proc/*/setgroups", "/proc/*/uid_map"]),
    // A shell script with temporary files.
    starts(&["dkms"], &["cut", "grep", "mktemp", "nproc", "rm", "uname"]),
    writes(&["dkms"], &["/tmp/tmp."]),
    starts(&["dpkg"], &["dpkg-query"]),
    // Debian's finds its database through a shell, and makes an empty one. `--last` is a pipeline.
    starts(&["rpm"], &["sh", "bash", "awk", "sed", "sort"]),
    writes(&["rpm"], &["/root/.rpmdb"]),
    // It holds a lock while it lists the rules.
    starts(&["ufw"], &["iptables", "ip6tables"]),
    writes(&["ufw"], &["/run/ufw.lock"]),
    // A shell script that asks the service's own script. The server has that of nginx.
    starts(
        &["service"],
        &["nginx", "awk", "basename", "cat", "egrep", "env", "grep", "head", "pidof", "run-parts"],
    ),
    starts(&["lsb_release"], &["cat", "cut", "getopt", "tr"]),
    // Each makes the empty folder for its sockets.
    writes(&["screen"], &["/run/screen"]),
    writes(&["tmux"], &["/tmp/tmux-0"]),
    // It logs a wrong option, on the console if there is no syslog.
    writes(&["pidof"], &["/dev/console"]),
    // It keeps its input in a temporary file.
    opens(&["tac"], &["/tmp"]),
    // It notes in the index which files it found unchanged.
    writes(&["git"], &["/srv/.git/index"]),
];

/// Whether a line that names these programs may have this effect.
pub fn allows(programs: &[String], effect: &Effect) -> bool {
    let is_named = |name: &&str| programs.iter().any(|program| program == name);
    let mut own = EXCEPTIONS.iter().filter(|it| it.programs.iter().any(is_named));
    match effect {
        Effect::Starts(name) => {
            programs.contains(name) || own.any(|it| it.starts.contains(&name.as_str()))
        }
        Effect::Writes(path) => {
            own.flat_map(|it| it.writes.iter().chain(it.opens)).any(|start| covers(start, path))
        }
        // A folder counts as changed once a file was made in it and removed again.
        Effect::Changed(path) => own.any(|it| {
            it.writes.iter().any(|start| covers(start, path))
                || (path == "/tmp" && it.opens.contains(&"/tmp"))
        }),
        Effect::Signals(_) | Effect::Sets(_) => false,
    }
}

/// Whether the path begins like this, or is a folder on the way there.
fn covers(start: &str, path: &str) -> bool {
    match start.split_once('*') {
        Some((head, tail)) => path.starts_with(head) && path.ends_with(tail),
        None => path.starts_with(start) || start.starts_with(&format!("{path}/")),
    }
}
