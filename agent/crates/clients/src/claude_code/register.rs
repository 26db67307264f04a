//! Claude Code's settings: the hooks, the plugin, and the rules for stored values and the gate.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};
use sys::files::Readers;

use super::{
    CLIENT,
    events::{BEFORE_TOOL, QUESTION, SESSION_END},
    plugin,
    sources::{self, HOST_SETTINGS},
};
use crate::{
    ManagedFile, ManagedSettings,
    setup::{
        Places, SetupPlan, System,
        file::TextFile,
        hooks::{self, Hooks, Launch},
        json, text,
    },
};

const EVENTS: [&str; 9] = [
    BEFORE_TOOL, "PostToolUse", "PostToolUseFailure", "UserPromptSubmit", "UserPromptExpansion",
    "SessionStart", SESSION_END, "Stop", QUESTION,
];
const TOOLS: &str = "Bash|Monitor|PowerShell|Write|Edit|MultiEdit|NotebookEdit|Read|Grep|Glob|\
    Agent|Task|SendMessage|CronCreate|ScheduleWakeup|RemoteTrigger|Skill";
/// The server of any of them may start ssh.
const MCP_TOOLS: &str = "mcp__.*";
/// Our hook must outlast every other that may answer a question.
const QUESTION_SECONDS: u32 = 24 * 60 * 60;

const MARKETPLACE: [&str; 2] = ["extraKnownMarketplaces", plugin::MARKETPLACE];
pub(super) const ENABLED: [&str; 2] = ["enabledPlugins", plugin::ID];
pub(super) const ONLY_MANAGED_HOOKS: &str = "allowManagedHooksOnly";

/// Exec form, which no shell prefix can disable.
pub(super) fn hooks(launch: &Launch) -> Result<Hooks> {
    let args = launch.args(CLIENT);
    let handler = json!({"type": "command", "command": launch.binary, "args": args});
    // A list of names matches whole names, but a pattern needs its anchors.
    let mut all =
        hooks::groups(CLIENT, &EVENTS, Some(&format!("^({TOOLS}|{MCP_TOOLS})$")), &handler);
    if let Some(Value::Object(own)) =
        all.get_mut(QUESTION).and_then(|it| it.pointer_mut("/hooks/0"))
    {
        own.insert("timeout".into(), QUESTION_SECONDS.into());
    }
    Ok(all)
}

/// An entry, after the keys of the list that takes it.
pub(super) type ListEntry = (&'static [&'static str], Value);

fn user_folder(launch: &Launch) -> String {
    launch.user_dir.clone().unwrap_or_else(|| format!("~/{}", launch.system.user_folder()))
}

fn rules(launch: &Launch) -> impl Iterator<Item = ListEntry> {
    value_rules(launch).into_iter().chain(gate_rules(launch))
}

/// The entries that let the gate run in the sandbox. Its notes permit nothing, so they alone may
/// be written there.
pub(super) fn gate_rules(launch: &Launch) -> Vec<ListEntry> {
    if !launch.system.has_gate() {
        return Vec::new();
    }
    let folder = user_folder(launch);
    let mut rules: Vec<ListEntry> = vec![
        (&["sandbox", "filesystem", "allowRead"], format!("{folder}/gate").into()),
        // A sandbox may hide the home folder, and the gate needs the settings and the grants.
        (&["sandbox", "filesystem", "allowRead"], format!("{folder}/sessions").into()),
        (&["sandbox", "filesystem", "allowRead"], format!("{folder}/settings.toml").into()),
        (&["sandbox", "filesystem", "allowWrite"], format!("{folder}/gate/notes").into()),
    ];
    if crate::startup::needs_link(&folder) {
        // It holds the link that goes on PATH.
        rules.push((&["sandbox", "filesystem", "allowRead"], "~/.maisecrets".into()));
    }
    rules
}

/// The entries that hide stored values.
fn value_rules(launch: &Launch) -> [ListEntry; 3] {
    let folder = user_folder(launch);
    // In a permission rule an absolute path starts with two slashes, and a drive is a folder.
    let in_rule = match (&launch.user_dir, folder.split_once(':')) {
        (None, _) => folder.clone(),
        (Some(_), Some((drive, rest))) if launch.system == System::Windows => {
            format!("//{}{}", drive.to_lowercase(), rest.replace('\\', "/"))
        }
        (Some(_), _) => format!("/{folder}"),
    };
    [
        (&["permissions", "deny"], format!("Read({in_rule}/values/**)").into()),
        (&["sandbox", "filesystem", "denyRead"], format!("{folder}/values").into()),
        (&["sandbox", "filesystem", "allowRead"], format!("{folder}/handover").into()),
    ]
}

