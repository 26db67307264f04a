//! The names, sizes and checksums of files.

use super::*;

pub(super) const READS: &[Read] = &[
    always(&["ls"]).all_options().operands(Names).examples("ls -la /srv", "ls /srv/tls.key"),
    always(&["df"])
        .options(&[
            flags(
                Plain,
                &[
                    "-a", "-b", "-c", "-g", "-h", "-H", "-i", "-I", "-k", "-l", "-m", "-n", "-P",
                    "-t", "-T", "-v", "-Y", "--all", "--human-readable", "--si", "--inodes",
                    "--local", "--no-sync", "--portability", "--print-type", "--total",
                ],
            ),
            valued(Plain, &["-B", "-x", "--block-size", "--type", "--exclude-type"]),
            joined(Plain, &["--output"]),
        ])
        .operands(Names)
        .examples("df -hT -x tmpfs", "df --sync"),
    status(&["stat", "readlink", "realpath"])
        .all_options()
        .operands(Names)
        .examples("stat -c %s /srv", "stat ~/.aws/config"),
    status(&["du"])
        .options(&[
            flags(
                Plain,
                &[
                    "-0", "-a", "-A", "-b", "-c", "-D", "-g", "-h", "-H", "-k", "-l", "-L", "-m",
                    "-P", "-s", "-S", "-x", "--all", "--apparent-size", "--bytes", "--count-links",
                    "--dereference", "--dereference-args", "--human-readable", "--inodes",
                    "--no-dereference", "--null", "--one-file-system", "--separate-dirs", "--si",
                    "--summarize", "--total",
                ],
            ),
            valued(
                Plain,
                &[
                    "-B", "-d", "-I", "-t", "--block-size", "--exclude", "--max-depth",
                    "--threshold", "--time-style",
                ],
            ),
            joined(Plain, &["--time"]),
        ])
        .operands(Names)
        .bare_globs()
        .examples("du -sh *", "du --files0-from=a"),
    status(&["find"])
        .options(FIND)
        .syntax(WholeWords)
        .operands(Names)
        .examples("find /srv -name '*.log' -mtime -7", "find /srv -name a -delete"),
    // It takes each value from the next word, even inside a bundle, so all letters are flags here.
    status(&["tree"])
        .options(&[
            DIGITS,
            flags(
                Plain,
                &[
                    "-a", "-A", "-c", "-C", "-d", "-D", "-f", "-F", "-g", "-h", "-i", "-I", "-J",
                    "-l", "-L", "-n", "-N", "-p", "-P", "-q", "-Q", "-r", "-s", "-S", "-t", "-u",
                    "-U", "-v", "-x", "-X", "--device", "--dirsfirst", "--du", "--filesfirst",
                    "--gitignore", "--ignore-case", "--inodes", "--matchdirs", "--metafirst",
                    "--noreport", "--prune", "--si",
                ],
            ),
            joined(Plain, &["--charset", "--filelimit", "--sort", "--timefmt"]),
        ])
        .operands(Names)
        .examples("tree -L 2 -I node_modules", "tree -Lo 2 a"),
    status(&["findmnt"])
        .options(&[
            flags(
                Plain,
                &[
                    "-a", "-A", "-b", "-c", "-C", "-D", "-e", "-f", "-i", "-J", "-k", "-l", "-m",
                    "-n", "-P", "-r", "-R", "-s", "-u", "-U", "-v", "-x", "-y", "--all", "--ascii",
                    "--bytes", "--canonicalize", "--df", "--evaluate", "--first-only", "--fstab",
                    "--invert", "--json", "--kernel", "--list", "--mtab", "--nocanonicalize",
                    "--nofsroot", "--noheadings", "--notruncate", "--output-all", "--pairs",
                    "--pseudo", "--raw", "--real", "--submounts", "--tree", "--uniq", "--verbose",
                    "--verify",
                ],
            ),
            valued(
                Plain,
                &[
                    "-d", "-M", "-N", "-o", "-O", "-S", "-t", "-T", "--direction", "--mountpoint",
                    "--options", "--output", "--source", "--target", "--task", "--types",
                ],
            ),
        ])
        .operands(Names)
        .examples("findmnt -no SOURCE -T /srv", "findmnt -F /etc/passwd"),
    // `-c` prints parts of the file that it is given.
    status(&[
        "md5sum", "sha1sum", "sha224sum", "sha256sum", "sha384sum", "sha512sum", "b2sum", "cksum",
        "shasum",
    ])
    .options(&[
        flags(Plain, &["-b", "-t", "-z", "--binary", "--text", "--tag"]),
        valued(Plain, &["-a"]),
    ])
    .operands(Names)
    .bare_globs()
    .examples("sha256sum /etc/hostname", "sha256sum -c /etc/passwd"),
    status(&["md5"])
        .options(&[flags(Plain, &["-q", "-r"])])
        .operands(Names)
        .examples("md5 -q /etc/hosts", "md5 -p"),
    status(&["file"])
        .options(&[flags(
            Plain,
            &[
                "-b", "-h", "-i", "-I", "-k", "-L", "-N", "-s", "--brief", "--dereference",
                "--mime", "--mime-encoding", "--mime-type",
            ],
        )])
        .operands(Names)
        .examples("file -b /bin/sh", "file -C -m a"),
    status(&["namei"])
        .all_options()
        .operands(Names)
        .examples("namei -l /etc/hostname", "namei ~/.ssh/id_rsa"),
    status(&["lsattr"])
        .options(&[flags(Plain, &["-a", "-d", "-l", "-p", "-R", "-v"])])
        .operands(Names)
        .examples("lsattr -d /etc", "chattr +i /etc"),
    status(&["getfacl"])
        .options(&[flags(
            Plain,
            &[
                "-a", "-c", "-d", "-e", "-E", "-n", "-p", "-R", "-s", "-t", "--absolute-names",
                "--numeric", "--omit-header", "--recursive",
            ],
        )])
        .operands(Names)
        .examples("getfacl -p /etc", "setfacl -b /etc"),
    status(&["getcap"])
        .options(&[flags(Plain, &["-n", "-r", "-v"])])
        .operands(Names)
        .examples("getcap /bin/sh", "setcap -r /bin/sh"),
    status(&["mountpoint"])
        .options(&[flags(Plain, &["-d", "-q", "-x"])])
        .operands(AtMost(1))
        .examples("mountpoint -q /", "mountpoint / /srv"),
    status(&["whereis"])
        .options(&[flags(Plain, &["-b", "-m", "-s"])])
        .operands(Names)
        .examples("whereis sh", "whereis -B /srv -f a"),
    status(&["locate", "plocate", "mlocate"])
        .options(&[
            flags(
                Plain,
                &[
                    "-0", "-b", "-c", "-e", "-i", "-A", "-r", "--basename", "--count",
                    "--existing", "--ignore-case", "--regex",
                ],
            ),
            valued(Plain, &["-l", "-n", "--limit"]),
        ])
        .operands(Names)
        .examples("locate -i nginx.conf", "locate -d /etc/passwd a"),
    status(&["cmp"])
        .options(&[flags(Needed, &["-s", "--silent", "--quiet"])])
        .operands(AtMost(2))
        .examples("cmp -s /etc/hostname /etc/hosts", "cmp -l /etc/hostname /etc/hosts"),
];

