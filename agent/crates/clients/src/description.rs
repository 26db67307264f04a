//! All that we know of one client. Each client's folder fills this in once.

use std::{path::Path, time::Duration};

use anyhow::Result;
use jiff::Timestamp;
use records::Ending;
use serde_json::Value;
use shell::{Arg, Command};

use super::{
    FileEdit, HookEvent, Output, PromptOrigin, Reply,
    guarded::SettingsFile,
    history::{PastLine, PastSession},
    managed::ManagedSettings,
    places::{Places, System},
    sandbox::SandboxSupport,
    setup::{
        SetupPlan,
        hooks::{Hooks, Launch},
        inspect::Checks,
    },
    shells::Shells,
    signs::{OtherHooks, Signs},
};

pub(super) struct Description {
    /// The name in flags, files and records.
    pub id: &'static str,
    /// The name in sentences.
    pub name: &'static str,
    /// What a user types to start it.
    pub program: &'static str,
    pub events: Events,
    pub transcripts: Transcripts,
    pub locations: Locations,
    pub setup: Registering,
    pub checks: Checks,
    pub switches: Switches,
    /// `None` when it has no sandbox with a list of hosts. No value then goes out from it.
    pub sandbox: Option<SandboxSupport>,
    pub shells: Shells,
    pub signs: Signs,
    /// `None` when no other hook can answer our question.
    pub other_hooks: Option<OtherHooks>,
}

/// How it talks to a hook.
pub(super) struct Events {
    /// The events that come before a tool runs. When the hook fails on one, the call is blocked.
    pub tool_calls: &'static [&'static str],
    /// Whether its registration may start the hook with no arguments. One client at most may.
    pub may_lose_arguments: bool,
    /// A last argument that its registration may carry, and that means nothing to the hook.
    pub ignored_argument: Option<&'static str>,
    pub parse: fn(&[u8]) -> Result<HookEvent<'_>>,
    pub render: fn(&HookEvent<'_>, Reply) -> Output,
    /// Whether it can show a question. If not, a Yes takes a code.
    pub can_ask: bool,
    /// Whether it runs a call's hooks one by one, the managed first, and shows the question of each.
    pub asks_for_each_hook: bool,
    /// If not, `parse` gives as the id what a call's two events have in common, such as a digest
    /// of the tool and its input, and the hook makes an id of that.
    pub has_call_ids: bool,
    /// Blocks the call of an event that could not be handled, for this reason. `None` for an event
    /// that surely is no tool call.
    pub refuse: fn(event: &[u8], reason: &str) -> Option<Output>,
    /// For a client that runs a command when the hook takes too long: when we give up and refuse.
    pub deadline: Option<Duration>,
    /// Sends a prompt of our own to the event's session.
    pub send_prompt: Option<fn(&HookEvent<'_>, prompt: &str) -> Result<()>>,
    /// Its own process, as the hook finds it.
    pub process: fn() -> Option<sys::process::Process>,
    /// One process may serve several terminals, and outlive them.
    pub is_shared: bool,
}

/// What it keeps of past sessions: files with one JSON object in each row.
pub(super) struct Transcripts {
    /// Below the user's folder.
    pub folder: &'static str,
    /// How far below that a session's own transcript lies. Deeper ones are those of subagents.
    pub depth: usize,
    /// The key under which a transcript names the client's version.
    pub version_key: &'static str,
    /// Every row that matters to `lines` holds one of these texts. The others are not parsed.
    pub signs: &'static [&'static str],
    /// The shell lines in a row, and none for another client's row. The session is kept from row
    /// to row, and starts with the file's name as its id.
    pub lines: fn(row: &Value, &mut PastSession) -> Vec<PastLine>,
    /// Who sent a prompt when the transcript was `offset` bytes long.
    pub origin: Option<fn(&Path, offset: u64, prompt: &str) -> PromptOrigin>,
    /// Whether a call, or else a slash command, has been answered since it was that long.
    pub has_answered: Option<HasAnswered>,
    /// What became of a call since then, and when.
    pub ending: Option<FindEnding>,
}

pub(super) type FindEnding =
    fn(&Path, offset: u64, call: &str) -> Option<(Ending, Option<Timestamp>)>;
pub(super) type HasAnswered = fn(&Path, offset: u64, call: Option<&str>) -> bool;

/// Where it keeps its configuration.
pub(super) struct Locations {
    /// The name of its folder, in the home folder and in a project.
    pub folder: &'static str,
    /// The variable with which a user moves their folder, and any path from there to the folder.
    pub folder_variable: &'static str,
    /// The file in the user's folder that holds our registration.
    pub user_file: &'static str,
    /// The folder of the settings that hold for every user.
    pub managed_folder: fn(System) -> &'static str,
    /// The steps from there to the file that holds our registration.
    pub managed_file: &'static [&'static str],
}

/// How the hook is registered. Without a `Launch`, the registration is taken out.
pub(super) struct Registering {
    /// The hooks that a whole registration has.
    pub hooks: fn(&Launch) -> Result<Hooks>,
    pub for_user: fn(&Places, user_dir: &Path, Option<&Launch>) -> Result<SetupPlan>,
    pub managed: fn(&Places, Option<&Launch>, only_managed: Option<bool>) -> Result<SetupPlan>,
    /// What `managed` writes on a machine that has no settings yet, for a bundle.
    pub for_bundle: fn(&Launch, only_managed: bool) -> Result<ManagedSettings>,
    /// What is left for the user to do after `install`.
    pub user_advice: Option<&'static str>,
    /// The same for an administrator, after `install --managed`.
    pub managed_advice: Option<&'static str>,
    /// What `uninstall --managed` leaves in the users' own folders, and how they remove it.
    pub managed_leftovers: Option<&'static str>,
}

/// The ways in which an agent could switch our hook off, which the guard watches.
pub(super) struct Switches {
    /// Further names of its program, such as that of its package.
    pub other_programs: &'static [&'static str],
    pub files: &'static [SettingsFile],
    /// Whether these arguments switch hooks off, for good or for the session that they start.
    pub sheds_hooks: fn(&[Arg]) -> bool,
    /// The edits that a command makes, if it is a tool that the client puts on its agent's PATH.
    pub shell_edits: Option<fn(&Command) -> Vec<FileEdit>>,
}
