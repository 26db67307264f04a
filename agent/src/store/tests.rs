//! Files as the first release wrote them. Every later one must open them whole.

use serde_json::{Value, json};

use super::*;
use crate::sys::testing::Home;
use judge::consent::Code;

#[test]
fn stored_settings_open() {
    let home = Home::new();
    home.settings(include_str!("../../../tests/formats/settings-1.toml"));
    let expected = json!({
        "ssh_consent": true, "ssh_autonomous_hosts": ["lab"], "ssh_host_groups": {"lab": ["ops1", "ops2"]},
        "ssh_grant_hours": 4, "ssh_read_profiles": ["status"], "ssh_read_commands": ["appctl status"],
        "ssh_protected_hosts": ["prod-*"], "ssh_denied_hosts": ["vault1"],
    });
    assert_eq!(json!(settings::load(&home.dirs.user).settings), expected);
}

#[test]
fn stored_grants_and_codes_open() {
    let (home, stored) = (Home::new(), include_str!("../../../tests/formats/session-1.json"));
    home.write(
        ".config/maisecrets/sessions/MGjKo0hZ8CfMHof9OCPM_ornTXR2t1njDsy9tOS1uQM.json",
        stored,
    );
    let mut session = sessions::load(&home.dirs.user, "s");
    assert_eq!(json!(session), serde_json::from_str::<Value>(stored).unwrap()["session"]);
    assert!(session.redeem(&Code::parse("389734").unwrap()).is_some());
}
