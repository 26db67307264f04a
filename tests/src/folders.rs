//! A home, user and machine folder, for what needs our binaries alone and no private world.

use std::{
    fs,
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::{Value, json};

use crate::Run;

/// A temporary folder with `user` and `machine` in it.
pub struct Folders(tempfile::TempDir);

impl Folders {
    pub fn with_settings(settings: &str) -> Self {
        let folders = Self(tempfile::tempdir().unwrap());
        folders.write("user/settings.toml", settings);
        folders
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::DirBuilder::new().recursive(true).mode(0o700).create(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    /// A program with a bare environment, as an attended client would start it.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().env("PATH", "/usr/bin:/bin").env("HOME", self.0.path());
        command.env("CLAUDE_CODE_SESSION_ATTENDED", "1").current_dir(self.0.path());
        command
    }

    /// A `maisecrets` binary on these folders.
    pub fn run(&self, binary: &Path, args: &[&str]) -> Command {
        let mut command = self.command(binary);
        command.args(args).arg("--user-dir").arg(self.path("user"));
        command.arg("--machine-dir").arg(self.path("machine"));
        command
    }

    pub fn hook(&self, binary: &Path) -> Command {
        self.run(binary, &["hook", "--client", "claude-code"])
    }

    /// Signs a policy with a new key, and installs it. The admin's binary lies beside `binary`.
    pub fn manage(&self, binary: &Path, policy: &str) {
        let admin = |args: &str| {
            self.command(binary.with_file_name("maisecrets-admin")).args(args.split(' ')).run().ok()
        };
        admin("keygen --out key --no-passphrase");
        admin("init --organization example --key key.pub");
        self.write("policy.toml", policy);
        admin("sign policy.toml --key key --out signed.json");
        self.run(binary, &["policy", "install", "signed.json", "--trust", "trust.toml"]).run().ok();
    }
}

/// Claude Code's event before it runs a line.
pub fn shell_event(line: &str) -> Value {
    json!({
        "hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "Bash",
        "tool_input": {"command": line}, "tool_use_id": "t",
    })
}
