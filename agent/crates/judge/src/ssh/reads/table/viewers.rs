//! More programs that show their input: pagers, unpackers, dumps and comparisons.

use super::{
    super::content::{Manner, ShownContent},
    *,
};

pub(super) const READS: &[Read] = &[
    status(&["less", "more", "zless", "zmore", "bzless", "xzless"])
        .options(&[flags(Plain, &["-E", "-F", "-i", "-n", "-N", "-r", "-R", "-s", "-S", "-X"])])
        .operands(Input)
        .when(|pager| pager.operands.iter().all(|it| !it.text.starts_with('+')))
        .examples("ls | less -S", "less '+!id /logs/a' /var/log/syslog"),
    logs(&["bzcat", "xzcat", "zstdcat", "gzcat"])
        .options(&[flags(Plain, &["-f", "-q"])])
        .operands(Input)
        .examples("xzcat /var/log/syslog.2.xz", "zstdcat -o a /var/log/a.zst"),
    // Only before the files does every build take `-c` for an option.
    logs(&["gzip", "gunzip", "bzip2", "bunzip2", "xz", "unxz", "zstd"])
        .options(&[
            flags(Needed, &["-c", "--stdout"]),
            flags(Plain, &["-d", "-f", "-q", "--decompress"]),
        ])
        .syntax(Leading)
        .operands(Input)
        .examples("gzip -dc /var/log/syslog.2.gz", "gzip -d /var/log/syslog.2.gz"),
    status(&["rg"])
        .options(&[
            flags(
                Plain,
                &[
                    "-a", "-c", "-F", "-H", "-i", "-I", "-l", "-n", "-N", "-o", "-P", "-q", "-s",
                    "-S", "-U", "-v", "-w", "-x", "--count", "--count-matches",
                    "--files-with-matches", "--fixed-strings", "--heading", "--ignore-case",
                    "--invert-match", "--json", "--line-buffered", "--line-number",
                    "--no-filename", "--no-heading", "--no-line-number", "--no-messages",
                    "--only-matching", "--pcre2", "--quiet", "--smart-case", "--text",
                    "--with-filename", "--word-regexp",
                ],
            ),
            valued(
                Plain,
                &[
                    "-A", "-B", "-C", "-m", "-M", "--after-context", "--before-context", "--color",
                    "--context", "--max-columns", "--max-count",
                ],
            ),
            valued(Pattern, &["-e", "--regexp"]),
        ])
        .operands(Search)
        .when(searches_only_logs)
        .examples("ls | rg -i error", "rg --pre sh a /var/log/syslog"),
    status(&["diff"])
        .options(&[
            flags(
                Plain,
                &[
                    "-a", "-b", "-B", "-c", "-i", "-q", "-s", "-u", "-w", "-y", "--brief",
                    "--ignore-all-space", "--ignore-blank-lines", "--ignore-case",
                    "--report-identical-files", "--side-by-side", "--suppress-common-lines",
                ],
            ),
            valued(Plain, &["-U", "-W"]),
            joined(Plain, &["--color", "--unified"]),
        ])
        .operands(Input)
        .when(compares_no_folders)
        .examples("ls | diff -u - /etc/os-release", "diff /var/log/a /var/log/b"),
    status(&["cmp"])
        .options(&[flags(Plain, &["-b", "-l", "-s", "--quiet", "--silent"])])
        .operands(Input)
        .examples("ls | cmp - /etc/os-release", "ls | cmp -l - /etc/shadow"),
    status(&["comm"])
        .options(&[flags(Plain, &["-1", "-2", "-3"])])
        .operands(Input)
        .examples("ls | comm -12 - /etc/shells", "ls | comm - /etc/shadow"),
    // It takes more arguments from `@FILE`.
    status(&["strings"])
        .options(&[DIGITS, flags(Plain, &["-a", "-f"]), valued(Checked, &["-e", "-n", "-t"])])
        .operands(Input)
        .when(|strings| {
            strings
                .operands
                .iter()
                .chain(strings.values(Checked))
                .all(|it| !it.text.starts_with('@'))
        })
        .examples("ls | strings -n 8", "strings @/var/log/a"),
    status(&["od"])
        .options(&[
            flags(Plain, &["-a", "-b", "-c", "-d", "-o", "-v", "-x"]),
            valued(Plain, &["-A", "-j", "-N", "-t"]),
            joined(Plain, &["-w"]),
        ])
        .syntax(Leading)
        .operands(Input)
        .examples("ls | od -An -tx1", "od -c /dev/sda"),
    status(&["hexdump", "hd"])
        .options(&[
            flags(Plain, &["-b", "-c", "-C", "-d", "-o", "-v", "-x"]),
            valued(Plain, &["-n", "-s"]),
        ])
        .syntax(Leading)
        .operands(Input)
        .examples("ls | hexdump -C -n 64", "ls | hexdump -f /etc/passwd"),
    status(&["xxd"])
        .options(&[
            flags(Plain, &["-a", "-b", "-e", "-p", "-ps", "-u"]),
            valued(Plain, &["-c", "-g", "-l", "-s"]),
        ])
        .syntax(Leading)
        .operands(Input)
        .when(names_no_output)
        .examples("ls | xxd -l 64", "xxd /var/log/a /var/log/b"),
    status(&["base64"])
        .options(&[flags(Plain, &["-d", "-D", "--decode"]), valued(Plain, &["-w", "--wrap"])])
        .syntax(Leading)
        .operands(Input)
        .when(names_no_output)
        .examples("ls | base64 -w0", "ls | base64 -o a"),
    status(&["paste"])
        .options(&[flags(Plain, &["-s", "-z", "--serial"]), valued(Text, &["-d", "--delimiters"])])
        .syntax(Leading)
        .operands(Input)
        .examples("ls | paste -sd,", "ls | paste - /etc/shadow"),
    status(&["rev"]).operands(Input).examples("ls | rev", "rev /etc/shadow"),
    status(&["fold", "fmt"])
        .options(&[DIGITS, flags(Plain, &["-s"]), valued(Plain, &["-w", "--width"])])
        .syntax(Leading)
        .operands(Input)
        .examples("ls | fold -sw 80", "fold /etc/shadow"),
    status(&["expand", "unexpand"])
        .options(&[valued(Plain, &["-t", "--tabs"])])
        .syntax(Leading)
        .operands(Input)
        .examples("ls | expand -t 4", "expand /etc/shadow"),
    status(&["numfmt"])
        .all_options()
        .operands(Names)
        .examples("numfmt --to=iec 4096", "numfmt < /etc/shadow"),
    status(&["bc"])
        .options(&[flags(Plain, &["-l", "-q"])])
        .operands(Piped)
        .examples("echo 1/3 | bc -l", "bc /etc/passwd"),
];

/// A second operand is written to.
fn names_no_output(dump: &Parsed<Role>) -> bool {
    dump.operands.len() <= 1 && dump.operands.iter().all(|it| !it.glob && !it.splits)
}

/// ripgrep goes through any folder that it is given, so each path must be fit for that.
fn searches_only_logs(rg: &Parsed<Role>) -> bool {
    let mut paths = rg.operands.iter().skip(usize::from(!rg.has(Pattern)));
    paths.all(|path| ShownContent::of(path, Manner { recursive: true, downloads: false }).is_ok())
}

/// Of two folders, diff shows the files inside. One operand must be named as only a file is.
fn compares_no_folders(diff: &Parsed<Role>) -> bool {
    const ENDINGS: &[&str] = &[
        ".cfg", ".cnf", ".conf", ".css", ".csv", ".html", ".ini", ".js", ".json", ".list", ".lock",
        ".log", ".md", ".out", ".php", ".py", ".service", ".sh", ".sql", ".toml", ".ts", ".txt",
        ".xml", ".yaml", ".yml",
    ];
    let is_file = |path: &str| path == "-" || ENDINGS.iter().any(|end| path.ends_with(end));
    diff.operands.iter().any(|it| is_file(&it.text))
}
