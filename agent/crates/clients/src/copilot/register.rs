//! Copilot CLI's hooks: a file of our own, in the user's `hooks` or the machine's `policy.d`.

use std::path::Path;

use anyhow::Result;
use serde_json::{Map, Value, json};
use sys::files::Readers;

use super::{CLIENT, events::BEFORE_TOOL, lockdown};
use crate::{
    ManagedFile, ManagedSettings,
    setup::{
        Places, SetupPlan, System,
        hooks::{Hooks, Launch},
    },
};

const OTHER_EVENTS: [&str; 6] = [
    "postToolUse", "postToolUseFailure", "userPromptSubmitted", "sessionStart", "agentStop",
    "sessionEnd",
];
/// After this the client runs the command, so it lies far beyond our own deadline.
const TIMEOUT_SECONDS: u32 = 600;

/// The hooks in the shape that the other clients share, which `doctor` compares.
pub(super) fn hooks(launch: &Launch) -> Result<Hooks> {
    let handler = json!({"command": launch.binary, "args": launch.args(CLIENT)});
    Ok(Hooks::from_iter([(BEFORE_TOOL.into(), json!({"hooks": [handler]}))]))
}

/// A file's hooks before a tool call, in that shape.
pub(super) fn in_shared_shape(file: &Value) -> Value {
    let handlers = file.pointer(&format!("/hooks/{BEFORE_TOOL}")).and_then(Value::as_array);
    let shared = |it: &Value| json!({"command": it.get("exec"), "args": it.get("args")});
    let handlers: Vec<_> = handlers.into_iter().flatten().map(shared).collect();
    json!({"hooks": {BEFORE_TOOL: [{"hooks": handlers}]}})
}

/// All that our file holds.
pub(super) fn settings(launch: &Launch) -> Result<Value> {
    // No shell comes between: whatever its start-up printed would spoil a refusal.
    let direct = |more: &[&str]| {
        json!({
            "type": "command",
            "exec": launch.binary,
            "args": ([launch.args(CLIENT), more.into()].concat()),
            "timeoutSec": TIMEOUT_SECONDS,
        })
    };
    let mut before_tool = vec![direct(&[])];
    // The client ignores a rewritten line that comes with a question.
    if launch.system.has_gate() {
        before_tool.push(direct(&[crate::startup::GATE_ONLY]));
    }
    // Only a hook in a shell can show a message. With `exec`, the client is still our parent.
    let in_shell = match launch.system {
        System::Windows => json!({"type": "command", "powershell": launch.line(CLIENT)?}),
        _ => json!({"type": "command", "bash": format!("exec {}", launch.line(CLIENT)?)}),
    };
    let mut hooks = Map::from_iter([(BEFORE_TOOL.into(), json!(before_tool))]);
    hooks.extend(OTHER_EVENTS.map(|event| (event.into(), json!([in_shell]))));
    Ok(json!({"version": 1, "hooks": hooks}))
}

/// The text of our file, for a user or for the machine.
pub(super) fn file_text(launch: &Launch) -> Result<String> {
    Ok(format!("{:#}\n", settings(launch)?))
}

/// Registers `launch` in the user's hooks, or with `None` takes the registration out.
pub(super) fn for_user(
    places: &Places,
    _user_dir: &Path,
    launch: Option<&Launch>,
) -> Result<SetupPlan> {
    let (mut plan, path) = (SetupPlan::default(), places.file(CLIENT, false));
    plan.own(path.clone(), launch.map(file_text).transpose()?.as_deref(), Readers::Owner);
    if launch.is_none()
        && let Some(folder) = path.parent()
    {
        plan.remove_if_empty(folder);
    }
    Ok(plan)
}

/// The policy hooks. The lock on other hooks is a key in the company's own file, so it is not here.
pub(super) fn for_bundle(launch: &Launch, _only_managed: bool) -> Result<ManagedSettings> {
    let system = launch.system;
    let path = system.managed_file(CLIENT);
    let lock = lockdown::file_on(system).into();
    Ok(ManagedSettings {
        blanks: vec![("@COPILOT_FILE@", path.clone()), ("@COPILOT_LOCK_FILE@", lock)],
        files: vec![ManagedFile { name: "copilot-hooks.json", path, text: file_text(launch)? }],
        preferences: None,
    })
}

/// Registers `launch` for the machine, or with `None` takes the registration out.
pub(super) fn managed(
    places: &Places,
    launch: Option<&Launch>,
    only: Option<bool>,
) -> Result<SetupPlan> {
    let (mut plan, path) = (SetupPlan::default(), places.file(CLIENT, true));
    match launch.map(file_text).transpose()? {
        // A new file also has the right owner and mode.
        Some(text) if why_skipped(&path).is_some() => {
            plan.renew(path.clone(), text, Readers::Everyone)
        }
        text => plan.own(path.clone(), text.as_deref(), Readers::Everyone),
    }
    let only = if launch.is_some() { only } else { Some(false) };
    if let Some(only) = only {
        lockdown::set(&mut plan, only)?;
    }
    if launch.is_none() {
        path.ancestors().skip(1).take(2).for_each(|folder| plan.remove_if_empty(folder));
    }
    Ok(plan)
}

/// Why the client does not load a policy file that is there.
#[cfg(unix)]
pub(super) fn why_skipped(path: &Path) -> Option<&'static str> {
    use std::os::unix::fs::MetadataExt;

    let file = path.metadata().ok()?;
    if file.uid() != 0 {
        Some("does not belong to root")
    } else if file.mode() & 0o022 != 0 {
        Some("can be written by others than root")
    } else {
        (file.mode() & 0o004 == 0).then_some("cannot be read by every user")
    }
}

#[cfg(not(unix))]
pub(super) fn why_skipped(_: &Path) -> Option<&'static str> {
    None
}
