//! scp and sftp. The real ones start ssh by its path, and give it the same arguments for every file.

use std::{
    env,
    ffi::OsString,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};
use judge::ssh::options::{ChosenSsh, chosen_ssh};
use shell::Arg;
use sys::{process::Process, real};

/// From our scp or sftp to our ssh: the ssh that the real one would have started.
const OWN_SSH: &str = "MAISECRETS_COPIER";

/// Gives the real program its arguments, with the gate as its ssh.
pub(super) fn lead_to_gate(
    bin: &Path,
    name: &str,
    args: &[OsString],
    real: &mut Command,
) -> Result<()> {
    let words: Vec<_> = args.iter().map(|arg| Arg::literal(arg.to_string_lossy())).collect();
    let (own_ssh, our_place) = match chosen_ssh(name, &words) {
        None => (Path::new(real.get_program()).with_file_name("ssh"), 0),
        // The last `-S` wins, so ours follows all the options.
        Some(ChosenSsh { program, end_of_options }) => {
            (which::which(&program).with_context(|| format!("-S names {program}"))?, end_of_options)
        }
    };
    let (before, after) = args.split_at(our_place);
    real.env(OWN_SSH, own_ssh).args(before).arg("-S").arg(bin.join("ssh")).args(after);
    Ok(())
}

/// The ssh that the real scp or sftp would have started. What that starts in turn is no part of it.
pub(super) fn own_ssh() -> Option<Command> {
    let path = PathBuf::from(env::var_os(OWN_SSH)?);
    let mut ssh = Command::new(&path);
    ssh.env_remove(OWN_SSH);
    real::is_other_program(&path).then_some(ssh)
}

/// The command of ssh's parent without our own `-S`, if that is scp or sftp.
pub(super) fn words_of(parent: &Process) -> Option<Vec<String>> {
    if parent.name != "scp" && parent.name != "sftp" {
        return None;
    }
    let mut words = parent.words().to_vec();
    let is_ours = |pair: &[String]| match pair {
        [option, ssh] => {
            option == "-S" && Path::new(ssh).parent().is_some_and(real::is_gate_folder)
        }
        _ => false,
    };
    while let Some(place) = words.windows(2).position(is_ours) {
        words.drain(place..place + 2);
    }
    Some(words)
}
