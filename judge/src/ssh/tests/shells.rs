//! Generated lines in real bash and zsh, whose PATH has recording stubs for the ssh programs.

use std::{
    cell::Cell,
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    path::Path,
    process,
};

use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::TestRunner,
};

use super::*;

/// Nothing on this PATH can delete a file or connect anywhere.
const TOOLS: &str =
    "bash zsh sh env nice nohup timeout xargs find cat tee true false echo chmod stdbuf flock";
/// Like the real programs, it does nothing when it is sourced.
const STUB: &str = "#!/bin/sh\n[ -z \"$ZSH_VERSION\" ] || return\nline=${0##*/}\nfor word; do line=$line\x1f$word; done\nprintf '%s\x1e' \"$line\" >>\"$HOME/started\"\n";

const WRAPPERS: &[&str] = &[
    "command", "exec", "env", "env A=1 --", "env -u A", "nice -n 1", "nohup", "timeout -s KILL 9",
    "time", "!", "A=1", "2>&1", "noglob", "stdbuf -oL", "flock -s .", "builtin command", "eval",
    "xargs", "xargs -I%", "$EMPTY", "repeat 1", "-", "nocorrect",
];

/// Each puts code in the place of `¤`, quoted as one word for `§`, or fit for backticks for `¶`.
/// `№` is a name that the code does not hold.
const FRAMES: &[&str] = &[
    "true; ¤",
    "¤\ntrue",
    "true && ¤",
    "false || ¤",
    "true | ¤",
    "¤ | cat",
    "¤ |& cat",
    "¤ & wait",
    "( ¤\n)",
    "{ ¤\n}",
    "{ ¤\n} 2>/dev/null",
    "if ¤\nthen :; fi",
    "if false; then :; elif :; then ¤\nfi",
    "while ¤\nfalse; do :; done",
    "for h in a.invalid b.invalid; do ¤\ndone",
    "for h in c.invalid; do h=d.invalid; ¤\ndone",
    "for h in {e,f}.invalid; do ¤\ndone",
    "for h in c.invalid; do : ${h::=d.invalid}; ¤\ndone",
    "for h in c.invalid; do ((h = 7)); ¤\ndone",
    "for ((№ = 0; № < 1; №++)); do ¤\ndone",
    "case a in (b) ;; a|c) ¤\n;; esac",
    "№() { ¤\n}; №",
    "function № { ¤\n}; №",
    "echo $(¤\n)",
    "echo \"a$( ¤\n)\"",
    "echo `¶`",
    "a=$( ¤\n)",
    "export a=\"$( ¤\n)\"",
    "a=(1 $( ¤\n))",
    ": ${u:-$( ¤\n)}",
    ": \"${u:-\"$( ¤\n)\"}\"",
    ": \"${u:-'$( ¤\n)'}\"",
    ": ${HOME/a/$( ¤\n)}",
    ": ${HOME:$( ¤\n)0}",
    ": $(( $( ¤\n) 1 ))",
    "(( $( ¤\n) 1 ))",
    "a[$( ¤\n)1]=1",
    "[[ a == $( ¤\n) ]]",
    "[[ -n `¶` ]]",
    "case $( ¤\n) in *) ;; esac",
    "case a in $( ¤\n)) ;; esac",
    "for a in $( ¤\n); do :; done",
    "cat <( ¤\n)",
    "cat < <( ¤\n)",
    "cat <<<$( ¤\n)",
    ": >\"$( ¤\n)/dev/null\"",
    "cat <<№\n$( ¤\n)\n№",
    "cat <<№\n'`¶`'\n№",
    "cat <<№; ¤\ntext\n№",
    "cat <<'№'\n¤\n№",
    "echo §",
    "# §",
    "echo \\#; ¤",
    "echo a#b; ¤",
    "echo $'\\''; ¤",
    "echo \"\\\\\"; ¤",
    "echo $((:) | ¤\n)",
    "echo $( ¤\ncat \\{} x)",
    "bash -c §",
    "sh -ec §",
    "zsh -fc §",
    "bash -o pipefail -c -- §",
    "eval §",
    "(trap § EXIT)",
    "bash <<<§",
    "bash <<'№'\n¤\n№",
    "sh <<№\n¤\n№",
    "echo § | sh",
    "printf '%s\\n' § | bash -s",
    ". <(echo §)",
    "eval \"$(echo §)\"",
    "a=§; eval \"$a\"",
    "a=§; sh -c \"$a\"",
    "sh -c 'eval \"$1\"' _ §",
    "cat >№ <<'№'\n¤\n№\nsh №",
    "echo § >№; chmod +x №; ./№",
    "echo § | tee №; . ./№",
    "echo a | xargs sh -c §",
    "find . -maxdepth 0 -exec sh -c § \\;",
    "flock -s . -c §",
    "alias №=§\neval №",
    "cat =( ¤\n)",
    "() { ¤\n}",
    "{ : } always { ¤\n}",
    "for h (g.invalid) { ¤\n}",
    "if [[ a ]] { ¤\n}",
    "a=§; ${=a}",
    "a=§; $a",
    "read -r a <<<§; eval $a",
    "set -- §; eval \"$@\"",
];

