use policy_schema::{Layers, Policy, Settings, State};
use proptest::{prelude::*, test_runner::RngSeed};

use super::{SettingsCommand, edit};

fn change(policy: &str, text: &str, words: &str) -> Result<String, String> {
    let policy = format!("format = 1\norganization = 'example'\nserial = 7\n{policy}");
    let state = State::Valid(Policy::parse(policy.as_bytes()).unwrap());
    let user = Settings::parse(text.as_bytes()).unwrap();
    let layers = Layers::new(&state, &user);
    let SettingsCommand::Edit(change) = SettingsCommand::parse(&super::words(words))? else {
        panic!("{words} changes nothing");
    };
    edit::permit(&change, layers, state.policy())
        .and_then(|()| edit::apply(&change, text, layers))
        .map_err(|error| error.to_string())
}

#[test]
fn a_change_keeps_comments_and_layout() {
    let list = "ssh_autonomous_hosts = [\n  \"a\", # first\n  \"b\", # second\n]\n";
    for (before, words, after) in [
        (
            "# mine\r\nssh_consent = false # for now\r\n",
            "ssh_consent ON",
            "# mine\r\nssh_consent = true # for now\r\n",
        ),
        (
            "# mine\nssh_consent = true\nssh_grant_hours = 1\n",
            "ssh_consent default",
            "# mine\nssh_grant_hours = 1\n",
        ),
        (
            list,
            "ssh_autonomous_hosts add c",
            "ssh_autonomous_hosts = [\n  \"a\", # first\n  \"b\", # second\n  \"c\",\n]\n",
        ),
        (
            list,
            "ssh_autonomous_hosts remove b",
            "ssh_autonomous_hosts = [\n  \"a\", # first\n# second\n]\n",
        ),
        ("", "ssh_host_groups lab add a b", "[ssh_host_groups]\nlab = [\"a\", \"b\"]\n"),
        ("", "ssh_read_commands add 'appctl status'", "ssh_read_commands = [\"appctl status\"]\n"),
        ("", "ssh_read_profiles status, Logs", "ssh_read_profiles = [\"status\", \"logs\"]\n"),
        (
            "ssh_read_profiles = ['LOGS']\n", "ssh_read_profiles remove logs",
            "ssh_read_profiles = []\n",
        ),
        ("", "ssh_denied_hosts add {db,vault}*", "ssh_denied_hosts = [\"{db,vault}*\"]\n"),
    ] {
        assert_eq!(change("", before, words).as_deref(), Ok(after), "{words}");
    }
}

#[test]
fn quotes_part_commands_and_keep_a_path_whole() {
    let two = r#"["a b", "c d"]"#;
    for (key, before, words, after) in [
        ("ssh_read_commands", "[]", "add 'a b' \"c d\"", two),
        ("ssh_read_commands", "[]", "add 'a b', 'c d'", two),
        ("ssh_read_commands", "[]", "add a b, c d", two),
        ("ssh_read_commands", "[]", r#"[ "a b", "c d" ]"#, two),
        ("ssh_read_commands", "[]", "add appctl status", r#"["appctl status"]"#),
        ("ssh_read_commands", two, "remove 'a b' 'c d'", "[]"),
        (
            "ssh_read_paths", "[]", "add /{a,b}/*.c,/d '/e f/**'",
            r#"["/{a,b}/*.c", "/d", "/e f/**"]"#,
        ),
    ] {
        let changed = change("", &format!("{key} = {before}\n"), &format!("{key} {words}"));
        assert_eq!(changed, Ok(format!("{key} = {after}\n")), "{words}");
    }
}

#[test]
fn an_entry_that_is_wider_than_it_seems_gets_a_warning() {
    for (words, count) in [
        ("ssh_read_commands add cat, curl, sudo, appctl status", 3),
        ("ssh_read_commands remove cat", 0),
        ("ssh_read_paths add /** /etc/nginx/** ~/", 2),
    ] {
        let Ok(SettingsCommand::Edit(edit)) = SettingsCommand::parse(&super::words(words)) else {
            panic!("{words}")
        };
        assert_eq!(super::warnings::of(&edit).len(), count, "{words}");
    }
}

#[test]
fn adding_to_a_default_list_keeps_its_items() {
    let after = change("defaults.ssh_read_profiles = ['status']", "", "ssh_read_profiles add logs");
    assert_eq!(after.unwrap(), "ssh_read_profiles = [\"status\", \"logs\"]\n");
}

#[test]
fn a_refusal_names_the_policy_or_the_fix() {
    let policy = "[enforced]\nssh_autonomous_hosts = []\nssh_denied_hosts = ['v1']\nssh_host_groups.lab = ['a']";
    for (words, part) in [
        ("ssh_autonomous_hosts add a", "enforced by the machine policy of example (serial 7)"),
        ("ssh_read_commands add reboot", "enforced by the machine policy"),
        ("ssh_host_groups lab add b", "set by the machine policy"),
        ("ssh_denied_hosts remove v1", "by the machine policy"),
        ("ssh_host_groups all add lab", "do not nest"),
        ("ssh_concent on", "did you mean `ssh_consent`?"),
        ("ssh_protected_hosts ad web1", "did you mean `add`?"),
        ("ssh_host_groups web add *", "would cover every host"),
        ("ssh_autonomous_limit add a", "only a machine policy"),
        ("ssh_grant_hours -1", "whole number"),
    ] {
        let error = change(policy, "", words).unwrap_err();
        assert!(error.contains(part), "{words}: {error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

    #[test]
    fn any_run_of_changes_leaves_a_valid_file_with_every_comment(
        steps in prop::collection::vec(
            "(ssh_autonomous_hosts|ssh_denied_hosts|ssh_host_groups (g|h)) (add [abc]|remove [abc]|default|a,b)|ssh_consent (on|default)",
            1..12,
        ),
    ) {
        let mut text = "# 1\nssh_consent = false # 2\nssh_autonomous_hosts = [ # 3\n 'a', # 4\n 'b' # 5\n]\n\
            # 6\n[ssh_host_groups] # 7\ng = ['a'] # 8\n# 9\n".to_owned();
        for step in steps {
            text = change("", &text, &step).unwrap();
            prop_assert!(Settings::parse(text.as_bytes()).is_ok(), "{}", text);
            prop_assert_eq!(text.matches('#').count(), 9, "{}", text);
        }
    }
}
