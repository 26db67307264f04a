//! Applies a change to the text of `settings.toml`, keeping the user's comments and layout.

use anyhow::{Context, Result, bail};
use policy_schema::{Effective, Form, Host, Key, Layer, Layers, Policy};
use toml_edit::{Array, DocumentMut, Item, RawString, TableLike, Value};

use super::command::{Action, SettingEdit};

/// Refuses a change that the policy would override, or that could not work.
pub(super) fn permit(
    change: &SettingEdit,
    layers: Layers<'_>,
    policy: Option<&Policy>,
) -> Result<()> {
    let SettingEdit { key, group, action } = change;
    let owner = policy_in_words(policy);
    match layers.pinned(*key) {
        _ if key.is_policy_only() => bail!("only a machine policy can set {key}"),
        Some(Layer::Failsafe) => bail!("{key} cannot change until {owner} is valid again"),
        Some(_) => bail!("{key} is enforced by {owner}; ask its administrator"),
        None => {}
    }
    if let (Key::AutonomousHosts, Action::Add(names) | Action::List(names)) = (key, action) {
        ensure_within_limit(names, layers, &owner)?;
    }
    let groups = layers.groups();
    if let Some(name) = group {
        if groups.get(name.as_str()).is_some_and(|group| group.layer.is_policy()) {
            bail!("the group {name} is set by {owner}; ask its administrator");
        }
        if let Action::Add(hosts) | Action::List(hosts) = action
            && let Some(inner) = hosts.iter().find(|host| groups.contains_key(host.as_str()))
        {
            bail!("{inner} is a group, and groups do not nest");
        }
    }
    if let Action::Remove(items) = action
        && let Effective::AddedUp(restrictions) = layers.effective(*key)
    {
        for kept in restrictions {
            if kept.layer.is_policy() && items.contains(&kept.value) {
                bail!("{} is in {key} by {owner}; ask its administrator", kept.value);
            }
        }
    }
    Ok(())
}

/// A pattern is taken, and counts as far as the limit goes.
fn ensure_within_limit(names: &[String], layers: Layers<'_>, owner: &str) -> Result<()> {
    let Some(limit) = layers.autonomous_limit() else { return Ok(()) };
    let names: Vec<Host> = names.iter().filter_map(|name| name.parse().ok()).collect();
    let mut hosts = names.iter().flat_map(|name| layers.members(name));
    match hosts.find(|host| !host.is_pattern() && !layers.is_within_limit(host)) {
        Some(host) => bail!(
            "{host} is outside the ssh_autonomous_limit of {owner}, which is [{}]",
            judge::text::join(limit.value, ", ")
        ),
        None => Ok(()),
    }
}

fn policy_in_words(policy: Option<&Policy>) -> String {
    let Some(policy) = policy else { return "the machine policy".into() };
    let name = policy.name.as_ref().map(|name| format!(" {name}")).unwrap_or_default();
    format!("the machine policy{name} of {} (serial {})", policy.organization, policy.serial)
}

/// The text with the change made.
pub(super) fn apply(change: &SettingEdit, text: &str, layers: Layers<'_>) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    let key = change.key;
    let (table, name): (&mut dyn TableLike, _) = match &change.group {
        Some(group) => {
            let groups = document.entry(key.as_str()).or_insert(toml_edit::table());
            let groups = groups.as_table_like_mut();
            (groups.with_context(|| format!("{key} is not a table"))?, group.as_str())
        }
        None => (document.as_table_mut(), key.as_str()),
    };
    let mut list = match table.get(name).and_then(Item::as_array) {
        Some(own) => own.clone(),
        None => inherited(key, layers),
    };
    let value = match &change.action {
        Action::Switch(on) => Some(Value::from(*on)),
        Action::Hours(hours) => Some(i64::from(*hours).into()),
        Action::List(items) => Some(items.iter().collect()),
        Action::Add(items) => {
            for item in items {
                if position(&list, key, item).is_none() {
                    push(&mut list, item);
                }
            }
            Some(list.into())
        }
        Action::Remove(items) => {
            let before = list.len();
            while let Some(at) = items.iter().find_map(|item| position(&list, key, item)) {
                remove(&mut list, at);
            }
            if list.len() == before {
                return Ok(text.to_owned());
            }
            Some(list.into())
        }
        Action::Default => None,
    };
    set(table, name, value);
    Ok(with_comments_of(text, &document.to_string()))
}

/// The first own item starts from the policy's default list, which it would otherwise drop.
fn inherited(key: Key, layers: Layers<'_>) -> Array {
    match layers.effective(key) {
        Effective::List(list) => list.value.into_iter().collect(),
        _ => Array::new(),
    }
}

/// Sets or removes a value. One that is replaced leaves its spaces and its comment.
fn set(table: &mut dyn TableLike, name: &str, value: Option<Value>) {
    match (value, table.get_mut(name).and_then(Item::as_value_mut)) {
        (Some(mut value), Some(old)) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        (Some(value), None) => drop(table.insert(name, value.into())),
        (None, _) => drop(table.remove(name)),
    }
}

/// Where a list holds an item, in any spelling.
fn position(list: &Array, key: Key, item: &str) -> Option<usize> {
    let (Form::List(form) | Form::Groups(form)) = key.form() else { return None };
    let is_item = |text: &str| form.stored(text.into()).as_deref() == Ok(item);
    list.iter().position(|value| value.as_str().is_some_and(is_item))
}

fn prefix(value: &Value) -> &str {
    value.decor().prefix().and_then(RawString::as_str).unwrap_or_default()
}

/// In a list with one item a line, the new one gets a line too.
fn push(list: &mut Array, item: &str) {
    let indent =
        list.iter().last().and_then(|last| Some(prefix(last).rsplit_once('\n')?.1.to_owned()));
    let Some(indent) = indent else { return list.push(item) };
    let comment = list.trailing().as_str().unwrap_or_default().trim_end().to_owned();
    if let Some(last) = list.iter_mut().last() {
        last.decor_mut().set_suffix("");
    }
    list.push_formatted(Value::from(item).decorated(format!("{comment}\n{indent}"), ""));
    list.set_trailing("\n");
    list.set_trailing_comma(true);
}

/// What stands before an item ends the line of the item above, so it stays.
fn remove(list: &mut Array, at: usize) {
    let before = prefix(&list.remove(at)).to_owned();
    match list.get_mut(at) {
        Some(next) => next.decor_mut().set_prefix(before),
        None if before.contains('\n') => list.set_trailing(before.trim_end_matches([' ', '\t'])),
        None => {}
    }
}

/// Puts back the comments that went with a removed key or item, where the texts first differ.
/// No valid setting holds a `#`, so each one starts a comment.
fn with_comments_of(old: &str, new: &str) -> String {
    let old = sys::files::decode(old.as_bytes());
    let mut lines: Vec<_> = new.lines().collect();
    let at = old.lines().zip(&lines).take_while(|(old, new)| old == *new).count();
    let comments = old.lines().filter_map(|line| line.get(line.find('#')?..));
    lines.splice(at..at, comments.filter(|comment| !new.contains(comment)));
    let ending = if old.contains("\r\n") { "\r\n" } else { "\n" };
    lines.iter().flat_map(|line| [line, ending]).collect()
}
