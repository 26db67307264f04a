//! Files as the first release wrote them. Every later one must open them whole.

use jiff::Timestamp;
use judge::consent::{Code, Session};
use serde_json::{Value, json};
use sys::testing::Home;

use super::*;
use crate::ledger::sessions;

#[test]
fn stored_settings_open() {
    let home = Home::new();
    home.settings(include_str!("../../../tests/formats/settings-1.toml"));
    let expected = json!({
        "ssh_consent": true, "ssh_autonomous_hosts": ["lab"], "ssh_host_groups": {"lab": ["ops1", "ops2"]},
        "ssh_grant_hours": 4, "ssh_read_profiles": ["status"], "ssh_read_commands": ["appctl status"],
        "ssh_protected_hosts": ["prod-*"], "ssh_denied_hosts": ["vault1"],
    });
    let loaded = settings::load(&home.dirs.user);
    assert_eq!(
        (loaded.settings, loaded.problem),
        (serde_json::from_value(expected).unwrap(), None)
    );
}

/// A sample as the session `s`, and what its file holds of it.
fn session_from(stored: &str) -> (Session, Value) {
    let home = Home::new();
    home.write(
        ".config/maisecrets/sessions/MGjKo0hZ8CfMHof9OCPM_ornTXR2t1njDsy9tOS1uQM.json",
        stored,
    );
    (sessions::load(&home.dirs.user, "s"), stored.parse::<Value>().unwrap()["session"].take())
}

#[test]
fn stored_grants_and_codes_open() {
    let (mut session, stored) = session_from(include_str!("../../../tests/formats/session-1.json"));
    assert_eq!(json!(session), stored);
    assert_eq!(json!(session.redeem(&Code::parse("389734").unwrap())), stored["requests"][0]);
}

#[test]
fn a_stored_approval_opens() {
    let (session, stored) =
        session_from(include_str!("../../../tests/formats/session-1-approval.json"));
    assert_eq!(json!(session), stored);
}

#[test]
fn a_stored_value_opens_whole() {
    let (home, stored) = (Home::new(), include_str!("../../../tests/formats/value-1.json"));
    home.write(".config/maisecrets/values/EMAIL_31.json", stored);
    let values = crate::values::store::load(&home.dirs.user, Timestamp::UNIX_EPOCH);
    assert_eq!(json!(values), json!([stored.parse::<Value>().unwrap()]));
}
