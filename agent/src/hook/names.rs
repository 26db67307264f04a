//! Whether the names in a grant are hosts and groups, or words that only stand in their place.

use anyhow::{Result, bail};
use judge::{
    consent::{Wish, is_qualifier, without_qualifiers},
    text::{join, printable},
};
use policy_schema::{Host, Layers, closest};
use sys::ssh_files;

use super::Hook;
use crate::ledger::notes::Notes;

const UNKNOWN: &str = "is not in your ssh configuration, your known hosts or this session's calls.";

/// The hosts and groups that the user has anything to do with.
pub(super) struct Known<'a> {
    hook: &'a Hook<'a>,
    /// In lower case. Some are patterns.
    names: Vec<String>,
}

impl<'a> Known<'a> {
    pub(super) fn load(hook: &'a Hook<'a>, layers: Layers<'_>) -> Self {
        let Notes { called, mut offered, .. } = hook.notes();
        let refusals = hook.session().requests.into_iter().filter(|it| it.refused.is_some());
        offered.extend(refusals.flat_map(|request| request.names));

        let mut names = ssh_files::host_names(&hook.run.dirs.home);
        names.extend(called.iter().chain(&offered).map(|it| it.name().to_owned()));
        names.extend(layers.every_group().map(|(group, _)| group.to_owned()));
        // `Host *` and `Host *.*` hold settings for all, and name nothing.
        names.retain(|name| name.contains(char::is_alphanumeric) && !name.starts_with('!'));
        Self { hook, names: names.iter().map(|name| name.to_lowercase()).collect() }
    }

    fn has(&self, host: &Host) -> bool {
        let name = host.name().to_lowercase();
        // A pattern that happens to fit `read-only` does not make it a host.
        let may_be_matched = !is_qualifier(&name);
        let fits =
            |it: &String| *it == name || (may_be_matched && fast_glob::glob_match(it, &name));
        self.names.iter().any(fits) || ssh_files::is_hashed_host(&self.hook.run.dirs.home, host)
    }

    fn nearest(&self, host: &Host) -> Option<&str> {
        let plain = self.names.iter().filter(|name| !name.contains(['*', '?']));
        closest(host.name(), plain.map(String::as_str))
    }

    /// Refuses a wish in which a word may be meant to narrow the grant. One new name may pass,
    /// as the grant then covers nothing else.
    pub(super) fn ensure_only_names(&self, wish: &Wish) -> Result<()> {
        if let [name] = wish.names.as_slice()
            && (!is_qualifier(name.as_str()) || self.has(name))
        {
            return Ok(());
        }
        let words: Vec<_> = wish.names.iter().map(Host::as_str).collect();
        let first = wish.names.iter().find(|name| !is_qualifier(name.as_str()));
        let is_host = |name: &Host| Some(name) == first || self.has(name);
        if let Some(hint) = without_qualifiers(wish.clone(), &words, is_host) {
            match wish.names.iter().find(|name| is_qualifier(name.as_str()) && self.has(name)) {
                Some(name) => bail!("If {name} is a host, give it a sentence of its own. {hint}"),
                None => bail!("{hint}"),
            }
        }
        let Some(unknown) = wish.names.iter().find(|name| !self.has(name)) else { return Ok(()) };
        let mut meant = wish.clone();
        meant.names = wish.names.iter().take_while(|name| *name != unknown).cloned().collect();
        if meant.names.is_empty() {
            meant.names.push(unknown.clone());
        }
        bail!(
            "{} A new host needs a sentence of its own. A grant cannot name a command: to run just \
             one, have the agent try it and answer the question. To grant it all, send: {meant}",
            self.doubt(unknown)
        )
    }

    fn doubt(&self, host: &Host) -> String {
        let nearest = self.nearest(host).map(|name| format!("Did you mean {name}?"));
        join([format!("{host} {UNKNOWN}")].into_iter().chain(nearest), " ")
    }

    /// A warning for each name that is most likely mistyped.
    pub(super) fn warnings(&self, names: &[Host]) -> Vec<String> {
        let unknown = names.iter().filter(|name| !self.has(name));
        unknown.map(|name| printable(&self.doubt(name))).collect()
    }
}
