//! The last that was heard of each machine.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use jiff::Timestamp;
use judge::text::{join, printable};
use records::{Event, Record};
use serde_json::Value;

use super::{
    summary::{Agent, Gap, Machine, Options, Top},
    tables::counted,
};

const DAY_SECONDS: i64 = 24 * 60 * 60;

#[derive(Default)]
pub(super) struct Fleet {
    machines: HashMap<Box<str>, Heard>,
    /// Few differ, so each machine holds a number.
    setups: HashMap<Setup, usize>,
}

#[derive(Default)]
struct Heard {
    /// The time of its newest record, and that record's number.
    last: Option<(Timestamp, Option<u64>)>,
    setup: usize,
    check: Option<Box<Check>>,
    /// For each user, the time of the newest session and whether it lacked the gate.
    sessions: BTreeMap<Box<str>, (Timestamp, bool)>,
    /// One of its records fits `--host` and `--user`. `--since` must not hide a silent machine.
    is_concerned: bool,
    /// One of its records fits the whole filter.
    is_selected: bool,
}

/// What a machine runs.
#[derive(PartialEq, Eq, Hash)]
struct Setup {
    version: String,
    state: String,
    /// The organization and the policy's name, within which serials compare.
    line: (Option<String>, Option<String>),
    serial: Option<u64>,
    observes: bool,
    is_first_release: bool,
}

/// The newest `machine.checked`.
struct Check {
    time: Timestamp,
    problems: Vec<String>,
    lacks_gate: bool,
    /// Those with the hook, with the gate only, and with neither.
    agents: [BTreeSet<String>; 3],
}

impl Fleet {
    pub(super) fn add(&mut self, record: &Record, is_concerned: bool, is_selected: bool) {
        let setup = Setup {
            version: record.version.clone(),
            state: record.policy_state.clone(),
            line: (record.organization.clone(), record.policy_name.clone()),
            serial: record.policy_serial,
            observes: record.policy_mode.as_deref() == Some("observe"),
            is_first_release: record.spool.is_none(),
        };
        let next = self.setups.len();
        let (time, setup) = (record.time, *self.setups.entry(setup).or_insert(next));
        let heard = self.machines.entry(record.machine.as_str().into()).or_default();
        heard.is_concerned |= is_concerned;
        heard.is_selected |= is_selected;
        if Some((time, record.sequence)) >= heard.last {
            (heard.last, heard.setup) = (Some((time, record.sequence)), setup);
        }
        let lacks_gate = flag(record, "has_gate") == Some(false);
        if record.event == Event::SessionStarted {
            let newest = heard.sessions.entry(record.user.as_str().into());
            let newest = newest.or_insert((time, lacks_gate));
            *newest = (time, lacks_gate).max(*newest);
        }
        if record.event == Event::MachineChecked
            && heard.check.as_ref().is_none_or(|check| time >= check.time)
        {
            let agents = ["agents_with_hook", "agents_gate_only", "agents_unprotected"]
                .map(|name| names(record, name));
            heard.check =
                Some(Box::new(Check { time, problems: found_by(record), lacks_gate, agents }));
        }
    }

    pub(super) fn selected(&self) -> usize {
        self.machines.values().filter(|heard| heard.is_selected).count()
    }

    pub(super) fn agents(&self, top: usize) -> Top<Agent> {
        let mut counts = BTreeMap::<&str, [usize; 3]>::new();
        let concerned = self.machines.values().filter(|heard| heard.is_concerned);
        for check in concerned.filter_map(|heard| heard.check.as_ref()) {
            for name in BTreeSet::from_iter(check.agents.iter().flatten()) {
                for (count, names) in counts.entry(name).or_default().iter_mut().zip(&check.agents)
                {
                    *count += usize::from(names.contains(name));
                }
            }
        }
        Top::of(counts.into_iter(), top, |(name, [hook, gate_only, unprotected])| Agent {
            name: name.into(),
            hook,
            gate_only,
            unprotected,
        })
    }

    pub(super) fn retain_concerned(&self, gaps: &mut Vec<Gap>) {
        let concerned = self.machines.iter().filter(|(_, heard)| heard.is_concerned);
        let names: HashSet<_> = concerned.map(|(name, _)| printable(name)).collect();
        gaps.retain(|gap| names.contains(&gap.machine));
    }

