//! Commands of a cloud's tool that run code on a server, or open a session there, without ssh.

use shell::{
    Command,
    programs::{self, Connects},
};

use super::{Call, Search, target::possible_hosts};

const WHY: &str = "it runs commands on a server through a cloud's API";

/// A program, and the words that may stand at each place of its subcommand.
const RUN_COMMANDS: &[(&str, &[&[&str]])] = &[
    (
        "aws",
        &[
            &["ssm"],
            &[
                "send-command", "start-session", "resume-session", "start-automation-execution",
                "create-association", "create-association-batch", "update-association",
                "start-associations-once",
            ],
        ],
    ),
    ("aws", &[&["ecs"], &["execute-command"]]),
    ("aws", &[&["ec2-instance-connect"], &["open-tunnel"]]),
    (
        "az",
        &[&["vm", "vmss", "connectedmachine"], &["run-command"], &["invoke", "create", "update"]],
    ),
    ("az", &[&["aks"], &["command"], &["invoke"]]),
    ("az", &[&["serial-console"], &["connect", "send"]]),
    ("az", &[&["network"], &["bastion"], &["tunnel"]]),
    ("gcloud", &[&["compute"], &["connect-to-serial-port", "start-iap-tunnel", "copy-files"]]),
    ("gcloud", &[&["compute"], &["os-config"], &["patch-jobs"], &["execute"]]),
    ("oci", &[&["instance-agent"], &["command"], &["create"]]),
    ("aliyun", &[&["ecs"], &["RunCommand", "InvokeCommand", "SendFile", "StartTerminalSession"]]),
    ("tccli", &[&["tat"], &["RunCommand", "InvokeCommand"]]),
];
/// gcloud's release tracks.
const TRACKS: &[&str] = &["alpha", "beta", "preview"];
const HELP: &[&str] = &["--help", "-h", "--generate-cli-skeleton"];

pub(super) fn call(search: Search<'_>, command: &Command) -> Option<Call> {
    let program = command.program();
    let name = program.trim_end_matches(".cmd");
    let words = || command.arguments().iter().map(|arg| arg.likely());
    let mut rows = RUN_COMMANDS.iter().filter(|(own, _)| *own == name);
    let rest = match programs::find(name).connects {
        Connects::AsRunCommand => words().collect(),
        _ => rows.find_map(|(_, subcommand)| after(subcommand, words()))?,
    };
    if rest.first() == Some(&"help") || words().any(|word| HELP.contains(&word)) {
        return None;
    }
    let shown = command.shown();
    let call = Call::unreadable(&program, &shown, WHY).suspecting(search.hosts_in(&shown));
    // Each tool names its machines in another way, so any value may be one.
    Some(call.suspecting(possible_hosts(rest.into_iter())))
}

/// The words after a subcommand, if it is this one. Global options may stand anywhere in it.
fn after<'a>(
    subcommand: &[&[&str]],
    mut words: impl Iterator<Item = &'a str>,
) -> Option<Vec<&'a str>> {
    let (mut wanted, mut may_be_value) = (subcommand, false);
    while let Some((next, later)) = wanted.split_first() {
        let word = words.next()?;
        let is_option = word.starts_with(['-', '$']);
        // A value may be spelt like the word before it: `--profile ssm ssm send-command`.
        let is_repeat = subcommand.iter().any(|place| place.contains(&word));
        if next.contains(&word) {
            wanted = later;
        } else if !(is_option || may_be_value || is_repeat || TRACKS.contains(&word)) {
            return None;
        }
        may_be_value = is_option && !word.contains('=');
    }
    Some(words.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Recipes and remote lines are searched only for the programs in that table.
    #[test]
    fn each_tool_is_in_the_table_of_programs_that_connect() {
        for (name, _) in RUN_COMMANDS {
            assert!(programs::sometimes_connects(name), "{name}");
        }
    }
}
