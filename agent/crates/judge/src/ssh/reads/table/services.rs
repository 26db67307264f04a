//! systemd and other managers of services.

use super::*;

pub(super) const READS: &[Read] = &[
    files(&["systemctl"])
        .verbs(&[verb(&["cat"]).after(&[flags(Plain, &["--no-pager", "--user"])])])
        .options(&[flags(Plain, &["--no-pager", "--user"])])
        .operands(Names)
        .examples("systemctl cat app", "systemctl edit app"),
    always(&["systemctl"])
        .verbs(&[verb(&["is-active"]).after(SYSTEMCTL)])
        .options(SYSTEMCTL)
        .operands(Names)
        .examples("systemctl is-active app", "systemctl restart is-active"),
    status(&["systemctl"])
        .verbs(&[verb(&[
            "status", "is-enabled", "is-failed", "is-system-running", "list-units",
            "list-unit-files", "list-timers", "list-sockets", "list-jobs", "list-dependencies",
            "list-automounts", "list-paths", "list-machines", "get-default",
        ])
        .after(SYSTEMCTL)
        .optional()])
        .options(SYSTEMCTL)
        .operands(Names)
        .examples("systemctl --no-pager status app", "systemctl -H db1 status"),
    status(&["systemctl"])
        .verbs(&[verb(&["show"]).after(SYSTEMCTL)])
        .options(SYSTEMCTL)
        .operands(Names)
        .when(names_harmless_properties)
        .examples("systemctl show -p MainPID app", "systemctl -p Environment show app -p MainPID"),
    status(&["pm2"])
        .verbs(&[verb(&["list", "ls", "l", "status", "ps"])])
        .options(&[flags(Plain, &["-m", "--mini-list", "--no-color"]), valued(Plain, &["--sort"])])
        .operands(AtMost(1))
        .examples("pm2 list", "pm2 kill"),
    logs(&["pm2"])
        .verbs(&[verb(&["logs", "log"])])
        .options(&[
            flags(
                Plain,
                &["--err", "--json", "--no-color", "--nostream", "--out", "--raw", "--timestamp"],
            ),
            valued(Plain, &["--lines", "--highlight"]),
        ])
        .operands(Names)
        .examples("pm2 logs app --lines 50 --nostream", "pm2 logs --flush"),
    logs(&["journalctl"])
        .options(JOURNALCTL)
        .operands(Names)
        .examples("journalctl -u app --since '1 hour ago' -n 50 -b -1", "journalctl --vacuum-t=1s"),
    files(&["systemctl"])
        .verbs(&[verb(&["show", "show-environment"]).after(SYSTEMCTL)])
        .options(SYSTEMCTL)
        .operands(Names)
        .examples("systemctl show app", "systemctl set-environment A=1"),
    status(&["hostnamectl", "timedatectl", "localectl"])
        .verbs(&[verb(&[
            "status", "show", "timesync-status", "show-timesync", "list-timezones", "list-locales",
            "hostname",
        ])
        .after(HOSTNAMECTL)
        .optional()])
        .options(HOSTNAMECTL)
        .examples("timedatectl", "hostnamectl hostname new"),
    status(&["loginctl"])
        .verbs(&[verb(&[
            "list-sessions", "list-users", "list-seats", "session-status", "user-status",
            "seat-status", "show-session", "show-user", "show-seat",
        ])
        .after(LOGINCTL)
        .optional()])
        .options(LOGINCTL)
        .operands(Names)
        .examples("loginctl show-user root -p Linger", "loginctl enable-linger app"),
    status(&["machinectl"])
        .verbs(&[verb(&["list", "list-images", "status", "show"]).after(LOGINCTL).optional()])
        .options(LOGINCTL)
        .operands(Names)
        .examples("machinectl list", "machinectl shell app"),
    status(&["systemd-analyze"])
        .verbs(&[verb(&[
            "time", "blame", "critical-chain", "security", "calendar", "timestamp", "timespan",
            "unit-paths", "exit-status",
        ])
        .after(SYSTEMD_ANALYZE)
        .optional()])
        .options(SYSTEMD_ANALYZE)
        .operands(Names)
        .examples("systemd-analyze calendar daily", "systemd-analyze log-level debug"),
    status(&["systemd-cgls"])
        .options(&[
            flags(Plain, &["-a", "-k", "-l", "-u", "--all", "--full", "--no-pager"]),
            joined(Plain, &["--unit", "--user-unit"]),
        ])
        .operands(Names)
        .examples("systemd-cgls --no-pager", "systemd-cgls -M app"),
    status(&["systemd-cgtop"])
        .options(&[
            flags(Plain, &["-1", "-b", "-c", "-i", "-m", "-p", "-r", "-t", "--batch", "--raw"]),
            valued(Plain, &["-d", "-n", "--depth", "--iterations", "--order"]),
        ])
        .operands(Names)
        .examples("systemd-cgtop -b -n 1", "systemd-cgtop -M app"),
    status(&["systemd-detect-virt"])
        .options(&[flags(
            Plain,
            &["-c", "-q", "-r", "-v", "--container", "--vm", "--chroot", "--quiet"],
        )])
        .examples("systemd-detect-virt", "systemd-detect-virt a"),
    status(&["coredumpctl"])
        .verbs(&[verb(&["list"]).after(COREDUMPCTL).optional()])
        .options(COREDUMPCTL)
        .operands(Names)
        .examples("coredumpctl list --no-pager", "coredumpctl debug"),
    logs(&["coredumpctl"])
        .verbs(&[verb(&["info"]).after(COREDUMPCTL)])
        .options(COREDUMPCTL)
        .operands(Names)
        .examples("coredumpctl info -1", "coredumpctl dump -o a"),
    status(&["service", "rc-service"])
        .operands(AtMost(2))
        .when(asks_for_status)
        .examples("service nginx status", "service status stop"),
    status(&["service"])
        .options(&[flags(Needed, &["--status-all"])])
        .examples("service --status-all", "service nginx --full-restart"),
    status(&["rc-status"])
        .options(&[flags(
            Plain,
            &[
                "-a", "-c", "-l", "-m", "-r", "-s", "-S", "-u", "-C", "--all", "--crashed",
                "--list", "--manual", "--runlevel", "--servicelist", "--supervised", "--unused",
                "--nocolor",
            ],
        )])
        .operands(Names)
        .examples("rc-status -a", "rc-service app stop"),
    status(&["rc-update"])
        .verbs(&[verb(&["show"]).after(&[flags(Plain, &["-v"])]).optional()])
        .options(&[flags(Plain, &["-v"])])
        .operands(Names)
        .examples("rc-update show", "rc-update add app"),
    status(&["chkconfig"])
        .options(&[flags(Needed, &["--list"])])
        .syntax(Leading)
        .operands(AtMost(1))
        .examples("chkconfig --list", "chkconfig app off"),
    status(&["runlevel"]).examples("runlevel", "runlevel /etc/passwd"),
    status(&["sv"])
        .verbs(&[verb(&["status"]).after(&[flags(Plain, &["-v"])])])
        .operands(Names)
        .examples("sv status app", "sv stop status"),
    status(&["initctl"])
        .verbs(&[verb(&["list", "status"])])
        .operands(Names)
        .examples("initctl list", "initctl stop app"),
    status(&["supervisorctl"])
        .verbs(&[verb(&["status", "pid", "avail"])])
        .operands(Names)
        .examples("supervisorctl status", "supervisorctl stop status"),
    logs(&["supervisorctl"])
        .verbs(&[verb(&["tail", "maintail"])])
        .options(&[DIGITS, flags(Plain, &["-f"])])
        .operands(Names)
        .examples("supervisorctl tail -100 app stderr", "supervisorctl clear app"),
    status(&["monit"])
        .verbs(&[verb(&["status", "summary", "report"]).after(&[flags(Plain, &["-B"])])])
        .operands(AtMost(1))
        .examples("monit summary", "monit restart all"),
    status(&["launchctl"])
        .verbs(&[verb(&["version", "list", "print-disabled", "blame", "managername"])])
        .operands(AtMost(1))
        .examples("launchctl list", "launchctl stop list"),
    // It shows a job's environment.
    files(&["launchctl"])
        .verbs(&[verb(&["print", "getenv"])])
        .operands(AtMost(1))
        .examples("launchctl print system/app", "launchctl setenv A 1"),
    status(&["brew"])
        .verbs(&[verb(&["services"]), verb(&["list", "ls", "info"]).optional()])
        .options(&[flags(Plain, &["--all", "--json"])])
        .operands(AtMost(1))
        .examples("brew services list", "brew services restart nginx"),
    status(&["pm2"])
        .verbs(&[verb(&["id", "pid"])])
        .options(&[flags(Plain, &["--no-color"])])
        .operands(AtMost(1))
        .examples("pm2 pid app", "pm2 show app"),
    // These show a process's environment, or the variables in which it differs from the shell's.
    files(&["pm2"])
        .verbs(&[verb(&["jlist", "prettylist", "env", "show", "describe", "desc", "info"])])
        .options(&[flags(Plain, &["--no-color"])])
        .operands(AtMost(1))
        .examples("pm2 jlist", "pm2 save"),
];

