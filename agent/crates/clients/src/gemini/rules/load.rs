//! Reading the client's rules from its policy files, its settings and its command line.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use super::{ToolDecision, ToolRule, ToolRules};
use crate::{
    gemini::{
        CLIENT, SHELL_TOOL,
        process::Started,
        settings::{GeminiSettings, texts},
    },
    setup::{Places, file::TextFile},
};

/// A rule's priority is its tier's, plus its own of up to 999.
const EXTENSION: u64 = 2000;
const USER: u64 = 4000;
const ADMIN: u64 = 5000;
const CORE_TOOLS: u64 = USER + 250;
const ALLOWED_TOOLS: u64 = USER + 300;
const EXCLUDED_TOOLS: u64 = USER + 400;

impl ToolRules {
    /// Those of the client that has started this hook, which it does in the project's folder.
    pub(in crate::gemini) fn of_session() -> Self {
        let (home, started) = (env::home_dir().unwrap_or_default(), Started::find());
        let places = Places::own(&home);
        let settings = GeminiSettings::load(&places, env::current_dir().ok().as_deref());
        let listed = |pointer| settings.listed(pointer).map(|(_, text)| text);
        let named = |pointer, option| {
            listed(pointer).chain(started.values(option)).map(|path| {
                match path.strip_prefix("~/") {
                    Some(below) => home.join(below),
                    None => path.into(),
                }
            })
        };
        let policies = |folder: PathBuf| folder.join("policies");
        let extensions = entries(&places.folder(CLIENT).join("extensions")).map(policies);
        let user = named("/policyPaths", "--policy").chain([policies(places.folder(CLIENT))]);
        let admin = named("/adminPolicyPaths", "--admin-policy")
            .chain([policies(Places::managed_folder(CLIENT))]);

        let mut rules = Self::default();
        extensions.for_each(|path| rules.add_files(&path, EXTENSION));
        user.for_each(|path| rules.add_files(&path, USER));
        admin.for_each(|path| rules.add_files(&path, ADMIN));
        for entry in listed("/tools/exclude") {
            rules.add_entry(entry, ToolDecision::Deny, EXCLUDED_TOOLS);
        }
        for entry in listed("/tools/allowed").chain(started.values("--allowed-tools")) {
            rules.add_entry(entry, ToolDecision::Allow, ALLOWED_TOOLS);
            // To allow some commands this way denies the others.
            if let (tool, Some(_)) = split_entry(entry) {
                rules.add_entry(tool, ToolDecision::Deny, ALLOWED_TOOLS - 10);
            }
        }
        if let Some((_, core)) = settings.get("/tools/core") {
            for entry in texts(Some(core)) {
                rules.add_entry(entry, ToolDecision::Allow, CORE_TOOLS);
            }
            rules.add_entry("*", ToolDecision::Deny, CORE_TOOLS - 10);
        }
        rules
    }

    /// A policy file, or a folder of them.
    fn add_files(&mut self, path: &Path, tier: u64) {
        let files = entries(path).chain([path.into()]);
        for file in files.filter(|file| file.extension().is_some_and(|end| end == "toml")) {
            if let Ok(file) = TextFile::read(file) {
                self.add_policy(file.text(), tier);
            }
        }
    }

    /// The client too passes over a file that does not parse.
    pub(in crate::gemini) fn add_policy(&mut self, text: &str, tier: u64) {
        let policy: Value = toml::from_str(text).unwrap_or_default();
        for rule in policy.get("rule").and_then(Value::as_array).into_iter().flatten() {
            let Some(decision) = decision(rule) else { continue };
            let priority =
                tier + rule.get("priority").and_then(Value::as_u64).unwrap_or(0).min(999);
            let mut tools = texts(rule.get("toolName"));
            if tools.is_empty() {
                tools.push("*");
            }
            for pattern in patterns(rule) {
                let of_tool = |tool: &&str| ToolRule {
                    tool: (*tool).into(),
                    pattern: pattern.clone(),
                    decision,
                    priority,
                };
                self.0.extend(tools.iter().map(of_tool));
            }
        }
    }

    fn add_entry(&mut self, entry: &str, decision: ToolDecision, priority: u64) {
        let (tool, prefix) = split_entry(entry);
        self.0.push(ToolRule {
            tool: tool.into(),
            pattern: prefix.map(starts),
            decision,
            priority,
        });
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// `TOOL`, or `TOOL(PREFIX)`.
fn split_entry(entry: &str) -> (&str, Option<&str>) {
    let (tool, prefix) = entry.strip_suffix(')').and_then(|it| it.split_once('(')).unzip();
    let tool = tool.unwrap_or(entry);
    (if tool == "ShellTool" { SHELL_TOOL } else { tool }, prefix)
}

/// `None` for a rule that does not count. No event tells the mode, or which subagent calls.
fn decision(rule: &Value) -> Option<ToolDecision> {
    let has = |key: &str| rule.get(key).is_some();
    let is_for_others = rule.get("interactive") == Some(&json!(Started::find().is_headless));
    if has("mcpName") || is_for_others || texts(rule.get("modes")) == ["plan"] {
        return None;
    }
    match rule.get("decision")?.as_str()? {
        "deny" => Some(ToolDecision::Deny),
        // These could hide a lower rule that denies.
        _ if ["modes", "subagent", "toolAnnotations"].into_iter().any(has) => None,
        "ask_user" => Some(ToolDecision::Ask),
        _ => Some(ToolDecision::Allow),
    }
}

fn patterns(rule: &Value) -> Vec<Option<String>> {
    let (prefixes, text) = (texts(rule.get("commandPrefix")), |key: &str| rule.get(key)?.as_str());
    if !prefixes.is_empty() {
        return prefixes.into_iter().map(|prefix| Some(starts(prefix))).collect();
    }
    let of_command = text("commandRegex").map(|regex| format!(r#"\x00"command":"(?:{regex})"#));
    vec![of_command.or(text("argsPattern").map(Into::into))]
}

/// The pattern for a command that starts with these words.
fn starts(prefix: &str) -> String {
    let quoted = json!(prefix).to_string();
    let open = regex_lite::escape(quoted.strip_suffix('"').unwrap_or(&quoted));
    format!(r#"\x00"command":{open}(?:[\s"]|\\")"#)
}
