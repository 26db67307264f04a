//! The real clients, pointed at the mock model.

use std::{path::Path, process::Command};

use serde_json::json;

use crate::{HOME, Host, PROJECT, Ran, Run, Terminal, World};

const API_KEY: &str = "a-key-for-the-mock-model";

/// A client that is about to run as the user.
pub struct Client<'w> {
    world: &'w World,
    /// `claude`, `claude-old` or `codex`.
    pub program: &'static str,
    /// The flags for bypass mode. Replace them for another mode.
    pub mode: Vec<&'static str>,
    headless: &'static [&'static str],
    /// What its screen shows once it takes a prompt.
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
        let client = Self {
            world,
            program: "claude",
            mode: vec!["--dangerously-skip-permissions"],
            headless: &["-p"],
            ready: "shift+tab to cycle",
            args: Vec::new(),
            env: Vec::new(),
        };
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
        Self {
            world,
            program: "codex",
            mode: vec!["--dangerously-bypass-approvals-and-sandbox"],
            headless: &["exec", "--skip-git-repo-check"],
            ready: "· ~/project",
            args: Vec::new(),
            env: Vec::new(),
        }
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
        let mut command = self.command(self.program);
        command.args(self.headless).args(&self.mode).args(&self.args).args(["--", prompt]).run()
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
