//! Agents on the machine that do not run our hook, and whether the gate covers them.

use std::path::PathBuf;

use clients::finding::{Check, Finding, Level};
use policy_schema::{Layers, State};
use sys::dirs::Dirs;

use super::users::User;
use crate::{
    agents::Agent,
    gate::startup::{self, Gap},
    store::settings,
};

const KEEP_AWAY: &str = "keep ssh keys away from it, or remove it";

/// Why the gate does not hold an agent's writes.
pub(super) struct Lack {
    cause: String,
    fix: String,
    /// Whether it is our set-up that falls short.
    is_ours: bool,
}

/// One finding for each agent.
pub(super) fn examine(user: &User, state: &State) -> Vec<Finding> {
    let finding = |(agent, sign): (&Agent, PathBuf)| {
        let here = format!("{} is here ({})", agent.name, sign.display());
        let Some(Lack { cause, fix, is_ours }) = lack(agent, user, state) else {
            return Check::OtherAgents.ok(format!("{here}: gate only, with no guard or grants"));
        };
        let message = format!("{here}, and maisecrets does not protect it: {cause}");
        // Beside a client, that client's findings hold the fault.
        let level = if is_ours && !user.has_a_client() { Level::Fault } else { Level::Warning };
        Finding { level, ..Check::OtherAgents.warning(message, fix) }
    };
    user.other_agents().map(finding).collect()
}

/// The folders of the gate to which the user's ssh is led.
pub(super) fn gate_dirs(user: &User) -> Dirs {
    let folder = startup::user_dir_in_ssh(&user.dirs.home);
    Dirs { user: folder.unwrap_or_else(|| user.dirs.user.clone()), ..user.dirs.clone() }
}

/// `None` when the gate checks this agent's connections.
pub(super) fn lack(agent: &Agent, user: &User, state: &State) -> Option<Lack> {
    let lacks = |cause: &str, fix: &str, is_ours| {
        Some(Lack { cause: cause.into(), fix: fix.into(), is_ours })
    };
    if cfg!(windows) {
        return lacks("on Windows the gate does not see it", KEEP_AWAY, false);
    }
    if !agent.has_sign() {
        return lacks("the gate cannot tell its connections from yours", KEEP_AWAY, false);
    }
    let dirs = gate_dirs(user);
    let own = settings::load(&dirs.user).settings;
    let layers = Layers::in_force(state, &own);
    if !layers.consent().value && state.observes() {
        return lacks("the policy only observes", "have the policy enforced", false);
    }
    for (key, on) in [("ssh_consent", layers.consent()), ("ssh_gate", layers.gate())] {
        if !on.value {
            let fix = format!("run `maisecrets settings {key} on`, or enforce it in the policy");
            return lacks(&format!("{key} is off ({})", on.layer), &fix, true);
        }
    }
    let mut gap = startup::gap_in_files(&dirs);
    if gap.is_none() && user.is_caller {
        gap = startup::gap_in_environment(&dirs);
    }
    // No session of such an agent mends anything, and no PATH leads it to the gate.
    match gap? {
        Gap::NotSetUp if user.is_caller => {
            lacks("the gate is not set up", "run `maisecrets install`", true)
        }
        Gap::NotSetUp => {
            let fix = "run `maisecrets install --managed`, or `maisecrets install` as that user";
            lacks("the gate is not set up", fix, true)
        }
        ref gap @ Gap::NoInclude(ref config) => {
            lacks(&format!("{} does not lead to the gate", config.display()), &gap.remedy(), true)
        }
        gap => lacks(&gap.to_string(), &gap.remedy(), true),
    }
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::fs;

    use clients::setup::Places;
    use jiff::Timestamp;
    use sys::testing::Home;

    use super::*;
    use crate::store::rules::Rules;

    #[test]
    fn gate_only_is_said_only_while_the_gate_would_hold_a_write() {
        let mut home = Home::new();
        home.dirs.program = Some(home.write("bin/maisecrets", ""));
        home.write(".config/opencode/opencode.json", "");
        home.write(".aider/history", "");
        let mut user = User::own(&home.dirs);
        (user.is_caller, user.places) = (false, Places::of(&home.dirs.home));
        let expect = |level, ending: &str| {
            let found = examine(&user, &State::Unmanaged);
            let [opencode, aider] = found.as_slice() else { panic!("{found:?}") };
            assert!(opencode.level == level && opencode.message.contains(ending), "{opencode:?}");
            assert_eq!(aider.level, Level::Warning);
        };
        expect(Level::Fault, "ssh_consent is off");
        home.settings("ssh_consent = true");
        expect(Level::Fault, "the gate is not set up");
        startup::refresh(&home.dirs, &Rules::load(&home.dirs, Timestamp::now())).unwrap();
        expect(Level::Ok, "gate only");
        fs::write(home.dirs.home.join(".ssh/config"), "").unwrap();
        expect(Level::Fault, "does not lead to the gate");
        home.settings("ssh_gate = false\nssh_consent = true");
        expect(Level::Fault, "ssh_gate is off");
    }
}
