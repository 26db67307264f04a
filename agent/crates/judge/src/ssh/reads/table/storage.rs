//! Disks, volumes and file systems.

use super::*;

pub(super) const READS: &[Read] = &[
    status(&["mount"])
        .options(&[flags(Plain, &["-l", "-v"]), valued(Plain, &["-t"])])
        .examples("mount", "mount -a"),
    status(&["swapon"])
        .options(&[
            flags(Needed, &["-s", "--summary"]),
            joined(Needed, &["--show"]),
            flags(Plain, &["--bytes", "--noheadings", "--raw"]),
        ])
        .examples("swapon --show", "swapon -a"),
    status(&["blkid"])
        .options(&[
            flags(Plain, &["-l", "-p"]),
            valued(
                Plain,
                &["-o", "-s", "-t", "-L", "-U", "--label", "--uuid", "--output", "--match-tag"],
            ),
        ])
        .operands(Names)
        .examples("blkid -p /dev/null", "blkid -g"),
    status(&["fdisk", "sfdisk"])
        .options(&[
            flags(Needed, &["-l", "--list"]),
            flags(Plain, &["--bytes"]),
            valued(Plain, &["-o"]),
        ])
        .syntax(Leading)
        .operands(Names)
        .examples("fdisk -l", "fdisk /dev/sda"),
    status(&["parted"])
        .options(&[flags(Needed, &["-l", "--list"]), flags(Plain, &["-m", "-s"])])
        .examples("parted -l", "parted -l /dev/sda rm 1"),
    status(&["losetup"])
        .options(&[
            flags(Needed, &["-a", "-l", "--all", "--list"]),
            flags(Plain, &["-J", "-n", "--json", "--noheadings"]),
            valued(Plain, &["-O", "--output"]),
        ])
        .examples("losetup -a", "losetup -D"),
    status(&["blockdev"])
        .options(&[flags(
            Needed,
            &["--report", "--getsize64", "--getsz", "--getss", "--getro", "--getra"],
        )])
        .syntax(WholeWords)
        .operands(Names)
        .examples("blockdev --report", "blockdev --setro /dev/sda"),
    status(&["lvs", "vgs", "pvs", "lvdisplay", "vgdisplay", "pvdisplay"])
        .options(&[
            flags(
                Plain,
                &[
                    "-a", "-C", "-m", "-v", "--all", "--maps", "--noheadings", "--nosuffix",
                    "--readonly", "--segments",
                ],
            ),
            valued(
                Plain,
                &["-o", "-S", "--options", "--reportformat", "--select", "--separator", "--units"],
            ),
            valued(Text, &["-O", "--sort"]),
        ])
        .operands(Names)
        .examples("lvs --readonly", "lvs --config a"),
    status(&["dmsetup"])
        .verbs(&[verb(&["ls", "info", "status", "deps"])])
        .options(&[flags(Plain, &["-c", "--tree"])])
        .operands(Names)
        .examples("dmsetup ls", "dmsetup table --showkeys"),
    status(&["cryptsetup"])
        .verbs(&[verb(&["status"])])
        .operands(AtMost(1))
        .examples("cryptsetup status root", "cryptsetup close root"),
    status(&["multipath"])
        .options(&[flags(Needed, &["-l"])])
        .syntax(Leading)
        .operands(AtMost(1))
        .examples("multipath -ll", "multipath -F"),
    status(&["tune2fs"])
        .options(&[flags(Needed, &["-l"])])
        .syntax(Leading)
        .operands(AtMost(1))
        .examples("tune2fs -l /dev/sda1", "tune2fs -l -m 0 /dev/sda1"),
    status(&["zpool"])
        .verbs(&[verb(&["status", "list", "iostat", "get"])])
        .options(&[
            flags(
                Plain,
                &[
                    "-D", "-g", "-H", "-i", "-L", "-l", "-p", "-P", "-q", "-r", "-s", "-t", "-v",
                    "-w", "-x", "-y",
                ],
            ),
            valued(Plain, &["-o", "-T"]),
        ])
        .operands(Names)
        .examples("zpool status -x", "zpool status -c script"),
    logs(&["zpool"])
        .verbs(&[verb(&["history", "events"])])
        .options(&[flags(Plain, &["-H", "-i", "-l", "-v"])])
        .operands(Names)
        .examples("zpool history", "zpool events -c"),
    status(&["zfs"])
        .verbs(&[verb(&["list", "get", "holds", "userspace", "groupspace"])])
        .options(&[
            flags(Plain, &["-H", "-p", "-r"]),
            valued(Plain, &["-d", "-o", "-s", "-S", "-t"]),
        ])
        .operands(Names)
        .examples("zfs list -t snapshot", "zfs destroy list"),
    status(&["btrfs"])
        .verbs(&[verb(&["filesystem", "fi"]), verb(&["show", "df", "usage", "du"])])
        .options(&[flags(
            Plain,
            &[
                "-d", "-s", "-b", "-h", "-H", "-k", "-m", "-g", "-T", "--raw", "--human-readable",
                "--si", "--iec",
            ],
        )])
        .operands(Names)
        .examples("btrfs filesystem df /", "btrfs filesystem resize max /"),
    status(&["btrfs"])
        .verbs(&[verb(&["device", "dev"]), verb(&["stats", "usage"])])
        .options(&[flags(
            Plain,
            &[
                "-c", "-b", "-h", "-H", "-k", "-m", "-g", "-T", "--raw", "--human-readable",
                "--si", "--iec",
            ],
        )])
        .operands(Names)
        .examples("btrfs device stats /", "btrfs device stats -z /"),
    status(&["btrfs"])
        .verbs(&[
            verb(&["subvolume", "subvol", "sub", "qgroup"]),
            verb(&["list", "show", "get-default"]),
        ])
        .options(&[
            flags(Plain, &["-a", "-c", "-e", "-o", "-p", "-q", "-r", "-s", "-t", "-u"]),
            valued(Text, &["--sort"]),
        ])
        .operands(Names)
        .examples("btrfs subvolume list /", "btrfs subvolume delete /a"),
    status(&["btrfs"])
        .verbs(&[verb(&["scrub", "balance", "replace"]), verb(&["status"])])
        .options(&[flags(Plain, &["-1", "-d", "-R", "-v"])])
        .operands(AtMost(1))
        .examples("btrfs scrub status /", "btrfs scrub start /"),
    status(&["mdadm"])
        .options(&[
            flags(Needed, &["-D", "-E", "-Q", "--detail", "--examine", "--query"]),
            flags(Plain, &["-b", "-s", "-v", "--brief", "--scan", "--verbose"]),
        ])
        .syntax(Leading)
        .operands(Names)
        .examples("mdadm --detail --scan", "mdadm --detail --stop /dev/md0"),
    status(&["smartctl"])
        .options(&[
            flags(
                Plain,
                &[
                    "-a", "-A", "-c", "-H", "-i", "-j", "-x", "--all", "--attributes",
                    "--capabilities", "--health", "--info", "--json", "--scan", "--xall",
                ],
            ),
            valued(Plain, &["-d", "-n", "--device"]),
            valued(Checked, &["-l", "--log"]),
        ])
        .operands(AtMost(1))
        .when(only_shows_logs)
        .examples("smartctl --scan", "smartctl -l scterc,70,70 /dev/sda"),
    status(&["nvme"])
        .verbs(&[verb(&[
            "list", "list-subsys", "smart-log", "error-log", "fw-log", "id-ctrl", "id-ns",
        ])])
        .options(&[
            flags(Plain, &["-H", "-v", "--human-readable"]),
            valued(Plain, &["-n", "-o", "--output-format"]),
        ])
        .operands(AtMost(1))
        .examples("nvme list", "nvme format /dev/nvme0n1"),
    status(&["quota"])
        .options(&[flags(Plain, &["-g", "-p", "-q", "-s", "-u", "-v", "-w"])])
        .operands(Names)
        .examples("quota -s", "quotaoff -a"),
    status(&["repquota"])
        .options(&[flags(Plain, &["-a", "-g", "-n", "-s", "-u", "-v"])])
        .operands(Names)
        .examples("repquota -a", "quotacheck -a"),
    status(&["lfs"])
        .verbs(&[verb(&["quota", "df"])])
        .options(&[flags(Plain, &["-h", "-i", "-q", "-v"]), valued(Plain, &["-g", "-p", "-u"])])
        .operands(Names)
        .examples("lfs df -h", "lfs setquota -u app /mnt"),
    status(&["nfsstat"])
        .options(&[flags(Plain, &["-2", "-3", "-4", "-c", "-l", "-m", "-n", "-r", "-s", "-v"])])
        .examples("nfsstat -m", "nfsstat -Z"),
    status(&["exportfs"])
        .options(&[flags(Plain, &["-s", "-v"])])
        .examples("exportfs -v", "exportfs -ra"),
    status(&["smbstatus"])
        .options(&[flags(Plain, &["-b", "-L", "-p", "-S"])])
        .examples("smbstatus -b", "smbstatus -s /etc/passwd"),
    status(&["gluster"])
        .verbs(&[verb(&["volume", "peer", "pool"]), verb(&["status", "info", "list"])])
        .operands(AtMost(1))
        .examples("gluster peer status", "gluster volume stop data"),
    status(&["ceph"])
        .options(&[flags(Needed, &["-s", "--status"]), valued(Plain, &["-f", "--format"])])
        .examples("ceph -s", "ceph -s -o a"),
    status(&["ceph"])
        .verbs(&[verb(&["status", "health", "df", "versions", "quorum_status"]).after(CEPH)])
        .options(CEPH)
        .operands(Only(&["detail"]))
        .examples("ceph health detail", "ceph health mute OSD_DOWN"),
    status(&["ceph"])
        .verbs(&[
            verb(&["osd", "mon", "mgr", "mds", "pg", "fs", "crash", "orch", "device"]).after(CEPH),
            verb(&["stat", "status", "tree", "df", "perf", "ls", "ps", "lspools", "versions"]),
        ])
        .options(CEPH)
        .operands(Only(&["tree"]))
        .examples("ceph osd df tree", "ceph osd out 1"),
    status(&["ceph"])
        .verbs(&[
            verb(&["osd"]).after(CEPH),
            verb(&["pool"]),
            verb(&["ls", "stats", "autoscale-status"]),
        ])
        .options(CEPH)
        .operands(Only(&["detail"]))
        .examples("ceph osd pool ls detail", "ceph osd pool rm data"),
    status(&["rados"]).verbs(&[verb(&["df", "lspools"])]).examples("rados df", "rados purge data"),
    status(&["rbd"])
        .verbs(&[verb(&["ls", "list", "info", "du", "status", "showmapped"])])
        .options(&[flags(Plain, &["-l"]), valued(Plain, &["-p", "--pool", "--format"])])
        .operands(AtMost(1))
        .examples("rbd ls -l", "rbd rm data"),
];

const CEPH: List = &[valued(Plain, &["-f", "--format"])];

/// After a comma come new settings for the disk, or `reset`.
fn only_shows_logs(smartctl: &Parsed<Role>) -> bool {
    smartctl.values(Checked).all(|log| log.text.chars().all(|c| c.is_ascii_lowercase()))
}
