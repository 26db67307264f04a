//! A client's sandbox with a list of hosts, which the route for values needs.

use std::path::{Path, PathBuf};

use super::places::Places;

/// What a client's settings say about its sandbox. An error says why not, in words for the user.
pub trait Sandbox {
    /// False only where the settings surely leave it off.
    fn may_be_on(&self) -> bool;

    /// Whether it is on, and lists any host.
    fn ready(&self) -> Result<(), String>;

    /// Whether the rewritten line, which starts with our program, will run in it.
    fn holds(&self) -> Result<(), String>;

    /// Whether it lets a connection through to this host.
    fn allows(&self, name: &str, port: u16) -> Result<(), String>;

    /// What it lacks for this connection, and the settings that supply it.
    fn lacks(&self, needs: &SandboxNeeds<'_>) -> Lacks;

    /// How to let ordinary ssh out of it, if it is on and holds that in.
    fn ssh_remedy(&self) -> Option<String>;
}

/// What one connection needs of a sandbox.
pub struct SandboxNeeds<'a> {
    pub name: &'a str,
    pub port: u16,
    /// The keys and lists of hosts that ssh reads.
    pub files: &'a [PathBuf],
    pub home: &'a Path,
}

#[derive(Debug, Default)]
pub struct Lacks {
    /// What the user's own settings can supply, in words.
    pub settings: Vec<String>,
    /// Where to paste, and then what.
    pub paste: Option<String>,
    /// What would still be in the way after that.
    pub obstacles: Vec<String>,
}

type Load = fn(&Places, cwd: Option<&Path>, transcript: Option<&Path>) -> Box<dyn Sandbox>;

/// The part of a client's description that the route for values uses.
pub struct SandboxSupport {
    /// Reads the settings that apply to a session.
    pub load: Load,
    /// Whether our environment says that we run in it.
    pub is_announced: fn() -> bool,
    /// Whether a transcript's row is the result of a tool call, which a No has too.
    pub is_result_of: fn(row: &[u8], call: &str) -> bool,
    /// How to turn it on for a server.
    pub how_to_enable: &'static str,
    /// Which tool calls run in it, as the reason to refuse the others.
    pub which_calls: &'static str,
    /// The settings that decide whether a command runs in it.
    pub deciding_settings: &'static str,
    /// The setting that lets it read a file.
    pub reading_setting: &'static str,
    /// The programs that it needs on Linux.
    pub linux_programs: &'static [&'static str],
}
