//! Which of a user's agents have the hook, which the gate only, and which neither.

use std::fmt;

use clients::{
    Client,
    finding::{Check, Finding, Level},
    setup::inspect,
};
use policy_schema::State;
use serde::Serialize;

use super::{others, users::User};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Cover {
    Hook,
    GateOnly,
    None,
}

#[derive(Debug, Serialize)]
pub(crate) struct FoundAgent {
    pub user: String,
    pub id: &'static str,
    pub name: String,
    pub cover: Cover,
}

impl fmt::Display for FoundAgent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cover = match self.cover {
            Cover::Hook => "hook",
            Cover::GateOnly => "gate only",
            Cover::None => "not protected",
        };
        write!(f, "{} ({cover})", self.name)
    }
}

pub(crate) fn agents_of(user: &User, state: &State) -> Vec<FoundAgent> {
    let found = |id, name, cover| FoundAgent { user: user.name.clone(), id, name, cover };
    let mut all = Vec::new();
    for client in Client::all().filter(|client| user.has(*client)) {
        let cover = if has_hook(client, user) { Cover::Hook } else { Cover::None };
        all.push(found(client.id(), client.to_string(), cover));
    }
    for (agent, _) in user.other_agents() {
        let is_gated = others::lack(agent, user, state).is_none();
        let cover = if is_gated { Cover::GateOnly } else { Cover::None };
        all.push(found(agent.id, agent.name.into(), cover));
    }
    all
}

fn has_hook(client: Client, user: &User) -> bool {
    let own = inspect::user(client, &user.places, None);
    let machine = inspect::machine(client, &user.places);
    let stops_it = |it: &Finding| {
        it.level == Level::Fault && matches!(it.check, Check::Registered | Check::InEffect)
    };
    (own.user_dir.is_some() || own.managed || machine.managed)
        && !own.findings.iter().chain(&machine.findings).any(stops_it)
}
