//! Running programs and waiting for conditions.

use std::{
    fs::File,
    io::{Read, Seek, Write},
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

/// Only a failing test waits this long, so it can be generous to a busy machine.
pub(crate) const PATIENCE: Duration = Duration::from_secs(150);
/// For a whole program. A debug build takes half a minute for the largest line on an idle machine.
const PATIENCE_FOR_A_RUN: Duration = Duration::from_secs(450);

/// The probe's first answer, or `None` when it gives none in time.
pub fn eventually<T>(probe: impl FnMut() -> Option<T>) -> Option<T> {
    within(PATIENCE, probe)
}

fn within<T>(patience: Duration, mut probe: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    while start.elapsed() < patience {
        if let Some(answer) = probe() {
            return Some(answer);
        }
        thread::sleep(
            (start.elapsed() / 4).clamp(Duration::from_millis(2), Duration::from_millis(200)),
        );
    }
    None
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    assert!(eventually(|| holds().then_some(())).is_some(), "timed out waiting until {what}");
}

/// A program that has ended.
#[derive(Debug)]
pub struct Ran {
    pub command: String,
    /// `None` after a signal.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    /// Asserts success and gives stdout.
    #[track_caller]
    pub fn ok(self) -> String {
        self.exits(0).stdout
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}\n{}{}", self.command, self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}

/// A running program, ended when dropped. Its output goes to files, because a detached child
/// would keep a pipe open.
pub struct Background {
    command: String,
    child: Child,
    stdout: tempfile::NamedTempFile,
    stderr: tempfile::NamedTempFile,
}

impl Background {
    fn spawn(command: &mut Command, stdin: Stdio) -> Self {
        let [stdout, stderr] = [(); 2].map(|()| tempfile::NamedTempFile::new().unwrap());
        let words = std::iter::once(command.get_program()).chain(command.get_args());
        let shown = format!("{:?}", words.collect::<Vec<_>>());
        command.stdin(stdin).stdout(stdout.reopen().unwrap()).stderr(stderr.reopen().unwrap());
        let child = command.spawn().unwrap_or_else(|error| panic!("{shown}: {error}"));
        Self { command: shown, child, stdout, stderr }
    }

    /// Its stdout and then its stderr, so far.
    pub fn output(&self) -> String {
        text(self.stdout.reopen().unwrap()) + &text(self.stderr.reopen().unwrap())
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    pub fn kill(mut self) -> Ran {
        self.child.kill().unwrap();
        self.wait()
    }

    pub fn wait(mut self) -> Ran {
        let status = within(PATIENCE_FOR_A_RUN, || self.child.try_wait().unwrap());
        let status = status.unwrap_or_else(|| panic!("{} hangs:\n{}", self.command, self.output()));
        Ran {
            command: self.command.clone(),
            code: status.code(),
            stdout: text(self.stdout.reopen().unwrap()),
            stderr: text(self.stderr.reopen().unwrap()),
        }
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn text(mut file: File) -> String {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).unwrap();
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Ways to run a [`Command`] that never hang a test.
pub trait Run {
    fn background(&mut self) -> Background;
    /// Starts it with these bytes on stdin.
    fn start(&mut self, stdin: impl AsRef<[u8]>) -> Background;
    fn feed(&mut self, stdin: impl AsRef<[u8]>) -> Ran {
        self.start(stdin).wait()
    }
    fn run(&mut self) -> Ran {
        self.background().wait()
    }
}

impl Run for Command {
    fn background(&mut self) -> Background {
        Background::spawn(self, Stdio::null())
    }

    fn start(&mut self, stdin: impl AsRef<[u8]>) -> Background {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(stdin.as_ref()).unwrap();
        file.rewind().unwrap();
        Background::spawn(self, file.into())
    }
}