fn add(settings: &mut Value, launch: &Launch, plugin: &str) -> Result<()> {
    hooks::set(settings, hooks(launch)?)?;
    *json::reach(settings, &MARKETPLACE, json!({}))? =
        json!({"source": {"source": "directory", "path": plugin}});
    *json::reach(settings, &ENABLED, true.into())? = true.into();
    for (keys, rule) in rules(launch) {
        let rules = json::list(settings, keys)?;
        if !rules.contains(&rule) {
            rules.push(rule);
        }
    }
    Ok(())
}

fn remove_rules(settings: &mut Value, launch: &Launch) {
    for (keys, rule) in rules(launch) {
        if let Some(Value::Array(rules)) = settings.pointer_mut(&format!("/{}", keys.join("/"))) {
            rules.retain(|other| *other != rule);
        }
    }
}

fn remove(settings: &mut Value) -> Result<()> {
    for [table, key] in [MARKETPLACE, ENABLED] {
        settings.get_mut(table).and_then(Value::as_object_mut).map(|table| table.shift_remove(key));
    }
    hooks::set(settings, Hooks::new())
}

/// Registers `launch` in the user's settings, or with `None` takes the registration out.
pub(super) fn for_user(
    places: &Places,
    user_dir: &Path,
    launch: Option<&Launch>,
) -> Result<SetupPlan> {
    let (mut plan, folder) = (SetupPlan::default(), user_dir.join("plugin"));
    if launch.is_some() {
        plugin::write(&mut plan, &folder, Readers::Owner);
    }
    let path = places.file(CLIENT, false);
    let receipt = user_dir.join("claude-code.kept.json");
    json::edit(&mut plan, &path, receipt, launch.is_some(), |settings| {
        // Somebody may have removed the hooks by hand, and left the rest.
        let this = Launch {
            system: System::THIS,
            binary: String::new(),
            user_dir: Some(text(user_dir)?.into()),
            machine_dir: None,
        };
        for old in hooks::launch(CLIENT, settings).into_iter().chain([this]) {
            if launch.is_none_or(|launch| launch.user_dir != old.user_dir) {
                remove_rules(settings, &old);
            }
        }
        match launch {
            Some(launch) => add(settings, launch, text(&folder)?),
            None => remove(settings),
        }
    })?;
    if launch.is_none() {
        plugin::remove(&mut plan, &folder);
        plugin::forget(&mut plan, places, &folder);
    }
    Ok(plan)
}

pub(super) fn drop_in(launch: &Launch, plugin: &str, only_managed_hooks: bool) -> Result<Value> {
    let mut settings = json!({HOST_SETTINGS: "merge"});
    add(&mut settings, launch, plugin)?;
    if only_managed_hooks {
        *json::reach(&mut settings, &[ONLY_MANAGED_HOOKS], true.into())? = true.into();
    }
    Ok(settings)
}

/// The drop-in, which on macOS can also go in a profile.
pub(super) fn for_bundle(launch: &Launch, only_managed_hooks: bool) -> Result<ManagedSettings> {
    let system = launch.system;
    let path = system.managed_file(CLIENT);
    let settings = drop_in(launch, &plugin::managed_folder(system), only_managed_hooks)?;
    let text = format!("{settings:#}\n");
    Ok(ManagedSettings {
        blanks: vec![("@CLAUDE_CODE_FILE@", path.clone())],
        files: vec![ManagedFile { name: "claude-code.json", path, text }],
        preferences: (system == System::MacOs).then_some(("com.anthropic.claudecode", settings)),
    })
}

/// Registers `launch` for the machine, or with `None` takes the registration out.
pub(super) fn managed(
    places: &Places,
    launch: Option<&Launch>,
    only: Option<bool>,
) -> Result<SetupPlan> {
    let Some(launch) = launch else { return Ok(unmanaged(places)) };
    let (mut plan, folder) = (SetupPlan::default(), plugin::managed_folder(System::THIS));
    let path = places.file(CLIENT, true);
    let only = only.unwrap_or_else(|| {
        let old = TextFile::read(path.clone()).and_then(|file| json::parse(&file));
        old.is_ok_and(|old| old.get(ONLY_MANAGED_HOOKS) == Some(&Value::Bool(true)))
    });
    plugin::write(&mut plan, Path::new(&folder), Readers::Everyone);
    let mut settings = drop_in(launch, &folder, only)?;
    // Our file is read after most of the company's, and would override their choice.
    if sources::company_files().get(HOST_SETTINGS).is_some() {
        settings.as_object_mut().map(|settings| settings.shift_remove(HOST_SETTINGS));
    }
    plan.own(path, Some(&format!("{settings:#}\n")), Readers::Everyone);
    Ok(plan)
}

fn unmanaged(places: &Places) -> SetupPlan {
    let (mut plan, path) = (SetupPlan::default(), places.file(CLIENT, true));
    plan.own(path.clone(), None, Readers::Everyone);
    plugin::remove(&mut plan, Path::new(&plugin::managed_folder(System::THIS)));
    path.ancestors().skip(1).take(2).for_each(|folder| plan.remove_if_empty(folder));
    plan
}
