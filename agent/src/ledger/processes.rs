//! Which running process is a client, and which sessions it has had open.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use clients::Client;
use serde::{Deserialize, Serialize};
use sys::{
    notes::{entries, load, save},
    process::ProcessId,
};

use super::sessions;

/// Codex runs all the sessions of an account in one process.
const MAX_SESSIONS: usize = 64;

#[derive(Serialize, Deserialize)]
pub(crate) struct RunningClient {
    process: ProcessId,
    pub client: Client,
    /// The current one last. A shell of an earlier one may still run.
    pub sessions: Vec<String>,
}

fn folder(user_dir: &Path) -> PathBuf {
    super::folder(user_dir).join("clients")
}

fn path(user_dir: &Path, process: ProcessId) -> PathBuf {
    folder(user_dir).join(process.number.to_string())
}

pub(crate) fn find(user_dir: &Path, process: ProcessId) -> Option<RunningClient> {
    load(&path(user_dir, process)).filter(|found: &RunningClient| found.process == process)
}

fn is_in(user_dir: &Path, process: ProcessId, session: &str) -> bool {
    find(user_dir, process).is_some_and(|it| it.sessions.last().is_some_and(|it| it == session))
}

/// Notes that the process is now in this session.
pub(crate) fn note(user_dir: &Path, client: Client, process: ProcessId, id: &str) -> Result<()> {
    if is_in(user_dir, process, id) {
        return Ok(());
    }
    // The sessions' lock also keeps two hooks of one client from losing each other's session.
    Ok(sessions::update_notes(user_dir, id, |notes| {
        notes.processes.retain(|other| other.is_running());
        if !notes.processes.contains(&process) {
            notes.processes.push(process);
        }
        let mut sessions = find(user_dir, process).map(|it| it.sessions).unwrap_or_default();
        sessions.retain(|other| other != id);
        sessions.push(id.into());
        sessions.drain(..sessions.len().saturating_sub(MAX_SESSIONS));
        save(&path(user_dir, process), &RunningClient { process, client, sessions })
    })??)
}

/// Of the running processes that are in the session, the one that came first.
pub(crate) fn first_in(user_dir: &Path, session: &str) -> Option<ProcessId> {
    let processes = sessions::notes(user_dir, session).processes;
    processes.into_iter().find(|it| it.is_running() && is_in(user_dir, *it, session))
}

pub(crate) fn forget_ended(user_dir: &Path) {
    for path in entries(&folder(user_dir)) {
        if load::<RunningClient>(&path).is_some_and(|client| !client.process.is_running()) {
            // Another sweep may have been faster.
            let _ = fs::remove_file(path);
        }
    }
}
