//! Sending a prompt to a running session.

use std::{
    path::PathBuf,
    process::{Command, Stdio},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use wait_timeout::ChildExt;

use crate::HookEvent;

const PATIENCE: Duration = Duration::from_secs(15);

/// The prompt starts a turn once the present one has ended.
pub(super) fn send(event: &HookEvent<'_>, prompt: &str) -> Result<()> {
    ensure!(
        event.transcript.as_ref().is_some_and(|path| path.exists()),
        "the session is not saved"
    );
    let mut child = Command::new(program().context("codex is not on the PATH")?)
        .args(["queue", &format!("--thread={}", event.session), "--message", prompt])
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    let status = child.wait_timeout(PATIENCE)?;
    if status.is_none() {
        child.kill()?;
    }
    ensure!(status.is_some_and(|status| status.success()), "`codex queue` failed");
    Ok(())
}

/// Codex puts links to its running binary on our PATH, also when an IDE has bundled it.
fn program() -> Option<PathBuf> {
    let running = which::which("applypatch").ok().and_then(|link| link.read_link().ok());
    running
        .filter(|path| path.file_name() == Some("codex".as_ref()))
        .or_else(|| which::which("codex").ok())
}
