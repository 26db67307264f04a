//! The options of OpenSSH's `ssh`, `scp` and `sftp`. Whatever reads their arguments uses these tables.

use shell::{
    Arg,
    options::{Grammar, Options, Takes, flags, valued},
};

use super::{
    connection::{AGENT, TUNNEL, X11},
    effects::OptionEffect::{self, *},
};

pub(super) const SSH: &[Options<OptionEffect>] = &[
    flags(Harmless, &["-4", "-6", "-a", "-C", "-k", "-q", "-v", "-x", "-y"]),
    valued(Harmless, &["-B", "-b", "-c", "-m"]),
    flags(NoInput, &["-n"]),
    flags(NoTerminal, &["-T"]),
    flags(AltersInput, &["-t"]),
    valued(AltersInput, &["-e"]),
    flags(Idle, &["-V", "-G", "--help", "--version"]),
    valued(Idle, &["-Q"]),
    valued(Key, &["-i"]),
    valued(Setting, &["-o"]),
    valued(User, &["-l"]),
    valued(Port, &["-p"]),
    valued(Jump, &["-J"]),
    valued(Configuration, &["-F"]),
    valued(Redirects, &["-P", "-I"]),
    valued(Socket, &["-S"]),
    valued(Control, &["-O"]),
    valued(Forward, &["-L", "-R"]),
    valued(Relay, &["-W"]),
    valued(Writes(TUNNEL), &["-D", "-w"]),
    flags(Writes(TUNNEL), &["-N", "-g"]),
    flags(Writes(AGENT), &["-A", "-K"]),
    flags(Writes(X11), &["-X", "-Y"]),
    flags(StaysOpen, &["-M", "-f"]),
    flags(Writes("a subsystem"), &["-s"]),
    valued(Writes("it writes a log file"), &["-E"]),
];

/// Shared by the programs other than `ssh`.
pub(super) const HELP: Options<OptionEffect> = flags(Idle, &["--help", "--version", "-V", "-h"]);

pub(super) const SCP: &[Options<OptionEffect>] = &[
    HELP,
    flags(
        Harmless,
        &["-3", "-4", "-6", "-B", "-C", "-O", "-p", "-q", "-R", "-r", "-s", "-T", "-v"],
    ),
    valued(Harmless, &["-c", "-l", "-X"]),
    valued(Key, &["-i"]),
    valued(Setting, &["-o"]),
    valued(LastPort, &["-P"]),
    valued(Jump, &["-J"]),
    valued(Redirects, &["-D", "-F", "-S"]),
    flags(Writes(AGENT), &["-A"]),
];

pub(super) const SFTP: &[Options<OptionEffect>] = &[
    HELP,
    flags(Harmless, &["-4", "-6", "-a", "-C", "-f", "-N", "-p", "-q", "-r", "-v"]),
    valued(Harmless, &["-B", "-b", "-c", "-l", "-R", "-X"]),
    valued(Key, &["-i"]),
    valued(Setting, &["-o"]),
    valued(LastPort, &["-P"]),
    valued(Jump, &["-J"]),
    valued(Redirects, &["-D", "-F", "-S", "-s"]),
    flags(Writes(AGENT), &["-A"]),
];

/// What follows the option of `ssh` with this letter. `None` when there is no such option.
pub(crate) fn ssh_takes(letter: char) -> Option<Takes> {
    let name = format!("-{letter}");
    SSH.iter().find(|row| row.names.contains(&name.as_str())).map(|row| row.takes)
}

/// The program that `-S` tells scp or sftp to start in the place of ssh.
pub struct ChosenSsh {
    pub program: String,
    /// The position among the arguments where a further `-S` would be the last, and so win.
    pub end_of_options: usize,
}

/// Reads the arguments of `scp` or `sftp`. `None` when they have no `-S`.
pub fn chosen_ssh(copier: &str, args: &[Arg]) -> Option<ChosenSsh> {
    let given = Grammar::exact(if copier == "scp" { SCP } else { SFTP }).leading(args);
    let choices = given.options.into_iter().filter(|option| option.name == "-S");
    let program = choices.filter_map(|option| option.value).next_back()?.text;
    let end_of_options = args.len() - given.rest.len() - usize::from(given.ended);
    Some(ChosenSsh { program, end_of_options })
}
