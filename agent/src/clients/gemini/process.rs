//! How the client was started. No event says so, so we look at its process.

use std::{env, fs, process::Command, sync::OnceLock};

use crate::sys::process::Process;

/// In this the wrapper names the process that started it.
pub(super) const VARIABLE: &str = "MAISECRETS_GEMINI_PROCESS";

pub(super) fn client() -> Option<Process> {
    Process::with_id(env::var(VARIABLE).ok()?.parse().ok()?)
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
            let seen = client().and_then(|it| from_proc(it.id()).or_else(|| from_ps(it.id())));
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

/// The arguments, and whether both input and output are a terminal.
fn from_proc(id: i32) -> Option<(Vec<String>, bool)> {
    let line = fs::read(format!("/proc/{id}/cmdline")).ok()?;
    let args = String::from_utf8_lossy(&line).split('\0').map(Into::into).collect();
    let is_terminal = |stream| {
        fs::read_link(format!("/proc/{id}/fd/{stream}")).is_ok_and(|path| {
            ["/dev/pts/", "/dev/tty"].iter().any(|start| path.to_string_lossy().starts_with(start))
        })
    };
    Some((args, is_terminal(0) && is_terminal(1)))
}

/// For macOS. It tells only whether there is a terminal at all, and not where an argument ends.
fn from_ps(id: i32) -> Option<(Vec<String>, bool)> {
    let options = ["-ww", "-o", "tty=", "-o", "args=", "-p", &id.to_string()];
    let told = Command::new("/bin/ps").args(options).output().ok()?.stdout;
    let told = String::from_utf8_lossy(&told);
    let mut words = told.split_whitespace();
    let has_terminal = !words.next()?.starts_with('?');
    Some((words.map(Into::into).collect(), has_terminal))
}