const LOGINCTL: List = &[
    flags(Plain, &["-a", "-l", "--all", "--full", "--no-legend", "--no-pager", "--value"]),
    valued(Plain, &["-n", "-o", "-p", "-P", "--lines", "--output", "--property"]),
];
const SYSTEMD_ANALYZE: List = &[
    flags(Plain, &["--no-pager", "--system", "--user"]),
    valued(Plain, &["--iterations", "--fuzz", "--json"]),
];
const COREDUMPCTL: List = &[
    flags(Plain, &["-1", "-q", "-r", "--no-legend", "--no-pager", "--reverse"]),
    valued(Plain, &["-n", "-S", "-U", "--since", "--until", "--json"]),
];

const SYSTEMCTL: List = &[
    flags(
        Plain,
        &[
            "-a", "-h", "-l", "-q", "-r", "--after", "--all", "--before", "--failed", "--full",
            "--global", "--legend", "--no-ask-password", "--no-legend", "--no-pager", "--plain",
            "--quiet", "--recursive", "--reverse", "--show-types", "--system", "--user", "--value",
            "--wait", "--with-dependencies", "--show-transaction", "--no-warn",
        ],
    ),
    valued(Plain, &["-n", "-o", "-t", "--lines", "--output", "--state", "--timestamp", "--type"]),
    valued(Checked, &["-p", "-P", "--property"]),
];
const HOSTNAMECTL: List = &[
    flags(
        Plain,
        &[
            "--no-pager", "--no-ask-password", "--pretty", "--static", "--transient", "-a",
            "--all", "--value",
        ],
    ),
    valued(Plain, &["-p", "--json", "--property"]),
];
const JOURNALCTL: List = &[
    DIGITS,
    flags(
        Plain,
        &[
            "-a", "-e", "-f", "-h", "-I", "-k", "-l", "-m", "-N", "-q", "-r", "-W", "-x", "--all",
            "--catalog", "--disk-usage", "--dmesg", "--dump-catalog", "--fields", "--follow",
            "--full", "--header", "--list-boots", "--list-catalog", "--list-invocations",
            "--list-namespaces", "--merge", "--no-full", "--no-hostname", "--no-pager",
            "--no-tail", "--pager-end", "--quiet", "--reverse", "--show-cursor", "--system",
            "--truncate-newline", "--user", "--utc", "--verify",
        ],
    ),
    valued(
        Plain,
        &[
            "-c", "-D", "-F", "-o", "-p", "-S", "-t", "-T", "-u", "-U", "--after-cursor",
            "--cursor", "--directory", "--exclude-identifier", "--facility", "--field", "--file",
            "--identifier", "--invocation", "--namespace", "--output", "--output-fields",
            "--priority", "--since", "--unit", "--until", "--user-unit",
        ],
    ),
    valued(Text, &["-g", "--grep"]),
    joined(Plain, &["-b", "-n", "--boot", "--case-sensitive", "--lines"]),
];

/// Without a property it shows them all, and some hold secrets.
fn names_harmless_properties(show: &Parsed<Role>) -> bool {
    show.has(Checked)
        && show.values(Checked).all(|names| {
            !names.glob
                && !names.text.is_empty()
                && !names.text.contains("Environment")
                && !names.text.contains("Credential")
        })
}

fn asks_for_status(service: &Parsed<Role>) -> bool {
    let [name, action] = service.operands.as_slice() else { return false };
    !name.glob && !name.text.contains('/') && action.text == "status"
}
