//! scp and sftp. The real ones start ssh by its path, and so would go around the gate.

use std::{
    env,
    ffi::OsString,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};
use judge::{
    gate::{Attempt, Leave, Passage},
    options::{Grammar, Roles, valued},
    shell::Arg,
};

use super::{keeper::Keeper, real};
use crate::sys::SystemClock;

/// From our scp or sftp to our ssh: the ssh that the real one would have started, and its line.
const OWN_SSH: &str = "MAISECRETS_COPIER";
const LINE: &str = "MAISECRETS_COPY";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Ssh,
    Other,
}

const SCP: Grammar<'_, Role> = Grammar::exact(&[
    valued(Role::Ssh, &["-S"]),
    valued(Role::Other, &["-c", "-D", "-F", "-i", "-J", "-l", "-o", "-P", "-X"]),
]);
const SFTP: Grammar<'_, Role> = Grammar::exact(&[
    valued(Role::Ssh, &["-S"]),
    valued(Role::Other, &["-c", "-D", "-F", "-i", "-J", "-l", "-o", "-P", "-X"]),
    valued(Role::Other, &["-B", "-b", "-R", "-s"]),
]);

/// Gives the real program its arguments, with the gate as its ssh.
pub(super) fn lead_to_gate<'a>(
    bin: &Path,
    name: &str,
    words: &[String],
    args: &[OsString],
    real: &'a mut Command,
) -> Result<&'a mut Command> {
    let line = shlex::try_join([name].into_iter().chain(words.iter().map(String::as_str)))?;
    let words: Vec<_> = words.iter().map(Arg::literal).collect();
    let given = if name == "scp" { SCP } else { SFTP }.leading(&words);
    let (own_ssh, our_place) = match given.options.values(Role::Ssh).next_back() {
        None => (Path::new(real.get_program()).with_file_name("ssh"), 0),
        // The last `-S` wins, so ours follows all the options.
        Some(Arg { text, .. }) => (
            which::which(text).with_context(|| format!("-S names {text}"))?,
            words.len() - given.rest.len() - usize::from(given.ended),
        ),
    };
    let (before, after) = args.split_at(our_place);
    real.env(OWN_SSH, own_ssh).env(LINE, line);
    Ok(real.args(before).arg("-S").arg(bin.join("ssh")).args(after))
}

/// The ssh that the real scp or sftp would have started.
pub(super) fn own_ssh() -> Option<Command> {
    let ssh = PathBuf::from(env::var_os(OWN_SSH)?);
    real::is_other_program(&ssh).then(|| Command::new(ssh))
}

/// The line of the copy that has started this ssh. What ssh starts in turn is no part of it.
pub(super) fn take_line(ssh: &mut Command) -> Option<String> {
    ssh.env_remove(OWN_SSH).env_remove(LINE);
    env::var(LINE).ok()
}

/// Only scp's own arguments show which files it fetches, so such a read is decided here, and its
/// ssh does not come to the gate.
pub(super) fn is_a_read(bin: &Path, words: &[String], real: &mut Command) -> Result<bool> {
    let Some(attempt) = Attempt::of_download(words, &SystemClock) else { return Ok(false) };
    let keeper = Keeper::new(bin, &attempt, &[])?;
    let decisions = keeper.decide();
    let mut all = decisions.binding.iter().chain(&decisions.observed);
    let is_read = all.all(|decision| decision.passage <= Passage::By(Leave::ReadRule));
    if is_read {
        keeper.keep(decisions, None, real)?;
    }
    Ok(is_read)
}
