//! The machine, its hardware and its users.

use super::*;

pub(super) const READS: &[Read] = &[
    always(&["uptime", "uname", "whoami", "nproc"])
        .all_options()
        .operands(AtMost(1))
        .examples("uptime -p", "uptime a b"),
    always(&["free", "id"]).all_options().operands(Names).examples("free -h", "/tmp/free"),
    always(&["hostname"])
        .options(&[flags(
            Plain,
            &[
                "-s", "-f", "-d", "-i", "-I", "-A", "-a", "--short", "--fqdn", "--long",
                "--domain", "--alias", "--ip-address", "--all-ip-addresses", "--all-fqdns",
            ],
        )])
        .examples("hostname -I", "hostname new"),
    always(&["date"])
        .options(&[
            flags(Plain, &["-u", "-R", "--utc", "--universal", "--rfc-email", "--rfc-2822"]),
            valued(Plain, &["-d", "--date", "--rfc-3339"]),
            joined(Plain, &["-I", "--iso-8601"]),
        ])
        .operands(AtMost(1))
        .when(only_formats)
        .examples("date -u +%s", "date -f /etc/passwd"),
    // On macOS it runs its operands.
    status(&["arch"]).examples("arch", "arch -x86_64 /bin/rm -rf build"),
    status(&[
        "lscpu", "lsblk", "lsmem", "lsmod", "lsusb", "lsb_release", "sw_vers", "getconf", "mpstat",
        "w", "groups",
    ])
    .all_options()
    .operands(Names)
    .examples("lsblk -f", "./lsblk"),
    status(&["who"])
        .all_options()
        .operands(Only(&["am", "i", "I"]))
        .examples("who -a", "who /etc/passwd"),
    status(&["last"])
        .options(&[
            DIGITS,
            flags(
                Plain,
                &[
                    "-a", "-d", "-F", "-i", "-R", "-w", "-x", "--hostlast", "--dns", "--fulltimes",
                    "--ip", "--nohostname", "--fullnames", "--system",
                ],
            ),
            valued(
                Plain,
                &[
                    "-n", "-s", "-t", "-p", "--limit", "--since", "--until", "--present",
                    "--time-format",
                ],
            ),
        ])
        .operands(Names)
        .examples("last -n 5", "last -f /etc/passwd"),
    status(&["vmstat"])
        .options(&[
            flags(
                Plain,
                &[
                    "-a", "-d", "-D", "-f", "-m", "-n", "-s", "-t", "-w", "-y", "-V", "--active",
                    "--disk", "--disk-sum", "--forks", "--slabs", "--one-header", "--stats",
                    "--timestamp", "--wide", "--no-first",
                ],
            ),
            valued(Plain, &["-c", "-p", "-S", "--partition", "--unit"]),
        ])
        .operands(Names)
        .examples("vmstat -S M 1 5", "vmstat -M /etc/passwd"),
    status(&["iostat"])
        .options(&[
            flags(
                Plain,
                &[
                    "-c", "-C", "-d", "-g", "-h", "-H", "-I", "-j", "-k", "-K", "-m", "-n", "-N",
                    "-o", "-p", "-s", "-t", "-T", "-U", "-V", "-w", "-x", "-y", "-z", "--compact",
                    "--human", "--pretty",
                ],
            ),
            joined(Plain, &["--dec"]),
        ])
        .operands(Names)
        .examples("iostat -xz 1 3", "iostat -f /srv"),
    // `-q` asks the network and writes a cache, and `-F` and `-i` read a file.
    status(&["lspci"])
        .options(&[
            flags(Plain, &["-b", "-D", "-k", "-m", "-n", "-P", "-t", "-v", "-x"]),
            valued(Plain, &["-d", "-s"]),
        ])
        .examples("lspci -nnk", "lspci -q"),
    status(&["sensors"])
        .options(&[flags(Plain, &["-u", "-A", "-f", "-j"])])
        .examples("sensors -u", "sensors -s"),
    status(&["nvidia-smi"])
        .options(&[
            flags(Plain, &["-L", "-q", "--list-gpus", "--query"]),
            valued(
                Plain,
                &[
                    "-i", "-d", "--id", "--display", "--query-gpu", "--query-compute-apps",
                    "--format",
                ],
            ),
        ])
        .syntax(WholeWords)
        .examples("nvidia-smi --query-gpu=name --format=csv", "nvidia-smi -dm=0"),
    status(&["cat"])
        .options(&[flags(Plain, &["-n"])])
        .operands(Only(&[
            "/etc/os-release", "/etc/debian_version", "/etc/redhat-release", "/etc/hostname",
            "/proc/loadavg", "/proc/meminfo", "/proc/cpuinfo", "/proc/uptime", "/proc/version",
            "/proc/mdstat",
        ]))
        .examples("cat /etc/os-release", "cat /etc/os-release /etc/passwd"),
    logs(&["dmesg"])
        .options(&[
            flags(
                Plain,
                &[
                    "-d", "-e", "-H", "-k", "-P", "-r", "-t", "-T", "-u", "-w", "-W", "-x",
                    "--ctime", "--decode", "--follow", "--follow-new", "--human", "--kernel",
                    "--nopager", "--notime", "--raw", "--reltime", "--show-delta", "--userspace",
                ],
            ),
            valued(
                Plain,
                &["-f", "-l", "--facility", "--level", "--since", "--until", "--time-format"],
            ),
            joined(Plain, &["-L", "--color"]),
        ])
        .examples("dmesg -T --level err,warn", "dmesg -C"),
];

/// Any other operand sets the clock.
fn only_formats(date: &Parsed<Role>) -> bool {
    date.operands.iter().all(|operand| operand.text.starts_with('+'))
}
