//! Every public item of the first release, under its path and with its signature. A break fails to
//! compile.

use std::{collections::BTreeMap, fmt::Debug, process::ExitCode};

use maisecrets::{Event, ManagedSettings, Manuals, Record, System, Write};
use policy_schema::{Expect, State};
use serde::{Serialize, de::DeserializeOwned};

/// Names the type of each public field.
macro_rules! fields {
    ($owner:ty { $($field:ident: $type:ty),+ $(,)? }) => {
        $(let _: fn($owner) -> $type = |owner| owner.$field;)+
    };
}

fn plain<T: Clone + Debug + Eq + Send + Sync>() {}
fn stored<T: Clone + Debug + Eq + Send + Sync + Serialize + DeserializeOwned>() {}
fn arguments<T: clap::Args + Debug>() {}

#[test]
fn the_commands_and_the_judge() {
    let _: fn() -> ExitCode = maisecrets::main;
    let _: fn(&Manuals, clap::Command) -> anyhow::Result<ExitCode> = Manuals::write;
    arguments::<Manuals>();
    let judge_line: fn(&str, &State) -> Expect = maisecrets::judge_line;
    assert_eq!(judge_line("ssh web1 reboot", &State::Unmanaged), Expect::Ask);
    let printable: fn(&str) -> String = maisecrets::printable;
    assert_eq!(printable("a\n"), "a\\n");
}

#[test]
fn the_managed_settings() {
    let managed: fn(System, &str) -> anyhow::Result<ManagedSettings> = maisecrets::managed_settings;
    fields!(ManagedSettings {
        claude_code: serde_json::Value,
        claude_code_file: String,
        claude_code_plugin: String,
        codex: String,
        codex_file: String,
    });
    plain::<(ManagedSettings, System)>();
    let [linux, ..] = [System::Linux, System::MacOs, System::Windows];
    let settings = managed(linux, "/usr/bin/maisecrets").unwrap();
    assert_eq!(settings.codex_file, "/etc/codex/requirements.toml");
}

#[test]
fn the_records() {
    stored::<(Event, Record, Write)>();
    fields!(Write {
        hosts: Vec<String>, program: String, text: String, reason: String, unreadable: bool,
    });
    fields!(Record {
        format: u32, id: String, time: jiff::Timestamp, event: Event, machine: String, user: String,
        uid: Option<String>, version: String, organization: Option<String>,
        policy_name: Option<String>, policy_serial: Option<u64>, policy_state: String,
        client: Option<String>, session: Option<String>, attended: Option<bool>, hosts: Vec<String>,
        programs: Vec<String>, command: Option<String>, writes: Vec<Write>, reason: Option<String>,
        allowed_by: Option<String>, question: Option<String>, observed: bool, truncated: bool,
        local: bool, attributes: BTreeMap<String, serde_json::Value>,
    });
    let _: fn() -> Write = Write::default;
    let _: fn(&Record) -> Option<u64> = Record::dropped;
    let _: fn(&[u8]) -> serde_json::Result<Vec<serde_json::Result<Record>>> =
        |request| maisecrets::otlp_records(request).map(Iterator::collect);
    for (event, name) in [
        (Event::WriteAsked, "ssh.write.asked"),
        (Event::WriteAllowed, "ssh.write.allowed"),
        (Event::WriteRan, "ssh.write.ran"),
        (Event::Denied, "ssh.denied"),
        (Event::GrantCreated, "grant.created"),
        (Event::GrantEnded, "grant.ended"),
        (Event::SettingsChanged, "settings.changed"),
        (Event::ValueSent, "value.sent"),
        (Event::ValueRefused, "value.refused"),
        (Event::PolicyProblem, "policy.problem"),
        (Event::SessionStarted, "session.started"),
        (Event::MachineChecked, "machine.checked"),
        (Event::RecordsDropped, "records.dropped"),
        (Event::Other(String::from("later")), "later"),
    ] {
        assert_eq!(event.to_string(), name);
    }
}
