//! The gate as a process: it judges one connection, and then becomes the real program.

use std::{
    ffi::OsString,
    io::{self, Write},
    path::{Path, PathBuf},
    process::{Command, ExitCode},
};

use anyhow::{Context, Result};
use judge::{gate::Attempt, text::printable};
use records::Input;

use super::{
    Mark, copier,
    keeper::{Held, Keeper},
    real,
};
use crate::sys::SystemClock;

const NAMES: [&str; 3] = ["ssh", "scp", "sftp"];
/// What ssh exits with when it cannot connect.
const NO_CONNECTION: u8 = 255;
/// What `gate check` exits with for [`Stdin::Closed`].
const RUN_WITHOUT_INPUT: u8 = 3;

/// What a connection that may start gets on stdin.
enum Stdin {
    AsGiven,
    Closed,
}

/// Runs the gate, if the binary was started under one of its names.
#[cfg(unix)]
pub(crate) fn main(started_as: &Path, args: &[OsString]) -> Option<ExitCode> {
    let name = NAMES.into_iter().find(|name| started_as.ends_with(name))?;
    let Err(error) =
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| pass(name, started_as, args)))
            .unwrap_or_else(|_| Err(anyhow::anyhow!("an internal error")));
    Some(refuse(error))
}

/// `maisecrets gate check ARGUMENTS…`: the same decision, for a script that starts ssh itself.
pub(crate) fn verdict(args: &[OsString]) -> ExitCode {
    let decide = || {
        let bin = real::search_path().into_iter().find(|folder| real::is_gate_folder(folder));
        let words: Vec<_> = args.iter().map(|arg| arg.to_string_lossy().into_owned()).collect();
        check(&bin.context("it is not on the PATH")?, &words, args, &mut Command::new("ssh"))
    };
    match decide() {
        Ok(Stdin::AsGiven) => ExitCode::SUCCESS,
        Ok(Stdin::Closed) => ExitCode::from(RUN_WITHOUT_INPUT),
        Err(error) => refuse(error),
    }
}

fn refuse(error: anyhow::Error) -> ExitCode {
    let message = match error.downcast::<Held>() {
        Ok(Held(message)) => message,
        Err(error) => {
            printable(&format!("maisecrets: refused, as the gate cannot decide: {error:#}"))
        }
    };
    // The exit code tells, whether or not anyone reads this.
    let _ = writeln!(io::stderr(), "{message}");
    ExitCode::from(NO_CONNECTION)
}

/// Returns only when the real program does not start.
#[cfg(unix)]
fn pass(name: &str, started_as: &Path, args: &[OsString]) -> Result<std::convert::Infallible> {
    let mut real = real::next(name)?;
    let words: Vec<_> = args.iter().map(|arg| arg.to_string_lossy().into_owned()).collect();
    match own_folder(started_as) {
        None => real.args(args),
        Some(bin) if name == "ssh" => {
            real = copier::own_ssh().unwrap_or(real);
            if let Stdin::Closed = check(&bin, &words, args, &mut real)? {
                real.stdin(std::process::Stdio::null());
            }
            real.args(args)
        }
        Some(bin) if name == "scp" && copier::is_a_read(&bin, &words, &mut real)? => {
            real.args(args)
        }
        Some(bin) => copier::lead_to_gate(&bin, name, &words, args, &mut real)?,
    };
    let error = std::os::unix::process::CommandExt::exec(&mut real);
    Err(error).with_context(|| format!("cannot start {}", real.get_program().display()))
}

/// The gate's `bin` folder, if this process is an agent's.
fn own_folder(started_as: &Path) -> Option<PathBuf> {
    let on_path = real::search_path().into_iter().find(|folder| real::is_gate_folder(folder));
    let by_name = started_as.parent().filter(|folder| real::is_gate_folder(folder));
    let is_agents = on_path.is_some() || Mark::own().is_some();
    by_name.map(Path::to_owned).or(on_path).filter(|_| is_agents)
}

fn check(bin: &Path, words: &[String], args: &[OsString], real: &mut Command) -> Result<Stdin> {
    let copy = copier::take_line(real);
    let Some(mut attempt) = Attempt::of(words, &SystemClock) else { return Ok(Stdin::AsGiven) };
    if let Some(words) = copy.as_deref().and_then(shlex::split) {
        attempt.on_behalf_of(&judge::shell::Command::of_words(&words));
    }
    let script = if attempt.takes_script() { take_script(real)? } else { None };
    if let Some(text) = script.as_deref().map(String::from_utf8_lossy) {
        attempt = Attempt::with_script(words, &text, &SystemClock).unwrap_or(attempt);
    }
    let input = script.filter(|bytes| !bytes.is_empty()).map(|bytes| Input::of(&bytes));
    let keeper = Keeper::new(bin, &attempt, args)?;
    let decisions = keeper.decide();
    let is_greeting = attempt.is_greeting() && decisions.binding.is_some();
    keeper.keep(decisions, input, real)?;
    Ok(if is_greeting { Stdin::Closed } else { Stdin::AsGiven })
}

/// The script on stdin. The real program gets the very bytes that are judged.
#[cfg(unix)]
fn take_script(real: &mut Command) -> io::Result<Option<Vec<u8>>> {
    let Some(script) = super::script::take()? else { return Ok(None) };
    real.stdin(script.replacement);
    Ok(Some(script.bytes))
}

#[cfg(not(unix))]
fn take_script(_: &mut Command) -> io::Result<Option<Vec<u8>>> {
    Ok(None)
}
