//! Copilot CLI.

mod events;
mod gate;
mod inspect;
mod lockdown;
mod mcp;
mod process;
mod register;
mod switches;
#[cfg(test)]
mod tests;
mod tools;
mod transcript;

use std::time::Duration;

use super::{
    Client,
    description::{Description, Events, Locations, Registering, Transcripts},
    places::System,
    setup::inspect::{Checks, VersionGap},
};

pub(super) const CLIENT: Client = Client(&DESCRIPTION);

const HOOKS: &str = "hooks/maisecrets.json";
const SETTINGS: &str = "settings.json";
/// The client's own state. Older versions kept the settings there too.
const STATE: &str = "config.json";
const PROJECT_SETTINGS: &str = ".github/copilot/settings.json";
const LOCAL_SETTINGS: &str = ".github/copilot/settings.local.json";

static DESCRIPTION: Description = Description {
    id: "copilot",
    name: "Copilot CLI",
    program: "copilot",
    events: Events {
        tool_calls: &[events::BEFORE_TOOL],
        may_lose_arguments: false,
        ignored_argument: None,
        parse: events::parse,
        render: events::render,
        can_ask: true,
        asks_for_each_hook: true,
        has_call_ids: false,
        refuse: events::refuse,
        deadline: Some(Duration::from_secs(20)),
        send_prompt: None,
        process: sys::process::Process::our_parent,
        is_shared: false,
    },
    transcripts: Transcripts {
        folder: "session-state",
        depth: 2,
        version_key: "copilotVersion",
        signs: &[
            "\"tool.execution_start\"", "\"session.start\"", "\"session.resume\"",
            "\"session.context_changed\"",
        ],
        lines: transcript::lines,
        origin: None,
        has_answered: None,
        ending: Some(transcript::ending),
    },
    locations: Locations {
        folder: ".copilot",
        folder_variable: "COPILOT_HOME",
        user_file: HOOKS,
        managed_folder,
        managed_file: &["policy.d", "maisecrets.json"],
    },
    setup: Registering {
        hooks: register::hooks,
        for_user: register::for_user,
        managed: register::managed,
        for_bundle: register::for_bundle,
        user_advice: None,
        managed_advice: None,
        managed_leftovers: None,
    },
    checks: Checks {
        machine: inspect::machine,
        user: inspect::user,
        gaps: &[
            VersionGap { closed_in: [1, 0, 57], effect: "runs a command when the hook fails" },
            VersionGap {
                closed_in: [1, 0, 102],
                effect: "may not start a hook without a shell, as ours is registered",
            },
        ],
        tested: [1, 0, 102],
    },
    switches: switches::SWITCHES,
    sandbox: None,
    shells: gate::SHELLS,
    signs: super::signs::Signs::only("COPILOT_AGENT_SESSION_ID"),
    other_hooks: None,
};

fn managed_folder(system: System) -> &'static str {
    match system {
        System::Linux | System::MacOs => "/etc/github-copilot",
        System::Windows => r"C:\ProgramData\GitHub\Copilot",
    }
}
