//! Programs that run the command in their arguments.

use Verb::{Optional, Words};
use WrapperOption::{Account, Code, Empties, Folder, Idle, Other};

use super::{Program, Runs, Writes, row};
use crate::options::{Grammar, NUMBER, Options, flags, joined, valued};

pub const ANOTHER_ACCOUNT: &str = "it uses another account's set-up";
pub const LAUNCHER: &str = "it is started by a launcher that we cannot read through";

/// How a program finds the command that it runs.
#[derive(Clone, Copy, Debug)]
pub struct Wrapper {
    /// If there are any, one of these must come first, though options may stand before it.
    pub verbs: &'static [Verb],
    /// An option that is not here may take a value, so its command is read both ways and doubted.
    pub options: Grammar<'static, WrapperOption>,
    /// How many operands stand before the command.
    pub operands: usize,
    /// The command follows `--`, when there is one.
    pub after_dashes: bool,
    /// It joins the command's words and gives them to a shell.
    pub joins: bool,
    /// Without a command it starts a shell.
    pub shell: bool,
    /// It is part of the shell, so that a `cd` behind it lasts.
    pub in_shell: bool,
    /// The command may be a package with its version, as in `tsx@latest`.
    pub takes_versions: bool,
    /// The interpreter that reads stdin when the command is `-`.
    pub dash_runs: Option<&'static str>,
    /// Why its command may not run as written, or not with the user's own set-up.
    pub doubt: Option<&'static str>,
    /// Its command runs under another account, a daemon or a sandbox, with their variables.
    pub is_foreign: bool,
}

/// What makes a program with other work run a command.
#[derive(Clone, Copy, Debug)]
pub enum Verb {
    /// These words, as in `uv tool run`.
    Words(&'static [&'static str]),
    /// The same, but only before a JavaScript interpreter, as in `yarn run tsx`. Any other name
    /// there is taken for one of the package's scripts.
    BeforeInterpreter(&'static [&'static str]),
    /// It also runs a command without a verb.
    Optional,
}

/// What an option does to the command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WrapperOption {
    /// The command gets an empty environment.
    Empties,
    /// It runs as another account.
    Account,
    /// The value is shell code.
    Code,
    /// The value is the folder to run in.
    Folder,
    /// Nothing runs.
    Idle,
    Other,
}

pub(super) type Table = &'static [Options<WrapperOption>];

pub(super) const HELP: Options<WrapperOption> = flags(Idle, &["--help", "--version"]);
pub(super) const RUN: Verb = Words(&["run"]);
pub(super) const EXEC: Verb = Words(&["exec"]);

/// One whose table has all its long options, so that abbreviations can be resolved.
const fn plain(options: Table) -> Wrapper {
    Wrapper {
        verbs: &[],
        options: Grammar::getopt(options),
        operands: 0,
        after_dashes: false,
        joins: false,
        shell: false,
        in_shell: false,
        takes_versions: false,
        dash_runs: None,
        doubt: None,
        is_foreign: false,
    }
}

/// One that can change where ssh goes, or of whose options we know few.
pub(super) const fn opaque(verbs: &'static [Verb], options: Table) -> Wrapper {
    Wrapper { verbs, options: Grammar::exact(options), doubt: Some(LAUNCHER), ..plain(options) }
}

const fn foreign(wrapper: Wrapper) -> Wrapper {
    Wrapper { is_foreign: true, ..wrapper }
}

pub(super) const fn wraps(names: &'static [&'static str], wrapper: &'static Wrapper) -> Program {
    row(Runs::Unknown, Writes::Unknown, names).wrapping(wrapper)
}

