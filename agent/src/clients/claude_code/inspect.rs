//! What can keep our hook from working in Claude Code.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{
    CLIENT,
    register::{ENABLED, ONLY_MANAGED_HOOKS},
    sources::{self, SettingsSource},
};
use crate::{
    clients::setup::{
        Places, hooks,
        inspect::{Inspection, Registered, install_command, is},
        json,
    },
    doctor::finding::{Check, Finding},
};

const DISABLED: &str = "/disableAllHooks";
const LOCK_OUT: &str = "`maisecrets install --managed --only-managed-hooks`";

pub(super) fn machine(_: &Places) -> Inspection {
    let (profile, (files, errors)) = (sources::profile(), sources::files());
    let unparsed =
        |error| Check::InEffect.fault(format!("{error:#}"), "mend it: Claude Code does not start");
    let mut findings: Vec<_> = errors.into_iter().map(unparsed).collect();
    let in_force = sources::in_force(profile.iter().chain([&files]));
    let managed = has_ours(&in_force) || has_ours(&files);
    findings.extend(registered(&in_force, true));
    if managed && !has_ours(&in_force) {
        findings.push(hidden(&in_force));
    }
    if is(&in_force.settings, DISABLED, true) {
        findings.push(disabled(&in_force.name));
    }
    Inspection { findings, managed, user_dir: None }
}

pub(super) fn user(places: &Places, cwd: Option<&Path>) -> Inspection {
    let folder = places.folder(CLIENT);
    let lower: Vec<_> = sources::profile().into_iter().chain([sources::files().0]).collect();
    let server = sources::server(&folder).filter(|server| server.settings != json!({}));
    let company = sources::in_force(server.iter().chain(&lower));
    let managed = has_ours(&company);
    let mut findings = Vec::new();
    if let Some(server) = &server {
        findings.extend(registered(server, true));
        findings.extend(is(&server.settings, DISABLED, true).then(|| disabled(&server.name)));
        if !managed && has_ours(&sources::in_force(&lower)) {
            findings.push(hidden(server));
        }
    }

    let path = places.file(CLIENT, false);
    let settings = json::read(&path).unwrap_or_else(|error| {
        let broken = if managed { Check::warning } else { Check::fault };
        findings.push(broken(Check::InEffect, format!("{error:#}"), "mend the file"));
        json!({})
    });
    let own = SettingsSource { name: path.display().to_string(), settings };
    findings.extend(registered(&own, false));
    let project = cwd.map(|cwd| sources::project(&folder, cwd)).unwrap_or_default();
    let locked = is(&company.settings, &format!("/{ONLY_MANAGED_HOOKS}"), true);
    if !managed && has_ours(&own) {
        // The project's settings override the user's.
        let deciding =
            project.iter().chain([&own]).find(|s| s.settings.pointer(DISABLED).is_some());
        findings.extend(
            deciding.filter(|s| is(&s.settings, DISABLED, true)).map(|s| disabled(&s.name)),
        );
        if locked {
            let message =
                format!("{ONLY_MANAGED_HOOKS} in {} drops the user's hooks", company.name);
            findings.push(Check::InEffect.fault(message, install_command(CLIENT, true)));
        }
    }
    if managed || has_ours(&own) {
        let plugin = format!("/{}", ENABLED.join("/"));
        if ![&company, &own].iter().any(|source| is(&source.settings, &plugin, true)) {
            let message = "our plugin is not enabled, so /maisecrets:settings is missing";
            findings.push(Check::InEffect.warning(message, install_command(CLIENT, managed)));
        }
        findings.push(other_hooks(locked, managed, &own, &project));
    }
    let user_dir =
        hooks::launch(CLIENT, &own.settings).and_then(|launch| launch.user_dir).map(PathBuf::from);
    Inspection { findings, managed, user_dir }
}

fn has_ours(source: &SettingsSource) -> bool {
    hooks::launch(CLIENT, &source.settings).is_some()
}

fn registered(
    SettingsSource { name, settings }: &SettingsSource,
    managed: bool,
) -> Option<Finding> {
    Registered { client: CLIENT, managed, settings, source: name.clone() }.finding()
}

fn hidden(by: &SettingsSource) -> Finding {
    Check::Hidden.fault(
        format!("our managed settings are hidden by {}, as only the first source counts", by.name),
        "set \"managedSourcesBehavior\": \"merge\" there, or add the settings from `maisecrets-admin bundle`",
    )
}

fn disabled(source: &str) -> Finding {
    Check::InEffect
        .fault(format!("disableAllHooks in {source} switches our hook off"), "remove that setting")
}

fn other_hooks(
    locked: bool,
    managed: bool,
    own: &SettingsSource,
    project: &[SettingsSource],
) -> Finding {
    let answers =
        |settings: &Value| hooks::handlers(settings, "PermissionRequest").next().is_some();
    let message = |source: &SettingsSource| {
        format!("a PermissionRequest hook in {} can answer our question", source.name)
    };
    let fix = format!("remove it, or lock out other hooks with {LOCK_OUT}");
    if locked {
        Check::OtherHooks.ok("only managed hooks run, so none of a project can answer our question")
    } else if let Some(source) = project.iter().find(|source| answers(&source.settings)) {
        Check::OtherHooks.fault(message(source), fix)
    } else if answers(&own.settings) {
        Check::OtherHooks
            .warning(message(own), format!("make sure that it only notifies, or {fix}"))
    } else if managed {
        let message = "a project could bring a hook that answers our question";
        Check::OtherHooks.warning(message, format!("lock out other hooks with {LOCK_OUT}"))
    } else {
        Check::OtherHooks.ok("no hook here answers our question, though another project's could")
    }
}
