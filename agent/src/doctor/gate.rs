//! Whether the gate sees the connections of one user's client.

use std::path::Path;

use policy_schema::{Layer, Layers, State};

use crate::{
    clients::Client,
    doctor::finding::{Check, Finding, Level},
    gate::startup,
    store::settings,
};

const UNSEEN: &str = "the connections of scripts and tools go unchecked";

/// Nothing while consent is off, which is a fault of its own. `flaw` is what keeps the gate from
/// the client's commands, as its configuration shows.
pub(crate) fn examine(
    client: Client,
    user_dir: &Path,
    state: &State,
    flaw: Option<Finding>,
) -> Option<Finding> {
    let user = settings::load(user_dir);
    let layers = Layers::new(state, &user.settings);
    if !layers.consent().value && !state.observes() {
        return None;
    }
    if !client.has_gate() {
        let message = format!("{client} has no gate on Windows, so {UNSEEN}");
        return Some(Check::Gate.warning(message, format!("run {client} in WSL")));
    }
    let gate = layers.gate();
    if !gate.value {
        let message = format!("ssh_gate is off ({}), so {UNSEEN}", gate.layer);
        let fix = "run `maisecrets settings ssh_gate on`, or enforce it in the policy";
        return Some(Check::Gate.warning(message, fix));
    }
    if cfg!(windows) && gate.layer == Layer::BuiltIn {
        let message = format!("on Windows the gate is off until ssh_gate is set, so {UNSEEN}");
        let fix = "run `maisecrets settings ssh_gate on`, which gives it to Git Bash";
        return Some(Check::Gate.warning(message, fix));
    }
    if let Err(error) = startup::ensure_fits_path(user_dir) {
        let fix = "install with another --user-dir";
        return Some(Check::Gate.fault(format!("{error}, so {UNSEEN}"), fix));
    }
    let found = flaw.unwrap_or_else(|| last_session(client, user_dir));
    if cfg!(windows) && found.level == Level::Ok {
        let message = format!(
            "{} in Git Bash. In PowerShell and in Windows programs, {UNSEEN}",
            found.message
        );
        return Some(Check::Gate.warning(message, format!("run {client} in WSL")));
    }
    Some(found)
}

fn last_session(client: Client, user_dir: &Path) -> Finding {
    let fix = format!("start a new session of {client}, and have it run a command");
    let Some((had_gate, time)) = startup::last_session(user_dir, client) else {
        return Check::Gate.warning("no session has shown the gate yet", fix);
    };
    let command = format!("the command at {}", time.strftime("%F %R UTC"));
    if had_gate {
        return Check::Gate.ok(format!("the session of {command} had the gate"));
    }
    Check::Gate.fault(
        format!("the session of {command} ran without the gate, so {UNSEEN}"),
        format!("{fix}; its shell must be bash or zsh, and no option may limit its environment"),
    )
}
