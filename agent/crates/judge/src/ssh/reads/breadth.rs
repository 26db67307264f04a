//! Entries of `ssh_read_commands` that let far more run than they seem to.

use policy_schema::ReadCommand;
use shell::{
    Arg, Budget, Clock, Command, Stream,
    programs::{self, Connects, Launcher, Runs, Writes},
};

use super::{program, table};

const RUNS_ANYTHING: &str = "it can run any command";
const CHANGES: &str = "it can change the server";
/// Stands for whatever an agent adds to the entry.
const MORE: &str = "maisecrets-more";

/// Programs whose work is a change, though not to a file among their arguments.
const CHANGERS: &[&str] = &[
    "chgrp", "chown", "crontab", "groupadd", "halt", "ip6tables", "iptables", "kill", "killall",
    "mkdir", "mkfs", "mount", "nft", "passwd", "pkill", "poweroff", "reboot", "shutdown", "touch",
    "umount", "useradd", "userdel", "usermod",
];
/// Programs that show the files in their arguments.
const VIEWERS: &[&str] = &[
    "base64", "bat", "cat", "cut", "diff", "head", "hexdump", "less", "more", "nl", "od", "sort",
    "strings", "tac", "tail", "xxd", "zcat",
];
/// The same, after a pattern or a filter.
const SEARCHERS: &[&str] = &["egrep", "fgrep", "grep", "jq", "rg", "yq", "zgrep"];
const SENDERS: &[&str] = &["curl", "http", "nc", "ncat", "socat", "wget"];
const CHANGING_VERBS: &[&str] = &[
    "apply", "checkout", "create", "delete", "disable", "down", "enable", "install", "kill",
    "prune", "pull", "push", "reload", "remove", "reset", "restart", "rm", "start", "stop", "up",
    "upgrade",
];

/// What an entry lets run beyond a look, given that any arguments may follow it.
pub fn too_wide(entry: &ReadCommand, clock: &dyn Clock) -> Option<&'static str> {
    // Two more words, as a wrapper such as `timeout` takes one for itself.
    let line = format!("{entry} {MORE} {MORE}");
    let reading = shell::read_remote(&line, Stream::Nothing, &Budget::new(clock));
    match reading.commands.last() {
        Some(command) if command.program() != MORE => of_command(command),
        // A shell was given a script: the entry's own, or whichever follows.
        None if entry.words().skip(1).any(|word| word.contains(['/', '.'])) => None,
        _ => Some(RUNS_ANYTHING),
    }
}

fn of_command(command: &Command) -> Option<&'static str> {
    let (name, facts) = (command.program(), programs::find(&command.program()));
    let given = command.arguments().iter().filter(|arg| arg.text != MORE);
    let words: Vec<_> =
        given.map(|arg| arg.text.as_str()).filter(|it| !it.starts_with('-')).collect();
    let runs_anything = match facts.runs {
        Runs::Interpreter(_) => words.is_empty(),
        Runs::InContainers => words.iter().any(|word| matches!(*word, "exec" | "run")),
        Runs::AllText | Runs::SomeArgument | Runs::Escapes(_) => true,
        Runs::Launcher(launcher) => launcher != Launcher::Git,
        _ => matches!(facts.connects, Connects::As(_) | Connects::Always),
    };
    let changes_files = matches!(
        facts.writes,
        Writes::Operands
            | Writes::Input
            | Writes::Removes
            | Writes::RemovesTrees
            | Writes::Copies
            | Writes::Moves
            | Writes::Mode
            | Writes::OutputOperand
    );
    let operands = words.iter().filter(|word| word.parse::<u64>().is_err()).count();
    if runs_anything {
        Some(RUNS_ANYTHING)
    } else if SENDERS.contains(&&*name) {
        Some("it can send any request and write files")
    } else if (VIEWERS.contains(&&*name) && operands == 0)
        || (SEARCHERS.contains(&&*name) && operands <= 1)
    {
        Some("it can show any file")
    } else if changes_files
        || CHANGERS.contains(&&*name)
        || words.iter().any(|it| CHANGING_VERBS.contains(it))
    {
        Some(CHANGES)
    } else {
        leaves_subcommand_open(&name, &words).then_some("it takes any subcommand")
    }
}

/// `docker` and `docker compose`, of which only some subcommands are reads.
fn leaves_subcommand_open(name: &str, words: &[&str]) -> bool {
    let name = Arg::literal(name);
    table::rows().filter(|row| program(&name).is_some_and(|it| row.programs.contains(&it))).any(
        |row| {
            let fits = row.verbs.iter().zip(words).all(|(verb, word)| verb.names.contains(word));
            fits && row.verbs.len() > words.len()
        },
    )
}

#[cfg(test)]
mod tests {
    use shell::testing::NoClock;

    use super::*;

    #[test]
    fn an_entry_is_too_wide_when_what_follows_it_decides_what_happens() {
        let is_wide = |entry: &str| too_wide(&entry.parse().unwrap(), &NoClock).is_some();
        for entry in [
            "bash", "/bin/sh -c", "sudo", "sudo -n", "sudo -u app bash", "env", "timeout",
            "nice -n 5", "xargs", "find", "python3", "perl -e", "rm", "sudo rm -r", "tee",
            "reboot", "ssh", "psql -c", "systemctl", "docker compose", "docker exec app",
            "systemctl restart", "git", "cat", "sudo tail -n 50", "grep -r error", "curl",
            "curl -s localhost/health",
        ] {
            assert!(is_wide(entry), "{entry}");
        }
        for entry in [
            "appctl status", "sudo appctl status", "bash /opt/status.sh", "python3 /opt/status.py",
            "cat /etc/motd", "systemctl status", "docker compose ps", "git log",
            "timeout 5 appctl status",
        ] {
            assert!(!is_wide(entry), "{entry}");
        }
    }
}
