//! Gemini CLI.

mod backstop;
mod events;
mod gate;
mod inspect;
mod marked;
mod process;
mod register;
mod reply;
mod rules;
mod settings;
mod switches;
#[cfg(test)]
mod tests;
mod transcript;
mod wrapper;

use std::time::Duration;

use shell::Dialect;

use super::{
    Client,
    description::{Description, Events, Locations, Registering, Transcripts},
    places::System,
    setup::inspect::Checks,
    signs::Signs,
};

pub(super) const CLIENT: Client = Client(&DESCRIPTION);

const SETTINGS: &str = "settings.json";
const TRUSTED_FOLDERS: &str = "trustedFolders.json";
const SHELL_TOOL: &str = "run_shell_command";
const DIALECT: Dialect = if cfg!(windows) { Dialect::PowerShell } else { Dialect::Posix };

static DESCRIPTION: Description = Description {
    id: "gemini",
    name: "Gemini CLI",
    program: "gemini",
    events: Events {
        tool_calls: &[events::BEFORE_TOOL],
        may_lose_arguments: false,
        ignored_argument: None,
        parse: events::parse,
        render: reply::render,
        can_ask: true,
        asks_for_each_hook: false,
        has_call_ids: false,
        refuse: reply::refuse,
        // Before the wrapper gives up, so that the refusal names the cause.
        deadline: Some(Duration::from_secs(wrapper::PATIENCE_SECONDS - 5)),
        send_prompt: None,
        process: process::client,
        is_shared: false,
    },
    transcripts: Transcripts {
        folder: "tmp",
        depth: 3,
        // No transcript has it so far.
        version_key: "cliVersion",
        signs: &["\"toolCalls\"", "\"projectHash\""],
        lines: transcript::lines,
        origin: None,
        has_answered: None,
        ending: Some(transcript::ending),
    },
    locations: Locations {
        folder: ".gemini",
        folder_variable: "GEMINI_CLI_HOME/.gemini",
        user_file: SETTINGS,
        managed_folder,
        managed_file: &[SETTINGS],
    },
    setup: Registering {
        hooks: register::hooks,
        for_user: register::for_user,
        managed: register::managed,
        for_bundle: register::for_bundle,
        user_advice: Some("Gemini CLI runs hooks only in folders that you trust."),
        managed_advice: Some(
            "Gemini CLI lets each user switch hooks off. `maisecrets doctor` shows who has.",
        ),
        managed_leftovers: None,
    },
    checks: Checks {
        machine: inspect::machine,
        user: inspect::user,
        gaps: &[],
        tested: [0, 72, 0],
    },
    switches: switches::SWITCHES,
    sandbox: None,
    shells: gate::SHELLS,
    signs: Signs { line_of: process::line_of, ..Signs::only("GEMINI_CLI") },
    other_hooks: None,
};

fn managed_folder(system: System) -> &'static str {
    match system {
        System::Linux => "/etc/gemini-cli",
        System::MacOs => "/Library/Application Support/GeminiCli",
        System::Windows => r"C:\ProgramData\gemini-cli",
    }
}
