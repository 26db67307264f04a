//! Programs that run code or commands, and are no wrappers.

use super::{
    Escape,
    FileOption::{InPlace, IndexOnly, Other, Output, WorkTree},
    Language, Launcher, Program, Runs, Writes, row,
};
use crate::options::{flags, joined, valued};

const fn interpreter(language: Language, names: &'static [&'static str]) -> Program {
    row(Runs::Interpreter(language), Writes::ByCode, names)
}

pub(super) const ROWS: &[Program] = &[
    row(Runs::Shell { rich: true }, Writes::Nothing, &["bash", "zsh", "ksh", "mksh", "rbash"]),
    row(
        Runs::Shell { rich: false },
        Writes::Nothing,
        &["sh", "dash", "ash", "yash", "fish", "csh", "tcsh"],
    ),
    row(Runs::Launcher(Launcher::Xargs), Writes::Nothing, &["xargs", "gxargs"]),
    row(Runs::Launcher(Launcher::Find), Writes::Found, &["find", "gfind"]),
    row(Runs::Launcher(Launcher::Fd), Writes::Nothing, &["fd", "fdfind"]),
    row(Runs::Launcher(Launcher::Tmux), Writes::Nothing, &["tmux"]),
    row(Runs::Launcher(Launcher::Nix), Writes::Unknown, &["nix"]),
    row(Runs::Launcher(Launcher::Git), Writes::WorkTree, &["git"]).with(&[
        flags(IndexOnly, &["--staged", "--cached"]),
        flags(WorkTree, &["-W", "--worktree"]),
        valued(Other, &["-C", "-c"]),
    ]),
    row(
        Runs::SomeArgument,
        Writes::Unknown,
        &[
            "concurrently", "devbox", "entr", "env-cmd", "hyperfine", "nix-shell", "nodemon",
            "retry", "sops", "watchexec",
        ],
    ),
    row(
        Runs::AllText,
        Writes::Unknown,
        &[
            "at", "batch", "crontab", "expect", "osascript", "powershell", "pwsh", "cmd", "wsl",
            "iex", "invoke-expression", "invoke-command", "start-process",
        ],
    ),
    row(
        Runs::InContainers,
        Writes::Unknown,
        &["docker", "docker-compose", "nerdctl", "kubectl", "oc"],
    ),
    row(Runs::After(&[]), Writes::Unknown, &["terraform", "tofu", "helm", "gsutil"]),
    row(Runs::After(&["-c", "--command", "--chooser", "--shell"]), Writes::Unknown, &["just"]),
    interpreter(Language::Python, &["python", "pypy", "py", "ipython"]),
    interpreter(Language::Perl, &["perl"])
        .with(&[joined(InPlace, &["-i"]), joined(Other, &["-M", "-m", "-I"])]),
    interpreter(Language::Ruby, &["ruby"])
        .with(&[joined(InPlace, &["-i"]), joined(Other, &["-r", "-I"])]),
    interpreter(Language::Awk, &["awk", "gawk", "mawk", "nawk"])
        .with(&[valued(InPlace, &["-i", "--include"])]),
    interpreter(
        Language::Node,
        &[
            "node", "nodejs", "tsx", "ts-node", "ts-node-esm", "babel-node", "esno", "jiti",
            "vite-node", "zx",
        ],
    ),
    interpreter(Language::Deno, &["deno"]),
    interpreter(Language::Php, &["php"]),
    interpreter(Language::Lua, &["lua", "luajit"]),
    interpreter(Language::R, &["rscript"]),
    interpreter(Language::Julia, &["julia"]),
    row(Runs::Escapes(Escape::Sed), Writes::InPlace, &["sed", "gsed"]).with(&[
        joined(InPlace, &["-i", "-I", "--in-place"]),
        valued(Other, &["-e", "-f", "-l", "--expression", "--file", "--line-length"]),
    ]),
    row(Runs::Escapes(Escape::Editor), Writes::Operands, &["emacs", "ed", "ex"]),
    row(Runs::Escapes(Escape::Editor), Writes::Output, &["less"])
        .with(&[valued(Output, &["-o", "-O", "--log-file"])]),
    row(Runs::Escapes(Escape::Archiver), Writes::Operand(0), &["zip"]),
    row(
        Runs::Escapes(Escape::Database),
        Writes::Unknown,
        &["sqlite3", "duckdb", "psql", "mysql", "mariadb"],
    ),
    row(Runs::Escapes(Escape::Hash), Writes::Nothing, &["hash"]),
    row(Runs::Escapes(Escape::Make), Writes::Nothing, &["make", "gmake"]),
];
