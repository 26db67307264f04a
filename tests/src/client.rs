//! The real clients, pointed at the mock model.

use std::{path::Path, process::Command};

use serde_json::json;

use crate::{Background, HOME, Host, PROJECT, Ran, Run, Terminal, World};

const API_KEY: &str = "a-key-for-the-mock-model";

/// A client that is about to run as the user.
pub struct Client<'w> {
    world: &'w World,
    /// Such as `claude`, `claude-old` or `codex`.
    pub program: &'static str,
    /// The flags for bypass mode. Replace them for another mode.
    pub mode: Vec<&'static str>,
    headless: &'static [&'static str],
    /// What its screen shows once it takes a prompt. Empty for those that only run headless.
    pub ready: &'static str,
    args: Vec<String>,
    env: Vec<(String, String)>,
}

impl<'w> Client<'w> {
    pub(crate) fn claude(world: &'w World) -> Self {
        let state = format!("{HOME}/.claude.json");
        if !Path::new(&state).exists() {
            let onboarded = json!({
                "hasCompletedOnboarding": true,
                "bypassPermissionsModeAccepted": true,
                "customApiKeyResponses": {"approved": [API_KEY[API_KEY.len() - 20..]]},
                "projects": {PROJECT: {"hasTrustDialogAccepted": true}},
            });
            world.write(state, onboarded.to_string());
        }
        let mode = ["--dangerously-skip-permissions"];
        let client = Self::new(world, "claude", &mode, &["-p"], "shift+tab to cycle");
        (client.env("ANTHROPIC_BASE_URL", &world.model.url).env("ANTHROPIC_API_KEY", API_KEY))
            .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
            .env("DISABLE_AUTOUPDATER", "1")
    }

    pub(crate) fn codex(world: &'w World) -> Self {
        let config = format!("{HOME}/.codex/config.toml");
        if !Path::new(&config).exists() {
            let url = &world.model.url;
            let text = format!(
                "model = 'gpt-5.5'\nmodel_provider = 'mock'\ncheck_for_update_on_startup = false\n\
                 [notice.model_migrations]\n'gpt-5.5' = 'gpt-6-sol'\n\
                 [analytics]\nenabled = false\n\
                 [features]\nplugins = false\n\
                 [model_providers.mock]\nname = 'mock'\nbase_url = '{url}/v1'\nwire_api = 'responses'\n\
                 [projects.'{PROJECT}']\ntrust_level = 'trusted'\n"
            );
            world.write(config, text);
        }
        let mode = ["--dangerously-bypass-approvals-and-sandbox"];
        Self::new(world, "codex", &mode, &["exec", "--skip-git-repo-check"], "· ~/project")
    }

    pub(crate) fn copilot(world: &'w World) -> Self {
        let config = format!("{HOME}/.copilot/config.json");
        if !Path::new(&config).exists() {
            let state = json!({"trustedFolders": [PROJECT], "banner": "never"});
            world.write(config, state.to_string());
        }
        let client = Self::new(world, "copilot", &["--yolo"], &["-p"], "/ commands");
        (client.env("COPILOT_OFFLINE", "true").env("COPILOT_MODEL", "gpt-4.1"))
            .env("COPILOT_PROVIDER_BASE_URL", &format!("{}/v1", world.model.url))
            .env("COPILOT_AUTO_UPDATE", "false")
    }

    pub(crate) fn gemini(world: &'w World) -> Self {
        let trusted = format!("{HOME}/.gemini/trustedFolders.json");
        if !Path::new(&trusted).exists() {
            world.write(trusted, json!({PROJECT: "TRUST_FOLDER"}).to_string());
            world.edit_json(format!("{HOME}/.gemini/settings.json"), |settings| {
                settings["security"]["auth"]["selectedType"] = "gemini-api-key".into();
                settings["general"]["enableAutoUpdateNotification"] = false.into();
                settings["privacy"]["usageStatisticsEnabled"] = false.into();
            });
        }
        let client = Self::new(world, "gemini", &["--yolo"], &["-p"], "Type your message");
        (client.args(["-m", "gemini-2.5-pro"]).env("GEMINI_API_KEY", API_KEY))
            .env("GOOGLE_GEMINI_BASE_URL", &world.model.url)
    }

