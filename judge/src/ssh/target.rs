//! A destination as it is written.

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
