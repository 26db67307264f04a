//! Virtual machines and system containers.

use super::*;

pub(super) const READS: &[Read] = &[
    status(&["virsh"])
        .verbs(&[verb(&[
            "list", "dominfo", "domstate", "domstats", "domid", "domname", "domuuid", "domblklist",
            "domblkinfo", "domblkstat", "domiflist", "domifaddr", "domifstat", "dommemstat",
            "vcpuinfo", "vcpucount", "nodeinfo", "nodememstats", "nodecpustats", "freecell",
            "net-list", "net-info", "net-dhcp-leases", "pool-list", "pool-info", "vol-list",
            "vol-info", "snapshot-list", "snapshot-info", "uri",
        ])
        .after(VIRSH)])
        .options(&[
            flags(
                Plain,
                &[
                    "--all", "--autostart", "--details", "--human", "--inactive", "--name",
                    "--persistent", "--reason", "--state-running", "--state-shutoff", "--title",
                    "--tree", "--uuid",
                ],
            ),
            valued(Plain, &["--domain", "--pool", "--source"]),
        ])
        .operands(Names)
        .when(stays_on_this_host)
        .examples(
            "virsh -c test:///default list --all",
            "virsh -c 'qemu+ext:///system?command=reboot' list",
        ),
    files(&["virsh"])
        .verbs(&[verb(&["dumpxml", "net-dumpxml", "pool-dumpxml"]).after(VIRSH)])
        .options(&[flags(Plain, &["--inactive"])])
        .operands(AtMost(1))
        .when(stays_on_this_host)
        .examples("virsh -c test:///default dumpxml test", "virsh dumpxml --security-info app"),
    // Not `lxc`: where LXD is missing, Ubuntu's `lxc` installs it.
    status(&["incus"])
        .verbs(&[verb(&["list", "ls"])])
        .options(&[
            flags(Plain, &["--all-projects", "--fast"]),
            valued(Plain, &["--project"]),
            valued(Checked, &["-c", "--columns", "-f", "--format"]),
        ])
        .operands(Names)
        .when(shows_no_configuration)
        .examples("incus list -c ns --format csv", "incus list --format json"),
    status(&["incus"])
        .verbs(&[verb(&["info"])])
        .options(&[flags(Plain, &["--resources"]), valued(Plain, &["--project"])])
        .operands(Names)
        .when(names_an_instance)
        .examples("incus info app", "incus info"),
    status(&["incus"])
        .verbs(&[
            verb(&[
                "image", "network", "storage", "profile", "project", "snapshot", "cluster",
                "remote", "operation",
            ]),
            verb(&["list", "ls"]),
        ])
        .options(&[valued(Plain, &["--project"]), valued(Checked, &["-f", "--format"])])
        .operands(AtMost(1))
        .when(shows_no_configuration)
        .examples("incus storage list", "incus storage delete a"),
    files(&["incus"])
        .verbs(&[verb(&["config", "profile", "network", "storage"]), verb(&["show", "get"])])
        .options(&[flags(Plain, &["-e", "--expanded"]), valued(Plain, &["--project"])])
        .operands(AtMost(2))
        .examples("incus config show app", "incus config set app a=1"),
    status(&["lxc-ls"])
        .options(&[flags(Plain, &["-1", "-f", "--active", "--fancy", "--running", "--stopped"])])
        .examples("lxc-ls -f", "lxc-stop -n app"),
    status(&["qm", "pct"])
        .verbs(&[verb(&["list", "status", "listsnapshot"])])
        .options(&[flags(Plain, &["--full", "--verbose"])])
        .operands(AtMost(1))
        .examples("qm status 100", "qm stop 100"),
    files(&["qm", "pct"])
        .verbs(&[verb(&["config", "pending"])])
        .options(&[flags(Plain, &["--current"])])
        .operands(AtMost(1))
        .examples("qm config 100", "qm set 100 --memory 1"),
    status(&["pvesm"])
        .verbs(&[verb(&["status", "list"])])
        .options(&[valued(Plain, &["--content", "--storage", "--vmid"])])
        .operands(AtMost(1))
        .examples("pvesm status", "pvesm free a"),
    status(&["pvecm", "ha-manager", "pvesr"])
        .verbs(&[verb(&["status", "nodes"])])
        .examples("pvecm status", "pvecm expected 1"),
    status(&["pveversion"])
        .options(&[flags(Plain, &["-v", "--verbose"])])
        .examples("pveversion -v", "pveupgrade"),
    status(&["multipass"])
        .verbs(&[verb(&["list", "ls", "info"])])
        .options(&[flags(Plain, &["--all"]), valued(Plain, &["--format"])])
        .operands(Names)
        .examples("multipass list", "multipass delete app"),
    status(&["VBoxManage", "vboxmanage"])
        .verbs(&[verb(&["list"])])
        .options(&[flags(Plain, &["-s", "--sorted"])])
        .operands(Only(&[
            "vms", "runningvms", "hdds", "hostinfo", "hostonlyifs", "bridgedifs", "ostypes",
            "extpacks",
        ]))
        .examples("VBoxManage list vms", "VBoxManage controlvm app poweroff"),
    files(&["VBoxManage", "vboxmanage"])
        .verbs(&[verb(&["showvminfo"])])
        .options(&[flags(Plain, &["--details", "--machinereadable"])])
        .operands(AtMost(1))
        .examples("VBoxManage showvminfo app", "VBoxManage startvm app"),
    status(&["qemu-img"])
        .verbs(&[verb(&["info"])])
        .options(&[
            flags(Plain, &["-U", "--backing-chain", "--force-share"]),
            valued(Plain, &["--output"]),
        ])
        .operands(AtMost(1))
        .when(names_a_local_image)
        .examples("qemu-img info /dev/null", "qemu-img info ssh://db1/a"),
];

const VIRSH: List =
    &[flags(Plain, &["-q", "-r", "--quiet", "--readonly"]), valued(Checked, &["-c", "--connect"])];

/// Another address could name a host, or a command that stands in for the connection.
fn stays_on_this_host(virsh: &Parsed<Role>) -> bool {
    const LOCAL: [&str; 4] = ["qemu:///system", "qemu:///session", "lxc:///", "test:///default"];
    virsh.values(Checked).all(|address| LOCAL.contains(&address.text.as_str()))
}

/// JSON and YAML hold an instance's environment, and so can a column that is named by its key.
fn shows_no_configuration(incus: &Parsed<Role>) -> bool {
    let reveals = |text: &str| ["json", "yaml", ".", ":"].iter().any(|part| text.contains(part));
    incus.values(Checked).all(|value| !value.glob && !reveals(&value.text))
}

/// Without an instance, or with only a remote, it shows the server's configuration.
fn names_an_instance(incus: &Parsed<Role>) -> bool {
    matches!(incus.operands.as_slice(), [name] if !name.text.is_empty() && !name.text.contains(':'))
}

/// Before a colon stands a protocol.
fn names_a_local_image(qemu: &Parsed<Role>) -> bool {
    qemu.operands.iter().all(|image| !image.text.contains(':'))
}
