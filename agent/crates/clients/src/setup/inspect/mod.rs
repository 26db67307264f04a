//! Whether a client's configuration really runs our hook. Nothing here writes.

mod usage;

use std::path::{Path, PathBuf};

use serde_json::Value;
use sys::dirs::Dirs;

use super::{
    Places,
    hooks::{self, Hooks, Launch},
};
use crate::{
    Client,
    finding::{Check, Finding, Level},
};

pub use usage::{last_session, version};

/// Major, minor and patch.
pub(crate) type Version = [u32; 3];

/// Something that we rely on, and old versions lack.
pub(crate) struct VersionGap {
    /// The oldest version known to have it.
    pub closed_in: Version,
    /// What an older version does, to follow "it".
    pub effect: &'static str,
}

/// What `doctor` looks at.
pub(crate) struct Checks {
    /// What holds for every user of the machine.
    pub machine: fn(&Places) -> Inspection,
    /// What one user's configuration, and that of the project in `cwd`, add to that.
    pub user: fn(&Places, cwd: Option<&Path>) -> Inspection,
    /// What old versions lack. One that lacks anything is not protected.
    pub gaps: &'static [VersionGap],
    /// The version that we test.
    pub tested: Version,
}

/// What one client's configuration amounts to.
#[derive(Default)]
pub struct Inspection {
    pub findings: Vec<Finding>,
    /// About a step that is left to the user after every install, and so is no failure of it.
    pub pending: Option<Finding>,
    /// What keeps the gate from the client's commands. It counts only while the gate is due.
    pub gate: Option<Finding>,
    /// Whether there is a managed registration, sound or not.
    pub managed: bool,
    /// The client has a setting that lets only managed hooks run, and it is not in force.
    pub lacks_lock: bool,
    /// The user folder that the user-level registration names.
    pub user_dir: Option<PathBuf>,
}

/// What holds for every user of the machine.
pub fn machine(client: Client, places: &Places) -> Inspection {
    (client.0.checks.machine)(places)
}

/// What one user's configuration, and that of the project in `cwd`, add to that.
pub fn user(client: Client, places: &Places, cwd: Option<&Path>) -> Inspection {
    let mut inspection = (client.0.checks.user)(places, cwd);
    inspection.findings.extend(inspection.pending.take());
    inspection
}

/// Whether any client still starts the hook for this user.
pub fn is_registered(places: &Places) -> bool {
    Client::all().any(|client| {
        let own = user(client, places, None);
        own.user_dir.is_some() || own.managed || machine(client, places).managed
    })
}

/// Whether this client starts the hook with this user folder.
pub fn uses_folder(client: Client, dirs: &Dirs) -> bool {
    let places = Places::own(&dirs.home);
    let own = user(client, &places, None);
    let is_default = Dirs::find(Default::default()).is_ok_and(|usual| usual.user == dirs.user);
    own.user_dir.as_ref() == Some(&dirs.user)
        || (is_default && (own.managed || machine(client, &places).managed))
}

/// The faults of the caller's fresh registration, whatever project they work in.
pub fn after_install(client: Client, places: &Places) -> Vec<Finding> {
    let mut findings = machine(client, places).findings;
    findings.extend((client.0.checks.user)(places, None).findings);
    findings.extend(version(client, places, true));
    findings.retain(|finding| finding.level == Level::Fault);
    findings
}

pub fn install_command(client: Client, managed: bool) -> String {
    let (scope, who) = if managed { (" --managed", " as an administrator") } else { ("", "") };
    format!("run `maisecrets install{scope} --client {}`{who}", client.id())
}

/// The fault of a registration from before the gate, or of one that has lost a part since.
pub(crate) fn lacks_gate(client: Client, managed: bool, why: &str) -> Finding {
    let fix = format!("{}, and restart open sessions", install_command(client, managed));
    Check::Gate.fault(format!("the registration lacks the gate: {why}"), fix)
}

pub(crate) fn is(settings: &Value, pointer: &str, flag: bool) -> bool {
    settings.pointer(pointer) == Some(&Value::Bool(flag))
}

/// Our hook in one set of settings.
pub(crate) struct Registered<'a> {
    pub client: Client,
    pub managed: bool,
    pub settings: &'a Value,
    /// Where the settings come from, in words.
    pub source: String,
}

impl Registered<'_> {
    /// Whether it is whole and can start. `None` when there is none.
    pub(crate) fn finding(&self) -> Option<Finding> {
        let (launch, source) = (hooks::launch(self.client, self.settings)?, &self.source);
        let install = install_command(self.client, self.managed);
        let wanted = (self.client.0.setup.hooks)(&launch).unwrap_or_default();
        let binary = &launch.binary;
        Some(if which::which(binary).is_err() {
            let message = format!("{source} starts {binary}, which is missing or cannot run");
            Check::Registered.fault(message, format!("put it back, or {install}"))
        } else if let Some(event) = self.altered_event(&wanted) {
            Check::Registered
                .fault(format!("our {event} hook in {source} is missing or altered"), install)
        } else if let Some((level, problem)) = self.managed.then(|| exposure(binary)).flatten() {
            let fix =
                format!("install the package, or copy the binary to /usr/local/bin and {install}");
            Finding { level, ..Check::Registered.fault(format!("{binary} {problem}"), fix) }
        } else {
            Check::Registered.ok(format!("registered in {source}"))
        })
    }

    fn altered_event<'w>(&self, wanted: &'w Hooks) -> Option<&'w String> {
        let stands = |event: &str, wanted: &Value| {
            hooks::handlers(self.settings, event).any(|(group, handler)| {
                // Each of these can keep a handler from deciding.
                let same = |key| handler.get(key) == wanted.pointer(&format!("/hooks/0/{key}"));
                Launch::of(handler).is_some()
                    && group.get("matcher") == wanted.get("matcher")
                    && ["onFailure", "async", "if"].into_iter().all(same)
            })
        };
        wanted.iter().find(|(event, group)| !stands(event, group)).map(|(event, _)| event)
    }
}

/// What makes a binary unfit to serve every user.
#[cfg(unix)]
fn exposure(binary: &str) -> Option<(Level, &'static str)> {
    use std::os::unix::fs::MetadataExt;

    let binary = Path::new(binary).canonicalize().ok()?;
    let path: Vec<_> = binary.ancestors().filter_map(|path| path.metadata().ok()).collect();
    if path.iter().any(|step| step.mode() & 0o001 == 0) {
        Some((Level::Fault, "is out of reach for some users, whose commands are all blocked"))
    } else if path.iter().any(|step| step.uid() != 0 || step.mode() & 0o1002 == 0o002) {
        Some((Level::Warning, "can be replaced by others than an administrator"))
    } else {
        None
    }
}

#[cfg(not(unix))]
fn exposure(binary: &str) -> Option<(Level, &'static str)> {
    let is_personal = binary.to_lowercase().contains(r":\users\");
    is_personal.then_some((Level::Fault, "lies in one user's profile, out of reach for the others"))
}
