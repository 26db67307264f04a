//! How the client that runs the hook was started. No event says so.

use std::fs;

use crate::{clients::Surface, sys::process::Process};

pub(super) fn surface() -> Surface {
    let words = Process::parent().map(Process::words).unwrap_or_default();
    match surface_by(&words) {
        Surface::Terminal if reads_a_pipe(&words) => Surface::Headless,
        surface => surface,
    }
}

pub(super) fn surface_by(words: &[String]) -> Surface {
    let has = |names: &[&str]| {
        words.iter().any(|word| names.contains(&word.split('=').next().unwrap_or_default()))
    };
    if has(&["-p", "-sp", "--prompt"]) {
        Surface::Headless
    } else if has(&["--acp", "--server", "--headless", "--ahp-host"]) {
        Surface::Host
    } else {
        Surface::Terminal
    }
}

/// `echo PROMPT | copilot` runs as with `-p`.
fn reads_a_pipe(words: &[String]) -> bool {
    let is_client = words.first().is_some_and(|program| program.contains("copilot"));
    let input = Process::parent().map(|it| fs::read_link(format!("/proc/{}/fd/0", it.id())));
    is_client && input.and_then(Result::ok).is_some_and(|input| !input.starts_with("/dev"))
}
