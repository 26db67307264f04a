//! The one path from a line to its verdict, for `hook`, `check`, `replay` and a policy's examples.

use policy_schema::{Expect, Host, Layers, Settings, State};

use crate::{
    decide::{Grounds, Rule, Ruling, Verdict},
    guard::{Finding, Guard},
    shell::{self, Reading},
    ssh::{self, Call},
    text::unique,
};

/// What a tool call would do that concerns us. It does not depend on any setting.
#[derive(Debug, Default)]
pub(crate) struct Findings {
    pub calls: Vec<Call>,
    pub guarded: Vec<Finding>,
}

/// Findings, decided.
#[derive(Debug)]
pub(crate) struct Judgement<'a> {
    pub rulings: Vec<Ruling<'a>>,
    pub guarded: &'a [Finding],
}

impl Findings {
    pub(crate) fn of_line(reading: &Reading, guard: &Guard<'_>) -> Self {
        Self { calls: ssh::calls(reading, &shell::Disk), guarded: guard.line(reading) }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.calls.is_empty() && self.guarded.is_empty()
    }

    pub(crate) fn judge(&self, grounds: Grounds<'_>) -> Judgement<'_> {
        Judgement {
            rulings: self.calls.iter().map(|call| grounds.decide(call)).collect(),
            guarded: &self.guarded,
        }
    }
}

impl Judgement<'_> {
    /// The strictest verdict of all.
    pub(crate) fn verdict(&self) -> Verdict {
        self.guarded.iter().map(|finding| finding.verdict).fold(self.ssh_verdict(), Verdict::max)
    }

    /// The hosts whose permission would let the whole line run. Empty when none would.
    pub(crate) fn uncovered(&self, layers: Layers<'_>) -> Vec<Host> {
        let mut hosts = Vec::new();
        for ruling in self.rulings.iter().filter(|ruling| ruling.verdict() >= Verdict::Ask) {
            let Rule::Uncovered(uncovered) = &ruling.rule else { return Vec::new() };
            hosts.extend(uncovered);
        }
        // A group of the same name would take the host's place in a sentence or a list.
        let works =
            self.guarded.is_empty() && hosts.iter().all(|host| layers.members(host).contains(host));
        unique(hosts).into_iter().filter(|_| works).cloned().collect()
    }

    /// The strictest verdict of the calls alone.
    pub(crate) fn ssh_verdict(&self) -> Verdict {
        self.rulings.iter().map(Ruling::verdict).max().unwrap_or(Verdict::Pass)
    }
}

/// The verdict that a policy gives a line's calls on a machine with no user settings, scripts or
/// ssh configuration.
pub fn judge_line(line: &str, state: &State) -> Expect {
    let reading = shell::read(line, &shell::Context::nowhere());
    let findings = Findings { calls: ssh::calls(&reading, &shell::NoFiles), guarded: Vec::new() };
    let user = Settings::default();
    let layers = Layers::new(state, &user);
    match findings.judge(Grounds::of(layers)).verdict() {
        Verdict::Pass => Expect::Pass,
        Verdict::Read => Expect::Read,
        Verdict::Allowed => Expect::Allowed,
        Verdict::Ask => Expect::Ask,
        Verdict::Deny => Expect::Deny,
    }
}
