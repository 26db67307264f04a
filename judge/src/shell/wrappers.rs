//! Programs that run the command in their arguments. A new one is a row and a test.

use super::options::has;

pub(super) struct Wrapper {
    names: &'static str,
    /// The word that must come first, if any.
    pub verb: &'static str,
    /// Options that take a value.
    pub valued: &'static str,
    /// How many operands stand before the command.
    pub operands: usize,
    /// The command follows `--`, when there is one.
    pub after_dashes: bool,
    /// It joins the command's words and gives them to a shell.
    pub joins: bool,
    /// Without a command it starts a shell.
    pub shell: bool,
    /// Options whose value is shell code.
    pub code: &'static str,
    /// Options whose value is the folder to run in.
    pub folder: &'static str,
    /// With these options it runs nothing.
    pub idle: &'static str,
    /// With these options it runs the command as another account.
    pub account: &'static str,
    /// Why its command may not run as written, or not with the user's own set-up.
    pub doubt: Option<&'static str>,
}

pub(super) const ANOTHER_ACCOUNT: &str = "it uses another account's set-up";
pub(super) const LAUNCHER: &str = "it is started by a launcher that we cannot read through";

const fn plain(names: &'static str, valued: &'static str) -> Wrapper {
    Wrapper {
        names,
        verb: "",
        valued,
        operands: 0,
        after_dashes: false,
        joins: false,
        shell: false,
        code: "",
        folder: "",
        idle: "--help --version",
        account: "",
        doubt: None,
    }
}

const fn opaque(names: &'static str, verb: &'static str, valued: &'static str) -> Wrapper {
    Wrapper { verb, doubt: Some(LAUNCHER), ..plain(names, valued) }
}

const WRAPPERS: &[Wrapper] = &[
    plain("nohup builtin noglob nocorrect - setsid unbuffer chronic busybox coproc !", ""),
    Wrapper { idle: "-v -V", ..plain("command", "") },
    plain("exec", "-a"),
    plain("time gtime", "-f -o --format --output"),
    plain("nice gnice", "-n --adjustment"),
    plain("stdbuf gstdbuf", "-i -o -e --input --output --error"),
    plain("caffeinate", "-t -w"),
    Wrapper { idle: "-p -P -u", ..plain("ionice", "-c -n --class --classdata") },
    Wrapper { operands: 1, ..plain("timeout gtimeout", "-k -s --kill-after --signal") },
    Wrapper { operands: 1, idle: "-p", ..plain("taskset chrt", "") },
    Wrapper { operands: 1, ..plain("repeat", "") },
    plain("sshpass", "-f -d -p -P -e?"),
    plain("ssh-agent", "-a -E -O -P -t"),
    plain("systemd-inhibit", "--what --who --why --mode"),
    Wrapper {
        code: "-S --split-string",
        folder: "-C --chdir",
        ..plain("env genv", "-u -C -S -P -a --unset --chdir --split-string --argv0")
    },
    Wrapper {
        operands: 1,
        code: "-c --command",
        ..plain("flock", "-w -E -c --timeout --wait --conflict-exit-code --command")
    },
    Wrapper { joins: true, ..plain("watch", "-n -q -d? --interval --equexit") },
    Wrapper {
        shell: true,
        folder: "-D --chdir",
        idle: "-l --list -V",
        account: "-u --user -g --group -i --login -h --host -R --chroot",
        ..plain(
            "sudo doas run0",
            "-u -g -h -p -r -t -C -D -R -T -U --user --group --host --prompt --role --type \
             --close-from --chdir --chroot --command-timeout --other-user",
        )
    },
    Wrapper {
        operands: 1,
        shell: true,
        code: "-c --command --session-command",
        doubt: Some(ANOTHER_ACCOUNT),
        ..plain("su sg", "-c -s -g -G -w --command --session-command --shell --group")
    },
    Wrapper {
        after_dashes: true,
        code: "-c --command",
        doubt: Some(ANOTHER_ACCOUNT),
        ..plain("runuser pkexec", "-u -c -s -g -G --user --command --shell --group")
    },
    Wrapper {
        operands: 1,
        shell: true,
        doubt: Some(ANOTHER_ACCOUNT),
        ..plain("gosu su-exec chroot", "")
    },
    Wrapper {
        operands: 1,
        shell: true,
        code: "-c --command",
        ..opaque("script", "", "-c -E -I -O -B -T -m --command")
    },
    opaque("arch cross-env fakeroot xvfb-run", "", "-arch -e -f -n -p -s"),
    opaque("conda mamba micromamba", "run", "-n -p --name --prefix --cwd"),
    Wrapper { after_dashes: true, operands: 1, ..opaque("mise", "x", "") },
    opaque("screen", "", "-S -c -e -h -p -s -t -T"),
    opaque("strace ltrace", "", "-o -e -s -p -u -E -P"),
    opaque("proxychains proxychains4 torsocks", "", "-f"),
    opaque("systemd-run", "", "-p -u -E --property --unit --setenv"),
    Wrapper { code: "-c --call", ..opaque("npx bunx", "", "-p -c --package --call") },
    opaque("uv poetry pipenv pdm hatch rye pixi", "run", "--with --python --project --env-file"),
    opaque("bundle pnpm yarn npm rbenv pyenv asdf", "exec", ""),
    Wrapper { operands: 1, ..opaque("direnv", "exec", "") },
    Wrapper { after_dashes: true, operands: 1, ..opaque("aws-vault chamber mise", "exec", "") },
    Wrapper {
        after_dashes: true,
        code: "--command",
        ..opaque("op doppler infisical dotenvx", "run", "--command")
    },
    Wrapper { after_dashes: true, ..opaque("dotenv", "", "-e -f") },
];

/// The wrapper that this program is, given its first argument.
pub(super) fn find(program: &str, first: &str) -> Option<&'static Wrapper> {
    WRAPPERS
        .iter()
        .find(|row| has(row.names, program) && (row.verb.is_empty() || row.verb == first))
}
