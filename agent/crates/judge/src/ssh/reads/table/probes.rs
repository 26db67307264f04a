//! Whether another machine answers, what a name stands for, and what a certificate says.

use super::{
    words::{plain_operands, some_plain_operands},
    *,
};

pub(super) const READS: &[Read] = &[
    network(&["nc", "ncat", "netcat"])
        .options(&[
            flags(Needed, &["-z"]),
            flags(Plain, &["-4", "-6", "-n", "-u", "-v"]),
            valued(Plain, &["-G", "-w"]),
        ])
        .operands(AtMost(2))
        .examples("nc -zv -w 1 127.0.0.1 80", "nc 127.0.0.1 80"),
    network(&["ping", "ping4", "ping6"])
        .options(&[
            flags(Plain, &["-4", "-6", "-D", "-n", "-O", "-o", "-q", "-v"]),
            valued(Plain, &["-c", "-i", "-I", "-M", "-s", "-t", "-w", "-W"]),
        ])
        .operands(AtMost(1))
        .when(|ping| plain_operands(ping) && !floods(ping))
        .examples("ping -c 1 -W 1 127.0.0.1", "ping -f 127.0.0.1"),
    network(&["traceroute", "traceroute6", "tracepath", "tracepath6"])
        .options(&[
            flags(Plain, &["-4", "-6", "-b", "-I", "-n", "-T", "-U"]),
            valued(Plain, &["-f", "-i", "-m", "-p", "-q", "-w"]),
        ])
        .operands(AtMost(1))
        .when(plain_operands)
        .examples("traceroute -n -m 1 127.0.0.1", "traceroute -M a 127.0.0.1"),
    network(&["mtr"])
        .options(&[
            flags(Needed, &["-j", "-r", "-w", "--json", "--report", "--report-wide"]),
            flags(
                Plain,
                &[
                    "-4", "-6", "-b", "-n", "-T", "-u", "-z", "--no-dns", "--show-ips", "--tcp",
                    "--udp",
                ],
            ),
            valued(Plain, &["-c", "-m", "-P", "--max-ttl", "--port", "--report-cycles"]),
        ])
        .operands(AtMost(1))
        .when(plain_operands)
        .examples("mtr -rn -c 1 127.0.0.1", "mtr -r -F /etc/passwd"),
    // Some of dig's `+name=value` options name a file.
    network(&["dig", "drill"])
        .options(&[flags(Plain, &["-4", "-6", "-x"]), valued(Plain, &["-p", "-t"])])
        .operands(Names)
        .when(|dig| {
            plain_operands(dig) && !dig.operands.iter().any(|it| it.text.starts_with("+tls-"))
        })
        .examples("dig +short +time=1 +tries=1 @127.0.0.1 localhost", "dig -f /etc/passwd"),
    network(&["host"])
        .options(&[flags(Plain, &["-4", "-6", "-a", "-T", "-v"]), valued(Plain, &["-t", "-W"])])
        .operands(AtMost(2))
        .when(plain_operands)
        .examples("host -W 1 localhost 127.0.0.1", "host -l localhost"),
    network(&["nslookup"])
        .options(&[
            joined(Plain, &["-port", "-q", "-query", "-querytype", "-retry", "-timeout", "-type"]),
            flags(Plain, &["-debug"]),
        ])
        .syntax(WholeWords)
        .operands(AtMost(2))
        .when(some_plain_operands)
        .examples("nslookup -timeout=1 -retry=1 localhost 127.0.0.1", "ls | nslookup"),
    network(&["getent"])
        .verbs(&[verb(&["hosts", "ahosts", "ahostsv4", "ahostsv6"])])
        .operands(Names)
        .when(plain_operands)
        .examples("getent hosts localhost", "getent -s a hosts localhost"),
    network(&["resolvectl"])
        .verbs(&[verb(&["query"])])
        .options(&[
            flags(Plain, &["-4", "-6", "--no-pager"]),
            valued(Plain, &["-i", "-t", "--type"]),
        ])
        .operands(Names)
        .when(plain_operands)
        .examples("resolvectl query localhost", "resolvectl flush-caches"),
    network(&["tailscale"])
        .verbs(&[verb(&["ping", "netcheck"])])
        .options(&[valued(Plain, &["-c", "--c", "--timeout"])])
        .syntax(WholeWords)
        .operands(AtMost(1))
        .when(plain_operands)
        .examples("tailscale ping -c 1 127.0.0.1", "tailscale up"),
    network(&["git"])
        .verbs(&[verb(&["ls-remote"])])
        .options(&[flags(
            Plain,
            &[
                "-h", "-q", "-t", "--branches", "--exit-code", "--heads", "--refs", "--symref",
                "--tags",
            ],
        )])
        .operands(Names)
        .when(|git| {
            plain_operands(git)
                && git
                    .operands
                    .first()
                    .is_some_and(|url| url.text.starts_with("https://") && !url.text.contains('@'))
        })
        .examples("git ls-remote https://127.0.0.1/a.git HEAD", "git ls-remote ext::sh"),
    // It prints only a certificate, even from a file that also holds the key.
    network(&["openssl"])
        .verbs(&[verb(&["x509", "crl"])])
        .options(&[
            flags(
                Plain,
                &[
                    "-dates", "-email", "-enddate", "-fingerprint", "-hash", "-issuer",
                    "-issuer_hash", "-lastupdate", "-md5", "-modulus", "-nextupdate", "-noout",
                    "-ocsp_uri", "-pubkey", "-purpose", "-serial", "-sha1", "-sha256",
                    "-startdate", "-subject", "-subject_hash", "-text",
                ],
            ),
            valued(
                Plain,
                &["-certopt", "-checkend", "-checkhost", "-dateopt", "-ext", "-inform", "-nameopt"],
            ),
            valued(Text, &["-in"]),
        ])
        .syntax(WholeWords)
        .when(opens_only_files)
        .examples(
            "openssl x509 -in /etc/ssl/cert.pem -noout -dates",
            "openssl x509 -in a.crt -out b.crt",
        ),
    network(&["openssl"])
        .verbs(&[verb(&["s_client"])])
        .options(&[
            flags(Plain, &["-4", "-6", "-brief", "-showcerts", "-status", "-tls1_2", "-tls1_3"]),
            valued(Plain, &["-alpn", "-connect", "-servername", "-starttls"]),
        ])
        .syntax(WholeWords)
        .operands(Unfed)
        .examples(
            "openssl s_client -connect 127.0.0.1:443 -servername example.com </dev/null",
            "echo flushall | openssl s_client -connect 127.0.0.1:6379",
        ),
    network(&["openssl"])
        .verbs(&[verb(&["verify"])])
        .options(&[
            flags(Plain, &["-show_chain", "-verbose"]),
            valued(Text, &["-CAfile", "-CApath", "-untrusted"]),
        ])
        .syntax(WholeWords)
        .operands(AtMost(8))
        .when(opens_only_files)
        .examples("openssl verify -CAfile ca.pem a.crt", "openssl verify -engine a a.crt"),
];

/// A short interval is the same as `-f`.
fn floods(ping: &Parsed<Role>) -> bool {
    let intervals = ping.options.iter().filter(|it| it.name == "-i").flat_map(|it| &it.value);
    !intervals.map(|it| it.text.parse::<f64>()).all(|it| it.is_ok_and(|seconds| seconds >= 0.1))
}

/// OpenSSL also takes a URL for a file.
fn opens_only_files(openssl: &Parsed<Role>) -> bool {
    openssl.values(Text).chain(&openssl.operands).all(|it| !it.text.contains(':'))
}
