//! Entering the private world, and its files and accounts.

use std::{
    env, fs,
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::Command,
    sync::OnceLock,
    thread,
};

use serde_json::Value;

use crate::{Client, Desktop, Model, Ran, Run, Server};

/// The unprivileged user `dev`, and that user's group.
pub const UID: u32 = 1000;
pub const HOME: &str = "/home/dev";
/// Where the user's commands start. It has an empty folder `deploy`.
pub const PROJECT: &str = "/home/dev/project";
pub const USER_DIR: &str = "/home/dev/.config/maisecrets";
/// What `tests/run` downloads. Its `bin` is on the world's PATH, and its `python` on PYTHONPATH.
pub const TOOLS: &str = "/var/cache/maisecrets-tests";

const INSIDE: &str = "MAISECRETS_TEST_WORLD";
const FINISHED: &str = "the test ran to its end in the world";

/// A machine of the test's own: its network is loopback alone, /etc, /usr, /var and /opt forget
/// every change, and /tmp, /home and /root start empty. The test itself runs as root, and our
/// binaries are in /usr/local/bin.
pub struct World {
    /// The model that all clients talk to.
    pub model: Model,
}

/// Runs the calling test again inside a new world, where `body` is called. Call it once, as the
/// whole of the test. Every process in the world ends with it.
pub fn world(body: impl FnOnce(&World)) {
    if inside() {
        body(&World { model: Model::start() });
        return println!("{FINISHED}");
    }
    let test = thread::current().name().expect("a test's thread bears its name").to_owned();
    let mut enter = Command::new(if rustix::process::geteuid().is_root() { "env" } else { "sudo" });
    let ran = enter
        .args(["env", "-i", "HOME=/root", &format!("PATH={}", path()), &format!("{INSIDE}=1")])
        .arg(format!("PYTHONPATH={TOOLS}/python"))
        .args(["unshare", "--net", "--mount", "--pid", "--uts", "--ipc", "--kill-child"])
        .args(["--mount-proc", "bash", "--norc", "-c", include_str!("enter.sh"), "enter.sh"])
        .args([&checkout(), binaries(), &env::current_exe().unwrap()])
        .arg(test)
        .output()
        .expect("a private world needs root or sudo");
    let stdout = String::from_utf8_lossy(&ran.stdout);
    print!("{stdout}{}", String::from_utf8_lossy(&ran.stderr));
    assert!(ran.status.success() && stdout.contains(FINISHED), "the test failed in its world");
}

fn inside() -> bool {
    env::var_os(INSIDE).is_some()
}

fn path() -> String {
    format!("{TOOLS}/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin")
}

/// The root of the source tree, which is read-only inside a world.
pub fn checkout() -> PathBuf {
    if inside() {
        return "/run/world/checkout".into();
    }
    // Cargo reuses a build from a checkout that has since moved, so what it says now comes first.
    let package = env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into());
    Path::new(&package).parent().unwrap().into()
}

/// A freshly built `maisecrets` or `maisecrets-admin`, inside a world or outside.
pub fn binary(name: &str) -> PathBuf {
    if inside() { Path::new("/usr/local/bin").join(name) } else { binaries().join(name) }
}

/// Cargo does not build one package's binaries for another's tests.
fn binaries() -> &'static PathBuf {
    static BUILT: OnceLock<PathBuf> = OnceLock::new();
    BUILT.get_or_init(|| {
        let folder = env::current_exe().unwrap().ancestors().nth(2).unwrap().to_owned();
        let mut cargo = Command::new(env!("CARGO"));
        // Naming this test too keeps the features of `cargo test`, so that nothing builds twice.
        cargo.args(["build", "--workspace", "--bins", "--test", "system"]).current_dir(checkout());
        cargo.args((!cfg!(debug_assertions)).then_some("--release"));
        cargo.arg("--target-dir").arg(folder.parent().unwrap());
        // Build scripts watch these, and would run again.
        for (name, _) in env::vars() {
            if name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_") {
                cargo.env_remove(name);
            }
        }
        let built = cargo.output().unwrap();
        assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
        folder
    })
}

