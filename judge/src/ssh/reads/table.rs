//! The reads. A new one is a row here, and a case that matches and one that does not in the tests.

use policy_schema::Profile;

pub(super) struct Read {
    /// `None` for the reads that are always listed.
    pub profile: Option<Profile>,
    pub programs: &'static str,
    /// The choices for each subcommand in turn. `-` stands for none.
    pub verbs: &'static [&'static str],
    /// The only options that may stand before a subcommand. One that takes no value ends in `?`.
    pub before: &'static str,
    /// Options that take a value.
    pub valued: &'static str,
    /// Options and words that change something, run something or show a file.
    pub denied: &'static str,
    /// Text that no argument may hold.
    pub denied_within: &'static str,
    /// If not empty, no other option is harmless.
    pub only: &'static str,
    /// If not empty, one of these options must be given.
    pub needs: &'static str,
    /// The first operand is a pattern.
    pub pattern: bool,
    pub operands: Operands,
}

#[derive(Clone, Copy)]
pub(super) enum Operands {
    Any,
    AtMost(usize),
    Only(&'static str),
    /// The first may be a word of flags, but not with this one.
    Without(char),
    /// A name, and then this word.
    NameThen(&'static str),
    /// As `date` takes.
    Format,
    /// None, and another read's output on stdin.
    Filter,
    /// Files under `/var/log`.
    Logs,
    /// A sed script that picks lines of another read's output.
    Lines,
}

use Operands::{Any, AtMost, Filter, Format, Lines, Logs, NameThen, Only, Without};

const fn always(programs: &'static str, operands: Operands) -> Read {
    Read {
        profile: None,
        programs,
        verbs: &[],
        before: "",
        valued: "",
        denied: "",
        denied_within: "",
        only: "",
        needs: "",
        pattern: false,
        operands,
    }
}

const fn status(programs: &'static str, operands: Operands) -> Read {
    Read { profile: Some(Profile::Status), ..always(programs, operands) }
}

const fn logs(programs: &'static str, operands: Operands) -> Read {
    Read { profile: Some(Profile::Logs), ..always(programs, operands) }
}

const fn verbs(read: Read, before: &'static str, verbs: &'static [&'static str]) -> Read {
    Read { before, verbs, ..read }
}

const fn head(read: Read) -> Read {
    Read { valued: "-n -c -s --lines --bytes --pid --sleep-interval", ..read }
}

const fn grep(read: Read, denied: &'static str) -> Read {
    let valued = "-e -m -A -B -C --regexp --max-count --after-context --before-context --context --include --exclude --exclude-dir";
    Read { valued, denied, pattern: true, ..read }
}

const fn systemctl(read: Read, subcommands: &'static [&'static str]) -> Read {
    let before = "--user? --system? --no-pager? --no-legend? --plain? --quiet? -q? --all? -a? --full? -l? --failed? \
        -t --type --state -n --lines -p --property";
    let valued = "-t --type --state -n --lines -p --property -o --output";
    Read {
        valued,
        denied: "-H --host -M --machine --root --image",
        ..verbs(read, before, subcommands)
    }
}

const fn git(subcommands: &'static [&'static str], operands: Operands) -> Read {
    verbs(status("git", operands), "-C --no-pager? -P? --no-optional-locks?", subcommands)
}

const fn kubectl(read: Read, subcommands: &'static [&'static str]) -> Read {
    let denied = "--kubeconfig --server -s --raw --profile --profile-output --log-file --cache-dir -k --kustomize --filename";
    Read { denied, ..verbs(read, "-n --namespace --context", subcommands) }
}

const COMPOSE: &str = "-f --file -p --project-name --project-directory --profile";
const DOCKER: &str = "docker podman";
const ELSEWHERE: &str = "-H --host --context --url --connection --remote";
const GIT_SHOWS_FILES: &str = "--output --ext-diff --textconv -p -u --patch -U --unified -L -c --cc --word-diff \
    --color-words --patch-with-stat --patch-with-raw --remerge-diff --diff-merges --dd --binary --no-index \
    --show-signature -W --function-context --check";

