//! What past lines would have asked under today's settings, and what would have saved most.

#[cfg(test)]
mod tests;

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashSet},
    path::PathBuf,
};

use jiff::Timestamp;
use judge::{Situation, Verdict, judge, text::digest};
use policy_schema::{Host, Profile, Settings};
use serde::Serialize;

use crate::{clients::history::PastLine, guard::Guard, store::rules::Rules, sys::dirs::Dirs};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Counts {
    pub lines: usize,
    pub reads: usize,
    pub allowed: usize,
    pub questions: usize,
    pub denied: usize,
}

#[derive(Debug, Serialize)]
pub(crate) struct SessionCounts {
    pub client: &'static str,
    pub id: String,
    pub folder: PathBuf,
    pub started: Option<Timestamp>,
    #[serde(flatten)]
    pub counts: Counts,
}

/// The questions that would not have come with these hosts autonomous, or these profiles on.
#[derive(Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Saving<T> {
    pub add: Vec<T>,
    pub saves: usize,
}

/// Each list starts with the most questions.
#[derive(Debug, Serialize)]
pub(crate) struct ReplaySummary {
    #[serde(flatten)]
    pub counts: Counts,
    pub sessions: Vec<SessionCounts>,
    pub hosts: Vec<Saving<Host>>,
    pub profiles: Vec<Saving<Profile>>,
}

pub(crate) struct Replay<'a> {
    dirs: &'a Dirs,
    rules: &'a Rules,
    /// The user's settings with each further set of profiles.
    wider: Vec<(Settings, Saving<Profile>)>,
    seen: HashSet<(String, String)>,
    counts: Counts,
    sessions: BTreeMap<(&'static str, String), SessionCounts>,
    hosts: BTreeMap<Vec<Host>, usize>,
}

impl Counts {
    fn add(&mut self, verdict: Verdict) {
        self.lines += 1;
        match verdict {
            Verdict::Pass => {}
            Verdict::Read => self.reads += 1,
            Verdict::Allowed => self.allowed += 1,
            Verdict::Ask => self.questions += 1,
            Verdict::Deny => self.denied += 1,
        }
    }
}

impl<'a> Replay<'a> {
    pub(crate) fn new(dirs: &'a Dirs, rules: &'a Rules) -> Self {
        let present = rules.intended().read_profiles().value;
        let mut sets = vec![Vec::new()];
        for profile in Profile::ALL.into_iter().filter(|profile| !present.contains(profile)) {
            sets.extend(sets.clone().into_iter().map(|set| [set, vec![profile]].concat()));
        }
        let widen = |add: Vec<Profile>| {
            let ssh_read_profiles = Some([present, &add].concat());
            (
                Settings { ssh_read_profiles, ..rules.user.settings.clone() },
                Saving { add, saves: 0 },
            )
        };
        Self {
            dirs,
            rules,
            wider: sets.into_iter().skip(1).map(widen).collect(),
            seen: HashSet::new(),
            counts: Counts::default(),
            sessions: BTreeMap::new(),
            hosts: BTreeMap::new(),
        }
    }

    pub(crate) fn add(&mut self, PastLine { id, session, time, line, dialect }: PastLine) {
        if !id.is_empty() && !self.seen.insert((id, digest(&[&line]))) {
            return;
        }
        let (cwd, layers) = (&session.cwd, self.rules.intended());
        let intent = Guard::new(self.dirs, cwd).line(&line, dialect);
        // A preview resolves no alias, which would start ssh.
        let judgement = judge(&intent, self.rules.preview()).binding;
        let verdict = judgement.verdict();
        let (client, id) = (session.client.id(), session.id);
        let new = || SessionCounts {
            client,
            id: id.clone(),
            folder: cwd.clone(),
            started: time,
            counts: Counts::default(),
        };
        self.sessions.entry((client, id.clone())).or_insert_with(new).counts.add(verdict);
        self.counts.add(verdict);
        if verdict != Verdict::Ask {
            return;
        }
        let mut hosts = judgement.uncovered(layers);
        if !hosts.is_empty() {
            hosts.sort();
            *self.hosts.entry(hosts).or_default() += 1;
        }
        for (settings, saving) in &mut self.wider {
            let wider = judge(&intent, Situation::preview(&self.rules.state, settings));
            saving.saves += usize::from(wider.binding.verdict() < Verdict::Ask);
        }
    }

    pub(crate) fn finish(self) -> ReplaySummary {
        let mut sessions: Vec<_> = self.sessions.into_values().collect();
        sessions.sort_by_key(|session| Reverse((session.counts.questions, session.started)));
        let mut hosts: Vec<_> =
            self.hosts.into_iter().map(|(add, saves)| Saving { add, saves }).collect();
        hosts.sort_by_key(|saving| Reverse(saving.saves));
        let mut profiles: Vec<Saving<_>> = Vec::new();
        // Each set comes after its parts, and is worth naming only if it saves more than they do.
        for (_, saving) in self.wider {
            let parts =
                profiles.iter().filter(|part| part.add.iter().all(|it| saving.add.contains(it)));
            if saving.saves > parts.map(|part| part.saves).max().unwrap_or(0) {
                profiles.push(saving);
            }
        }
        profiles.sort_by_key(|saving| Reverse(saving.saves));
        ReplaySummary { counts: self.counts, sessions, hosts, profiles }
    }
}
