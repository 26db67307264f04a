//! Where the ssh configuration sends a host, and through what.

use policy_schema::Host;
use shell::{
    Arg, program_name,
    programs::{self, SshProgram},
};

use super::{
    Login,
    target::{Target, is_host_name},
};

const MAX_WORDS: usize = 64;

/// What `ssh -G` prints of the way to a server.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Route {
    /// The real name.
    pub name: String,
    pub user: Option<String>,
    pub port: Option<u16>,
    pub proxy_jump: Option<String>,
    pub proxy_command: Option<String>,
}

/// The machines that a connection passes.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Hops {
    /// Those of `ProxyJump`, which it only passes. Each may have a route of its own.
    pub jumps: Vec<Host>,
    /// Those that the ssh in a proxy command names, which may be the real destination.
    pub hosts: Vec<Host>,
    /// Other words of a proxy command that may be hosts, as in `nc vault1 22`.
    pub words: Vec<String>,
}

impl Route {
    /// The route without any configuration.
    pub fn direct(host: &Host) -> Self {
        let user = host.user().map(Into::into);
        Self { name: host.name().into(), user, port: host.port(), ..Self::default() }
    }

    /// Reads the output of `ssh -G`. `None` when it names no host.
    pub fn parse(printed: &str) -> Option<Self> {
        let value = |key: &str| {
            let mut lines = printed.lines();
            let value = lines.find_map(|line| line.strip_prefix(key)?.strip_prefix(' '))?;
            Some(value.trim().to_owned())
        };
        Some(Self {
            name: value("hostname")?,
            user: value("user"),
            port: value("port").and_then(|port| port.parse().ok()),
            proxy_jump: value("proxyjump").filter(|it| it != "none"),
            proxy_command: value("proxycommand").filter(|it| it != "none"),
        })
    }

    /// `written` is the name that the call gave, for which `%n` stands.
    pub(crate) fn hops(&self, written: &str) -> Hops {
        let filled = |text: &String| {
            let port = self.port.unwrap_or(22).to_string();
            let text = text.replace("%h", &self.name).replace("%n", written).replace("%p", &port);
            text.replace("%r", self.user.as_deref().unwrap_or("user"))
        };
        let mut hops = Hops::default();
        for hop in self.proxy_jump.as_ref().map(filled).unwrap_or_default().split(',') {
            let Target { user, name, port } =
                Target::url(hop, &["ssh"]).unwrap_or_else(|| Target::with_port(hop));
            hops.jumps.extend(Host::new(user, name, port.and_then(|it| it.parse().ok())).ok());
        }
        if let Some(command) = self.proxy_command.as_ref().map(filled) {
            hops.add_command(&command);
        }
        hops
    }
}

impl Hops {
    /// The command may be quoted inside another, so it is only split into words.
    fn add_command(&mut self, command: &str) {
        let words = command.split(|c: char| c.is_whitespace() || "'\";|&()".contains(c));
        let words: Vec<_> =
            words.filter(|word| !word.is_empty()).take(MAX_WORDS).map(Arg::literal).collect();
        for (at, word) in words.iter().enumerate() {
            if programs::find(&program_name(&word.text)).ssh_program() == Some(SshProgram::Ssh) {
                self.hosts.extend(Login::of(words.get(at + 1..).unwrap_or_default()).all_hosts());
            } else if at > 0 {
                // Also the parts of `TCP:vault1:22` and `--proxy=user@vault1`.
                let parts = word.text.split([':', '=', '@', ',', '/']);
                let names = parts.chain([Target::with_port(&word.text).name]);
                self.words.extend(names.filter(|name| is_host_name(name)).map(str::to_owned));
            }
        }
    }
}
