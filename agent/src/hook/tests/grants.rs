//! Offers, and the grants that follow them.

use super::*;

fn typed(home: &Home, text: &str) -> Value {
    prompt(home, text, json!({"origin": {"kind": "human"}}))
}

fn offer(question: &str) -> Option<&str> {
    question.lines().find_map(|line| line.strip_prefix("Press Esc, then send: "))
}

#[test]
#[cfg_attr(windows, ignore = "needs ssh")]
fn the_offer_is_the_narrowest_grant_that_lets_the_line_run() {
    for (line, expected) in [
        ("ssh web1 sudo journalctl -u app", "reads web1"),
        ("ssh db1 ps; ssh web2 uptime", "reads db1"),
        ("ssh web1 ps; ssh web2 cat /etc/app.conf", "files web1 web2"),
        ("ssh web1 'ps; reboot'", "ssh web1"),
    ] {
        let home = home("ssh_consent = true\nssh_protected_hosts = ['db1']");
        let asked = question(&home, 0, line).unwrap();
        let sentence = offer(&asked).unwrap();
        assert_eq!(sentence, format!("maisecrets: allow {expected}"));
        assert!(!asked.ends_with(sentence));
        typed(&home, sentence);
        assert_eq!(question(&home, 1, line), None, "{line}");
    }
}

#[test]
fn the_agent_goes_on_only_after_the_grant_that_it_waits_for() {
    let home = home("ssh_consent = true");
    let goes_on = |text| typed(&home, text)["hookSpecificOutput"]["additionalContext"].is_string();
    assert!(!goes_on("maisecrets: allow reads web2"));
    question(&home, 0, "ssh web1 ps").unwrap();
    assert!(!goes_on("maisecrets: allow reads web3"));
    assert!(goes_on("maisecrets: allow reads web1"));
    question(&home, 0, "ssh web1 reboot").unwrap();
    typed(&home, "No, leave that server alone.");
    assert!(!goes_on(GRANT));
}

#[test]
fn a_grant_keeps_its_time_and_reason_and_no_time_past_the_settings() {
    let home = home("ssh_consent = true\nssh_grant_hours = 2");
    typed(&home, "maisecrets: allow ssh web1 for 30m because ticket 123456");
    let answer = typed(&home, "maisecrets: allow ssh web2 for 9h");
    assert!(answer["stopReason"].as_str().unwrap().contains("for 2 hours, the most"), "{answer}");
    let asks = |minutes, host| question(&home, minutes, &format!("ssh {host} reboot")).is_some();
    let found = [asks(29, "web1"), asks(30, "web1"), asks(119, "web2"), asks(120, "web2")];
    assert_eq!(found, [false, true, false, true]);
    let first = audit::records(&home.dirs).unwrap().next().unwrap().unwrap();
    assert_eq!(first.reason.as_deref(), Some("ticket 123456"));
}

#[test]
fn the_first_release_cannot_take_a_grant_of_reads_for_one_of_writes() {
    let home = home("ssh_consent = true");
    typed(&home, "maisecrets: allow files web1");
    assert_eq!(question(&home, 0, "ssh web1 ps"), None);
    let stored = json!(sessions::load(&home.dirs.user, "s1"));
    assert_eq!(stored["grants"][0]["hosts"], json!([]));
}

#[test]
fn a_name_that_nothing_knows_gets_the_nearest_one() {
    let home = home("ssh_consent = true\nssh_host_groups.lab = ['ops1']");
    home.write(".ssh/config", "\u{feff}Include more\r\nHost *\r\nHOST = shop-* cache1\r\n");
    home.write(".ssh/more", "Host billing\n");
    home.write(".ssh/known_hosts", "[gateway]:2222,10.0.0.9 ssh-ed25519 AAAA\n");
    question(&home, 0, "ssh queue1 uptime");
    let answer = |names| typed(&home, &format!("maisecrets: allow ssh {names}")).to_string();
    let known = answer("shop-eu root@cache1 billing gateway:2222 10.0.0.9 queue1 lab");
    assert!(known.contains("run unasked") && !known.contains("is not in"), "{known}");
    for (name, nearest) in [("biling", "billing"), ("qeue1", "queue1"), ("gatway", "gateway")] {
        assert!(answer(name).contains(&format!("calls. Did you mean {nearest}?")), "{name}");
    }
}

