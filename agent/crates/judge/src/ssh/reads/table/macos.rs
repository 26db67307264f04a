//! Programs that only macOS has.

use super::*;

pub(super) const READS: &[Read] = &[
    status(&["diskutil"])
        .verbs(&[verb(&["list", "info"])])
        .options(&[flags(Plain, &["-all", "-plist"])])
        .syntax(WholeWords)
        .operands(Names)
        .examples("diskutil list", "diskutil eraseDisk APFS a disk2"),
    status(&["diskutil"])
        .verbs(&[verb(&["apfs"]), verb(&["list", "listSnapshots"])])
        .options(&[flags(Plain, &["-plist"])])
        .syntax(WholeWords)
        .operands(AtMost(1))
        .examples("diskutil apfs list", "diskutil apfs deleteVolume disk2s1"),
    status(&["pmset"])
        .options(&[flags(Needed, &["-g"])])
        .syntax(Leading)
        .operands(Only(&[
            "assertions", "batt", "cap", "custom", "live", "log", "ps", "sched", "therm",
        ]))
        .examples("pmset -g batt", "pmset -g sleep 0"),
    status(&["system_profiler"])
        .options(&[
            flags(Plain, &["-json", "-xml", "-listDataTypes"]),
            valued(Plain, &["-detailLevel", "-timeout"]),
        ])
        .syntax(WholeWords)
        .operands(Names)
        .examples("system_profiler SPHardwareDataType", "./system_profiler"),
    logs(&["log"])
        .verbs(&[verb(&["show", "stream"])])
        .options(&[
            flags(Plain, &["--debug", "--info", "--no-pager", "--source"]),
            valued(
                Plain,
                &[
                    "--color", "--end", "--last", "--level", "--process", "--start", "--style",
                    "--timeout",
                ],
            ),
            valued(Text, &["--predicate"]),
        ])
        .examples("log show --last 5m", "log erase --all"),
    status(&["scutil"])
        .options(&[flags(Needed, &["--dns", "--proxy", "--nwi"]), valued(Needed, &["--get"])])
        .syntax(WholeWords)
        .examples("scutil --get ComputerName", "scutil --set ComputerName a"),
    status(&["csrutil", "fdesetup"])
        .verbs(&[verb(&["status"])])
        .examples("csrutil status", "csrutil disable"),
    status(&["spctl"])
        .options(&[flags(Needed, &["--status"])])
        .examples("spctl --status", "spctl --master-disable"),
    status(&["xcode-select"])
        .options(&[flags(Needed, &["-p", "--print-path"])])
        .examples("xcode-select -p", "xcode-select --install"),
    status(&["tmutil"])
        .verbs(&[verb(&[
            "status", "listbackups", "latestbackup", "listlocalsnapshots", "destinationinfo",
        ])])
        .operands(AtMost(1))
        .examples("tmutil status", "tmutil disable"),
    status(&["memory_pressure"])
        .options(&[flags(Plain, &["-Q"])])
        .examples("memory_pressure", "memory_pressure -l critical"),
    status(&["softwareupdate"])
        .options(&[flags(Needed, &["--history"])])
        .examples("softwareupdate --history", "softwareupdate -ia"),
    status(&["mdls"])
        .options(&[flags(Plain, &["-raw"]), valued(Plain, &["-name"])])
        .syntax(WholeWords)
        .operands(Names)
        .examples("mdls /Applications", "mdls -plist a /Applications"),
    files(&["defaults"])
        .verbs(&[verb(&["read", "read-type"])])
        .options(&[flags(Plain, &["-g"])])
        .operands(AtMost(2))
        .examples("defaults read com.apple.dock", "defaults write a b c"),
];
