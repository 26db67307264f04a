//! Devices, sensors and load.

use super::*;

pub(super) const READS: &[Read] = &[
    status(&["sensors"])
        .options(&[flags(Plain, &["-u", "-A", "-f", "-j"])])
        .operands(Names)
        .examples("sensors -u", "sensors -s"),
    status(&["nvidia-smi"])
        .options(&[
            flags(Plain, &["-L", "-q", "-x", "--list-gpus", "--query", "--xml-format"]),
            valued(
                Plain,
                &[
                    "-i", "-d", "-l", "--id", "--display", "--loop", "--query-gpu",
                    "--query-compute-apps", "--query-accounted-apps", "--format",
                ],
            ),
        ])
        .syntax(WholeWords)
        .examples("nvidia-smi --query-gpu=name --format=csv", "nvidia-smi -dm=0"),
    status(&["nvidia-smi"])
        .verbs(&[verb(&["topo"])])
        .options(&[flags(Plain, &["-m", "-mp", "--matrix"])])
        .syntax(WholeWords)
        .examples("nvidia-smi topo -m", "nvidia-smi -r"),
    status(&["nvidia-smi"])
        .verbs(&[verb(&["dmon", "pmon"])])
        .options(&[valued(Plain, &["-c", "-d", "-i", "-o", "-s"])])
        .syntax(WholeWords)
        .examples("nvidia-smi pmon -c 1", "nvidia-smi dmon -f a"),
    status(&["nvidia-smi"])
        .verbs(&[verb(&["nvlink"])])
        .options(&[flags(Plain, &["-s", "--status"]), valued(Plain, &["-i"])])
        .syntax(WholeWords)
        .examples("nvidia-smi nvlink -s", "nvidia-smi nvlink -r"),
    status(&["gpustat"])
        .options(&[flags(
            Plain,
            &["-a", "-c", "-f", "-p", "-u", "-P", "--json", "--no-color", "--no-header"],
        )])
        .examples("gpustat -cp", "gpustat --print-completion bash"),
    status(&["rocm-smi"])
        .options(&[
            flags(
                Plain,
                &[
                    "-a", "-i", "-t", "-u", "-P", "--alldevices", "--csv", "--json",
                    "--showallinfo", "--showdriverversion", "--showhw", "--showid", "--showmemuse",
                    "--showpids", "--showpower", "--showproductname", "--showtemp", "--showtopo",
                    "--showuse",
                ],
            ),
            valued(Plain, &["--showmeminfo", "-d"]),
        ])
        .syntax(WholeWords)
        .examples("rocm-smi --showuse", "rocm-smi --gpureset"),
    status(&["rocminfo", "ibstat", "ibv_devices", "ibv_devinfo", "ibdev2netdev"])
        .examples("rocminfo", "ibstat -d"),
    status(&["dmidecode"])
        .options(&[
            flags(Plain, &["-q", "--quiet"]),
            valued(Plain, &["-s", "-t", "--string", "--type"]),
        ])
        .examples("dmidecode -t memory", "dmidecode --dump-bin a"),
    status(&["lshw"])
        .options(&[
            flags(
                Plain,
                &["-short", "-businfo", "-json", "-xml", "-numeric", "-quiet", "-sanitize"],
            ),
            valued(Plain, &["-C", "-c", "-class"]),
        ])
        .syntax(WholeWords)
        .examples("lshw -short", "lshw -dump a"),
    status(&["numactl"])
        .options(&[flags(Needed, &["-H", "-s", "--hardware", "--show"])])
        .examples("numactl --hardware", "numactl -s reboot"),
    status(&["numastat"])
        .options(&[flags(Plain, &["-c", "-m", "-n", "-v", "-z"]), valued(Plain, &["-p"])])
        .operands(Names)
        .examples("numastat -m", "numactl -m 0 a"),
    status(&["vcgencmd"])
        .verbs(&[verb(&[
            "measure_temp", "measure_volts", "measure_clock", "get_throttled", "get_mem", "version",
        ])])
        .operands(AtMost(1))
        .examples("vcgencmd measure_temp", "vcgencmd display_power 0"),
    status(&["ipmitool"])
        .verbs(&[
            verb(&["sensor", "sdr", "sel", "fru"]),
            verb(&["list", "elist", "info", "print"]).optional(),
        ])
        .examples("ipmitool sel list", "ipmitool sel clear"),
    status(&["ipmitool"])
        .verbs(&[verb(&["chassis", "power", "mc"]), verb(&["status", "info"])])
        .examples("ipmitool chassis status", "ipmitool chassis power off"),
    status(&["upsc"])
        .options(&[flags(Plain, &["-l"])])
        .examples("upsc -l", "upscmd a shutdown.return"),
    status(&["sar"])
        .options(&[
            flags(
                Plain,
                &[
                    "-A", "-b", "-B", "-d", "-F", "-h", "-H", "-p", "-q", "-r", "-R", "-S", "-t",
                    "-u", "-v", "-w", "-W", "-y", "--human", "--pretty",
                ],
            ),
            valued(Plain, &["-e", "-f", "-i", "-m", "-n", "-P", "-s"]),
        ])
        .operands(AtMost(2))
        .examples("sar -u 1 1", "sar -o a 1 1"),
    status(&["pidstat"])
        .options(&[
            flags(
                Plain,
                &[
                    "-d", "-h", "-H", "-I", "-l", "-r", "-R", "-s", "-t", "-u", "-U", "-v", "-w",
                    "--human",
                ],
            ),
            valued(Plain, &["-C", "-G", "-p", "-T"]),
        ])
        .operands(AtMost(2))
        .examples("pidstat -u 1 1", "pidstat 1 -e reboot"),
    status(&["iotop"])
        .options(&[
            flags(Needed, &["-b", "--batch"]),
            flags(Plain, &["-a", "-o", "-P", "-k", "-q", "-t", "--only"]),
            valued(Plain, &["-d", "-n", "-p", "-u"]),
        ])
        .examples("iotop -b -n 1", "iotop"),
    status(&["slabtop"])
        .options(&[flags(Needed, &["-o", "--once"]), valued(Plain, &["-s"])])
        .examples("slabtop -o", "slabtop"),
];
