//! The rules of firewalls, and whom they have banned.

use super::{words::plain_operands, *};

pub(super) const READS: &[Read] = &[
    status(&["ufw"])
        .verbs(&[verb(&["status"])])
        .operands(Only(&["verbose", "numbered"]))
        .examples("ufw status verbose", "ufw disable"),
    status(&["ufw"])
        .verbs(&[verb(&["app"]), verb(&["list", "info"])])
        .operands(AtMost(1))
        .examples("ufw app list", "ufw app update all"),
    // For `raw` and the other tables, it adds and deletes a chain to learn what the kernel can do.
    status(&["ufw"])
        .verbs(&[verb(&["show"])])
        .operands(Only(&["added", "listening"]))
        .examples("ufw show added", "ufw show raw"),
    status(&[
        "iptables", "ip6tables", "iptables-legacy", "ip6tables-legacy", "iptables-nft",
        "ip6tables-nft",
    ])
    .options(&[
        flags(Needed, &["-L", "-S", "--list", "--list-rules"]),
        flags(
            Plain,
            &[
                "-n", "-v", "-w", "-x", "--exact", "--line", "--line-number", "--line-numbers",
                "--numeric", "--verbose", "--wait",
            ],
        ),
        valued(Plain, &["-t", "--table"]),
    ])
    .operands(AtMost(2))
    .examples("iptables -t nat -nvL", "iptables -L -Z"),
    status(&["iptables-save", "ip6tables-save"])
        .options(&[flags(Plain, &["-c", "--counters"]), valued(Plain, &["-t", "--table"])])
        .examples("iptables-save -t nat", "iptables-save -f a"),
    // It joins its arguments to a script, in which `;` starts another command.
    status(&["nft"])
        .verbs(&[verb(&["list"]).after(&[flags(
            Plain,
            &[
                "-a", "-j", "-n", "-s", "-t", "--handle", "--json", "--numeric", "--stateless",
                "--terse",
            ],
        )])])
        .operands(Names)
        .when(plain_operands)
        .examples("nft -a list ruleset", "nft list 'ruleset; flush ruleset'"),
    status(&["ipset"])
        .verbs(&[verb(&["list", "test"])])
        .options(&[flags(Plain, &["-n", "-name", "-t", "-terse"])])
        .syntax(WholeWords)
        .operands(AtMost(2))
        .examples("ipset list -n", "ipset list -f a"),
    status(&["firewall-cmd"])
        .options(&[
            flags(
                Needed,
                &[
                    "--get-active-zones", "--get-default-zone", "--get-log-denied",
                    "--get-services", "--get-zones", "--list-all", "--list-all-zones",
                    "--list-forward-ports", "--list-interfaces", "--list-ports",
                    "--list-protocols", "--list-rich-rules", "--list-services", "--list-sources",
                    "--query-masquerade", "--state",
                ],
            ),
            valued(
                Needed,
                &[
                    "--get-zone-of-interface", "--info-service", "--info-zone", "--query-port",
                    "--query-service",
                ],
            ),
            flags(Plain, &["--permanent"]),
            valued(Plain, &["--zone"]),
        ])
        .examples("firewall-cmd --zone=public --list-all", "firewall-cmd --list-all --reload"),
    status(&["pfctl"])
        .options(&[valued(Needed, &["-s"]), flags(Plain, &["-v"])])
        .examples("pfctl -s rules", "pfctl -s rules -d"),
    status(&["fail2ban-client"])
        .verbs(&[verb(&["status", "banned", "ping", "version"])])
        .operands(AtMost(1))
        .examples("fail2ban-client status sshd", "fail2ban-client unban --all"),
    status(&["cscli"])
        .verbs(&[verb(&["alerts", "bouncers", "collections", "decisions"]), verb(&["list"])])
        .examples("cscli decisions list", "cscli decisions delete --all"),
];
