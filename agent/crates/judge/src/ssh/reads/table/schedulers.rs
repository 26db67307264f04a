//! Batch jobs and timed jobs.

use super::*;

pub(super) const READS: &[Read] = &[
    status(&["sacct"])
        .options(&[
            flags(
                Plain,
                &[
                    "-a", "-b", "-D", "-L", "-l", "-n", "-p", "-P", "-T", "-v", "-X", "-e",
                    "--allocations", "--allusers", "--brief", "--duplicates", "--helpformat",
                    "--long", "--noconvert", "--noheader", "--parsable", "--parsable2",
                    "--truncate",
                ],
            ),
            valued(
                Plain,
                &[
                    "-A", "-E", "-g", "-j", "-M", "-N", "-o", "-q", "-r", "-s", "-S", "-u",
                    "--accounts", "--clusters", "--delimiter", "--endtime", "--fields", "--format",
                    "--jobs", "--name", "--nodelist", "--partition", "--qos", "--starttime",
                    "--state", "--units", "--user",
                ],
            ),
        ])
        .examples("sacct -j 1 --format=JobID,State -X", "sacct -j 1 --env-vars"),
    status(&["squeue", "sinfo", "sstat", "sprio", "sshare"])
        .all_options()
        .operands(Names)
        .examples("sshare -a", "scancel 1"),
    status(&["sdiag"]).options(&[flags(Plain, &["-a", "-i", "-t"])]).examples("sdiag", "sdiag -r"),
    status(&["scontrol"])
        .verbs(&[
            verb(&["show"]).after(SCONTROL),
            verb(&[
                "job", "jobs", "jobid", "node", "nodes", "partition", "partitions", "part",
                "reservation", "reservations", "res", "step", "steps", "hostname", "hostnames",
                "licenses", "lic", "topology", "assoc_mgr",
            ])
            .after(SCONTROL),
        ])
        .options(SCONTROL)
        .operands(Names)
        .examples("scontrol show job 1", "scontrol show hostlist /etc/passwd"),
    status(&["scontrol"])
        .verbs(&[verb(&["ping", "version"])])
        .examples("scontrol ping", "scontrol reconfigure"),
    files(&["scontrol"])
        .verbs(&[verb(&["show"]), verb(&["config"])])
        .examples("scontrol show config", "scontrol write config"),
    // `show runawayjobs` offers to end them.
    status(&["sacctmgr"])
        .verbs(&[
            verb(&["show", "list"]).after(SACCTMGR),
            verb(&[
                "account", "accounts", "assoc", "association", "associations", "cluster",
                "clusters", "event", "events", "qos", "reservation", "stats", "tres", "user",
                "users", "wckey",
            ])
            .after(SACCTMGR),
        ])
        .options(SACCTMGR)
        .operands(Names)
        .examples("sacctmgr -n show qos format=Name", "sacctmgr show runawayjobs"),
    status(&["seff"]).operands(AtMost(1)).examples("seff 1", "seff -d 1"),
    status(&["qstat"])
        .options(&[
            flags(Plain, &["-1", "-a", "-B", "-n", "-q", "-Q", "-r", "-s", "-t", "-w"]),
            valued(Plain, &["-u"]),
        ])
        .operands(Names)
        .examples("qstat -u app", "qdel 1"),
    // A job's full status holds its environment.
    files(&["qstat"])
        .options(&[flags(Plain, &["-1", "-f", "-j", "-x"]), valued(Plain, &["-F"])])
        .operands(Names)
        .examples("qstat -f 1", "qalter 1"),
    status(&["pbsnodes"])
        .options(&[flags(Needed, &["-a"]), flags(Plain, &["-j", "-S", "-v"])])
        .examples("pbsnodes -a", "pbsnodes -o node1"),
    status(&["bjobs", "bqueues", "bhosts", "lsload", "lshosts", "lsid"])
        .options(&[
            flags(Plain, &["-a", "-d", "-l", "-p", "-r", "-s", "-w", "-noheader"]),
            valued(Plain, &["-J", "-m", "-o", "-q", "-u"]),
        ])
        .syntax(WholeWords)
        .operands(Names)
        .examples("bjobs -u all", "bkill 1"),
    status(&["atq"]).options(&[valued(Plain, &["-q"])]).examples("atq", "atrm 1"),
    files(&["crontab"])
        .options(&[flags(Needed, &["-l"]), valued(Plain, &["-u"])])
        .examples("crontab -l", "crontab -l -r"),
];

const SCONTROL: List = &[
    flags(Plain, &["-a", "-d", "-o", "-v", "--all", "--details", "--oneliner", "--json"]),
    valued(Plain, &["-M", "--clusters"]),
];
const SACCTMGR: List = &[flags(
    Plain,
    &[
        "-n", "-p", "-P", "-r", "-s", "--associations", "--noheader", "--parsable", "--parsable2",
        "--readonly",
    ],
)];
