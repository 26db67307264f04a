//! A destination as it is written.

use policy_schema::Host;

/// Of the hosts, the jump hosts or the suspects of one call.
pub(super) const MAX_HOSTS: usize = 64;

/// Whether a word is a name or an address, without a user or port.
pub(super) fn is_host_name(word: &str) -> bool {
    Host::new(None, word, None).is_ok()
}

/// The parts of these arguments that could name a host, for a tool whose options we do not know.
pub(super) fn possible_hosts<'a>(words: impl Iterator<Item = &'a str>) -> Vec<String> {
    let parts = words.flat_map(|word| word.split(['=', ',', '/']));
    let names =
        parts.map(|part| if is_host_name(part) { part } else { Target::with_port(part).name });
    names.filter(|name| is_host_name(name)).take(MAX_HOSTS).map(str::to_owned).collect()
}

#[derive(Debug, Default)]
pub(super) struct Target<'a> {
    pub user: Option<&'a str>,
    pub name: &'a str,
    pub port: Option<&'a str>,
}

impl<'a> Target<'a> {
    /// `[user@]name`
    pub(super) fn login(text: &'a str) -> Self {
        let (user, name) =
            text.rsplit_once('@').map_or((None, text), |(user, name)| (Some(user), name));
        Self { user, name, port: None }
    }

    /// `[user@]name[:port]`, where brackets keep an address's colons apart from the port's.
    pub(super) fn with_port(text: &'a str) -> Self {
        let Self { user, name, .. } = Self::login(text);
        let (name, port) = match name.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            Some((name, rest)) => (name, rest.strip_prefix(':')),
            None => name.split_once(':').map_or((name, None), |(name, port)| (name, Some(port))),
        };
        Self { user, name, port: port.filter(|port| !port.is_empty()) }
    }

    /// `scheme://[user@]name[:port][/path]`
    pub(super) fn url(text: &'a str, schemes: &[&str]) -> Option<Self> {
        let (_, rest) = text.split_once("://").filter(|(scheme, _)| schemes.contains(scheme))?;
        Some(Self::with_port(rest.split('/').next().unwrap_or(rest)))
    }

    /// `[user@]name:path` or a URL. As in scp, a colon after a slash is part of a local name.
    pub(super) fn of_path(text: &'a str, schemes: &[&str]) -> Option<Self> {
        if let Some(target) = Self::url(text, schemes) {
            return Some(target);
        }
        let start = text.split('/').next().unwrap_or(text);
        let end = start.find("]:").map(|at| at + 1).or_else(|| start.find(':'))?;
        let is_drive = end == 1 && (cfg!(windows) || text.get(2..3) == Some("\\"));
        (end > 0 && !is_drive).then(|| Self::with_port(start.get(..end).unwrap_or(start)))
    }
}