pub(super) const READS: &[Read] = &[
    always("uptime uname whoami nproc pwd", AtMost(1)),
    always("ls free id which cd echo true exit", Any),
    Read { denied: "--sync", ..always("df", Any) },
    systemctl(always("systemctl", Any), &["is-active"]),
    Read {
        only: "-s -f -d -i -I -A -a --short --fqdn --long --domain --ip-address --all-ip-addresses --all-fqdns",
        ..always("hostname", AtMost(0))
    },
    Read {
        valued: "-d --date -I?",
        only: "-u -R -I -d --utc --universal --rfc-email --rfc-3339 --iso-8601 --date",
        ..always("date", Format)
    },
    head(always("head tail", Filter)),
    Read { denied: "--files0-from", ..always("wc", Filter) },
    grep(
        always("grep egrep fgrep", Filter),
        "-r -R -f -d --recursive --dereference-recursive --file --directories --exclude-from",
    ),
    Read {
        valued: "-k -t -S --key --field-separator",
        denied: "-o -T --output --compress-program --files0-from --temporary-directory --random-source",
        ..always("sort", Filter)
    },
    // status: the system
    systemctl(
        status("systemctl", Any),
        &[
            "- status is-enabled is-failed is-system-running list-units list-unit-files list-timers list-sockets list-jobs list-dependencies get-default",
        ],
    ),
    Read {
        needs: "-p --property",
        denied_within: "Environment Credential",
        ..systemctl(status("systemctl", Any), &["show"])
    },
    Read {
        denied: "-H --host -M --machine",
        ..verbs(status("hostnamectl timedatectl", AtMost(0)), "--no-pager?", &["- status"])
    },
    // BSD's `e` shows each process's environment.
    Read {
        valued: "-o -p -u -U -C -g -G -t --sort --pid --ppid",
        denied: "-E",
        denied_within: "environ",
        ..status("ps", Without('e'))
    },
    Read { denied_within: "-v", ..status("printf", Any) },
    status(
        "pgrep pidof pstree w groups stat readlink realpath basename dirname test [ false sleep type",
        Any,
    ),
    Read { denied: "-f -F --file --tab-file", ..status("last findmnt", Any) },
    status("who", AtMost(0)),
    status(
        "lscpu lsblk lsmem lsmod lsusb lspci lsb_release arch getconf vmstat iostat mpstat netstat",
        Any,
    ),
    Read { denied_within: "--f -X --exclude-", ..status("du", Any) },
    Read { denied: "-K -D -F --kill --diag --filter", ..status("ss", Any) },
    Read { denied: "-D", ..status("lsof", Any) },
    Read { valued: "-n -d -o -p -u -w?", needs: "-b", ..status("top", AtMost(0)) },
    Read { valued: "-L -I -P", denied: "-o -R --fromfile", ..status("tree", Any) },
    Read {
        denied: "-delete -exec -execdir -ok -okdir -fls -fprint -fprint0 -fprintf -files0-from",
        ..status("find", Any)
    },
    Read { needs: "-v -V", ..status("command", Any) },
    Read { only: "-l", ..status("mount", AtMost(0)) },
    Read { only: "--show -s", needs: "--show -s", ..status("swapon", AtMost(0)) },
    Read { only: "-u -A -f -j", ..status("sensors", AtMost(0)) },
    verbs(
        status("ip", AtMost(2)),
        "-4? -6? -br? -brief? -s? -o? -c? -j?",
        &["a addr address l link r route n neigh rule", "- show list"],
    ),
    Read {
        valued: "-i --id -d --display --query-gpu --query-compute-apps --format",
        only: "-L -q -i --id -d --display --list-gpus --query --query-gpu --query-compute-apps --format",
        ..status("nvidia-smi", AtMost(0))
    },
    Read {
        only: "-n",
        ..status(
            "cat",
            Only(
                "/etc/os-release /etc/debian_version /etc/redhat-release /etc/hostname /proc/loadavg /proc/meminfo /proc/cpuinfo /proc/uptime /proc/version /proc/mdstat",
            ),
        )
    },
    Read {
        only: "--version -v -V",
        needs: "--version -v -V",
        ..status("node npm nginx docker git psql php", AtMost(0))
    },
    Read {
        only: "--version -V",
        needs: "--version -V",
        ..status("python python3 pip pip3 ruby rustc cargo java gcc nvcc uv", AtMost(0))
    },
    Read {
        only: "-l -s -L --list --status",
        needs: "-l -s -L --list --status",
        ..status("dpkg", Any)
    },
    Read { only: "--installed --upgradable -a", ..verbs(status("apt", Any), "", &["list"]) },
    verbs(status("ufw", Only("verbose numbered")), "", &["status"]),
    Read { only: "-", ..verbs(status("supervisorctl", Any), "", &["status"]) },
    verbs(status("tmux", AtMost(0)), "", &["ls list-sessions"]),
    verbs(status("pm2", AtMost(1)), "", &["list ls l status ps"]),
    Read { only: "-", ..status("service", NameThen("status")) },
    Read {
        only: "-",
        ..verbs(status("zpool launchctl tailscale", AtMost(0)), "", &["version status list"])
    },
    Read { only: "--format", ..verbs(status("pip pip3", AtMost(0)), "", &["list freeze"]) },
    Read { only: "-q -a -i -l", needs: "-q", denied_within: "%", ..status("rpm", Any) },
    Read {
        valued: "-ls? -list?",
        only: "-ls -list",
        needs: "-ls -list",
        ..status("screen", AtMost(0))
    },
    status("squeue sinfo sw_vers", Any),
    // status: containers
    Read {
        denied: ELSEWHERE,
        ..verbs(status(DOCKER, Any), "", &["ps images stats version info port"])
    },
    Read {
        denied: ELSEWHERE,
        ..verbs(
            status(DOCKER, Any),
            "",
            &["container image volume network service stack node", "ls list ps"],
        )
    },
    Read { denied: ELSEWHERE, ..verbs(status(DOCKER, Any), "", &["system", "df info"]) },
    Read {
        denied: ELSEWHERE,
        ..verbs(status(DOCKER, Any), COMPOSE, &["compose", "ps ls images top version"])
    },
    Read {
        denied: ELSEWHERE,
        ..verbs(status("docker-compose", Any), COMPOSE, &["ps ls images top version"])
    },
    // A whole object holds its environment.
    kubectl(
        Read { denied_within: "-file yaml json template", ..status("kubectl", Any) },
        &[
            "get top",
            "po pod pods no node nodes svc service services deploy deployment deployments ns namespaces events ingress jobs",
        ],
    ),
    // status: git
    Read { denied: "-v --verbose", ..git(&["status"], Any) },
    git(&["rev-parse describe"], Any),
    Read {
        valued: "-n --format --since --until --author --grep",
        denied: GIT_SHOWS_FILES,
        ..git(&["log"], Any)
    },
    Read {
        needs: "--stat --shortstat --name-only --name-status",
        denied: GIT_SHOWS_FILES,
        ..git(&["diff"], Any)
    },
    Read {
        only: "-a -r -v --all --remotes --verbose --list --show-current",
        ..git(&["branch tag"], AtMost(0))
    },
    // status: filters
    Read { valued: "-d -f -c -b --delimiter --fields", ..status("cut", Filter) },
    status("uniq column nl tac cat", Filter),
    status("tr", AtMost(2)),
    Read { only: "-n", ..status("sed", Lines) },
    // logs
    Read {
        valued: "-u -n? -p -S -U -t -o -g -b? --unit --since --until --priority --identifier --output --grep --lines --cursor",
        denied: "--vacuum-size --vacuum-time --vacuum-files --rotate --flush --sync --relinquish-var --smart-relinquish-var \
            --setup-keys --update-catalog --cursor-file --root --image -M --machine",
        ..logs("journalctl", Any)
    },
    Read {
        valued: "-l --level",
        only: "-T -H -k -x -t -l -w --level --ctime --human --kernel --color --time-format --nopager",
        ..logs("dmesg", AtMost(0))
    },
    Read { denied: ELSEWHERE, ..verbs(logs(DOCKER, Any), "", &["logs"]) },
    Read {
        denied: ELSEWHERE,
        ..verbs(logs(DOCKER, Any), COMPOSE, &["compose container service", "logs"])
    },
    Read { denied: ELSEWHERE, ..verbs(logs("docker-compose", Any), COMPOSE, &["logs"]) },
    Read {
        only: "--lines --nostream --err --out --raw --timestamp --json",
        ..verbs(logs("pm2", Any), "", &["logs log"])
    },
    kubectl(logs("kubectl", Any), &["logs"]),
    head(logs("head tail", Logs)),
    Read { denied: "--files0-from", ..logs("cat tac zcat wc", Logs) },
    grep(
        logs("grep egrep fgrep zgrep", Logs),
        "-R -f --dereference-recursive --file --exclude-from",
    ),
];
