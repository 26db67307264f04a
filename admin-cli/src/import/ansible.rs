//! The groups in what `ansible-inventory --list` prints.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use policy_schema::{GroupName, closest};
use serde::Deserialize;
use serde_json::Value;

use super::source::{Choice, Found, Login};

/// Ansible makes these itself. They are imported only when asked for.
const IMPLICIT: [&str; 2] = ["all", "ungrouped"];

#[derive(Deserialize)]
#[serde(expecting = "an object of groups")]
struct Inventory {
    #[serde(rename = "_meta")]
    meta: Meta,
    #[serde(flatten)]
    groups: BTreeMap<String, Group>,
}

#[derive(Deserialize)]
struct Meta {
    #[serde(default)]
    hostvars: BTreeMap<String, Variables>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a group with `hosts` or `children`")]
struct Group {
    hosts: Vec<Name>,
    children: Vec<Name>,
    /// Only `--export` leaves a group's variables here.
    vars: Variables,
}

/// Ansible wraps a text that came from a cloud's API, so that nobody takes it for a template.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a host or a group must be named by a string")]
enum Name {
    Plain(String),
    Wrapped { __ansible_unsafe: String },
}

impl Name {
    fn as_str(&self) -> &str {
        let (Self::Plain(text) | Self::Wrapped { __ansible_unsafe: text }) = self;
        text
    }
}

/// No other variable is kept, as many hold secrets.
#[derive(Default, PartialEq, Deserialize)]
struct Variables {
    ansible_host: Option<Value>,
    ansible_user: Option<Value>,
    ansible_port: Option<Value>,
    ansible_ssh_host: Option<Value>,
    ansible_ssh_user: Option<Value>,
    ansible_ssh_port: Option<Value>,
}

impl Variables {
    /// As in Ansible's ssh plugin, the longer name wins.
    fn login(&self) -> Login {
        let text = |long: &Option<Value>, short: &Option<Value>| {
            let value = long.as_ref().or(short.as_ref())?;
            let value = value.get("__ansible_unsafe").unwrap_or(value);
            let text = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().into());
            Some(text).filter(|text| !text.is_empty())
        };
        Login {
            address: text(&self.ansible_ssh_host, &self.ansible_host),
            user: text(&self.ansible_ssh_user, &self.ansible_user),
            port: text(&self.ansible_ssh_port, &self.ansible_port),
        }
    }
}

/// The chosen groups, or without a choice all that a policy can hold.
pub(super) fn groups(json: &str, choices: &[Choice]) -> Result<Found> {
    let inventory: Inventory = serde_json::from_str(json)
        .context("this is not the JSON that `ansible-inventory --list` prints")?;
    ensure!(
        inventory.groups.values().all(|group| group.vars == Variables::default()),
        "a group holds its hosts' address, user or port; run ansible-inventory without --export"
    );
    // ansible-inventory succeeds even when it could read none of its sources.
    ensure!(!inventory.hosts_of("all").is_empty(), "the inventory has no hosts");

    let mut found = Found::default();
    let choices =
        if choices.is_empty() { inventory.every_group(&mut found) } else { choices.into() };
    let known = inventory.group_names();
    for Choice { name, from } in choices {
        let from = from.as_deref().unwrap_or(name.as_str());
        ensure!(known.contains(from), unknown_group(from, &known));
        let mut hosts = Vec::new();
        for host in inventory.hosts_of(from) {
            let login = inventory.meta.hostvars.get(host).map(Variables::login);
            hosts.push(found.entries(host, &login.unwrap_or_default()));
        }
        found.groups.insert(name, hosts);
    }
    ensure!(
        !found.groups.is_empty(),
        "the inventory has no group to import; `--group NAME=all` makes one of all its hosts"
    );
    Ok(found)
}

fn unknown_group(name: &str, known: &BTreeSet<&str>) -> String {
    let hint = closest(name, known.iter().copied()).map(|it| format!("; did you mean {it:?}?"));
    format!("the inventory has no group {name:?}{}", hint.unwrap_or_default())
}

impl Inventory {
    /// An empty group shows only as its parent's child.
    fn group_names(&self) -> BTreeSet<&str> {
        let children = self.groups.values().flat_map(|group| &group.children).map(Name::as_str);
        self.groups.keys().map(String::as_str).chain(children).chain(IMPLICIT).collect()
    }

