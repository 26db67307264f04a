//! Which version of a client a user runs, and when they last started it.

use std::{
    io::Read,
    path::PathBuf,
    process::{Command, Stdio},
    time::Duration,
};

use jiff::Timestamp;
use regex_lite::Regex;
use sys::files;
use wait_timeout::ChildExt;

use super::{Checks, Places, Version};
use crate::{
    Client,
    finding::{Check, Finding},
    history,
};

const VERSION: &str = r"(\d+)\.(\d+)\.(\d+)";
const PATIENCE: Duration = Duration::from_secs(10);
const HEAD_BYTES: u64 = 256 << 10;

/// Only the caller's `own` program is run: root must not run what another user has installed.
pub fn version(client: Client, places: &Places, own: bool) -> Option<Finding> {
    let installed = if own { of_program(client) } else { None };
    let version = installed.or_else(|| of_transcript(client, places))?;
    Some(assess(client, version))
}

fn assess(client: Client, version: Version) -> Finding {
    let show = |[major, minor, patch]: Version| format!("{major}.{minor}.{patch}");
    let Checks { gaps, tested, .. } = client.0.checks;
    let name = format!("version {}", show(version));
    let fix = format!("update {client} to {} or later", show(tested));
    let open = gaps.iter().filter(|gap| version < gap.closed_in);
    let effects: Vec<_> = open.map(|gap| gap.effect).collect();
    if !effects.is_empty() {
        Check::Version.fault(format!("{name} is too old: it {}", effects.join("; it ")), fix)
    } else if version < tested {
        Check::Version.warning(format!("{name} is older than the one that we test"), fix)
    } else {
        Check::Version.ok(name)
    }
}

fn find_version(pattern: &str, text: &str) -> Option<Version> {
    let (_, [major, minor, patch]) = Regex::new(pattern).ok()?.captures(text)?.extract();
    Some([major.parse().ok()?, minor.parse().ok()?, patch.parse().ok()?])
}

fn of_program(client: Client) -> Option<Version> {
    let mut command = Command::new(which::which(client.0.program).ok()?);
    command.arg("--version").stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().ok()?;
    if child.wait_timeout(PATIENCE).ok()?.is_none() {
        child.kill().and_then(|()| child.wait()).ok()?;
        return None;
    }
    find_version(VERSION, &String::from_utf8_lossy(&child.wait_with_output().ok()?.stdout))
}

fn of_transcript(client: Client, places: &Places) -> Option<Version> {
    let (_, path) = last_transcript(client, places)?;
    let mut head = Vec::new();
    files::open(&path).ok()?.take(HEAD_BYTES).read_to_end(&mut head).ok()?;
    let key = client.0.transcripts.version_key;
    find_version(&format!(r#""{key}":"{VERSION}"#), &String::from_utf8_lossy(&head))
}

/// When the user's newest session began.
pub fn last_session(client: Client, places: &Places) -> Option<Timestamp> {
    last_transcript(client, places).map(|(created, _)| created)
}

fn last_transcript(client: Client, places: &Places) -> Option<(Timestamp, PathBuf)> {
    history::transcripts(&history::folder(client, places), client.0.transcripts.depth)
        .filter_map(|entry| {
            // A restored file is created after its last change.
            let file = entry.metadata().ok()?;
            let began = [file.created(), file.modified()].into_iter().flatten().min()?;
            Some((began.try_into().ok()?, entry.into_path()))
        })
        .max()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{claude_code, codex, finding::Level};

    #[test]
    fn an_old_version_is_told_all_that_it_lacks_and_no_more() {
        let signs = ["hook fails", "auto mode", "arguments", "which folder"];
        for (client, version, lacks) in [
            (claude_code::CLIENT, [2, 1, 138], &signs[..3]),
            (claude_code::CLIENT, [2, 1, 210], &signs[..2]),
            (claude_code::CLIENT, [2, 1, 294], &signs[..1]),
            (claude_code::CLIENT, [2, 1, 295], &[]),
            (codex::CLIENT, [0, 160, 1], &["hook fails", "which folder"]),
            (codex::CLIENT, [0, 172, 0], &signs[..1]),
            (codex::CLIENT, [0, 177, 3], &[]),
        ] {
            let Finding { level, message, .. } = assess(client, version);
            let named: Vec<_> = signs.into_iter().filter(|sign| message.contains(sign)).collect();
            assert_eq!(named, lacks, "{message}");
            assert_eq!(level == Level::Fault, !lacks.is_empty(), "{message}");
        }
    }
}
