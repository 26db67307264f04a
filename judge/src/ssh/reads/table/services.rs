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
            "get-default",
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
    status(&["hostnamectl", "timedatectl"])
        .verbs(&[verb(&["status"]).after(HOSTNAMECTL).optional()])
        .options(HOSTNAMECTL)
        .examples("timedatectl", "timedatectl set-time 10:00"),
    status(&["service"])
        .operands(AtMost(2))
        .when(asks_for_status)
        .examples("service nginx status", "service status stop"),
    status(&["supervisorctl"])
        .verbs(&[verb(&["status"])])
        .operands(Names)
        .examples("supervisorctl status", "supervisorctl stop status"),
    status(&["launchctl"])
        .verbs(&[verb(&["version", "list"])])
        .examples("launchctl list", "launchctl stop list"),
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
            valued(Plain, &["--lines"]),
        ])
        .operands(Names)
        .examples("pm2 logs app --lines 50 --nostream", "pm2 logs --flush"),
    logs(&["journalctl"])
        .options(JOURNALCTL)
        .operands(Names)
        .examples("journalctl -u app --since '1 hour ago' -n 50 -b -1", "journalctl --vacuum-t=1s"),
];

const SYSTEMCTL: List = &[
    flags(
        Plain,
        &[
            "-a", "-h", "-l", "-q", "-r", "--after", "--all", "--before", "--failed", "--full",
            "--global", "--legend", "--no-ask-password", "--no-legend", "--no-pager", "--plain",
            "--quiet", "--recursive", "--reverse", "--show-types", "--system", "--user", "--value",
            "--wait", "--with-dependencies",
        ],
    ),
    valued(Plain, &["-n", "-o", "-t", "--lines", "--output", "--state", "--timestamp", "--type"]),
    valued(Checked, &["-p", "-P", "--property"]),
];
const HOSTNAMECTL: List = &[
    flags(Plain, &["--no-pager", "--no-ask-password", "--pretty", "--static", "--transient"]),
    valued(Plain, &["--json"]),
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
