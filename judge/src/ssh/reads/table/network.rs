//! The machine's own addresses, routes and sockets.

use super::*;

pub(super) const READS: &[Read] = &[
    network(&["nc", "ncat", "netcat"])
        .options(&[
            flags(Needed, &["-z"]),
            flags(Plain, &["-4", "-6", "-n", "-u", "-v"]),
            valued(Plain, &["-w"]),
        ])
        .operands(AtMost(2))
        .examples("nc -zv -w 1 127.0.0.1 80", "nc 127.0.0.1 80"),
    status(&["ss"])
        .options(&[
            flags(
                Plain,
                &[
                    "-0", "-4", "-6", "-a", "-b", "-d", "-e", "-E", "-h", "-H", "-i", "-l", "-m",
                    "-M", "-n", "-o", "-O", "-p", "-r", "-s", "-S", "-t", "-T", "-u", "-V", "-w",
                    "-x", "-z", "-Z", "--all", "--cgroup", "--context", "--dccp", "--events",
                    "--extended", "--info", "--ipv4", "--ipv6", "--listening", "--memory",
                    "--mptcp", "--no-header", "--numeric", "--oneline", "--options", "--packet",
                    "--processes", "--raw", "--resolve", "--sctp", "--summary", "--tcp",
                    "--threads", "--tos", "--udp", "--unix", "--vsock",
                ],
            ),
            valued(Plain, &["-A", "-f", "-N", "--family", "--net", "--query", "--socket"]),
        ])
        .operands(Names)
        .examples("ss -tlnp", "ss -tK dst a"),
    // On BSD, `-z` resets the counters.
    status(&["netstat"])
        .options(&[flags(
            Plain,
            &[
                "-4", "-6", "-a", "-A", "-b", "-c", "-C", "-d", "-e", "-f", "-F", "-g", "-i", "-I",
                "-l", "-L", "-m", "-n", "-o", "-p", "-r", "-s", "-t", "-T", "-u", "-U", "-v", "-V",
                "-w", "-W", "-x", "-Z", "--all", "--continuous", "--extend", "--groups", "--inet",
                "--inet6", "--interfaces", "--listen", "--listening", "--numeric",
                "--numeric-hosts", "--numeric-ports", "--numeric-users", "--program", "--programs",
                "--protocol", "--raw", "--route", "--statistics", "--tcp", "--timers", "--udp",
                "--unix", "--verbose", "--wide",
            ],
        )])
        .operands(Names)
        .examples("netstat -tulpn", "netstat -sz"),
    status(&["ip"])
        .verbs(&[
            verb(&["a", "addr", "address", "l", "link", "r", "route", "n", "neigh", "rule"]).after(
                &[flags(
                    Plain,
                    &[
                        "-4", "-6", "-br", "-brief", "-c", "-color", "-d", "-details", "-h", "-j",
                        "-json", "-o", "-oneline", "-p", "-s", "-stats",
                    ],
                )],
            ),
            verb(&["show", "list"]).optional(),
        ])
        .syntax(WholeWords)
        .operands(Names)
        .examples("ip -br addr show", "ip -b addr"),
    status(&["ufw"])
        .verbs(&[verb(&["status"])])
        .operands(Only(&["verbose", "numbered"]))
        .examples("ufw status verbose", "ufw disable"),
    status(&["tailscale"])
        .verbs(&[verb(&["version", "status"])])
        .examples("tailscale status", "tailscale status --web"),
];
