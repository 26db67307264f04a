//! Generated remote lines that count as reads, in real shells with recording stubs.

use std::{fs, os::unix::fs::PermissionsExt};

use policy_schema::Profile;
use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    strategy::ValueTree,
    test_runner::TestRunner,
};
use shell::{Input, testing::budget};

use super::{
    shells::{FRAMES, NOISE, SCOPES, SETTERS, framed, furnish, started},
    *,
};

/// It notes its folder first.
const STUB: &str = "#!/bin/sh\nline=$PWD\x1f${0##*/}\nfor word; do line=$line\x1f$word; done\nprintf '%s\x1e' \"$line\" >>\"$HOME/started\"\n";
const VALUES: &[&str] = &[
    "a.log", "a.log", "/var/log/a", "/var/log", "/etc", "-delete", "--files0-from=a", "a.conf",
    "reboot", "-sh", "$(echo -delete)", "$(seq 1)", "*",
];
const USES: &[&str] = &[
    "tail $h", "tail \"$h\"", "tail -n 3 ./$h", "du $h", "du \"$h\"", "du -s /srv/$h",
    "du \"/srv/$h\"", "$h", "echo $h", "cd $h", "cd \"$h\" && tail a", "cd /var/log && tail a",
    "cd /var/log", "cd /var/log/missing || tail a", "! cd /var/log/missing && tail a",
    "tail a.log", "cd /etc", "tail {a,b}.log", "[ -n \"$h\" ]", "[[ -n $h ]]", "echo >$h",
    "du &>/dev/null $h", "reboot", "timeout 5 du $h", "echo $h | xargs du", "tail ${h}:h",
    "tail $h[1]", "tail <$h",
];

fn line() -> impl Strategy<Value = String> {
    let setter = (select(SETTERS), select(VALUES)).prop_map(|(set, to)| set.replace('¤', to));
    let plain_setter = select(VALUES).prop_map(|value| format!("h={value}"));
    let step =
        prop_oneof![1 => setter, 2 => plain_setter, 4 => select(USES).prop_map(String::from)];
    let steps = step.prop_recursive(2, 4, 2, |inner| {
        (prop_oneof![3 => select(SCOPES), 1 => select(FRAMES)], vec(inner, 1..3)).prop_map(
            |(scope, steps)| {
                let code = steps.join("; ");
                framed(scope, &code, &format!("n{}", code.len()))
            },
        )
    });
    let noise = proptest::option::weighted(0.1, (any::<Index>(), select(NOISE)));
    (select(VALUES), vec(steps, 1..3), noise).prop_map(|(value, steps, noise)| {
        let mut line = format!("h={value}; {}", steps.join("; "));
        if let Some((at, noise)) = noise {
            line.insert_str(at.index(line.len()), noise);
        }
        line
    })
}

fn is_read(line: &str) -> bool {
    let rules = ReadRules { profiles: &Profile::LOOKS, ..ReadRules::default() };
    let steps = Step::of_line(line, Input::Nothing, &budget());
    steps.is_ok_and(|steps| reads::needs(&steps, rules).is_ok_and(|it| it.lack(rules).is_empty()))
}

#[test]
#[ignore = "needs bash, zsh and sh"]
fn a_remote_line_that_is_a_read_starts_only_reads_and_makes_no_file() {
    let home = tempfile::tempdir().unwrap();
    furnish(home.path());
    for name in ["tail", "du", "reboot"] {
        let stub = home.path().join("bin").join(name);
        fs::write(&stub, STUB).unwrap();
        fs::set_permissions(&stub, fs::Permissions::from_mode(0o755)).unwrap();
    }
    let (mut runner, cases) = (TestRunner::new(seeded()), 4 * seeded().cases);
    let (mut reads, mut compared, mut missed) = (0, 0, Vec::new());
    let lines = line();
    for _ in 0..cases {
        let line = lines.new_tree(&mut runner).unwrap().current();
        if !is_read(&line) {
            continue;
        }
        reads += 1;
        // Whatever the line has made shows as a command that is no read.
        let checked =
            format!("{line}\nfor f in ~/project/*; do [ -e \"$f\" ] && reboot \"$f\"; done");
        for shell in [["bash", "--norc"], ["zsh", "-f"], ["sh", "+e"]] {
            for words in started(home.path(), shell, &checked) {
                let command = shlex::try_join(words[1..].iter().map(String::as_str)).unwrap();
                compared += 1;
                if !is_read(&format!("cd {} && echo | {command}", words[0])) {
                    missed.push(format!("{}: {line:?} started {words:?}", shell[0]));
                }
            }
        }
    }
    println!("{cases} lines, {reads} reads, which started {compared} commands");
    missed.sort_by_key(String::len);
    assert!(missed.is_empty(), "{} missed:\n{}", missed.len(), missed.join("\n"));
    assert!(compared > cases / 16);
}
