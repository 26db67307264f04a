//! Git hosts: a push to one stores code, and a push to any other host is how people deploy.

use policy_schema::{Host, Layers};

use crate::ssh::{Exception, FORGES, Route};

const FORGE_ACCOUNTS: &[&str] =
    &["git", "gitea", "gitlab", "gitolite", "gitolite3", "forgejo", "gogs", "hg"];
const GERRIT_PORT: u16 = 29418;

/// Where git connects.
pub(super) struct Destination {
    /// The host as written, unless options lead elsewhere.
    pub written: Option<Host>,
    pub route: Route,
}

impl Destination {
    pub(super) fn is_git_host(&self, layers: Layers<'_>) -> bool {
        let Route { name, user, port, .. } = &self.route;
        let name = name.trim_end_matches('.').to_ascii_lowercase();
        // Anyone can have a name further below amazonaws.com.
        let is_forge = |forge: &&str| {
            forge.split('.').count() == name.split('.').count()
                && fast_glob::glob_match(forge, &name)
        };
        FORGES.iter().any(is_forge)
            || user.as_deref().is_some_and(|user| FORGE_ACCOUNTS.contains(&user))
            || *port == Some(GERRIT_PORT)
            || self.exception(layers).is_some()
    }

    /// Its names, if `ssh_git_hosts` lists one of them.
    pub(super) fn exception(&self, layers: Layers<'_>) -> Option<Exception> {
        let Route { name, user, port, .. } = &self.route;
        let real = Host::new(user.as_deref(), name, *port).ok();
        let hosts: Vec<_> = self.written.iter().chain(&real).collect();
        // The user decides where an alias leads, so a policy's list lifts nothing through one.
        let by_alias = self.written.as_ref().and_then(|host| layers.git_host(host));
        let by_name = real.as_ref().and_then(|host| layers.git_host(host));
        let names = match by_name {
            Some(_) => hosts.iter().map(|host| host.name().to_owned()).collect(),
            None => self.written.iter().map(|host| host.name().to_owned()).collect(),
        };
        Some(Exception { names, layer: by_name.or(by_alias)? })
    }
}
