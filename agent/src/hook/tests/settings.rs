//! A `settings.toml` that is emptied or cut short.

use super::*;
use crate::store::settings::{load, path, update};

const WHOLE: &str = "# für mich\nssh_consent = true\nssh_denied_hosts = ['vault1']";

/// A home whose settings the hook has seen.
fn used(settings: &str) -> Home {
    let home = home(settings);
    question(&home, 0, "ls");
    home
}

#[test]
fn no_loss_of_the_end_loosens_anything() {
    let home = used(WHOLE);
    let starts = (0..WHOLE.len()).map(|length| &WHOLE.as_bytes()[..length]);
    let blanks = [" \r\n\t", "\0\0\0", "\u{feff}", "# für mich\n\0\0"].map(str::as_bytes);
    for bytes in starts.chain(blanks) {
        fs::write(path(&home.dirs.user), bytes).unwrap();
        assert!(question(&home, 0, "ssh web1 reboot").unwrap().contains("cut short"), "{bytes:?}");
        assert!(question(&home, 0, "ssh vault1 uptime").unwrap().contains("vault1 is denied"));
        assert!(update(&home.dirs.user, |_, _| Ok("ssh_grant_hours = 1".into())).is_err());
    }
    home.settings(WHOLE);
    assert_eq!(load(&home.dirs.user).problem, None);
}

#[test]
fn consent_stays_off_for_someone_who_never_turned_it_on() {
    for before in ["", "ssh_consent = false", "ssh_denied_hosts = ['web1']"] {
        let home = used(before);
        home.settings("");
        assert_eq!(question(&home, 0, "ssh web1 reboot"), None, "{before}");
    }
}

#[test]
fn an_edit_by_hand_and_a_deleted_file_are_no_damage() {
    let home = used("ssh_consent = true\nssh_autonomous_hosts = ['web1']\n");
    for (text, asks) in [("ssh_consent = true\n", true), ("# ssh_consent = true\n", false)] {
        home.settings(text);
        assert_eq!(question(&home, 0, "ssh web1 reboot").is_some(), asks);
        assert_eq!(load(&home.dirs.user).problem, None);
    }
    let home = used(WHOLE);
    fs::remove_file(path(&home.dirs.user)).unwrap();
    assert_eq!(question(&home, 0, "ssh web1 reboot"), None);
}

#[test]
fn our_own_changes_are_guarded_and_never_look_like_damage() {
    let home = Home::new();
    let write = |text: &str| update(&home.dirs.user, |_, _| Ok(text.into())).unwrap();
    for text in [WHOLE, "# für mich\nssh_consent = true\n", "\n"] {
        write(text);
        assert_eq!(load(&home.dirs.user).problem, None);
        assert!(!fs::read_to_string(path(&home.dirs.user)).unwrap().trim().is_empty());
    }
    write(WHOLE);
    home.settings("");
    assert_eq!(load(&home.dirs.user).settings.ssh_consent, Some(true));
}
