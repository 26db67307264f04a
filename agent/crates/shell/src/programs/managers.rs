//! Managers of packages and environments, which run a command with what they have installed.

use super::{
    Language, Program, Runs, Writes, row,
    wrappers::{
        EXEC, HELP, RUN, Table,
        Verb::{self, BeforeInterpreter, Words},
        Wrapper,
        WrapperOption::{Code, Folder, Other},
        opaque, wraps,
    },
};
use crate::options::{flags, valued};

const AFTER_VERB: Runs = Runs::After(&["run", "exec", "x", "dlx", "explore"]);
const X: Verb = Words(&["x"]);
const BINARY: Verb = BeforeInterpreter(&[]);
const RUN_BINARY: Verb = BeforeInterpreter(&["run"]);

const NPM: Table = &[
    HELP,
    valued(Code, &["-c", "--call"]),
    valued(Other, &["-p", "-w", "--package", "--prefix", "--workspace"]),
    flags(Other, &["-g", "-s", "-y", "--bun", "--global", "--silent", "--yes"]),
];
const PNPM_AND_YARN: Table = &[
    HELP,
    valued(Folder, &["-C", "--dir", "--cwd"]),
    valued(Other, &["-F", "-p", "--filter", "--package"]),
    flags(Other, &["-g", "-r", "-s", "-w", "--global", "--recursive", "--silent"]),
];
const BUN: Table = &[
    HELP,
    valued(Folder, &["--cwd"]),
    valued(Other, &["-e", "-p", "--eval", "--print", "--package"]),
    flags(Other, &["--bun", "--silent"]),
];
const PYTHON: Table = &[
    HELP,
    valued(Folder, &["-C", "--directory"]),
    valued(Other, &["--with", "--from", "--spec", "--python", "--project", "--env-file"]),
    flags(Other, &["-q", "-v", "--quiet", "--verbose", "--frozen", "--locked", "--no-sync"]),
];
const CONDA: Table =
    &[HELP, valued(Folder, &["--cwd"]), valued(Other, &["-n", "-p", "--name", "--prefix"])];

/// One that can also fetch the package that it runs.
const fn fetching(verbs: &'static [Verb], options: Table) -> Wrapper {
    Wrapper { takes_versions: true, ..opaque(verbs, options) }
}

pub(super) const ROWS: &[Program] = &[
    wraps(&["npx", "pnpx", "bunx"], &fetching(&[], NPM)),
    row(AFTER_VERB, Writes::Unknown, &["npm"]).wrapping(&fetching(&[EXEC, X], NPM)),
    row(AFTER_VERB, Writes::Unknown, &["pnpm", "yarn"])
        .wrapping(&fetching(&[EXEC, Words(&["dlx"]), BINARY, RUN_BINARY], PNPM_AND_YARN)),
    row(Runs::Interpreter(Language::Bun), Writes::ByCode, &["bun"])
        .wrapping(&fetching(&[X, BINARY, RUN_BINARY], BUN)),
    wraps(&["uvx"], &fetching(&[], PYTHON)),
    row(AFTER_VERB, Writes::Unknown, &["uv"]).wrapping(&Wrapper {
        dash_runs: Some("python"),
        ..fetching(&[RUN, Words(&["tool", "run"])], PYTHON)
    }),
    row(AFTER_VERB, Writes::Nothing, &["pipx"]).wrapping(&opaque(&[RUN], PYTHON)),
    row(AFTER_VERB, Writes::Unknown, &["poetry", "pipenv"]).wrapping(&opaque(&[RUN], PYTHON)),
    wraps(&["pdm", "hatch", "rye", "pixi"], &opaque(&[RUN], PYTHON)),
    row(AFTER_VERB, Writes::Unknown, &["conda", "mamba", "micromamba"])
        .wrapping(&opaque(&[RUN], CONDA)),
    wraps(&["bundle", "rbenv", "pyenv", "asdf", "composer"], &opaque(&[EXEC], &[HELP])),
];