const NOISE: &[&str] = &[
    "'", "\"", "\\", "\\\n", "\n", " ", "#", ";", "''", "$", "{", "}", "(", ")", "`", "|", "=",
    "\t", "\r",
];

fn spelt(word: &'static str) -> impl Strategy<Value = String> {
    (0..24_u8, any::<Index>()).prop_map(move |(way, at)| {
        let (start, end) = word.split_at(at.index(word.len()));
        match way {
            0 => format!("'{word}'"),
            1 => format!("{start}\"{end}\""),
            2 => format!("{start}\\{end}"),
            3 => format!("{start}\\\n{end}"),
            4 => format!("{start}$'\\x{:x}'{}", end.as_bytes()[0], end.get(1..).unwrap()),
            5 => format!("{start}''{end}"),
            6 if start.is_empty() => format!("${{u:-{word}}}"),
            7 if start.is_empty() => format!("$(echo {word})"),
            _ => word.into(),
        }
    })
}

fn call() -> impl Strategy<Value = String> {
    let host = || prop_oneof![4 => spelt("a.invalid"), 1 => spelt("u@b.invalid"), 1 => select(&["$h", "\"$h\"", "x${h}"][..]).prop_map(Into::into)];
    let options = select(&["", "", "-p 22", "-oUser=u", "-q -l 'u'"][..]);
    let remote = select(
        &[
            "uptime", "'rm x'", "\"a \\\"b\\\" \\$c\"", "ls \\; rm", "ls \"$HOME\"", "a{b,c}",
            "$'a\\tb'", "''",
        ][..],
    );
    let ssh = (spelt("ssh"), options, host(), remote)
        .prop_map(|(ssh, options, host, remote)| format!("{ssh} {options} {host} {remote}"));
    let copy = (prop_oneof![spelt("scp"), spelt("rsync")], host())
        .prop_map(|(program, host)| format!("{program} -r file {host}:dir"));
    (vec(select(WRAPPERS), 0..2), prop_oneof![3 => ssh, 1 => copy])
        .prop_map(|(wrappers, call)| format!("{} {call}", wrappers.join(" ")))
}

fn line() -> impl Strategy<Value = String> {
    let noise = proptest::option::weighted(0.25, (any::<Index>(), select(NOISE)));
    (call(), vec(select(FRAMES), 0..4), noise).prop_map(|(mut code, frames, noise)| {
        for (depth, frame) in frames.iter().enumerate() {
            let quoted = format!("'{}'", code.replace('\'', r"'\''"));
            let escaped = code.replace('\\', r"\\").replace('`', r"\`");
            code = frame
                .replace('№', &format!("n{depth}"))
                .replace('¤', &code)
                .replace('§', &quoted)
                .replace('¶', &escaped);
        }
        if let Some((at, noise)) = noise {
            code.insert_str(at.index(code.len()), noise);
        }
        code
    })
}

