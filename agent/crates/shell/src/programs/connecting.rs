//! Programs that reach servers over ssh.

use super::{
    Connects::{
        self, Always, As, AsRunCommand, ByDoubleColon, ByOption, ByPrefix, ByRepository,
        ByRunCommand, ByUrl, ByWord, ForTasks,
    },
    Escape,
    FileOption::{Extract, Other, Output},
    Program, Runs, SshProgram, Writes, row,
};
use crate::options::{Grammar, flags, valued};

const fn ssh(program: SshProgram, writes: Writes, names: &'static [&'static str]) -> Program {
    row(Runs::Unknown, writes, names).connecting(As(program))
}

const fn driver(connects: Connects, names: &'static [&'static str]) -> Program {
    row(Runs::Unknown, Writes::Unknown, names).connecting(connects)
}

/// Their names are rare words, so the safety net looks for them in any text.
pub(super) const ALWAYS: &[Program] = &[
    ssh(
        SshProgram::Ssh,
        Writes::Nothing,
        &["ssh", "slogin", "hpnssh", "gsissh", "ssh.openssh", "ssh-openssh", "ssh-hpn"],
    ),
    ssh(SshProgram::Autossh, Writes::Nothing, &["autossh"]),
    ssh(
        SshProgram::Scp,
        Writes::Transfers,
        &["scp", "hpnscp", "gsiscp", "scp.openssh", "scp-openssh"],
    ),
    ssh(SshProgram::Sftp, Writes::Nothing, &["sftp", "hpnsftp", "gsisftp", "sftp.openssh"]),
    ssh(
        SshProgram::Rsync,
        Writes::Transfers,
        &["rsync", "openrsync", "rsync.samba", "rsync.openrsync", "gokr-rsync"],
    ),
    ssh(SshProgram::Sshfs, Writes::Unknown, &["sshfs"]),
    ssh(SshProgram::CopyId, Writes::Nothing, &["ssh-copy-id", "hpnssh-copy-id"]),
    ssh(SshProgram::Mosh, Writes::Nothing, &["mosh"]),
    ssh(SshProgram::Plink, Writes::Unknown, &["plink", "psftp"]),
    ssh(SshProgram::Pscp, Writes::Transfers, &["pscp"]),
    driver(
        Always,
        &[
            "ansible", "ansible-playbook", "ansible-console", "ansible-pull", "pssh",
            "parallel-ssh", "parallel-scp", "parallel-rsync", "parallel-slurp", "parallel-nuke",
            "pscp.pssh", "prsync", "pslurp", "pnuke", "pdsh", "pdcp", "rpdcp", "clush", "cssh",
            "mssh", "dsh", "sshuttle", "salt-ssh", "dbclient", "putty", "winscp", "pyinfra", "xxh",
            "tssh", "sshg3", "scpg3", "sftpg3", "winscp.com", "winscp.session",
            "new-winscpsession", "enter-azvm",
        ],
    ),
    // Posh-SSH's cmdlets that connect or write, and the .NET library below them.
    driver(
        Always,
        &[
            "new-sshsession", "new-sftpsession", "new-sshshellstream", "invoke-sshcommand",
            "invoke-sshcommandstream", "invoke-sshstreamshellcommand",
            "invoke-sshstreamexpectaction", "invoke-sshstreamexpectsecureaction",
            "new-sshlocalportforward", "new-sshremoteportforward", "new-sshdynamicportforward",
            "start-sshportforward", "get-scpitem", "set-scpitem", "set-scpfile", "set-scpfolder",
            "set-sftpitem", "set-sftpfile", "set-sftpfolder", "set-sftpcontent",
            "set-sftppathattribute", "new-sftpitem", "new-sftpsymlink", "new-sftpfilestream",
            "move-sftpitem", "rename-sftpfile", "remove-sftpitem", "renci.sshnet",
            "renci.sshnet.sshclient", "renci.sshnet.sftpclient", "renci.sshnet.scpclient",
        ],
    ),
];

