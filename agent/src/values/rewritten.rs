//! The line that runs in place of one that carries a value. Pure.

use sys::SystemClock;

use super::{Placeholder, shape};

/// `start` is our program with `value send` and its options.
#[cfg(unix)]
pub(crate) fn line(start: &[&str], route: &super::Route) -> anyhow::Result<String> {
    let start = shlex::try_join(start.iter().copied().chain(route.newline.then_some("--newline")))?;
    let args = shlex::try_join(route.args.iter().map(String::as_str))?;
    Ok(format!("{start} {} -- ssh {args}", route.placeholder))
}

/// The line that this one stands for, if it is a rewritten one. A managed hook is shown what a
/// user's hook rewrote, and a model may repeat it. Either is checked and rewritten afresh.
pub(crate) fn original(line: &str) -> Option<String> {
    let commands = line
        .contains(" value send ")
        .then(|| shell::plain(line, &shell::Budget::new(&SystemClock)))?
        .ok()?;
    let [shell::Plain { args, redirected: false, .. }] = commands.as_slice() else { return None };
    let words: Vec<_> = args.iter().map(|arg| arg.text.as_str()).collect();
    let ([program, "value", "send", options @ .., placeholder], [_, call @ ..]) =
        words.split_at(words.iter().position(|word| *word == "--")?)
    else {
        return None;
    };
    let format = if options.contains(&"--newline") { "%s\\n" } else { "%s" };
    let line = format!(
        "printf '{format}' {} | {}",
        Placeholder::whole(placeholder)?,
        shlex::try_join(call.iter().copied()).ok()?
    );
    (shell::program_name(program).starts_with("maisecrets") && shape::of(&line).is_ok())
        .then_some(line)
}