    fn every_group(&self, found: &mut Found) -> Vec<Choice> {
        let hosts = self.hosts_of("all");
        let mut choices = Vec::new();
        for from in self.group_names().into_iter().filter(|name| !IMPLICIT.contains(name)) {
            let reason = match GroupName::try_from(from.to_owned()) {
                Ok(_) if hosts.contains(from) => "a host has the same name",
                Ok(name) if name.as_str() == from => {
                    choices.push(Choice { name, from: None });
                    continue;
                }
                _ => "a policy cannot hold this name",
            };
            found.warnings.insert(format!(
                "the group {from:?} is left out: {reason}; give it another with --group NAME=FROM"
            ));
        }
        choices
    }

    /// The hosts of a group and of every group below it. A cycle adds nothing.
    fn hosts_of<'a>(&'a self, name: &'a str) -> BTreeSet<&'a str> {
        let (mut hosts, mut seen, mut open) = (BTreeSet::new(), BTreeSet::new(), vec![name]);
        if name == "all" {
            open.extend(self.groups.keys().map(String::as_str));
        }
        while let Some(name) = open.pop() {
            if let Some(group) = self.groups.get(name).filter(|_| seen.insert(name)) {
                hosts.extend(group.hosts.iter().map(Name::as_str));
                open.extend(group.children.iter().map(Name::as_str));
            }
        }
        hosts
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn listed(found: &Found) -> Value {
        json!(found.members(false))
    }

    #[test]
    fn a_cycle_ends_and_wrapped_texts_are_read() {
        let inventory = json!({
            "_meta": {"hostvars": {"a1": {"ansible_host": {"__ansible_unsafe": "2001:db8::1"},
                "ansible_port": "22", "ansible_user": "old", "ansible_ssh_user": "deploy"},
                "b1": {"ansible_user": "", "ansible_port": 2}}},
            "a": {"hosts": [{"__ansible_unsafe": "a1"}], "children": ["b"]},
            "b": {"hosts": ["b1"], "children": ["a", "b"]},
        });
        let all = ["a1", "b1", "b1:2", "deploy@2001:db8::1"];
        assert_eq!(
            listed(&groups(&inventory.to_string(), &[]).unwrap()),
            json!({"a": all, "b": all})
        );
    }

    #[test]
    fn an_address_stays_when_its_user_is_a_template_and_the_usual_port_goes() {
        let inventory = json!({
            "_meta": {"hostvars": {
                "a": {"ansible_host": "192.0.2.1", "ansible_user": "{{ me }}", "ansible_port": 2222},
                "b": {"ansible_host": "192.0.2.2", "ansible_user": "ops", "ansible_port": 22},
                "c": {"ansible_host": "192.0.2.3", "ansible_user": "ops", "ansible_port": "{{ p }}"},
            }},
            "g": {"hosts": ["a", "b", "c"]},
        });
        let found = groups(&inventory.to_string(), &[]).unwrap();
        let all = ["192.0.2.1:2222", "a", "b", "c", "ops@192.0.2.2", "ops@192.0.2.3"];
        assert_eq!(listed(&found), json!({"g": all}));
        assert_eq!(found.warnings.len(), 2, "{:?}", found.warnings);
    }

    #[test]
    fn no_odd_name_becomes_a_pattern_or_goes_unmentioned() {
        let inventory = json!({
            "_meta": {"hostvars": {
                "my box": {"ansible_host": "192.0.2.1"},
                "w1": {"ansible_host": "10.0.0.0/8"},
                "w2": {"ansible_host": "192.0.2.2", "ansible_port": {"__ansible_vault": "x"}},
            }},
            "web": {"hosts": ["web*", "my box", "w1", "w2"]},
            "two words": {"hosts": ["w1"]},
            "w1": {"hosts": ["w1"]},
        });
        let found = groups(&inventory.to_string(), &[]).unwrap();
        assert_eq!(listed(&found), json!({"web": ["192.0.2.1", "192.0.2.2", "w1", "w2"]}));
        assert_eq!(found.warnings.len(), 6, "{:?}", found.warnings);
    }
}
