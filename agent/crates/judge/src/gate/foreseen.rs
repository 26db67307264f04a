//! The writes that the hook has put on record, so that the gate need not record them again.

use policy_schema::Host;
use serde::{Deserialize, Serialize};

use super::Seen;
use crate::{Judgement, Rule, ssh::Access, text::digest};

/// A write that a record of the hook names word for word. It stands for one connection to each of
/// its hosts. A call with a glob or a variable matches none, so the gate records what really ran.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Foreseen {
    hosts: Vec<Host>,
    /// The digest of its remote line, or of the whole command for a copy.
    text: String,
}

impl Foreseen {
    pub fn all(judgement: &Judgement<'_>) -> Vec<Self> {
        let mut all = Vec::new();
        for ruling in &judgement.rulings {
            let is_recorded = ruling.shows_files || !matches!(ruling.rule, Rule::Read(_));
            let is_sure = !ruling.call.recalled && !matches!(ruling.access, Access::Unreadable(_));
            if is_recorded && is_sure {
                let (hosts, text) = (ruling.call.hosts.clone(), digest(&[&ruling.call.text]));
                all.push(Self { hosts, text });
            }
        }
        all
    }

    /// Whether the hook's record already holds this connection. `parent` is the command that
    /// started its ssh, such as an rsync, and `earlier` are the run's connections before it.
    pub fn covers(all: &[Self], seen: &Seen, parent: &str, earlier: &[Seen]) -> bool {
        let texts = [digest(&[&seen.text]), digest(&[parent])];
        let is_it = |foreseen: &&Self| {
            texts.contains(&foreseen.text)
                && seen.hosts.iter().all(|host| foreseen.hosts.contains(host))
        };
        let repeats = earlier.iter().filter(|other| *other == seen).count();
        !seen.unsure && all.iter().filter(is_it).count() > repeats
    }
}
