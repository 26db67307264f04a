//! Changing a policy's groups, and leaving the rest of its text alone.

use std::{collections::BTreeSet, mem};

use anyhow::{Context, Result};
use policy_schema::{GroupName, Host, Key, Policy};
use toml_edit::{Array, DocumentMut, Item, RawString, Table, Value};

use super::source::Groups;

const BYTE_ORDER_MARK: char = '\u{feff}';
/// A list that grows past this many characters gets a line for each host.
const ONE_LINE: usize = 70;

/// What happens to one group.
#[derive(Debug)]
pub(super) struct Change {
    /// `enforced` or `defaults`.
    table: &'static str,
    pub group: GroupName,
    pub added: BTreeSet<Host>,
    pub removed: BTreeSet<Host>,
}

/// A group is changed where it stands, and a new one is enforced. Its patterns stay, because no
/// source has any.
pub(super) fn plan(policy: &Policy, groups: &Groups) -> Vec<Change> {
    let tables = [("enforced", &policy.enforced), ("defaults", &policy.defaults)];
    let mut changes = Vec::new();
    for (group, wanted) in groups {
        let (table, present) = tables
            .iter()
            .find_map(|(table, it)| Some((*table, it.ssh_host_groups.get(group)?.as_slice())))
            .unwrap_or(("enforced", &[]));
        let present: BTreeSet<_> = present.iter().filter(|it| !it.is_pattern()).cloned().collect();
        if present != *wanted {
            let (added, removed) = (wanted - &present, &present - wanted);
            changes.push(Change { table, group: group.clone(), added, removed });
        }
    }
    changes
}

/// A warning for each imported group that a section defines again.
pub(super) fn shadowed(policy: &Policy, groups: &Groups) -> Vec<String> {
    let mut warnings = Vec::new();
    for (section, number) in policy.sections.iter().zip(1..) {
        let own = [&section.enforced, &section.defaults].map(|it| it.ssh_host_groups.keys());
        for name in own.into_iter().flatten().filter(|name| groups.contains_key(*name)) {
            warnings
                .push(format!("section {number} has its own group {name}, which stays as it is"));
        }
    }
    warnings
}

pub(super) fn apply(text: &str, changes: &[Change]) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    for change in changes {
        let list = list_of(&mut document, change);
        let list = list.with_context(|| format!("cannot edit the group {}", change.group))?;
        // What stands before the closing bracket then has one place.
        if let Some(last) = list.iter_mut().last() {
            let space = text_of(last.decor().suffix());
            last.decor_mut().set_suffix("");
            list.set_trailing(space + &text_of(Some(list.trailing())));
        }
        remove(list, &change.removed);
        add(list, &change.added);
    }
    // toml_edit drops the mark and carriage returns.
    let mut edited = document.to_string();
    if text.split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n")) {
        edited = edited.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    if text.starts_with(BYTE_ORDER_MARK) {
        edited.insert(0, BYTE_ORDER_MARK);
    }
    Ok(edited)
}

/// The group's list, which is made if it is missing.
fn list_of<'a>(document: &'a mut DocumentMut, change: &Change) -> Option<&'a mut Array> {
    let mut without_header = Table::new();
    without_header.set_implicit(true);
    let settings = document.entry(change.table).or_insert(without_header.into());
    let empty = match settings.is_inline_table() {
        true => toml_edit::value(toml_edit::InlineTable::new()),
        false => toml_edit::table(),
    };
    let groups = settings.as_table_like_mut()?.entry(Key::HostGroups.as_str()).or_insert(empty);
    // A policy's names count without the spaces around them.
    let name = change.group.as_str();
    let written = groups.as_table_like()?.iter().find(|(key, _)| key.trim() == name);
    let key = written.map(|(key, _)| key.to_owned());
    if key.is_none() {
        close_up(groups);
    }
    let entry = groups.as_table_like_mut()?.entry(key.as_deref().unwrap_or(name));
    entry.or_insert(toml_edit::value(Array::new())).as_array_mut()
}

/// Keeps the space before an inline table's brace from ending up before a comma.
fn close_up(groups: &mut Item) {
    let last = groups.as_inline_table_mut().and_then(|table| table.iter_mut().last());
    if let Some((_, last)) = last.filter(|(_, it)| text_of(it.decor().suffix()) == " ") {
        last.decor_mut().set_suffix("");
    }
}

/// The comments around a removed host go to whatever follows it.
fn remove(list: &mut Array, hosts: &BTreeSet<Host>) {
    let names: BTreeSet<_> = hosts.iter().map(Host::as_str).collect();
    let is_removed = |item: &Value| item.as_str().is_some_and(|it| names.contains(it.trim()));
    let mut left_over: Option<String> = None;
    for item in list.iter_mut() {
        let mut before = text_of(item.decor().prefix());
        if let Some(earlier) = left_over.take() {
            before = earlier + before.trim_start();
        }
        if is_removed(item) {
            left_over = Some(before + text_of(item.decor().suffix()).trim_start());
        } else {
            item.decor_mut().set_prefix(before);
        }
    }
    if let Some(earlier) = left_over {
        let end = earlier + text_of(Some(list.trailing())).trim_start();
        if end.contains('#') {
            list.set_trailing(end.trim_end_matches([' ', '\t']));
        }
    }
    list.retain(|item| !is_removed(item));
}