impl World {
    /// A program as the unprivileged user, in the project, with a bare environment.
    pub fn user(&self, program: &str) -> Command {
        let mut command = account(program, "dev", HOME);
        command.uid(UID).gid(UID).current_dir(PROJECT);
        command
    }

    /// A program as root, in /root, with a bare environment.
    pub fn root(&self, program: &str) -> Command {
        let mut command = account(program, "root", "/root");
        command.current_dir("/root");
        command
    }

    /// Runs bash code as the user.
    pub fn sh(&self, code: &str) -> Ran {
        self.user("bash").args(["--norc", "-ec", code]).run()
    }

    /// Runs bash code as root.
    pub fn root_sh(&self, code: &str) -> Ran {
        self.root("bash").args(["--norc", "-ec", code]).run()
    }

    /// Writes a file and its folders: as the user under their home or the project, which a
    /// relative path starts from, and as root elsewhere.
    pub fn write(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = Path::new(PROJECT).join(path);
        let mut bash = if path.starts_with(HOME) { self.user("bash") } else { self.root("bash") };
        bash.args(["--norc", "-ec", r#"mkdir -p "${0%/*}"; cat >"$0""#]).arg(path).feed(bytes).ok();
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        let path = Path::new(PROJECT).join(path);
        fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
    }

    /// Changes a JSON file, which starts as an empty object.
    pub fn edit_json(&self, path: impl AsRef<Path>, edit: impl FnOnce(&mut Value)) {
        let path = Path::new(PROJECT).join(path);
        let text = if path.exists() { self.read(&path) } else { "{}".into() };
        let mut value = serde_json::from_str(&text).unwrap();
        edit(&mut value);
        self.write(path, format!("{value:#}\n"));
    }

    /// Starts sshd and gives the user a key and an alias for each of [`crate::HOSTS`].
    pub fn sshd(&self) -> Server {
        Server::start(self)
    }

    /// Starts a screen, for programs that get [`crate::DISPLAY`].
    pub fn desktop(&self) -> Desktop<'_> {
        Desktop::start(self)
    }

    /// Claude Code in bypass mode, past its onboarding.
    pub fn claude(&self) -> Client<'_> {
        Client::claude(self)
    }

    /// Codex in bypass mode, trusting the project.
    pub fn codex(&self) -> Client<'_> {
        Client::codex(self)
    }

    /// Copilot CLI with `--yolo`, trusting the project.
    pub fn copilot(&self) -> Client<'_> {
        self.put_on_path("copilot");
        Client::copilot(self)
    }

    /// Gemini CLI with `--yolo`, trusting the project.
    pub fn gemini(&self) -> Client<'_> {
        self.put_on_path("gemini");
        Client::gemini(self)
    }

    /// OpenCode, which has no hook of ours.
    pub fn opencode(&self) -> Client<'_> {
        self.put_on_path("opencode");
        Client::opencode(self)
    }

    /// pi, which has no hook of ours.
    pub fn pi(&self) -> Client<'_> {
        self.put_on_path("pi");
        self.use_newer_node();
        Client::pi(self)
    }

    /// Qwen Code with `--yolo`, which has no hook of ours.
    pub fn qwen(&self) -> Client<'_> {
        self.put_on_path("qwen");
        self.use_newer_node();
        Client::qwen(self)
    }

    fn use_newer_node(&self) {
        self.root_sh(&format!("ln -sf {TOOLS}/bin/node-newer /usr/local/bin/node")).ok();
    }

    /// Only a test that asks for such a client has it, as `doctor` starts every one that it finds.
    fn put_on_path(&self, program: &str) {
        self.root_sh(&format!("ln -sf {TOOLS}/bin/{program}-cli /usr/local/bin/{program}")).ok();
    }
}

fn account(program: &str, name: &str, home: &str) -> Command {
    let mut command = Command::new(program);
    command.env_clear().env("PATH", path()).env("LANG", "C.UTF-8").env("SHELL", "/bin/bash");
    command.env("PYTHONPATH", format!("{TOOLS}/python"));
    command.env("HOME", home).env("USER", name).env("LOGNAME", name);
    command
}