const FIND: List = &[
    flags(
        Plain,
        &[
            "-E", "-H", "-L", "-P", "-X", "-d", "-s", "-x", "-O1", "-O2", "-O3", "-a", "-and",
            "-o", "-or", "-not", "-true", "-false", "-daystart", "-depth", "-empty", "-executable",
            "-follow", "-ignore_readdir_race", "-ls", "-mount", "-nogroup", "-noleaf", "-nouser",
            "-nowarn", "-print", "-print0", "-prune", "-quit", "-readable", "-writable", "-xdev",
        ],
    ),
    valued(
        Plain,
        &[
            "-amin", "-anewer", "-atime", "-Bmin", "-Btime", "-cmin", "-cnewer", "-ctime",
            "-fstype", "-gid", "-group", "-inum", "-links", "-maxdepth", "-mindepth", "-mmin",
            "-mtime", "-newer", "-newerat", "-newerBt", "-newercc", "-newerct", "-newermm",
            "-newermt", "-regextype", "-samefile", "-size", "-type", "-uid", "-used", "-user",
            "-xtype",
        ],
    ),
    valued(
        Text,
        &[
            "-name", "-iname", "-lname", "-ilname", "-path", "-ipath", "-wholename", "-iwholename",
            "-regex", "-iregex", "-perm", "-printf",
        ],
    ),
];
