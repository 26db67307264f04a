//! The last that was heard of each machine.

use std::collections::HashMap;

use jiff::Timestamp;
use judge::text::printable;
use records::{Event, Record};

use super::summary::{Machine, Options, Top};

const DAY_SECONDS: i64 = 24 * 60 * 60;

#[derive(Default)]
pub(super) struct Fleet {
    machines: HashMap<Box<str>, Heard>,
    /// Few differ, so each machine holds a number.
    setups: HashMap<Setup, usize>,
}

struct Heard {
    time: Timestamp,
    setup: usize,
    check: Option<Box<Check>>,
}

/// What a machine runs.
#[derive(PartialEq, Eq, Hash)]
struct Setup {
    version: String,
    state: String,
    /// The organization and the policy's name, within which serials compare.
    line: (Option<String>, Option<String>),
    serial: Option<u64>,
}

/// The newest `machine.checked`.
struct Check {
    time: Timestamp,
    /// Why the machine is not protected.
    fault: Option<String>,
}

impl Fleet {
    pub(super) fn add(&mut self, record: &Record) {
        let setup = Setup {
            version: record.version.clone(),
            state: record.policy_state.clone(),
            line: (record.organization.clone(), record.policy_name.clone()),
            serial: record.policy_serial,
        };
        let next = self.setups.len();
        let (time, setup) = (record.time, *self.setups.entry(setup).or_insert(next));
        let heard = self.machines.entry(record.machine.as_str().into());
        let heard = heard.or_insert(Heard { time, setup, check: None });
        if time >= heard.time {
            (heard.time, heard.setup) = (time, setup);
        }
        if record.event == Event::MachineChecked
            && heard.check.as_ref().is_none_or(|check| time >= check.time)
        {
            let failed = record.attributes.get("protected").is_some_and(|is| *is == false);
            let reason = || record.reason.clone().unwrap_or_else(|| "run doctor there".into());
            heard.check = Some(Box::new(Check { time, fault: failed.then(reason) }));
        }
    }

    pub(super) fn len(&self) -> usize {
        self.machines.len()
    }

    /// Those that were heard of last come first, as they are in use.
    pub(super) fn in_trouble(&self, newest: Timestamp, options: Options) -> Top<Machine> {
        let setups: HashMap<_, _> = self.setups.iter().map(|(setup, n)| (*n, setup)).collect();
        let mut serials = HashMap::new();
        // A broken machine's serial may be one that nobody signed.
        for setup in self.setups.keys().filter(|setup| setup.state != "broken") {
            let serial: &mut Option<u64> = serials.entry(&setup.line).or_default();
            *serial = setup.serial.max(*serial);
        }
        let problems = |heard: &Heard, setup: &Setup| {
            let mut problems = Vec::new();
            match setup.state.as_str() {
                "valid" => {}
                "unmanaged" => problems.push("no policy".into()),
                state => problems.push(format!("{state} policy")),
            }
            if let (Some(own), Some(&Some(best))) = (setup.serial, serials.get(&setup.line))
                && own < best
            {
                problems.push(format!("old policy: serial {own}, others have {best}"));
            }
            let fault = heard.check.as_ref().and_then(|check| check.fault.as_ref());
            problems.extend(fault.map(|fault| format!("not protected: {fault}")));
            let days = heard.time.duration_until(newest).as_secs() / DAY_SECONDS;
            if days >= options.silent_days.max(1).into() {
                problems.push(format!("silent for {days} day{}", if days == 1 { "" } else { "s" }));
            }
            problems
        };
        let mut machines: Vec<_> = (self.machines.iter())
            .filter_map(|(name, heard)| Some((name, heard, *setups.get(&heard.setup)?)))
            .filter(|(_, heard, setup)| !problems(heard, setup).is_empty())
            .collect();
        machines.sort_unstable_by(|a, b| b.1.time.cmp(&a.1.time).then_with(|| a.0.cmp(b.0)));
        Top::of(machines.into_iter(), options.top, |(name, heard, setup)| Machine {
            name: printable(name),
            last_seen: heard.time,
            version: printable(&setup.version),
            problems: problems(heard, setup).iter().map(|problem| printable(problem)).collect(),
        })
    }
}
