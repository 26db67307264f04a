//! Checks a line that holds a placeholder, and plans how its value gets to the server.

use clients::Sandbox;
use policy_schema::{Host, State};
use serde::{Deserialize, Serialize};
use sys::SshConfig;

use super::{Placeholder, shape, store::StoredValue};

/// What the ssh configuration may say about the connection. ssh gets these and reads no file, so
/// no proxy, shared connection or forwarding can come in between.
const KEPT: [&str; 16] = [
    "hostname", "user", "port", "identityfile", "identitiesonly", "identityagent",
    "certificatefile", "hostkeyalias", "userknownhostsfile", "globalknownhostsfile",
    "stricthostkeychecking", "hostkeyalgorithms", "kexalgorithms", "ciphers", "macs",
    "connecttimeout",
];

/// All that the route depends on besides the line.
pub(crate) struct Ground<'a> {
    pub state: &'a State,
    pub values: &'a [StoredValue],
    pub sandbox: &'a dyn Sandbox,
    pub config: &'a SshConfig,
}

/// A checked way for one value. It does not hold the value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Route {
    pub placeholder: Placeholder,
    /// As the line writes it.
    pub host: String,
    /// The arguments of ssh, as the line writes them.
    pub args: Vec<String>,
    pub(super) newline: bool,
    /// The name and port that were found on the allowlist.
    pub(super) real: (String, u16),
    /// The values for `-o` that stand in for the ssh configuration.
    pub(super) settings: Vec<String>,
}

impl Route {
    /// The route, or why there is none.
    pub(crate) fn plan(line: &str, ground: &Ground<'_>) -> Result<Self, String> {
        if !ground.state.allows_values() {
            return Err(ground
                .state
                .problem()
                .unwrap_or_else(|| "the machine policy turns the route for values off".into()));
        }
        let shape::Shape { placeholder, newline, host, args, keys } = shape::of(line)?;
        if !ground.values.iter().any(|stored| stored.placeholder == placeholder) {
            return Err(format!(
                "{placeholder} is unknown or has expired; the user can add it with `maisecrets value add`"
            ));
        }
        ground.sandbox.holds()?;
        let real = destination(ground.config, &host)?;
        ground.sandbox.allows(&real.0, real.1)?;
        let mut settings = Vec::new();
        // The line's own options win over the configuration, except that key files add up.
        for key in KEPT
            .into_iter()
            .filter(|key| *key == "identityfile" || !keys.iter().any(|own| own == key))
        {
            // These two take several files in one value; in the others a space is part of it.
            let quote = if key.ends_with("knownhostsfile") { "" } else { "\"" };
            let values = ground
                .config
                .options(&host, key)?
                .into_iter()
                .filter(|value| value != "none" || key != "connecttimeout");
            settings.extend(values.map(|value| {
                if value.contains(' ') {
                    format!("{key}={quote}{value}{quote}")
                } else {
                    format!("{key}={value}")
                }
            }));
        }
        Ok(Self { placeholder, host: host.to_string(), args, newline, real, settings })
    }

    /// What goes where, for a question.
    pub(crate) fn in_words(&self) -> String {
        let Self { placeholder, host, real: (name, _), .. } = self;
        let real = if host == name { String::new() } else { format!(" ({name})") };
        format!("this sends the stored value {placeholder} to {host}{real}")
    }
}

/// The name and port behind a host, if ssh would go straight there.
pub(super) fn destination(config: &SshConfig, host: &Host) -> Result<(String, u16), String> {
    let option = |name: &str| config.option(host, name);
    for proxy in ["proxycommand", "proxyjump"] {
        if option(proxy)?.is_some_and(|value| value != "none") {
            return Err(format!(
                "the ssh configuration gives {host} a proxy or jump host of its own"
            ));
        }
    }
    let port = option("port")?.and_then(|port| port.parse().ok());
    let real = option("hostname")?.zip(port).ok_or("`ssh -G` printed no host name or port")?;
    Host::new(None, &real.0, None).map_err(|error| error.to_string())?;
    Ok(real)
}
