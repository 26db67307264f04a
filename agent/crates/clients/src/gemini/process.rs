//! How the client was started. No event says so, so we look at its process.

use std::{env, sync::OnceLock};

use sys::process::{Attached, Process};

/// In this the wrapper names the process that started it.
pub(super) const VARIABLE: &str = "MAISECRETS_GEMINI_PROCESS";

pub(super) fn client() -> Option<Process> {
    Process::with_number(env::var(VARIABLE).ok()?.parse().ok()?)
}

#[derive(Debug)]
pub(super) struct Started {
    args: Vec<String>,
    pub is_headless: bool,
}

impl Started {
    pub(super) fn find() -> &'static Self {
        static FOUND: OnceLock<Started> = OnceLock::new();
        FOUND.get_or_init(|| {
            let seen = client().map(|client| (client.words().to_vec(), has_terminal(&client)));
            // Where we cannot look, a question at worst waits, and nothing runs.
            let Some((args, has_terminal)) = seen else { return Self::new(Vec::new(), true) };
            let is_job = ["CI", "GITHUB_ACTIONS"].map(env::var).contains(&Ok("true".into()));
            Self::new(args, has_terminal && !is_job)
        })
    }

    pub(super) fn new(mut args: Vec<String>, has_terminal: bool) -> Self {
        args.truncate(args.iter().position(|arg| arg == "--").unwrap_or(args.len()));
        let mut started = Self { args, is_headless: false };
        started.is_headless = started.has('p', "--prompt")
            || !(has_terminal || started.has('i', "--prompt-interactive"));
        started
    }

    /// Whether the client asks about no command by itself.
    pub(super) fn is_yolo(&self) -> bool {
        self.has('y', "--yolo") || self.values("--approval-mode").any(|mode| mode == "yolo")
    }

    fn has(&self, letter: char, long: &str) -> bool {
        self.args.iter().filter_map(|arg| arg.split('=').next()).any(|name| {
            let letters = name.strip_prefix('-').filter(|it| it.chars().all(char::is_alphabetic));
            name == long || letters.is_some_and(|letters| letters.contains(letter))
        })
    }

    /// The values of an option that may stand several times, each time with a list.
    pub(super) fn values<'a>(&'a self, option: &'a str) -> impl Iterator<Item = &'a str> {
        let value = move |(index, arg): (usize, &'a String)| match arg.strip_prefix(option)? {
            "" => self.args.get(index + 1).map(String::as_str),
            rest => rest.strip_prefix('='),
        };
        self.args.iter().enumerate().filter_map(value).flat_map(|list| list.split(','))
    }
}

fn has_terminal(client: &Process) -> bool {
    [0, 1].into_iter().all(|descriptor| client.stream(descriptor) == Some(Attached::Terminal))
}

/// The wrapper of a call is `SET-UP; trap … EXIT`, the line, and `)` before `__code=$?`.
pub(super) fn line_of(shell: &Process) -> Option<String> {
    let (_, rest) = shell.words().last()?.split_once("\"$_bgpids_file\"' EXIT\n")?;
    Some(rest.rsplit_once("\n)\n__code=")?.0.into())
}
