//! The grammar that `maisecrets settings` and `/maisecrets:settings` share.

mod command;
mod direction;
mod edit;
#[cfg(test)]
mod tests;
mod view;
mod warnings;

use anyhow::Result;
use policy_schema::{Key, Layers, Settings};
use sys::dirs::Dirs;

pub(crate) use command::{SettingsCommand, words};
pub(crate) use view::{row, show};

use crate::store::{self, rules::Rules};
use records::{Entry, Event};

/// Carries out a command. Returns what to tell the user, and the record to make of a change.
pub(crate) fn perform(
    command: &SettingsCommand,
    dirs: &Dirs,
    rules: &Rules,
) -> Result<(String, Option<Entry>)> {
    let change = match command {
        SettingsCommand::Edit(change) => change,
        SettingsCommand::Show(key) => {
            let keys = key.as_ref().map_or(&Key::ALL[..], std::slice::from_ref);
            let mut lines = vec![show(keys, rules.in_force())];
            lines.extend(rules.notes());
            return Ok((lines.join("\n"), None));
        }
    };
    let changed = store::settings::update(&dirs.user, |text, before| {
        let layers = Layers::in_force(&rules.state, before);
        edit::permit(change, layers, rules.state.policy())?;
        let text = edit::apply(change, text, layers)?;
        let after = Settings::parse(text.as_bytes())?;
        if after != *before && direction::loosens(change.key, &rules.state, before, &after) {
            crate::person::must_do(&format!("loosening {}", change.key), dirs)?;
        }
        Ok(text)
    })?;
    let Some(settings) = changed else {
        return Ok((
            format!("Nothing to change.\n{}", show(&[change.key], rules.in_force())),
            None,
        ));
    };
    let layers = Layers::in_force(&rules.state, &settings);
    let mut entry = crate::audit::entry(Event::SettingsChanged);
    entry.attributes.insert("key".into(), change.key.as_str().into());
    entry.attributes.insert("value".into(), row(change.key, layers).value.to_string().into());
    let mut lines = vec![show(&[change.key], layers)];
    lines.extend(warnings::of(change));
    Ok((lines.join("\n"), Some(entry)))
}
