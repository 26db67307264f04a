//! Claude Code's settings: the hooks, the plugin, and the rules that hide stored values.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::{CLIENT, events::BEFORE_TOOL, managed_folder};
use crate::{
    clients::setup::{
        Places, SetupPlan, System,
        file::TextFile,
        hooks::{self, Hooks, Launch},
        json, text,
    },
    sys::files::Readers,
};

const EVENTS: [&str; 6] = [
    BEFORE_TOOL, "PostToolUse", "PostToolUseFailure", "UserPromptSubmit", "UserPromptExpansion",
    "SessionStart",
];
const TOOLS: &str = "Bash|Monitor|PowerShell|Write|Edit|MultiEdit|NotebookEdit|Read|Grep|Glob|\
    Agent|Task|SendMessage|CronCreate|ScheduleWakeup|RemoteTrigger|Skill";

const PLUGIN: &str = "maisecrets-plugin";
const MARKETPLACE: [&str; 2] = ["extraKnownMarketplaces", "maisecrets"];
pub(super) const ENABLED: [&str; 2] = ["enabledPlugins", "maisecrets@maisecrets"];
pub(super) const ONLY_MANAGED_HOOKS: &str = "allowManagedHooksOnly";

macro_rules! embedded {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../../../deploy/plugin/", $name)))),*]
    };
}

const PLUGIN_FILES: [(&str, &str); 3] = embedded![
    "maisecrets/commands/settings.md", "maisecrets/.claude-plugin/plugin.json",
    ".claude-plugin/marketplace.json"
];

/// Exec form, which no shell prefix can disable.
pub(super) fn hooks(launch: &Launch) -> Result<Hooks> {
    let args = launch.args(CLIENT);
    let handler = json!({"type": "command", "command": launch.binary, "args": args});
    Ok(hooks::groups(CLIENT, &EVENTS, Some(TOOLS), &handler))
}

/// The entries that hide stored values, each with the list that takes it.
fn value_rules(launch: &Launch) -> [(&'static [&'static str], Value); 3] {
    let usual = format!("~/{}", launch.system.user_folder());
    let folder = launch.user_dir.as_ref().unwrap_or(&usual);
    // In a permission rule an absolute path starts with two slashes, and a drive is a folder.
    let in_rule = match (&launch.user_dir, folder.split_once(':')) {
        (None, _) => usual.clone(),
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
    for (keys, rule) in value_rules(launch) {
        let rules = json::list(settings, keys)?;
        if !rules.contains(&rule) {
            rules.push(rule);
        }
    }
    Ok(())
}

fn remove_value_rules(settings: &mut Value, launch: &Launch) {
    for (keys, rule) in value_rules(launch) {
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
        write_plugin(&mut plan, &folder, Readers::Owner);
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
                remove_value_rules(settings, &old);
            }
        }
        match launch {
            Some(launch) => add(settings, launch, text(&folder)?),
            None => remove(settings),
        }
    })?;
    if launch.is_none() {
        remove_plugin(&mut plan, &folder);
    }
    Ok(plan)
}

/// The folder of the plugin that the managed settings name.
pub(in crate::clients) fn managed_plugin(system: System) -> String {
    system.join(managed_folder(system), &[PLUGIN])
}

pub(in crate::clients) fn drop_in(
    launch: &Launch,
    plugin: &str,
    only_managed_hooks: bool,
) -> Result<Value> {
    let mut settings = json!({});
    add(&mut settings, launch, plugin)?;
    if only_managed_hooks {
        *json::reach(&mut settings, &[ONLY_MANAGED_HOOKS], true.into())? = true.into();
    }
    Ok(settings)
}

/// Registers `launch` for the machine, or with `None` takes the registration out.
pub(super) fn managed(
    places: &Places,
    launch: Option<&Launch>,
    only: Option<bool>,
) -> Result<SetupPlan> {
    let Some(launch) = launch else { return Ok(unmanaged(places)) };
    let (mut plan, folder) = (SetupPlan::default(), Places::managed_folder(CLIENT).join(PLUGIN));
    let path = places.file(CLIENT, true);
    let only = only.unwrap_or_else(|| {
        let old = TextFile::read(path.clone()).and_then(|file| json::parse(&file));
        old.is_ok_and(|old| old.get(ONLY_MANAGED_HOOKS) == Some(&Value::Bool(true)))
    });
    write_plugin(&mut plan, &folder, Readers::Everyone);
    let settings = drop_in(launch, text(&folder)?, only)?;
    plan.own(path, Some(&format!("{settings:#}\n")), Readers::Everyone);
    Ok(plan)
}

fn unmanaged(places: &Places) -> SetupPlan {
    let (mut plan, path) = (SetupPlan::default(), places.file(CLIENT, true));
    plan.own(path.clone(), None, Readers::Everyone);
    remove_plugin(&mut plan, &Places::managed_folder(CLIENT).join(PLUGIN));
    path.ancestors().skip(1).take(2).for_each(|folder| plan.remove_if_empty(folder));
    plan
}

fn write_plugin(plan: &mut SetupPlan, folder: &Path, readers: Readers) {
    for (name, text) in PLUGIN_FILES {
        plan.own(folder.join(name), Some(text), readers);
    }
}

fn remove_plugin(plan: &mut SetupPlan, folder: &Path) {
    for (name, _) in PLUGIN_FILES {
        let path = folder.join(name);
        plan.own(path.clone(), None, Readers::Owner);
        for parent in path.ancestors().skip(1).take_while(|parent| parent.starts_with(folder)) {
            plan.remove_if_empty(parent);
        }
    }
}
