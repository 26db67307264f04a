//! Codex.

mod environment;
mod events;
mod gate;
mod inspect;
mod network;
mod powershell;
mod queue;
mod register;
mod requirements;
mod startup;
mod switches;
mod transcript;
mod variables;

use shell::Dialect;
use sys::process::Process;

use super::{
    Client,
    description::{Description, Events, Locations, Registering, Transcripts},
    places::System,
    setup::inspect::{Checks, VersionGap},
    signs::Signs,
};

pub(super) const CLIENT: Client = Client(&DESCRIPTION);

const HOOKS: &str = "hooks.json";
const CONFIG: &str = "config.toml";
const DIALECT: Dialect = if cfg!(windows) { Dialect::PowerShell } else { Dialect::Posix };

static DESCRIPTION: Description = Description {
    id: "codex",
    name: "Codex",
    program: "codex",
    events: Events {
        tool_calls: &[events::BEFORE_TOOL],
        may_lose_arguments: false,
        ignored_argument: Some(powershell::KEEP_EXIT_CODE),
        parse: events::parse,
        render: events::render,
        can_ask: false,
        asks_for_each_hook: false,
        has_call_ids: true,
        refuse: super::wire::block_by_exit_code,
        deadline: None,
        send_prompt: Some(queue::send),
        process,
        is_shared: true,
    },
    transcripts: Transcripts {
        folder: "sessions",
        depth: 4,
        version_key: "cli_version",
        signs: &[
            "_call\"", "\"CommandExecution\"", "\"McpToolCall\"", "\"session_meta\"",
            "\"turn_context\"",
        ],
        lines: transcript::lines,
        origin: None,
        has_answered: None,
        ending: Some(transcript::ending),
    },
    locations: Locations {
        folder: ".codex",
        folder_variable: "CODEX_HOME",
        user_file: HOOKS,
        managed_folder,
        managed_file: &["requirements.toml"],
    },
    setup: Registering {
        hooks: register::hooks,
        for_user: register::for_user,
        managed: register::managed,
        for_bundle: register::for_bundle,
        user_advice: Some(
            "Start Codex and trust the hooks when it asks, or in /hooks. Until then it skips them.",
        ),
        managed_advice: Some(
            "Tell Codex users that its agent can no longer type into a running program.",
        ),
        managed_leftovers: None,
    },
    checks: Checks {
        machine: inspect::machine,
        user: inspect::user,
        gaps: &[
            VersionGap { closed_in: [0, 177, 3], effect: "runs a command when the hook fails" },
            VersionGap {
                closed_in: [0, 166, 0],
                effect: "may not tell the hook in which folder a command runs",
            },
        ],
        tested: [0, 177, 3],
    },
    switches: switches::SWITCHES,
    sandbox: None,
    shells: gate::SHELLS,
    signs: Signs {
        names_session: true,
        call_variable: Some("CODEX_TOOL_CALL_ID"),
        ..Signs::only("CODEX_SESSION_ID")
    },
    other_hooks: None,
};

/// It starts a hook through a shell, which may not hand its process over.
fn process() -> Option<Process> {
    Process::our_parent()?.lineage().take(3).find(|process| process.name.starts_with("codex"))
}

fn managed_folder(system: System) -> &'static str {
    match system {
        System::Linux | System::MacOs => "/etc/codex",
        System::Windows => r"C:\ProgramData\OpenAI\Codex",
    }
}