#[test]
fn a_question_shows_what_the_server_gets_on_stdin() {
    let home = home("ssh_consent = true");
    let asked = |line: &str| question(&home, 0, line).unwrap();
    let shown = asked("ssh db1 psql <<SQL\nBEGIN;\nDROP TABLE users;\x1b[2K\nSQL");
    assert!(shown.contains("\n    | BEGIN;\n    | DROP TABLE users;\\u{1b}[2K\n"), "{shown}");
    let long =
        asked(&format!("ssh db1 psql <<SQL\n{}DROP TABLE t;\nSQL", "SELECT 1;\n".repeat(99)));
    assert!(long.contains("… 84 more lines …") && long.contains("| DROP TABLE t;"), "{long}");
    assert!(asked("echo 'DROP TABLE t' | ssh db1 psql").contains("| DROP TABLE t"));
    assert!(asked("pg_dump shop | ssh db1 psql").contains("| pg_dump shop"));
    for line in ["ssh db1 psql < drop.sql", "cat drop.sql | ssh db1 psql"] {
        assert!(asked(line).contains("drop.sql"), "{line}");
    }
}

/// Its configuration and known hosts have patterns that fit any word.
fn home_with_hosts() -> Home {
    let home = home("ssh_consent = true");
    home.write(".ssh/config", "Host web1 web2 readonly\nHost * ?* *-*\nHost read*\n");
    home.write(".ssh/known_hosts", format!("@cert-authority * {KEY}\n"));
    home
}

const KEY: &str =
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA";

#[test]
fn a_word_that_narrows_grants_nothing_and_gets_the_sentence_that_was_meant() {
    for (words, hint) in [
        ("ssh web1 read-only", "allow reads web1"),
        ("ssh Read-Only web1 web2", "allow reads web1 web2"),
        ("ssh web1 (read-only).", "allow reads web1"),
        ("ssh web1 --readonly for 1h", "allow reads web1 for 1h"),
        ("ssh web1 read only", "allow reads web1"),
        ("ssh web1 readonly", "allow reads web1"),
        ("ssh web9 ro", "allow reads web9"),
        ("web1 read-only", "allow reads web1"),
        ("ssh read-only", "allow reads HOST"),
        ("reads web1 files", "allow reads web1"),
        ("ssh web1 30m", "allow ssh web1 for 30m"),
        ("ssh web1 45 min because CHG-1", "allow ssh web1 for 45m because CHG-1"),
        ("ssh web1 2 hours", "allow ssh web1 for 2h"),
        ("ssh web1, ttl=5m, ro", "allow reads web1 for 5m"),
        ("ssh web1 once", "answer the question."),
        ("ssh once", "answer the question."),
        ("ssh web1 systemctl restart app", "To grant it all, send: maisecrets: allow ssh web1"),
        ("ssh web1 123456 web2", "as in: maisecrets: allow ssh web1 web2"),
    ] {
        let home = home_with_hosts();
        let answer = typed(&home, &format!("maisecrets: allow {words}"));
        let text = answer["stopReason"].as_str().or(answer["reason"].as_str()).unwrap();
        assert!(text.contains("nothing changed") && text.ends_with(hint), "{words}: {text}");
        assert_eq!(sessions::load(&home.dirs.user, "s1"), Session::default(), "{words}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs ssh-keygen")]
fn known_hosts_may_stand_together_and_any_host_alone() {
    let home = home_with_hosts();
    let file = home.write(".ssh/known_hosts", format!("hidden1 {KEY}\n"));
    let hashed = std::process::Command::new("ssh-keygen").arg("-Hf").arg(&file).output().unwrap();
    assert!(hashed.status.success() && !fs::read_to_string(file).unwrap().contains("hidden1"));
    for names in ["web1 hidden1", "readonly", "new1"] {
        typed(&home, &format!("maisecrets: allow ssh {names}"));
        for name in names.split(' ') {
            assert_eq!(question(&home, 1, &format!("ssh {name} reboot")), None, "{name}");
        }
    }
}

#[test]
fn a_grant_does_not_outlive_a_clock_that_is_set_back() {
    let home = home("ssh_consent = true");
    typed(&home, GRANT);
    let asks = [0, -365 * 24 * 60, 0].map(|at| question(&home, at, "ssh web1 reboot").is_some());
    assert_eq!(asks, [false, true, true]);
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config { cases: 48, ..sys::testing::seeded() })]

    #[test]
    fn no_extra_word_in_any_place_leaves_a_grant(
        word in "[(\"-]?([a-q][a-z-]{1,8}|[0-9]{1,3}[a-z]?)[).!]?",
        place in 0..3usize,
    ) {
        let (home, mut words) = (home_with_hosts(), vec!["web1", "web2"]);
        words.insert(place, &word);
        typed(&home, &format!("maisecrets: allow ssh {}", words.join(" ")));
        proptest::prop_assert_eq!(sessions::load(&home.dirs.user, "s1"), Session::default());
    }
}
