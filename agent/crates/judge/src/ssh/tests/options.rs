//! Our reading of ssh's options against `ssh -G`, which connects to nothing.

use std::{cell::Cell, collections::BTreeMap, process};

use proptest::{collection::vec, prelude::*, sample::select, test_runner::TestRunner};

use super::*;

/// Settings that a read must leave as they are.
const ACTIVE: &str = "proxycommand proxyjump controlpath localcommand remotecommand localforward remoteforward \
    dynamicforward forwardagent forwardx11 sessiontype tunnel";

fn printed(args: &[String]) -> Option<BTreeMap<String, String>> {
    let output =
        process::Command::new("ssh").args(["-G", "-F", "none"]).args(args).output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    let settings = text.lines().filter_map(|line| line.split_once(' '));
    output
        .status
        .success()
        .then(|| settings.map(|(key, value)| (key.into(), value.into())).collect())
}

fn option() -> impl Strategy<Value = Vec<String>> {
    let setting = select(vec![
        ("User", "root"),
        ("user", "a.b"),
        ("USER", "a b"),
        ("User", "a#b"),
        ("User", "a@b"),
        ("Port", "2222"),
        ("port", "022"),
        ("Port", "+23"),
        ("Port", "ssh"),
        ("HostName", "db1"),
        ("ProxyJump", "jump"),
        ("ProxyJump", "none"),
        ("BatchMode", "yes"),
        ("ConnectTimeout", "5"),
        ("ForwardAgent", "no"),
        ("ForwardAgent", "yes"),
        ("RemoteCommand", "none"),
        ("SessionType", "none"),
        ("ControlPath", "x"),
        ("IdentityFile", "k"),
    ]);
    let gap = select(vec!["=", "=", "=", " ", " = ", "\t", "  ", "==", "\n"]);
    let edge = select(vec![
        ("", ""),
        ("", ""),
        ("", ""),
        (" ", ""),
        ("", " "),
        ("", " #x"),
        ("=", ""),
        ("", "\nPort 1"),
        ("", "\r"),
    ]);
    let written = (setting, gap, edge, select(vec!["", "", "\"", "'"]));
    let setting = written.prop_map(|((key, value), gap, (start, end), quote)| {
        ("o", format!("{start}{key}{gap}{quote}{value}{quote}{end}"))
    });
    let valued = select(vec![
        ("l", "root"),
        ("l", "dev"),
        ("l", "-p"),
        ("p", "22"),
        ("p", "2200"),
        ("i", "-lx"),
        ("J", "jump"),
        ("L", "1:a:2"),
        ("e", "none"),
        ("c", "aes128-ctr"),
    ]);
    let flags = select(vec!["", "", "", "q", "tt", "4C", "n", "A"]);
    prop_oneof![
        8 => (flags, prop_oneof![setting, valued.prop_map(|(letter, value)| (letter, value.to_owned()))], any::<bool>()).prop_map(|(flags, (letter, value), joined)| {
            if joined { vec![format!("-{flags}{letter}{value}")] } else { vec![format!("-{flags}{letter}"), value] }
        }),
        1 => select(vec!["-T", "-x", "--", "-N"]).prop_map(|flag| vec![flag.into()]),
    ]
}

#[test]
#[ignore = "needs OpenSSH"]
fn our_user_host_and_port_are_those_of_ssh_or_the_call_is_unreadable() {
    let destination = select(vec![
        "web1", "web1", "WEB1", "web1.", "u@web1", "u@v@web1", "web1:23", "10.0.0.1", "::1",
        "u@[::1]", "ssh://web1", "ssh://u@web1:23", "ssh://web1:23/", "ssh://u%41@web1",
        "ssh://u;x=y@web1", "ssh://[::1]:23", "ssh://web1.", "SSH://web1",
    ]);
    let args = (vec(option(), 0..3), destination, vec(option(), 0..2)).prop_map(
        |(before, host, after)| {
            [before.concat(), vec![host.into()], after.concat(), vec!["uptime".into()]].concat()
        },
    );
    let (plain, compared) = (printed(&["web1".into()]).unwrap(), Cell::new(0));
    let result = TestRunner::new(seeded()).run(&args, |args| {
        let line = format!("ssh {}", shlex::try_join(args.iter().map(String::as_str)).unwrap());
        let calls = calls_in(&line, &nowhere());
        if verdict(&calls) == "unreadable" {
            return Ok(());
        }
        let Some(real) = printed(&args) else { return Ok(()) };
        prop_assert_eq!(calls.len(), 1, "{}", line);
        let host = &calls[0].hosts[0];
        let name = |name: &str| name.trim_matches(['[', ']', '.']).to_lowercase();
        prop_assert_eq!(
            (
                host.user().unwrap_or(&plain["user"]),
                name(host.name()),
                host.port().unwrap_or(22).to_string()
            ),
            (&*real["user"], name(&real["hostname"]), real["port"].clone()),
            "{}",
            line
        );
        for key in ACTIVE.split_whitespace().filter(|_| access(&calls[0]) == Access::Read) {
            prop_assert_eq!(real.get(key), plain.get(key), "{}", line);
        }
        compared.set(compared.get() + 1);
        Ok(())
    });
    result.unwrap();
    println!("{} of {} calls were readable and compared", compared.get(), seeded().cases);
    assert!(compared.get() > seeded().cases / 10);
}
