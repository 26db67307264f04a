//! The managed settings as the library offers them, with a public field for each client.

use anyhow::Result;

use super::{
    claude_code,
    codex::{self, startup},
    copilot, gemini,
    setup::{System, hooks::Launch},
};

/// What `maisecrets install --managed` writes, for a company that ships it by other means.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ManagedSettings {
    /// Claude Code's managed settings.
    pub claude_code: serde_json::Value,
    /// The drop-in that holds them, and nothing else.
    pub claude_code_file: String,
    /// The folder of the plugin that they name.
    pub claude_code_plugin: String,
    /// Codex's requirements, as TOML. Ours are the lines from `# BEGIN maisecrets` to
    /// `# END maisecrets`, and those that end in `# added by maisecrets`.
    pub codex: String,
    /// The file that holds them, beside the company's own.
    pub codex_file: String,
    /// Codex's managed configuration, as TOML, which leads its shells to the gate. Each line ends in
    /// `# added by maisecrets`. `None` on a system without the gate.
    pub codex_config: Option<String>,
    /// The file that holds it, beside the company's own.
    pub codex_config_file: String,
    /// The folder of the start-up scripts that it names. `install --managed` writes them.
    pub codex_scripts: String,
    /// Copilot CLI's policy hooks, as JSON.
    pub copilot: String,
    /// The file that holds them, and nothing else.
    pub copilot_file: String,
    /// The settings in which `--only-managed-hooks` sets `allowManagedHooksOnly` for Copilot CLI.
    pub copilot_lock_file: String,
    /// Gemini CLI's system settings, as JSON with comments. Each entry of ours stands between
    /// `/* BEGIN maisecrets */` and `/* END maisecrets */`.
    pub gemini: String,
    /// The file that holds them, beside the company's own.
    pub gemini_file: String,
    /// An admin policy for Gemini CLI that holds where hooks are off. `install` does not write it.
    pub gemini_backstop: String,
    /// Where that policy goes.
    pub gemini_backstop_file: String,
}

/// The managed settings of every client on a system that has `maisecrets` at the path `binary`.
pub fn managed_settings(system: System, binary: &str) -> Result<ManagedSettings> {
    settings(system, binary, false)
}

/// The same with `--only-managed-hooks`: the clients run no hook of a user or a project.
pub fn exclusive_managed_settings(system: System, binary: &str) -> Result<ManagedSettings> {
    settings(system, binary, true)
}

fn settings(system: System, binary: &str, only_managed_hooks: bool) -> Result<ManagedSettings> {
    let launch = Launch { system, binary: binary.into(), user_dir: None, machine_dir: None };
    let plugin = claude_code::plugin::managed_folder(system);
    Ok(ManagedSettings {
        claude_code: claude_code::register::drop_in(&launch, &plugin, only_managed_hooks)?,
        claude_code_file: system.managed_file(claude_code::CLIENT),
        claude_code_plugin: plugin,
        codex: codex::register::requirements_alone(&launch, only_managed_hooks)?,
        codex_file: system.managed_file(codex::CLIENT),
        codex_config: system
            .has_gate()
            .then(|| startup::managed_config_alone(system))
            .transpose()?,
        codex_config_file: startup::managed_config(system),
        codex_scripts: startup::managed_scripts(system),
        copilot: copilot::register::file_text(&launch)?,
        copilot_file: system.managed_file(copilot::CLIENT),
        copilot_lock_file: copilot::lockdown::file_on(system).into(),
        gemini: gemini::register::settings_alone(&launch)?,
        gemini_file: system.managed_file(gemini::CLIENT),
        gemini_backstop: gemini::backstop::policy(),
        gemini_backstop_file: gemini::backstop::file(system),
    })
}
