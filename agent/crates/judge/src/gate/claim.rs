//! Which tool call a shell runs, and for how long that call vouches for what the shell started.
//!
//! No client tells a shell its call in a way that survives `env -i` or another hook's rewriting.
//! So the hook notes each call as it begins and ends, and the gate compares that with the shell:
//!
//! ```text
//! call A  ├── asked ── Yes ──────────┤          call B  ├── asked ── No
//! shell 1                 ├──────────┤          shell 2                  ├───
//! ```
//!
//! Shell 1 started while only A was open, so it runs A. Shell 2 started while only a declined call
//! was open, so it runs the person's own command.

use serde::{Deserialize, Serialize};

/// A time on the clock by which the system dates its processes, in microseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Moment(pub u64);

/// Linux rounds the start of a process down to a hundredth of a second.
const ROUNDING: u64 = 10_000;
/// Keys that a call sends to a terminal may start their command just after the call has ended.
const LATE_START: u64 = 2_000_000;
/// They outlive the call that started them, and run whatever later calls ask of them.
const TERMINAL_SERVERS: [&str; 4] = ["tmux", "screen", "zellij", "wezterm"];

/// From the hook before a call to the hook after it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub began: Moment,
    pub ended: Option<Moment>,
}

/// A call that a shell may be running.
#[derive(Clone, Debug)]
pub struct Candidate<'a> {
    pub span: Span,
    /// The digests of the lines that the hook saw.
    pub lines: &'a [String],
    /// The person or the client has refused it, so it has no shell.
    pub is_declined: bool,
    /// The shell's variables name it: it was open at the shell's start, and no other had claimed it.
    pub is_named: bool,
}

/// What is known of the shell.
#[derive(Clone, Copy, Debug)]
pub struct ShellProcess<'a> {
    /// Only for a shell that the client itself is known to have started.
    pub started: Option<Moment>,
    /// The digest of its line.
    pub line: Option<&'a str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    /// The candidate at this place.
    Call(usize),
    /// It is one of several calls, and gets the ticket of none.
    Doubt,
    /// No call was open for it.
    NoCall,
}

impl Span {
    /// Whether a process with this start began inside it.
    pub fn holds(self, start: Moment) -> bool {
        start.0 + ROUNDING > self.began.0 && self.ended.is_none_or(|ended| start <= ended)
    }

    /// Whether one of these processes is the call's own, so that its ticket holds for them.
    /// `lineage` goes from the connection upwards, and `next_call` is when the next call began.
    pub fn vouches_for<'a>(
        self,
        lineage: impl IntoIterator<Item = (Moment, &'a [String])>,
        next_call: Option<Moment>,
    ) -> bool {
        let Some(ended) = self.ended else { return true };
        let late = Moment(ended.0 + LATE_START);
        let before_next = next_call.map_or(late, |next| Moment(next.0.saturating_sub(ROUNDING)));
        let span = Self { ended: Some(late.min(before_next).max(ended)), ..self };
        for (start, words) in lineage {
            if is_terminal_server(words) || is_interactive_shell(words) {
                return false;
            }
            if span.holds(start) {
                return true;
            }
        }
        false
    }
}

fn program(words: &[String]) -> String {
    shell::program_name(words.first().map_or("", String::as_str))
}

fn is_terminal_server(words: &[String]) -> bool {
    TERMINAL_SERVERS.iter().any(|server| program(words).starts_with(server))
}

/// A shell with no code and no script runs whatever is typed into it later.
fn is_interactive_shell(words: &[String]) -> bool {
    let is_shell = ["sh", "bash", "dash", "zsh", "ksh", "fish", "tcsh"]
        .contains(&program(words).trim_start_matches('-'));
    is_shell && words.iter().skip(1).all(|word| word.starts_with('-'))
}

/// The call that a shell runs.
pub fn claim(shell: ShellProcess<'_>, candidates: &[Candidate<'_>]) -> Claim {
    let was_open = |call: &Candidate<'_>| match shell.started {
        Some(start) => call.span.holds(start),
        None => call.is_named,
    };
    let mut open: Vec<_> = candidates.iter().enumerate().collect();
    open.retain(|(_, call)| was_open(call) && !call.is_declined);

    // Each test narrows the choice, unless it would leave nothing.
    let has_line = |call: &Candidate<'_>| call.lines.iter().any(|it| Some(&**it) == shell.line);
    let starts_shells = |call: &Candidate<'_>| !call.lines.is_empty();
    let is_named = |call: &Candidate<'_>| call.is_named;
    let tests: [&dyn Fn(&Candidate<'_>) -> bool; 3] = [&has_line, &starts_shells, &is_named];
    for test in tests {
        if open.iter().any(|(_, call)| test(call)) {
            open.retain(|(_, call)| test(call));
        }
    }
    match open.as_slice() {
        [] => Claim::NoCall,
        [(place, _)] => Claim::Call(*place),
        _ => Claim::Doubt,
    }
}

#[cfg(test)]
mod tests;