pub(super) const ROWS: &[Program] = &[
    wraps(&["builtin", "noglob", "nocorrect"], &Wrapper { in_shell: true, ..plain(&[]) }),
    wraps(
        &["command"],
        &Wrapper { in_shell: true, ..plain(&[flags(Idle, &["-v", "-V"]), flags(Other, &["-p"])]) },
    ),
    wraps(
        &["time", "gtime"],
        &Wrapper {
            in_shell: true,
            ..plain(&[
                HELP,
                valued(Other, &["-f", "-o", "--format", "--output"]),
                flags(
                    Other,
                    &[
                        "-a", "-h", "-l", "-p", "-q", "-v", "--append", "--portability", "--quiet",
                        "--verbose",
                    ],
                ),
            ])
        },
    ),
    wraps(&["nohup", "-", "busybox", "coproc", "!"], &plain(&[HELP])),
    wraps(
        &["setsid"],
        &plain(&[HELP, flags(Other, &["-c", "-f", "-w", "--ctty", "--fork", "--wait"])]),
    ),
    wraps(&["unbuffer", "chronic"], &plain(&[HELP, flags(Other, &["-p", "-e", "-v"])])),
    wraps(&["exec"], &plain(&[valued(Other, &["-a"]), flags(Other, &["-c", "-l"])])),
    wraps(
        &["nice", "gnice"],
        &plain(&[HELP, valued(Other, &["-n", "--adjustment"]), flags(Other, &[NUMBER])]),
    ),
    wraps(
        &["stdbuf", "gstdbuf"],
        &plain(&[HELP, valued(Other, &["-i", "-o", "-e", "--input", "--output", "--error"])]),
    ),
    wraps(
        &["caffeinate"],
        &plain(&[valued(Other, &["-t", "-w"]), flags(Other, &["-d", "-i", "-m", "-s", "-u"])]),
    ),
    wraps(
        &["ionice"],
        &plain(&[
            HELP,
            valued(Idle, &["-p", "-P", "-u", "--pid", "--pgid", "--uid"]),
            valued(Other, &["-c", "-n", "--class", "--classdata"]),
            flags(Other, &["-t", "--ignore"]),
        ]),
    ),
    wraps(
        &["timeout", "gtimeout"],
        &Wrapper {
            operands: 1,
            ..plain(&[
                HELP,
                valued(Other, &["-k", "-s", "--kill-after", "--signal"]),
                flags(Other, &["-f", "-p", "-v", "--foreground", "--preserve-status", "--verbose"]),
            ])
        },
    ),
    wraps(
        &["taskset", "chrt"],
        &Wrapper {
            operands: 1,
            ..plain(&[
                HELP,
                flags(Idle, &["-p", "--pid"]),
                flags(
                    Other,
                    &[
                        "-a", "-b", "-c", "-f", "-i", "-o", "-r", "--all-tasks", "--batch",
                        "--cpu-list", "--fifo", "--idle", "--other", "--rr",
                    ],
                ),
            ])
        },
    ),
    wraps(&["repeat"], &Wrapper { operands: 1, ..plain(&[]) }),
    wraps(
        &["sshpass"],
        &plain(&[
            flags(Idle, &["-h", "-V"]),
            valued(Other, &["-f", "-d", "-p", "-P"]),
            joined(Other, &["-e"]),
            flags(Other, &["-v"]),
        ]),
    ),
    wraps(
        &["ssh-agent"],
        &plain(&[
            valued(Other, &["-a", "-E", "-O", "-P", "-t"]),
            flags(Other, &["-c", "-s", "-k", "-d", "-D"]),
        ]),
    ),
    wraps(
        &["systemd-inhibit"],
        &plain(&[
            HELP,
            valued(Other, &["--what", "--who", "--why", "--mode"]),
            flags(Other, &["--no-pager", "--no-ask-password"]),
        ]),
    ),
    wraps(
        &["env", "genv"],
        &plain(&[
            HELP,
            valued(Code, &["-S", "--split-string"]),
            valued(Folder, &["-C", "--chdir"]),
            valued(Other, &["-u", "-P", "-a", "--unset", "--argv0"]),
            flags(Empties, &["-i", "--ignore-environment"]),
            flags(Other, &["-0", "-v", "--null", "--debug", "--list-signal-handling"]),
            joined(Other, &["--block-signal", "--default-signal", "--ignore-signal"]),
        ]),
    ),
    wraps(
        &["flock"],
        &Wrapper {
            operands: 1,
            ..plain(&[
                HELP,
                valued(Code, &["-c", "--command"]),
                valued(Other, &["-w", "-E", "--timeout", "--wait", "--conflict-exit-code"]),
                flags(
                    Other,
                    &[
                        "-s", "-x", "-e", "-u", "-n", "-o", "-F", "--shared", "--exclusive",
                        "--unlock", "--nonblock", "--nb", "--close", "--no-fork", "--verbose",
                    ],
                ),
            ])
        },
    ),
    wraps(
        &["watch"],
        &Wrapper {
            joins: true,
            ..plain(&[
                HELP,
                valued(Other, &["-n", "-q", "--interval", "--equexit"]),
                joined(Other, &["-d", "--differences"]),
                flags(
                    Other,
                    &[
                        "-b", "-c", "-e", "-g", "-p", "-r", "-t", "-w", "-x", "--beep", "--color",
                        "--errexit", "--chgexit", "--precise", "--no-color", "--no-rerun",
                        "--no-title", "--no-wrap", "--exec",
                    ],
                ),
            ])
        },
    ),
    wraps(
        &["sudo", "doas", "run0"],
        &Wrapper {
            is_foreign: true,
            shell: true,
            ..plain(&[
                HELP,
                flags(Idle, &["-l", "-V", "--list"]),
                valued(Folder, &["-D", "--chdir"]),
                valued(
                    Account,
                    &["-u", "-g", "-h", "-R", "--user", "--group", "--host", "--chroot"],
                ),
                flags(Account, &["-i", "--login"]),
                valued(
                    Other,
                    &[
                        "-p", "-r", "-t", "-C", "-T", "-U", "--prompt", "--role", "--type",
                        "--close-from", "--command-timeout", "--other-user",
                    ],
                ),
                flags(
                    Other,
                    &[
                        "-A", "-B", "-b", "-E", "-H", "-K", "-k", "-N", "-n", "-P", "-S", "-s",
                        "-v", "--askpass", "--background", "--bell", "--non-interactive",
                        "--no-update", "--preserve-env", "--preserve-groups", "--remove-timestamp",
                        "--reset-timestamp", "--set-home", "--shell", "--stdin", "--validate",
                    ],
                ),
            ])
        },
    ),
    wraps(
        &["su", "sg"],
        &Wrapper { operands: 1, shell: true, doubt: Some(ANOTHER_ACCOUNT), ..foreign(plain(SU)) },
    ),
    wraps(
        &["runuser", "pkexec"],
        &Wrapper { after_dashes: true, doubt: Some(ANOTHER_ACCOUNT), ..foreign(plain(SU)) },
    ),
    wraps(
        &["gosu", "su-exec", "chroot"],
        &Wrapper {
            operands: 1,
            shell: true,
            doubt: Some(ANOTHER_ACCOUNT),
            is_foreign: true,
            ..plain(&[HELP, valued(Other, &["--groups", "--userspec"])])
        },
    ),
    wraps(
        &["script"],
        &Wrapper {
            operands: 1,
            shell: true,
            doubt: Some(LAUNCHER),
            ..plain(&[
                HELP,
                valued(Code, &["-c", "--command"]),
                valued(Other, &["-E", "-I", "-O", "-B", "-T", "-m"]),
                flags(
                    Other,
                    &["-a", "-e", "-f", "-q", "--append", "--flush", "--quiet", "--return"],
                ),
            ])
        },
    ),
    wraps(
        &["arch", "cross-env", "fakeroot", "xvfb-run"],
        &opaque(
            &[],
            &[
                HELP,
                valued(Other, &["-arch", "-e", "-f", "-n", "-p", "-s"]),
                flags(Other, &["-a", "-arm64", "-arm64e", "-x86_64", "-i386"]),
            ],
        ),
    ),
    wraps(
        &["screen"],
        &foreign(opaque(
            &[],
            &[
                HELP,
                valued(Other, &["-S", "-c", "-e", "-h", "-p", "-s", "-t", "-T"]),
                flags(Other, &["-d", "-D", "-m", "-L", "-X"]),
            ],
        )),
    ),
    wraps(
        &["strace", "ltrace"],
        &opaque(
            &[],
            &[
                HELP,
                valued(Other, &["-o", "-e", "-s", "-p", "-u", "-E", "-P"]),
                flags(Other, &["-c", "-f", "-q", "-t", "-T", "-y"]),
            ],
        ),
    ),
    wraps(
        &["proxychains", "proxychains4", "torsocks"],
        &opaque(&[], &[HELP, valued(Other, &["-f"]), flags(Other, &["-q", "-i"])]),
    ),
    wraps(
        &["systemd-run"],
        &foreign(opaque(
            &[],
            &[HELP, valued(Other, &["-p", "-u", "-E", "--property", "--unit", "--setenv"])],
        )),
    ),
    wraps(&["eatmydata", "numactl", "prlimit"], &opaque(&[], &[HELP])),
    wraps(&["firejail", "nsenter", "setpriv", "unshare"], &foreign(opaque(&[], &[HELP]))),
    wraps(&["faketime"], &Wrapper { operands: 1, ..opaque(&[], &[HELP]) }),
    wraps(&["direnv"], &Wrapper { operands: 1, ..opaque(&[EXEC], &[HELP]) }),
    wraps(
        &["aws-vault", "chamber", "mise"],
        &Wrapper { after_dashes: true, operands: 1, ..opaque(&[EXEC, Words(&["x"])], &[HELP]) },
    ),
    wraps(
        &["op", "doppler", "infisical", "dotenvx"],
        &Wrapper {
            after_dashes: true,
            ..opaque(&[RUN, Words(&["plugin", "run"])], &[HELP, valued(Code, &["--command"])])
        },
    ),
    // Python's has a verb, and those of Node and Ruby have none.
    wraps(
        &["dotenv"],
        &Wrapper {
            after_dashes: true,
            ..opaque(&[RUN, Optional], &[HELP, valued(Other, &["-e", "-f"])])
        },
    ),
];

const SU: Table = &[
    HELP,
    valued(Code, &["-c", "--command", "--session-command"]),
    valued(
        Other,
        &[
            "-u", "-s", "-g", "-G", "-w", "--user", "--shell", "--group", "--supp-group",
            "--whitelist-environment",
        ],
    ),
    flags(
        Other,
        &["-l", "-m", "-p", "-P", "-f", "--login", "--preserve-environment", "--pty", "--fast"],
    ),
];
