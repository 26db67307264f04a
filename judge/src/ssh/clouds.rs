//! Commands of a cloud's tool that run code on a server, or open a session there, without ssh.

use policy_schema::Host;

use super::{Call, Search};
use crate::shell::Command;

const WHY: &str = "it runs commands on a server through a cloud's API";
const MAX_HOSTS: usize = 64;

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
    let rest = rows.find_map(|(_, subcommand)| after(subcommand, words()))?;
    if rest.first() == Some(&"help") || words().any(|word| HELP.contains(&word)) {
        return None;
    }
    // Each tool names its machines in another way, so any value may be one.
    let values = rest.iter().flat_map(|word| word.split(['=', ',', '/']));
    let names = values.filter(|name| Host::new(None, name, None).is_ok());
    let shown = command.shown();
    let call = Call::unreadable(&program, &shown, WHY).suspecting(search.hosts_in(&shown));
    Some(call.suspecting(names.take(MAX_HOSTS).map(str::to_owned)))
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