    pub(crate) fn opencode(world: &'w World) -> Self {
        let config = json!({
            "model": "mock/mock", "autoupdate": false, "snapshot": false,
            "provider": {"mock": {
                "npm": "@ai-sdk/openai-compatible", "models": {"mock": {}},
                "options": {"baseURL": format!("{}/v1", world.model.url), "apiKey": API_KEY},
            }},
        });
        world.write(format!("{HOME}/.config/opencode/opencode.json"), config.to_string());
        Self::new(world, "opencode", &[], &["run"], "").env("OPENCODE_DISABLE_MODELS_FETCH", "1")
    }

    pub(crate) fn pi(world: &'w World) -> Self {
        let models = json!({"providers": {"mock": {
            "baseUrl": format!("{}/v1", world.model.url), "apiKey": API_KEY,
            "api": "openai-completions", "models": [{"id": "mock"}],
        }}});
        world.write(format!("{HOME}/.pi/agent/models.json"), models.to_string());
        Self::new(world, "pi", &[], &["-p"], "")
            .args(["--model", "mock/mock"])
            .env("PI_OFFLINE", "1")
    }

    pub(crate) fn qwen(world: &'w World) -> Self {
        let settings = json!({"privacy": {"usageStatisticsEnabled": false}});
        world.write(format!("{HOME}/.qwen/settings.json"), settings.to_string());
        let client = Self::new(world, "qwen", &["--yolo"], &["-p"], "");
        (client.args(["--auth-type", "openai"]).env("OPENAI_MODEL", "mock"))
            .env("OPENAI_BASE_URL", &format!("{}/v1", world.model.url))
            .env("OPENAI_API_KEY", API_KEY)
    }

    fn new(
        world: &'w World,
        program: &'static str,
        mode: &[&'static str],
        headless: &'static [&'static str],
        ready: &'static str,
    ) -> Self {
        Self { world, program, mode: mode.into(), headless, ready, args: vec![], env: vec![] }
    }

    pub fn args<'a>(mut self, args: impl IntoIterator<Item = &'a str>) -> Self {
        self.args.extend(args.into_iter().map(str::to_owned));
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    /// Runs one prompt with nobody attending.
    pub fn headless(&self, prompt: &str) -> Ran {
        self.start_headless(prompt).wait()
    }

    /// The same, without waiting for its end.
    pub fn start_headless(&self, prompt: &str) -> Background {
        let mut command = self.command(self.program);
        match self.program {
            // Their option takes the prompt as its value.
            "copilot" | "gemini" | "pi" | "qwen" => {
                command.args(&self.mode).args(&self.args).args(self.headless)
            }
            "opencode" => command.args(self.headless).args(&self.args),
            _ => command.args(self.headless).args(&self.mode).args(&self.args).arg("--"),
        };
        command.arg(prompt).background()
    }

    /// Starts it in a terminal and waits until it takes a prompt.
    pub fn start(&self) -> Terminal<'w> {
        let words = [self.program].into_iter().chain(self.mode.iter().copied());
        let words = words.chain(self.args.iter().map(String::as_str));
        let terminal = Terminal::start(self.world, self.command("tmux"), words);
        terminal.wait_for(self.ready);
        terminal
    }

    /// Starts Claude Code as a program that embeds it does.
    pub fn host(&self) -> Host {
        Host::start(
            self.command(self.program).args(self.headless).args(&self.mode).args(&self.args),
        )
    }

    fn command(&self, program: &str) -> Command {
        let mut command = self.world.user(program);
        command.envs(self.env.iter().cloned());
        command
    }
}
