//! Our reading of scp, sftp and rsync against the real programs. Their ssh is a stub that notes
//! what `ssh -G` makes of its arguments, and connects to nothing.

use std::{cell::Cell, fs, os::unix::fs::PermissionsExt, path::Path, process};

use proptest::{collection::vec, prelude::*, sample::select, test_runner::TestRunner};

use super::*;

const STUB: &str = "#!/bin/sh\n\"$REAL_SSH\" -G -F none \"$@\" >>\"$HOME/reached\"\nexit 1\n";

type Words = &'static [&'static str];

const COPY_OPTIONS: &[Words] = &[
    &["-P", "22"],
    &["-P2222"],
    &["-qP", "23"],
    &["-o", "Port=2200"],
    &["-oPort 24"],
    &["-o", "User=root"],
    &["-ouser=dev"],
    &["-i", "-P25"],
    &["-l", "100"],
    &["-c", "aes128-ctr"],
    &["-rp"],
    &["-4C"],
    &["-o", "HostName=db.invalid"],
    &["--"],
];
const COPY_PLACES: Words = &[
    "a.invalid:", "a.invalid:dir", "a.invalid:23", "u@a.invalid:b:c", "u@v@a.invalid:x", "[::1]:x",
    "u@[::1]:x", "[a.invalid]:x", "./a.invalid:x", ":x", "scp://a.invalid/x",
    "scp://u@a.invalid:23/x", "sftp://a.invalid:23", "sftp://u@a.invalid/x", "a.invalid",
    "u@a.invalid", "@a.invalid:x",
];
const RSYNC_OPTIONS: &[Words] = &[
    &["-a"],
    &["--port=2222"],
    &["--port", "23"],
    &["-e", "ssh"],
    &["-ae", "ssh -p 2200"],
    &["-essh -l root"],
    &["--rsh=ssh -p 24 -p 25"],
    &["--rsh", "ssh -o 'User dev'"],
    &["-e", "ssh -l \"a\"'b'"],
    &["-e", "ssh -l a\\b"],
    &["-e", "ssh -p 26 # -l c"],
    &["-e", "ssh -l 'a''b'"],
    &["--partial"],
    &["--backup"],
    &["--compress"],
    &["--checksum"],
    &["--exclude", "b.invalid:"],
    &["-f", "- b.invalid:"],
    &["-B", "1024"],
    &["--cc", "md5"],
    &["--"],
];
/// None names a daemon, to which rsync would connect by itself.
const RSYNC_PLACES: Words = &[
    "a.invalid:", "a.invalid:dir", "a.invalid:23", "u@a.invalid:b:c", "u@v@a.invalid:x", "[::1]:x",
    "u@[::1]:x", "./a.invalid:x", "a.invalid", "u@a.invalid:/x",
];

fn command(
    program: &'static str,
    options: &'static [Words],
    places: Words,
) -> impl Strategy<Value = Vec<&'static str>> {
    let late = proptest::option::weighted(0.2, select(options));
    (vec(select(options), 0..4), select(places), any::<bool>(), late).prop_map(
        move |(options, place, sends, late)| {
            let operands = match (program, sends) {
                ("sftp", _) => vec![place],
                (_, true) => vec!["file", place],
                (_, false) => vec![place, "copy"],
            };
            [&[program][..], &options.concat(), &operands, late.unwrap_or_default()].concat()
        },
    )
}

/// The user, name and port of the first connection that the real program tries.
fn reached(home: &Path, words: &[&str]) -> Option<[String; 3]> {
    let (log, stub) = (home.join("reached"), home.join("ssh"));
    fs::write(&log, "").unwrap();
    let mut command = process::Command::new(which::which(words[0]).expect(words[0]));
    // rsync finds the stub on the PATH.
    if words[0] != "rsync" {
        command.arg("-S").arg(stub);
    }
    command.args(&words[1..]).current_dir(home).env_clear().env("HOME", home).env("PATH", home);
    command.env("REAL_SSH", which::which("ssh").unwrap()).output().unwrap();
    let printed = fs::read_to_string(log).unwrap();
    let value = |key| printed.lines().find_map(|line| line.strip_prefix(key)).map(str::to_owned);
    Some([value("user ")?, value("hostname ")?, value("port ")?])
}

#[test]
#[ignore = "needs OpenSSH and rsync"]
fn a_copy_goes_to_the_user_host_and_port_that_we_read_or_is_unreadable() {
    let home = tempfile::tempdir().unwrap();
    let home = home.path();
    fs::write(home.join("file"), "").unwrap();
    fs::write(home.join("ssh"), STUB).unwrap();
    fs::set_permissions(home.join("ssh"), fs::Permissions::from_mode(0o755)).unwrap();
    let [own_name, ..] = reached(home, &["sftp", "a.invalid"]).unwrap();
    let commands = prop_oneof![
        command("scp", COPY_OPTIONS, COPY_PLACES),
        command("sftp", COPY_OPTIONS, COPY_PLACES),
        command("rsync", RSYNC_OPTIONS, RSYNC_PLACES),
    ];
    let compared = Cell::new(0);
    let result = TestRunner::new(seeded()).run(&commands, |words| {
        let line = shlex::try_join(words.iter().copied()).unwrap();
        let calls = calls_in(&line, &nowhere());
        if verdict(&calls) == "unreadable" {
            return Ok(());
        }
        let Some(real) = reached(home, &words) else { return Ok(()) };
        let is_real = |host: &policy_schema::Host| {
            let port = host.port().unwrap_or(22).to_string();
            real == [host.user().unwrap_or(&own_name), host.name(), &port]
        };
        prop_assert!(
            calls.iter().flat_map(|call| &call.hosts).any(is_real),
            "{line} reached {real:?}"
        );
        compared.set(compared.get() + 1);
        Ok(())
    });
    result.unwrap();
    println!("{} of {} copies were readable and compared", compared.get(), seeded().cases);
    assert!(compared.get() > seeded().cases / 5);
}
