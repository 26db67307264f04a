//! Whether a granted name is one that the user has anything to do with.

use judge::text::join;
use policy_schema::{Host, Layers, closest};

use super::Hook;
use crate::{printable, sys::ssh_files};

/// A warning for each name that is most likely mistyped.
pub(super) fn warnings(hook: &Hook<'_>, names: &[Host], layers: Layers<'_>) -> Vec<String> {
    let home = &hook.run.dirs.home;
    let mut known = ssh_files::host_names(home);
    known.extend(hook.called().hosts().iter().map(|host| host.name().to_owned()));
    known.extend(layers.every_group().map(|(group, _)| group.to_owned()));
    // `Host *` holds settings for all, and names nothing.
    known.retain(|name| name != "*" && !name.starts_with('!'));

    let is_known = |host: &Host| {
        let name = host.name().to_lowercase();
        known.iter().any(|it| fast_glob::glob_match(it.to_lowercase(), &name))
            || ssh_files::is_known_host(home, host)
    };
    let warning = |host: &Host| {
        let plain = known.iter().filter(|name| !name.contains(['*', '?'])).map(String::as_str);
        let nearest = closest(host.name(), plain).map(|name| format!("Did you mean {name}?"));
        let unknown = format!(
            "{host} is not in your ssh configuration, your known hosts or this session's calls."
        );
        printable(&join([unknown].into_iter().chain(nearest), " "))
    };
    names.iter().filter(|name| !is_known(name)).map(warning).collect()
}
