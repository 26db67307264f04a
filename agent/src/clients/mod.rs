//! Only this module knows each client's JSON and configuration.

mod claude_code;
mod codex;
mod event;
pub(crate) mod guarded;
pub(crate) mod history;
pub(crate) mod setup;
mod wire;

use std::{fmt, path::Path};

#[cfg(unix)]
pub(crate) use claude_code::transcript::is_result_of;
pub(crate) use codex::patch::edits as patch_edits;
pub(crate) use event::{
    Action, Change, Event, FileEdit, Kind, Outcome, Output, Replacement, Reply, Shell, Tool,
};
pub(crate) use wire::may_be_tool_call;

/// Who sent a prompt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Person,
    /// The agent scheduled it, or gave it to a subagent.
    Agent,
    /// The transcript does not say.
    Unknown,
    /// The transcript has no row for it before this offset.
    NotYet(u64),
}

/// A coding agent that runs our hook.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Client {
    ClaudeCode,
    Codex,
}

impl Client {
    pub(crate) const ALL: [Self; 2] = [Self::ClaudeCode, Self::Codex];

    /// The name in flags, files and records.
    pub(crate) fn id(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
        }
    }

    /// Whether it can show a question and tell a typed prompt. If not, consent takes a code.
    pub(crate) fn can_ask(self) -> bool {
        self == Self::ClaudeCode
    }

    /// Whether it can run a command in a sandbox that has a list of hosts.
    pub(crate) fn has_sandbox(self) -> bool {
        self == Self::ClaudeCode && cfg!(unix)
    }

    pub(crate) fn parse(self, bytes: &[u8]) -> anyhow::Result<Event<'_>> {
        match self {
            Self::ClaudeCode => claude_code::parse(bytes),
            Self::Codex => codex::parse(bytes),
        }
    }

    pub(crate) fn render(self, event: &Event<'_>, reply: Reply) -> Output {
        match self {
            Self::ClaudeCode => claude_code::render(&event.kind, reply),
            Self::Codex => codex::render(reply),
        }
    }

    /// Sends a prompt of our own to the event's session.
    pub(crate) fn send_prompt(self, event: &Event<'_>, prompt: &str) -> anyhow::Result<()> {
        match self {
            Self::ClaudeCode => anyhow::bail!("{self} takes no prompt from a hook"),
            Self::Codex => codex::queue::send(event, prompt),
        }
    }

    /// Who sent a prompt when the transcript was `offset` bytes long.
    pub(crate) fn origin(self, transcript: Option<&Path>, offset: u64, prompt: &str) -> Origin {
        match (self, transcript) {
            (Self::ClaudeCode, Some(path)) => claude_code::transcript::origin(path, offset, prompt)
                .unwrap_or(Origin::NotYet(offset)),
            _ => Origin::Unknown,
        }
    }
}

impl fmt::Display for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ClaudeCode => "Claude Code",
            Self::Codex => "Codex",
        })
    }
}
