//! Which session a subagent works for, in a client whose events name only its parent. The client's
//! transcript tells too, but it may be written after the subagent's own subagent has made a call.
//! The notes lie among the marks, and are swept with them.

use std::{
    io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::marks;
use crate::sys::files::{self, Readers};

const MAX_BYTES: usize = 64 << 10;

#[derive(Serialize, Deserialize)]
pub(crate) struct Origin {
    pub session: String,
    pub transcript: Option<PathBuf>,
}

/// `None` for an agent that is not known as a subagent.
pub(crate) fn origin(user_dir: &Path, agent: &str) -> Option<Origin> {
    let bytes = files::read(&path(user_dir, agent), MAX_BYTES).ok()??;
    serde_json::from_slice(&bytes).ok()
}

/// A subagent never changes its session, so its first note stays.
pub(crate) fn note(user_dir: &Path, agent: &str, origin: &Origin) -> io::Result<()> {
    let path = path(user_dir, agent);
    if path.exists() {
        return Ok(());
    }
    path.parent().map(files::private_dir).transpose()?;
    files::replace(&path, &serde_json::to_vec(origin)?, Readers::Owner)
}

fn path(user_dir: &Path, agent: &str) -> PathBuf {
    marks::path(user_dir, &[agent, "origin"])
}