/// Tools that also have other work, or whose names are everyday words.
pub(super) const SOMETIMES: &[Program] = &[
    driver(ForTasks { local: &["-l", "--list", "-V", "--complete"] }, &["fab", "fab2", "fabric"]),
    // Capacitor has the same name, and no stage is called like its subcommands.
    driver(
        ForTasks {
            local: &[
                "install", "-T", "--tasks", "-D", "--describe", "-P", "--prereqs", "-V", "add",
                "build", "config", "copy", "doctor", "init", "ls", "migrate", "open", "run",
                "sync", "telemetry", "update",
            ],
        },
        &["cap"],
    ),
    driver(ForTasks { local: &["init", "tasks", "-T", "--tasks", "-V"] }, &["mina"]),
    driver(
        ForTasks { local: &["init", "help", "version", "config", "docs", "secrets"] },
        &["kamal"],
    ),
    driver(
        ForTasks { local: &["init", "help", "list", "tree", "completion", "ensure", "-V"] },
        &["dep", "dep.phar", "deployer.phar"],
    ),
    // The proxy of the same name takes no subcommand.
    driver(ByWord(&["run", "ssh"]), &["envoy", "envoy.phar"]),
    driver(
        ByWord(&["ssh", "scp", "sftp"]),
        &[
            "tsh", "vagrant", "fly", "flyctl", "minikube", "docker-machine", "limactl", "colima",
            "multipass", "doctl",
        ],
    ),
    driver(
        ByWord(&["ssh", "scp"]),
        &[
            "tailscale", "knife", "eb", "cf", "bosh", "vault", "boundary", "railway", "render",
            "coder", "devpod", "kitten", "wezterm",
        ],
    ),
    driver(ByWord(&["apply", "deploy", "exec"]), &["colmena", "morph"]),
    driver(ByWord(&["run", "apply", "upload"]), &["bolt"]),
    driver(ByWord(&["create"]), &["mutagen"]),
    driver(ByWord(&["deploy"]), &["pm2"]),
    driver(ByOption(Grammar::exact(&[flags(true, &["--to", "--from"])])), &["nix-copy-closure"]),
    driver(
        ByOption(Grammar::exact(&[valued(true, &["--target-host", "--build-host"])])),
        &["nixos-rebuild"],
    ),
    driver(ByPrefix(":sftp"), &["rclone"]),
    driver(ByDoubleColon, &["rdiff-backup"]),
    driver(ByRepository, &["borg"]),
    row(
        Runs::After(&["execute-command", "send-command"]),
        Writes::Unknown,
        &["aws", "gcloud", "az"],
    )
    .connecting(ByWord(&["ssh", "scp", "sftp"])),
    driver(ByRunCommand, &["oci", "aliyun", "tccli"]),
    driver(
        AsRunCommand,
        &[
            "invoke-azvmruncommand", "set-azvmruncommand", "invoke-azvmssvmruncommand",
            "set-azvmssvmruncommand", "invoke-azaksruncommand", "new-azconnectedmachineruncommand",
            "send-ssmcommand", "start-ssmsession", "resume-ssmsession",
            "start-ssmautomationexecution", "new-ssmassociation", "update-ssmassociation",
            "start-ssmassociationsonce", "invoke-ecscommand",
        ],
    ),
    row(Runs::InContainers, Writes::Unknown, &["podman"]).connecting(ByWord(&["ssh", "scp"])),
    row(Runs::Nothing, Writes::Nothing, &["gh"]).connecting(Connects::ByWords(&[
        &["codespace", "ssh"],
        &["codespace", "cp"],
        &["cs", "ssh"],
        &["cs", "cp"],
    ])),
    row(
        Runs::Nothing,
        Writes::Nothing,
        &[
            "systemctl", "hostnamectl", "timedatectl", "localectl", "loginctl", "busctl",
            "systemd-analyze",
        ],
    )
    .connecting(SYSTEMD),
    driver(SYSTEMD, &["machinectl"]),
    row(Runs::SomeArgument, Writes::Unknown, &["parallel", "env_parallel"]).connecting(ByOption(
        Grammar::getopt(&[valued(true, &["-S", "--sshlogin", "--sshloginfile", "--slf"])]),
    )),
    row(Runs::Escapes(Escape::Archiver), Writes::Extracted, &["tar", "gtar", "bsdtar"])
        .with(&[
            flags(Extract, &["-x", "--extract", "--get"]),
            valued(Output, &["-C", "--directory"]),
            valued(Other, &["-f", "--file"]),
        ])
        .connecting(REMOTE_TAPE),
    driver(REMOTE_TAPE, &["cpio"]),
    row(Runs::Nothing, Writes::Output, &["curl"])
        .with(&[
            valued(
                Output,
                &["-o", "--output", "--output-dir", "-D", "--dump-header", "-c", "--cookie-jar"],
            ),
            valued(Other, &["--cookie"]),
        ])
        .connecting(ByUrl),
    row(Runs::Escapes(Escape::Editor), Writes::Operands, &["vi", "vim", "nvim"]).connecting(ByUrl),
    row(Runs::Nothing, Writes::Nothing, &["code"]).connecting(ByUrl),
];

const SYSTEMD: Connects =
    ByOption(Grammar::getopt(&[valued(true, &["-H", "--host"]), flags(false, &["--help"])]));
const REMOTE_TAPE: Connects =
    ByOption(Grammar::getopt(&[valued(true, &["--rsh-command"]), flags(false, &["--recursion"])]));