fn furnish(home: &Path) {
    let bin = home.join("bin");
    fs::create_dir(&bin).and_then(|()| fs::create_dir(home.join("project"))).unwrap();
    for name in ["ssh", "scp", "rsync"] {
        fs::write(bin.join(name), STUB).unwrap();
        fs::set_permissions(bin.join(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    for name in TOOLS.split(' ') {
        symlink(which::which(name).expect(name), bin.join(name)).unwrap();
    }
}

/// The words of each stub that the line starts in a shell.
fn started(home: &Path, shell: [&str; 2], line: &str) -> Vec<Vec<String>> {
    let [log, bin, project] = ["started", "bin", "project"].map(|name| home.join(name));
    fs::write(&log, "").unwrap();
    let mut command = process::Command::new(bin.join("timeout"));
    command.args(["-s", "KILL", "20"]).args(shell).args(["-c", "--", line]).current_dir(&project);
    // Reading the output to its end also waits for what runs in the background.
    command.env_clear().env("PATH", bin).env("HOME", home).output().unwrap();
    fs::remove_dir_all(&project).and_then(|()| fs::create_dir(&project)).unwrap();
    let log = String::from_utf8_lossy(&fs::read(log).unwrap()).into_owned();
    log.split_terminator('\x1e').map(|call| call.split('\x1f').map(Into::into).collect()).collect()
}

/// From an argument that is built at run time on, only its known start can be compared.
fn foresees(command: &Command, words: &[String]) -> bool {
    let sure = command.args.iter().take_while(|arg| arg.is_literal() && !arg.glob).count();
    let texts: Vec<_> = command.args.iter().take(sure).map(|arg| arg.text.clone()).collect();
    let ends = command.args.get(sure).is_some() || words.len() == sure;
    ends && words.first() == Some(&command.program()) && words.get(1..sure.max(1)) == texts.get(1..)
}

#[test]
#[ignore = "needs bash and zsh"]
fn each_call_that_a_shell_starts_was_found_or_the_line_is_unreadable() {
    let (home, (compared, unreadable)) =
        (tempfile::tempdir().unwrap(), (Cell::new(0), Cell::new(0)));
    furnish(home.path());
    let result = TestRunner::new(seeded()).run(&line(), |line| {
        let crate::Intent { reading, calls: found, .. } =
            crate::Intent::of_line(&line, &Home::default().context());
        if verdict(&found) == "unreadable" {
            unreadable.set(unreadable.get() + 1);
            return Ok(());
        }
        for words in [["bash", "--norc"], ["zsh", "-f"]]
            .into_iter()
            .flat_map(|shell| started(home.path(), shell, &line))
        {
            let command = Command::of(words.iter().map(Arg::literal).collect());
            // ssh rejects a host with stray characters, and a call without one.
            let real = calls(
                &Reading { commands: vec![command], ..Reading::default() },
                &shell::NoFiles,
                &budget(),
            );
            let Some(real) = real.first().filter(|real| !real.hosts.is_empty()) else { continue };
            let covers = |call: &Call| {
                call.hosts == real.hosts
                    && (access(call) != Access::Read || access(real) == Access::Read)
            };
            let was_found = reading.commands.iter().any(|command| foresees(command, &words))
                && found.iter().any(covers);
            prop_assert!(was_found, "{line:?} started {words:?}");
            compared.set(compared.get() + 1);
        }
        Ok(())
    });
    result.unwrap();
    println!(
        "{} lines, {} unreadable; the rest started {} calls",
        seeded().cases,
        unreadable.get(),
        compared.get()
    );
    assert!(compared.get() > seeded().cases / 4);
}
