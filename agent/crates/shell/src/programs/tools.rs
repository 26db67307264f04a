//! Programs that run none of their arguments.

use super::{
    FileOption::{Append, InPlace, Other, Output, Recursive, TargetFolder},
    Program, Runs, Writes, row,
};
use crate::options::{flags, joined, valued};

const fn tool(writes: Writes, names: &'static [&'static str]) -> Program {
    row(Runs::Nothing, writes, names)
}

pub(super) const ROWS: &[Program] = &[
    // The shell's own. The code of `eval`, `source`, `trap` and `alias` is read where it stands.
    tool(
        Writes::Nothing,
        &[
            ":", ".", "[", "[[", "alias", "break", "cd", "compgen", "complete", "continue",
            "declare", "echo", "eval", "exit", "export", "false", "help", "history", "local",
            "popd", "print", "printf", "pushd", "read", "readonly", "return", "set", "source",
            "test", "trap", "true", "type", "typeset", "unalias", "unset", "wait", "whence",
            "where",
        ],
    ),
    // They show or search.
    tool(
        Writes::Nothing,
        &[
            "ack", "ag", "apropos", "basename", "bat", "batcat", "cal", "cat", "cksum", "cloc",
            "cmp", "colordiff", "column", "comm", "cut", "date", "delta", "df", "diff", "dirname",
            "du", "egrep", "envsubst", "exa", "expr", "eza", "fgrep", "file", "fmt", "fold",
            "getent", "grep", "head", "hexdump", "id", "info", "jq", "ldd", "locate", "ls", "lsd",
            "man", "md5", "md5sum", "more", "nl", "objdump", "od", "paste", "printenv", "readelf",
            "readlink", "realpath", "rev", "rg", "seq", "sha1sum", "sha256sum", "shasum", "sleep",
            "stat", "strings", "tac", "tail", "tldr", "tokei", "tr", "wc", "whatis", "whereis",
            "which", "yes", "zcat", "zgrep",
        ],
    ),
    // Processes, accounts, services and the network.
    tool(
        Writes::Nothing,
        &[
            "dig", "fail2ban-client", "firewall-cmd", "fuser", "groupadd", "host", "ip6tables",
            "iptables", "journalctl", "kill", "killall", "launchctl", "lsof", "netstat", "nft",
            "nmap", "pgrep", "pidof", "ping", "pkill", "ps", "pstree", "rc-service", "redis-cli",
            "service", "ss", "ssh-add", "ssh-keyscan", "ufw", "umount", "update-rc.d", "useradd",
            "usermod",
        ],
    ),
    // Package managers.
    tool(
        Writes::Nothing,
        &[
            "apk", "apt", "apt-cache", "apt-get", "apt-mark", "aptitude", "brew", "cargo", "choco",
            "dnf", "dpkg", "dpkg-query", "emerge", "gem", "go", "microdnf", "mvn", "nix-env",
            "opkg", "pacman", "pip", "pip3", "pkg", "port", "rpm", "scoop", "snap", "tdnf",
            "winget", "xbps-install", "yum", "zypper",
        ],
    ),
    // Tests, linters and formatters, which keep what a file says.
    tool(
        Writes::Nothing,
        &[
            "bats", "biome", "black", "check-jsonschema", "codespell", "eslint", "flake8", "jest",
            "jsonlint", "mocha", "mypy", "prettier", "pytest", "rspec", "ruff", "shellcheck",
            "shfmt", "tsc", "unittest", "vitest", "yamllint",
        ],
    ),
    // They pass a message on.
    tool(
        Writes::Nothing,
        &[
            "bd", "cz", "glab", "jira", "jj", "logger", "mail", "notify-send", "open", "pbcopy",
            "say", "wl-copy", "xclip",
        ],
    ),
    // As with git, their use of ssh is left to the gate.
    tool(Writes::Nothing, &["hg", "svn"]),
    // The guard has rules of its own for these.
    tool(Writes::Nothing, &["apply_patch", "claude", "codex", "maisecrets", "maisecrets-admin"]),
    // They make something empty, and leave alone what is there.
    tool(Writes::Nothing, &["mkdir", "mktemp", "touch"]),
    // PowerShell's and cmd's.
    tool(
        Writes::Nothing,
        &[
            "findstr", "get-childitem", "get-command", "get-content", "get-help", "get-item",
            "get-process", "get-service", "select-string", "test-path", "write-host",
            "write-output", "convertfrom-json", "convertto-json", "format-list", "format-table",
            "get-date", "get-filehash", "get-location", "group-object", "measure-object",
            "out-host", "out-null", "out-string", "select-object", "sort-object", "split-path",
            "start-sleep", "stop-process", "test-connection", "test-netconnection", "write-debug",
            "write-error", "write-information", "write-verbose", "write-warning",
        ],
    ),
    tool(Writes::Unknown, &["add-content", "set-content", "out-file", "tee-object"]),
    // `walk/powershell/files.rs` has brought the arguments of these into a plain form.
    tool(Writes::RemovesTrees, &["remove-item"]),
    tool(Writes::Copies, &["copy-item"]).with(&[flags(Recursive, &["-R"])]),
    tool(Writes::Moves, &["move-item"]),
    tool(Writes::Unknown, &["bzip2", "chgrp", "chown", "gunzip", "gzip", "plutil"]),
    tool(Writes::Mode, &["chmod"]),
    tool(Writes::Operands, &["link", "nano", "patch", "sd", "sudoedit", "truncate"]),
    tool(Writes::Operands, &["ln"]).with(&[
        valued(TargetFolder, &["-t", "--target-directory"]),
        valued(Other, &["-S", "--suffix"]),
    ]),
    tool(Writes::Operand(1), &["uniq", "xxd"]),
    tool(Writes::Input, &["tee", "sponge"]).with(&[flags(Append, &["-a", "--append"])]),
    tool(Writes::OutputOperand, &["dd"]),
    tool(Writes::InPlace, &["yq"]).with(&[flags(InPlace, &["-i", "--inplace", "--in-place"])]),
    tool(Writes::InPlace, &["ast-grep"]).with(&[flags(InPlace, &["-U", "--update-all"])]),
    tool(Writes::Output, &["base64", "http", "iconv", "pandoc", "sort", "tree"])
        .with(&[valued(Output, &["-o", "--output"])]),
    tool(Writes::Output, &["wget"]).with(&[valued(
        Output,
        &[
            "-O", "-o", "-a", "-P", "--output-document", "--output-file", "--append-output",
            "--directory-prefix",
        ],
    )]),
    tool(Writes::Output, &["unzip"]).with(&[valued(Output, &["-d"])]),
    tool(Writes::Output, &["ssh-keygen"]).with(&[valued(Output, &["-f"])]),
    tool(Writes::Removes, &["rm", "rmdir", "shred", "unlink"])
        .with(&[flags(Recursive, &["-r", "-R", "--recursive"])]),
    tool(Writes::RemovesTrees, &["trash"]),
    tool(Writes::Copies, &["cp"]).with(&[
        flags(Recursive, &["-r", "-R", "-a", "--recursive", "--archive"]),
        valued(TargetFolder, &["-t", "--target-directory"]),
        valued(Other, &["-S", "--suffix", "--no-preserve", "--sparse"]),
        joined(Other, &["--reflink", "--remove-destination", "--attributes-only"]),
    ]),
    tool(Writes::Copies, &["install"]).with(&[
        valued(TargetFolder, &["-t", "--target-directory"]),
        valued(Other, &["-m", "-o", "-g", "-S", "--mode", "--owner", "--group", "--suffix"]),
    ]),
    tool(Writes::Moves, &["mv"]).with(&[
        valued(TargetFolder, &["-t", "--target-directory"]),
        valued(Other, &["-S", "--suffix"]),
    ]),
];