    /// Those that were heard of last come first, as they are in use.
    pub(super) fn in_trouble(
        &self,
        newest: Timestamp,
        gaps: &[Gap],
        options: Options,
    ) -> Top<Machine> {
        let setups: HashMap<_, _> = self.setups.iter().map(|(setup, n)| (*n, setup)).collect();
        let mut serials = HashMap::new();
        // A broken machine's serial may be one that nobody signed.
        for setup in self.setups.keys().filter(|setup| setup.state != "broken") {
            let serial: &mut Option<u64> = serials.entry(&setup.line).or_default();
            *serial = setup.serial.max(*serial);
        }
        let mut missing = HashMap::<&str, u64>::new();
        for gap in gaps {
            let sum = missing.entry(&gap.machine).or_default();
            *sum = sum.saturating_add(gap.missing);
        }

        let mut machines = Vec::new();
        for (name, heard) in self.machines.iter().filter(|(_, heard)| heard.is_concerned) {
            let (Some((last_seen, _)), Some(setup)) = (heard.last, setups.get(&heard.setup)) else {
                continue;
            };
            let name = printable(name);
            let mut problems = setup.problems(serials.get(&setup.line).copied().flatten());
            problems.extend(heard.check.iter().flat_map(|check| check.problems.clone()));
            problems.extend(heard.gate_problem(setup));
            if let Some(&count) = missing.get(name.as_str()) {
                problems.push(format!("gaps: {} missing", counted(count, "record")));
            }
            let days = last_seen.duration_until(newest).as_secs() / DAY_SECONDS;
            if days >= options.silent_days.max(1).into() {
                problems.push(format!("silent for {}", counted(days.unsigned_abs(), "day")));
            }
            if !problems.is_empty() {
                let problems = problems.iter().map(|problem| printable(problem)).collect();
                let version = printable(&setup.version);
                machines.push(Machine { name, last_seen, version, problems });
            }
        }
        machines.sort_unstable_by(|a, b| (b.last_seen, &a.name).cmp(&(a.last_seen, &b.name)));
        Top::of(machines.into_iter(), options.top, |machine| machine)
    }
}

impl Setup {
    fn problems(&self, best_serial: Option<u64>) -> Vec<String> {
        let mut problems = Vec::new();
        match self.state.as_str() {
            "valid" => {}
            "unmanaged" => problems.push("no policy".into()),
            state => problems.push(format!("{state} policy")),
        }
        if let (Some(own), Some(best)) = (self.serial, best_serial)
            && own < best
        {
            problems.push(format!("old policy: serial {own}, others have {best}"));
        }
        if self.observes {
            problems.push("only observes".into());
        }
        problems
    }
}

impl Heard {
    fn gate_problem(&self, setup: &Setup) -> Option<String> {
        if setup.is_first_release {
            return Some("no gate: its release has none".into());
        }
        if self.check.as_ref().is_some_and(|check| check.lacks_gate) {
            return Some("no gate".into());
        }
        let lacking = self.sessions.iter().filter(|(_, (_, lacks_gate))| *lacks_gate);
        let users = join(lacking.map(|(user, _)| user), ", ");
        (!users.is_empty()).then(|| format!("no gate in the last session of {users}"))
    }
}

/// The problems that a `machine.checked` tells of, but for the gate.
fn found_by(check: &Record) -> Vec<String> {
    let text = |name| check.attributes.get(name).and_then(Value::as_str);
    let mut problems = Vec::new();
    if flag(check, "removed") == Some(true) {
        problems.push("removed".into());
    } else if flag(check, "protected") == Some(false) {
        let reason = check.reason.as_deref().unwrap_or("run doctor there");
        problems.push(format!("not protected: {reason}"));
    }
    if let Some(since) = text("update_failing_since") {
        let day = since.split('T').next().unwrap_or(since);
        let cause = text("update_error").map(|cause| format!(": {cause}")).unwrap_or_default();
        problems.push(format!("updates fail since {day}{cause}"));
    }
    problems
}

fn flag(record: &Record, name: &str) -> Option<bool> {
    record.attributes.get(name)?.as_bool()
}

fn names(record: &Record, attribute: &str) -> BTreeSet<String> {
    let items = record.attributes.get(attribute).and_then(Value::as_array).into_iter().flatten();
    items.filter_map(Value::as_str).map(printable).collect()
}
