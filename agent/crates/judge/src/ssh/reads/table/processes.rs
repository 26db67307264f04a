//! Processes and terminal sessions.

use super::*;

pub(super) const READS: &[Read] = &[
    status(&["ps"])
        .options(&[
            flags(Checked, &["-e", "-x"]),
            valued(Checked, &["-u"]),
            DIGITS,
            flags(
                Plain,
                &[
                    "-a", "-A", "-c", "-d", "-f", "-F", "-h", "-H", "-j", "-l", "-L", "-m", "-M",
                    "-N", "-P", "-r", "-S", "-T", "-v", "-V", "-w", "-y", "-Z", "--context",
                    "--cumulative", "--deselect", "--forest", "--headers", "--no-header",
                    "--no-headers", "--no-heading", "--no-headings",
                ],
            ),
            valued(
                Plain,
                &[
                    "-C", "-g", "-G", "-o", "-O", "-p", "-q", "-s", "-t", "-U", "--cols",
                    "--columns", "--format", "--group", "--Group", "--lines", "--pid", "--ppid",
                    "--quick-pid", "--rows", "--sid", "--tty", "--user", "--User", "--width",
                ],
            ),
            valued(Text, &["--sort"]),
        ])
        .operands(Names)
        .when(hides_environments)
        .examples("ps aux --sort=-%mem", "ps aux eww"),
    status(&["pgrep", "pidof"])
        .all_options()
        .operands(Names)
        .examples("pgrep -af nginx", "pkill -f nginx"),
    status(&["pstree"])
        .options(&[flags(
            Plain,
            &[
                "-a", "-A", "-c", "-C", "-g", "-G", "-h", "-H", "-l", "-n", "-N", "-p", "-s", "-S",
                "-t", "-T", "-u", "-U", "-V", "-w", "-Z", "--arguments", "--ascii",
                "--compact-not", "--hide-threads", "--long", "--numeric-sort", "--show-parents",
                "--show-pgids", "--show-pids", "--thread-names", "--uid-changes", "--unicode",
            ],
        )])
        .operands(Names)
        .examples("pstree -ap 1", "pstree -f /etc/passwd"),
    status(&["top"])
        .options(&[
            flags(Needed, &["-b", "--batch-mode"]),
            flags(Plain, &["-1", "-c", "-H", "-i", "-s", "-S"]),
            valued(
                Plain,
                &[
                    "-d", "-e", "-E", "-n", "-o", "-p", "-u", "-U", "-w", "--delay",
                    "--iterations", "--pid", "--sort-override",
                ],
            ),
            joined(Plain, &["--width"]),
        ])
        .examples("top -bn1 -o %MEM", "top"),
    // Most of its values may be left out, so none is taken from the next word here.
    status(&["lsof"])
        .options(&[
            DIGITS,
            flags(
                Plain,
                &[
                    "-a", "-b", "-E", "-g", "-h", "-K", "-l", "-L", "-n", "-N", "-o", "-O", "-P",
                    "-Q", "-r", "-R", "-S", "-t", "-U", "-v", "-V", "-w", "-X",
                ],
            ),
            joined(Plain, &["-c", "-d", "-F", "-i", "-p", "-s", "-T", "-u"]),
        ])
        .operands(Names)
        .examples("lsof -nP -iTCP -sTCP:LISTEN", "lsof -Db"),
    // A format can run a command.
    status(&["tmux"])
        .verbs(&[verb(&["ls", "list-sessions"])])
        .examples("tmux ls", "tmux ls '-F#(reboot)'"),
    status(&["screen"])
        .options(&[flags(Needed, &["-ls", "-list"])])
        .syntax(WholeWords)
        .examples("screen -ls", "screen -ls -X quit"),
    // As on macOS.
    status(&["top"])
        .options(&[
            valued(Needed, &["-l"]),
            flags(Plain, &["-F", "-R", "-S"]),
            valued(Plain, &["-n", "-o", "-s", "-pid", "-stats", "-user"]),
        ])
        .syntax(WholeWords)
        .examples("top -l 1 -n 10", "top -l 1 -u"),
    status(&["pmap"])
        .options(&[flags(Plain, &["-d", "-q", "-x", "-X"])])
        .operands(Names)
        .examples("pmap -x 1", "pmap -n"),
    status(&["pwdx"]).operands(Names).examples("pwdx 1", "pwdx -k 1"),
    status(&["fuser"])
        .options(&[
            flags(Plain, &["-4", "-6", "-a", "-m", "-s", "-u", "-v"]),
            valued(Plain, &["-n"]),
        ])
        .operands(Names)
        .examples("fuser -v /", "fuser -k 80/tcp"),
    status(&["prlimit"])
        .options(&[
            flags(Plain, &["--noheadings", "--raw"]),
            valued(Plain, &["-o", "-p", "--output", "--pid"]),
        ])
        .examples("prlimit --pid 1", "prlimit --pid 1 --nofile=1"),
    status(&["jps"])
        .options(&[flags(Plain, &["-l", "-m", "-q"])])
        .examples("jps -l", "jps -J-javaagent:a.jar"),
    // Signal 0 only tells whether the process exists.
    status(&["kill"])
        .options(&[flags(Needed, &["-0"])])
        .syntax(Leading)
        .operands(Names)
        .when(names_only_processes)
        .examples("kill -0 1", "kill -0 -9 1"),
];

/// Among BSD's options, `e` shows each process's environment.
fn hides_environments(ps: &Parsed<Role>) -> bool {
    let values = ps.options.iter().filter_map(|option| option.value.as_ref());
    if values.chain(&ps.operands).any(|arg| arg.text.contains("environ")) {
        return false;
    }
    let mut words = ps.operands.iter();
    while let Some(word) = words.next() {
        // These letters take a value: the rest of the word, or else the next one.
        let split = word.text.split_once(['o', 'O', 'k', 'p', 'q', 't', 'U']);
        let (letters, value) = split.unwrap_or((&word.text, ""));
        if letters.contains('e') || word.glob {
            return false;
        }
        if split.is_some() && value.is_empty() {
            words.next();
        }
    }
    // With an `x` after a dash, as in `-ex` and `-auxe`, Linux reads all options as BSD's.
    let mut letters = String::new();
    for option in ps.options.iter().filter(|option| option.role == Some(Checked)) {
        match &option.value {
            None => letters.push_str(&option.name),
            Some(user) if user.text.chars().all(|c| "xwfe".contains(c)) => {
                letters.push_str(&user.text)
            }
            Some(_) => {}
        }
    }
    !(letters.contains('e') && letters.contains('x'))
}

/// Some builds take a later `-9` or `KILL` for the signal.
fn names_only_processes(kill: &Parsed<Role>) -> bool {
    kill.options.len() == 1
        && has_no_values(kill)
        && kill.operands.iter().all(|id| id.text.parse::<u32>().is_ok())
}
