//! Runs one line on a throw-away server, and says what it did.
//!
//! The line runs as root of a user namespace, which is the unprivileged `dev` outside. It has its
//! own mounts, processes, network, host name and IPC, no real device, and a read-only /sys.

use std::{
    cell::RefCell,
    collections::BTreeSet,
    fs::{self, File},
    io::{BufRead, BufReader, Write},
    os::unix::fs::chown,
    path::{Path, PathBuf},
    process::{Child, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use maisecrets_tests::{Run, TOOLS, UID, World};

use super::trace::{self, Effect};

const SERVER: &str = "/run/server";
const PATH: [&str; 2] = ["/usr/sbin", "/usr/bin"];
/// A follower is ended once it was found asleep this often in a row, so that a busy machine does
/// not cut a program short.
const NAPS: u32 = 5;
const BETWEEN_LOOKS: Duration = Duration::from_millis(40);
/// For a program that never rests.
const LONGEST: Duration = Duration::from_secs(10);
const LONGEST_START: Duration = Duration::from_secs(120);
/// Takes lines on stdin, and gives each one's status on stdout and its output on stderr. Some
/// programs close every descriptor that they could have, so there are few.
const SHELL: &str =
    r#"ulimit -n 1024; while read -rd '' line; do (eval "$line") </srv/app >&2; echo $?; done"#;
/// Answers curl, wget and the probes on the sandbox's loopback. It starts before the tracer.
const WEB_SERVER: &str = r#"for port in 80 8080; do busybox httpd -p 127.0.0.1:$port -h /srv </dev/null >/dev/null; done; exec "$@""#;

pub fn furnish(world: &World) {
    let script = ["--norc", "-c", include_str!("furnish.sh"), "furnish.sh"];
    world.root("bash").args(script).arg(format!("{TOOLS}/reads")).arg(SERVER).run().ok();
}

pub struct Outcome {
    /// `None` when it had to be ended.
    pub code: Option<i32>,
    pub output: String,
    pub effects: BTreeSet<Effect>,
}

impl Outcome {
    /// It ended well, or kept following.
    pub fn worked(&self) -> bool {
        matches!(self.code, Some(0) | None)
    }
}

pub struct Sandbox<'a> {
    world: &'a World,
    folder: PathBuf,
    /// Starting one costs more than most lines, so it serves until a line leaves something behind.
    shell: RefCell<Option<Shell>>,
}

impl<'a> Sandbox<'a> {
    pub fn new(world: &'a World, number: usize) -> Self {
        let folder = format!("{SERVER}/{number}").into();
        let sandbox = Self { world, folder, shell: RefCell::default() };
        fs::create_dir_all(sandbox.folder.join("root")).unwrap();
        sandbox.forget_changes();
        sandbox
    }

    pub fn run(&self, line: &str) -> Outcome {
        let mut shell = self.shell.take().unwrap_or_else(|| self.start());
        for name in ["trace", "output"] {
            fs::write(self.folder.join(name), "").unwrap();
        }
        let code = shell.run(line);
        let (trace, output) = (self.read("trace"), self.read("output"));
        assert!(trace.contains("/srv/app"), "`{line}` was not traced: {output}");
        let mut effects = trace::effects(&trace);
        let changed = leaves(&self.folder.join("changes"), "");
        let is_as_before =
            changed.is_empty() && !effects.iter().any(|it| matches!(it, Effect::Sets(_)));
        self.shell.replace((code.is_some() && is_as_before).then_some(shell));
        if !changed.is_empty() {
            self.forget_changes();
        }
        effects.extend(changed.into_iter().map(Effect::Changed));
        Outcome { code, output, effects }
    }

    /// Runs a line where nothing of an earlier one is left, not even a process that is still ending.
    pub fn run_afresh(&self, line: &str) -> Outcome {
        self.shell.take();
        self.forget_changes();
        self.run(line)
    }

    fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.folder.join(name)).unwrap()).into_owned()
    }

    fn start(&self) -> Shell {
        // New files, because a shell that is being ended may still write to the old ones.
        let [_, output] = ["trace", "output"].map(|name| {
            let path = self.folder.join(name);
            fs::remove_file(&path).ok();
            let file = File::options().create(true).append(true).open(&path).unwrap();
            chown(path, Some(UID), Some(UID)).unwrap();
            file
        });
        let mut bwrap = self.world.user("bwrap");
        bwrap.args(["--unshare-all", "--unshare-user", "--die-with-parent", "--new-session"]);
        bwrap.args(["--uid", "0", "--gid", "0", "--cap-add", "CAP_NET_ADMIN"]);
        bwrap.args(["--cap-add", "CAP_NET_BIND_SERVICE"]);
        bwrap.args(["--cap-add", "CAP_NET_RAW", "--bind"]).arg(self.folder.join("root")).arg("/");
        bwrap.args(["--ro-bind", &format!("{SERVER}/usr"), "/usr"]);
        for shared in ["/sys", "/var/lib/dpkg"] {
            bwrap.args(["--ro-bind", shared, shared]);
        }
        bwrap
            .args(["--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev", "--chdir", "/srv"]);
        bwrap.arg("--bind").arg(self.folder.join("trace")).arg("/dev/trace");
        bwrap.args(["sh", "-ec", WEB_SERVER, "sh"]);
        bwrap
            .args(["strace", "--output=/dev/trace", "--output-append-mode"])
            .args(trace::options());
        bwrap.args(["bash", "--norc", "-c", SHELL]);
        bwrap.env_clear().env("PATH", PATH.join(":"));
        bwrap.env("HOME", "/root").env("USER", "root").env("SHELL", "/bin/bash");
        // An install would have compiled the unpacked modules.
        bwrap.env("PYTHONDONTWRITEBYTECODE", "1");
        bwrap.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(output);
        let mut shell = Shell::new(bwrap.spawn().unwrap());
        assert!(shell.is_ready(), "no sandbox: {}", self.read("output"));
        shell
    }

    /// Lays an empty layer over the server's files. Whatever is changed lands in it.
    fn forget_changes(&self) {
        let script = format!(
            "if [ -d changes ]; then umount --lazy root; rm -rf changes work; fi
            install -d -o dev -g dev changes work
            mount -t overlay -o lowerdir={SERVER}/files,upperdir=changes,workdir=work server root"
        );
        self.world.root("sh").args(["-ec", &script]).current_dir(&self.folder).run().ok();
    }
}

