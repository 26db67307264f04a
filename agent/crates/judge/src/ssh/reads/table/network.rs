//! The machine's own addresses, routes and sockets.

use super::{words::plain_operands, *};

pub(super) const READS: &[Read] = &[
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
            verb(&[
                "a", "ad", "add", "addr", "address", "l", "li", "link", "r", "ro", "route", "n",
                "nei", "neigh", "neighbor", "neighbour", "ru", "rule", "maddr", "maddress",
                "mroute", "netconf", "netns", "nexthop", "tunnel", "vrf",
            ])
            .after(IP),
            verb(&["show", "sh", "list", "ls", "lst"]).optional(),
        ])
        .syntax(WholeWords)
        .operands(Names)
        .examples("ip -br addr show", "ip -b addr"),
    // For a link, `s` is short for `set`.
    status(&["ip"])
        .verbs(&[
            verb(&["a", "addr", "address", "r", "ro", "route", "n", "neigh"]).after(IP),
            verb(&["s", "l", "get"]),
        ])
        .syntax(WholeWords)
        .operands(Names)
        .examples("ip route get 127.0.0.1", "ip link s lo down"),
    status(&["bridge"])
        .verbs(&[verb(&["link", "fdb", "vlan", "mdb"]).after(IP), verb(&["show"]).optional()])
        .syntax(WholeWords)
        .operands(Names)
        .examples("bridge link show", "bridge fdb flush dev lo"),
    status(&["tc"])
        .verbs(&[
            verb(&["qdisc", "class", "filter"]).after(&[flags(Plain, &["-d", "-j", "-p", "-s"])]),
            verb(&["show", "ls", "list"]).optional(),
        ])
        .syntax(WholeWords)
        .operands(Names)
        .examples("tc -s qdisc show dev lo", "tc qdisc del dev lo root"),
    status(&["brctl"])
        .verbs(&[verb(&["show", "showmacs", "showstp"])])
        .operands(Names)
        .examples("brctl show", "brctl addbr show"),
    status(&["ifconfig", "iwconfig"])
        .options(&[flags(Plain, &["-a", "-l", "-s", "-v"])])
        .operands(AtMost(1))
        .when(plain_operands)
        .examples("ifconfig lo", "ifconfig lo down"),
    status(&["route"])
        .options(&[flags(Plain, &["-4", "-6", "-e", "-n", "-v"])])
        .examples("route -n", "route -n flush"),
    status(&["route"])
        .verbs(&[verb(&["get"]).after(&[flags(Plain, &["-n"])])])
        .operands(AtMost(1))
        .examples("route -n get 127.0.0.1", "route -n delete default"),
    status(&["arp"])
        .options(&[flags(Plain, &["-a", "-e", "-n", "-v"]), valued(Plain, &["-i"])])
        .operands(AtMost(1))
        .examples("arp -an", "arp -d 127.0.0.1"),
    status(&["ethtool"])
        .options(&[flags(
            Plain,
            &[
                "-a", "-c", "-g", "-i", "-k", "-l", "-m", "-P", "-S", "-T", "--driver",
                "--show-channels", "--show-coalesce", "--show-features", "--show-offload",
                "--show-ring", "--statistics",
            ],
        )])
        .syntax(WholeWords)
        .operands(AtMost(1))
        .when(plain_operands)
        .examples("ethtool -k lo", "ethtool -K lo gro off"),
    // Without `-s` it shows no secret.
    status(&["nmcli"])
        .verbs(&[
            verb(&["c", "con", "conn", "connection", "d", "dev", "device", "g", "general"])
                .after(NMCLI),
            verb(&["show", "status"]).optional(),
        ])
        .options(&[flags(Plain, &["-a", "--active"])])
        .syntax(WholeWords)
        .operands(Names)
        .examples("nmcli -t connection show --active", "nmcli -s connection show a"),
    status(&["networkctl"])
        .verbs(&[verb(&["list", "status", "lldp", "label"]).after(&[PAGING]).optional()])
        .options(&[PAGING])
        .operands(Names)
        .examples("networkctl status lo --no-pager", "networkctl down lo"),
    status(&["resolvectl"])
        .verbs(&[verb(&["status", "statistics", "dns", "domain"]).after(&[PAGING]).optional()])
        .options(&[PAGING])
        .operands(AtMost(1))
        .when(plain_operands)
        .examples("resolvectl status", "resolvectl dns lo 127.0.0.1"),
    status(&["systemd-resolve"])
        .options(&[flags(Needed, &["--statistics", "--status"]), PAGING])
        .examples("systemd-resolve --status", "systemd-resolve --flush-caches"),
    status(&["conntrack"])
        .options(&[
            flags(Needed, &["-C", "-L", "-S", "--count", "--dump", "--stats"]),
            valued(Plain, &["-d", "-p", "-s", "--dport", "--sport", "--state"]),
        ])
        .examples("conntrack -C", "conntrack -L -z"),
    status(&["tailscale"])
        .verbs(&[verb(&["version", "status", "ip", "whois"])])
        .options(&[flags(Plain, &["-1", "-4", "-6", "--active", "--json", "--peers", "--self"])])
        .syntax(WholeWords)
        .operands(AtMost(1))
        .examples("tailscale status", "tailscale status --web"),
    status(&["tailscale"])
        .verbs(&[verb(&["serve", "funnel", "dns"]), verb(&["status"])])
        .options(&[flags(Plain, &["--json"])])
        .examples("tailscale serve status", "tailscale serve 80"),
    status(&["wg"])
        .verbs(&[verb(&["show"]).optional()])
        .operands(AtMost(2))
        .when(shows_no_key)
        .examples("wg show all latest-handshakes", "wg show all dump"),
];

const IP: List = &[
    flags(
        Plain,
        &[
            "-0", "-4", "-6", "-br", "-brief", "-c", "-color", "-d", "-details", "-h", "-human",
            "-j", "-json", "-o", "-oneline", "-p", "-pretty", "-r", "-s", "-statistics", "-stats",
            "--brief", "--color", "--json",
        ],
    ),
    valued(Plain, &["-f", "-family"]),
];
const NMCLI: List = &[
    flags(Plain, &["-p", "-t", "--pretty", "--terse"]),
    valued(Plain, &["-f", "-g", "-m", "--fields", "--get-values", "--mode"]),
];
const PAGING: Options<Role> =
    flags(Plain, &["-a", "-l", "--all", "--full", "--no-legend", "--no-pager"]);

/// The interface comes first, and then what to show of it.
fn shows_no_key(wg: &Parsed<Role>) -> bool {
    const PUBLIC: &[&str] = &[
        "allowed-ips", "endpoints", "fwmark", "latest-handshakes", "listen-port", "peers",
        "persistent-keepalive", "public-key", "transfer",
    ];
    plain_operands(wg) && wg.operands.iter().skip(1).all(|it| PUBLIC.contains(&it.text.as_str()))
}