/// New hosts go to the end, laid out like those before them.
fn add(list: &mut Array, hosts: &BTreeSet<Host>) {
    if hosts.is_empty() {
        return;
    }
    let mut end = text_of(Some(list.trailing()));
    let last_indent = list.iter().filter_map(|it| indent(&text_of(it.decor().prefix()))).last();
    if !list.to_string().contains('\n') {
        list.extend(hosts.iter().map(Host::as_str));
        list.fmt();
        if list.to_string().trim().len() > ONE_LINE {
            list.iter_mut().for_each(|item| item.decor_mut().set_prefix("\n  "));
            list.set_trailing("\n");
            list.set_trailing_comma(true);
        }
        return;
    }
    let new_line = last_indent.unwrap_or("\n  ".into());
    list.set_trailing(indent(&end).unwrap_or_default());
    for host in hosts {
        // A comment after the last host stays on that host's line.
        let before = mem::take(&mut end).trim_end().to_owned() + &new_line;
        list.push_formatted(Value::from(host.as_str()).decorated(before, ""));
    }
}

/// The last line break in the space between two hosts, with the indent after it.
fn indent(space: &str) -> Option<String> {
    space.rsplit_once('\n').map(|(_, indent)| format!("\n{indent}"))
}

fn text_of(raw: Option<&RawString>) -> String {
    raw.and_then(RawString::as_str).unwrap_or_default().into()
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    const HEAD: &str = "format = 1\norganization = 'example'\nserial = 1\n";

    fn groups(name: &str, hosts: &[&str]) -> Groups {
        let hosts = hosts.iter().map(|host| host.parse().unwrap()).collect();
        [(name.to_owned().try_into().unwrap(), hosts)].into()
    }

    fn imported(text: &str, groups: &Groups) -> String {
        apply(text, &plan(&Policy::parse(text.as_bytes()).unwrap(), groups)).unwrap()
    }

    #[test]
    fn each_way_to_write_groups_keeps_its_layout() {
        for (before, after) in [
            ("", "\n[enforced.ssh_host_groups]\nlab = [\"a\", \"c\"]\n"),
            (
                "[defaults]\nssh_host_groups.lab = ['a', 'b', 'lab-*'] # ours\n",
                "[defaults]\nssh_host_groups.lab = ['a', 'lab-*', \"c\"] # ours\n",
            ),
            (
                "[enforced]\nssh_host_groups = { db = ['d'] }\n",
                "[enforced]\nssh_host_groups = { db = ['d'], lab = [\"a\", \"c\"] }\n",
            ),
            (
                "[enforced.ssh_host_groups]\nlab = [\n    'b', # old\n    'a', # first\n]\n",
                "[enforced.ssh_host_groups]\nlab = [\n    # old\n    'a', # first\n    \"c\",\n]\n",
            ),
        ] {
            let saved_on_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
            let (before, after) = (format!("{HEAD}{before}"), format!("{HEAD}{after}"));
            let lab = groups("lab", &["a", "c"]);
            assert_eq!(imported(&before, &lab), after);
            assert_eq!(imported(&saved_on_windows(&before), &lab), saved_on_windows(&after));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn only_the_members_change_and_no_comment_is_lost(
            list in "\\[( |\n| # x\n ){0,2}('[a-d]'( | # x\n)?,( |\n  | # x\n){0,2}){0,4}('e'( |\n| # x\n)?)?\\]",
            wanted in prop::collection::vec("[a-f]{1}|[a-f]{40}", 0..4),
            form in prop::sample::select(&[
                "[enforced.ssh_host_groups]\nlab = LIST # x\n",
                "enforced.ssh_host_groups.lab = LIST\n",
                "enforced = { ssh_host_groups.' lab' = LIST }\n",
                "enforced = { ssh_host_groups = { db = LIST } }\n",
                "enforced = { ssh_denied_hosts = LIST }\n",
                "enforced.ssh_denied_hosts = LIST\n[[sections]]\nenforced.ssh_consent = true\n",
            ][..]),
        ) {
            let before = format!("{HEAD}{}", form.replace("LIST", &list));
            let lab = groups("lab", &wanted.iter().map(String::as_str).collect::<Vec<_>>());
            let after = imported(&before, &lab);
            prop_assert_eq!(after.matches("# x").count(), before.matches("# x").count());
            let [mut old, mut new] = [before, after].map(|it| Policy::parse(it.as_bytes()).unwrap());
            prop_assert!(plan(&new, &lab).is_empty());
            old.enforced.ssh_host_groups.remove("lab");
            new.enforced.ssh_host_groups.remove("lab");
            prop_assert_eq!(old, new);
        }
    }
}