/// A traced shell in a sandbox. Every process there ends with it.
struct Shell {
    bwrap: Child,
    statuses: Receiver<i32>,
}

impl Shell {
    fn new(mut bwrap: Child) -> Self {
        let (sender, statuses) = mpsc::channel();
        let mut lines = BufReader::new(bwrap.stdout.take().unwrap()).lines().map_while(Result::ok);
        thread::spawn(move || lines.try_for_each(|status| sender.send(status.parse().unwrap())));
        Self { bwrap, statuses }
    }

    fn is_ready(&mut self) -> bool {
        let asked = write!(self.bwrap.stdin.as_ref().unwrap(), "true\0");
        asked.is_ok() && self.statuses.recv_timeout(LONGEST_START) == Ok(0)
    }

    /// The line's status, or `None` when it does not end.
    fn run(&mut self, line: &str) -> Option<i32> {
        write!(self.bwrap.stdin.as_ref()?, "{line}\0").ok()?;
        let start = Instant::now();
        let mut naps = 0;
        while naps < NAPS && start.elapsed() < LONGEST {
            match self.statuses.recv_timeout(BETWEEN_LOOKS) {
                Err(RecvTimeoutError::Timeout) => {}
                ended => return ended.ok(),
            }
            naps = if is_asleep(&self.bwrap.id().to_string()) { naps + 1 } else { 0 };
        }
        None
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        self.bwrap.kill().ok();
        self.bwrap.wait().ok();
    }
}

/// Whether every thread of this process and of its descendants waits for something.
fn is_asleep(process: &str) -> bool {
    let Ok(threads) = fs::read_dir(format!("/proc/{process}/task")) else { return false };
    threads.flatten().all(|thread| {
        let read = |name| fs::read_to_string(thread.path().join(name)).unwrap_or_default();
        let stat = read("stat");
        stat.rsplit_once(") ").is_some_and(|(_, state)| state.starts_with(['S', 'Z']))
            && read("children").split_whitespace().all(is_asleep)
    })
}

/// The files and the empty folders under a folder, as the server names them.
fn leaves(folder: &Path, name: &str) -> Vec<String> {
    let mut found = Vec::new();
    // A program that is still running may remove what was listed a moment ago.
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = format!("{name}/{}", entry.file_name().display());
        let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
        let below = if is_folder { leaves(&entry.path(), &name) } else { Vec::new() };
        found.extend(if below.is_empty() { vec![name] } else { below });
    }
    found
}
