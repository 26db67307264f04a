//! The gate gets first on PATH in the shells of both real clients, and the person's set-up stays.

use maisecrets_tests::{Client, HOME, Run, Step, TOOLS, USER_DIR, World, world};
use serde_json::{Value, json};

const GATE: &str = "/home/dev/.config/maisecrets/gate/bin/ssh";
const REAL: &str = "/usr/bin/ssh";
const SHELLS: &[&str] = &["/bin/bash", "/usr/bin/zsh"];
/// Prints the ssh that a program would find, without naming it in the line.
const FIND: &str = "find-it";

fn install(w: &World, managed: bool) {
    w.write("/usr/local/bin/find-it", "#!/bin/sh\ncommand -v ssh\n");
    w.root_sh("chmod 755 /usr/local/bin/find-it").ok();
    // This writes Codex's configuration, to which `install` adds.
    w.codex();
    if managed {
        w.root_sh("maisecrets install --managed").ok();
    } else {
        w.sh("maisecrets install").ok();
    }
    w.sh("maisecrets settings ssh_consent on").ok();
}

fn codex(w: &World) -> Client<'_> {
    w.codex().args(["--dangerously-bypass-hook-trust"])
}

/// Both clients, for a person with this shell. Codex takes it from the account.
fn clients<'w>(w: &'w World, shell: &str) -> [Client<'w>; 2] {
    w.root("usermod").args(["--shell", shell, "dev"]).run().ok();
    [w.claude().env("SHELL", shell), codex(w).env("SHELL", shell)]
}

/// What each line printed, on stdout and stderr.
#[track_caller]
fn outputs(w: &World, client: &Client, lines: &[&str]) -> Vec<String> {
    let before = w.model.results().len();
    client.headless(&w.model.task(lines.iter().copied().map(Step::shell)).prompt).ok();
    let mut outputs = Vec::new();
    for result in w.model.results().split_off(before) {
        let output = result.split_once("Output:\n").map_or(&*result, |(_, output)| output);
        outputs.push(output.trim().to_owned());
    }
    outputs
}

fn had_gate(w: &World, client: &str) -> Value {
    let finding = w.read(format!("{USER_DIR}/gate/seen/{client}"));
    serde_json::from_str::<Value>(&finding).unwrap()["had_gate"].take()
}

fn is_first_in_every_shell(w: &World) {
    let lines = [
        FIND,
        "bash -lc find-it",
        "zsh -lc find-it",
        "PATH=/usr/bin:$PATH bash -euc find-it",
        "PATH=/usr/bin:$PATH zsh -euc 'bash -lc find-it'",
    ];
    for shell in SHELLS {
        for client in clients(w, shell) {
            assert_eq!(outputs(w, &client, &lines), [GATE; 5], "{} {shell}", client.program);
        }
    }
    assert_eq!([had_gate(w, "claude-code"), had_gate(w, "codex")], [true, true]);
}

#[test]
#[ignore = "needs root, both clients and zsh"]
fn a_user_install_puts_the_gate_first_in_every_shell() {
    world(|w| {
        install(w, false);
        is_first_in_every_shell(w);
    });
}

#[test]
#[ignore = "needs root, both clients and zsh"]
fn a_managed_install_puts_the_gate_first_in_every_shell() {
    world(|w| {
        install(w, true);
        is_first_in_every_shell(w);

        w.sh("maisecrets install").ok();
        for client in clients(w, "/bin/bash") {
            let count = "bash -c 'echo $PATH' | tr : '\\n' | grep -c /maisecrets/";
            assert_eq!(outputs(w, &client, &[count]), ["2"], "{}", client.program);
        }
    });
}

#[test]
#[ignore = "needs root, both clients and bubblewrap"]
fn sandboxes_have_the_gate_and_never_count_as_lacking_it() {
    world(|w| {
        install(w, false);
        w.edit_json(format!("{HOME}/.claude/settings.json"), |settings| {
            settings["sandbox"]["enabled"] = json!(true);
        });
        let lines = [FIND, "bash -lc find-it", "touch ~/x 2>/dev/null || echo held"];
        assert_eq!(outputs(w, &w.claude(), &lines), [GATE, GATE, "held"]);
        assert_ne!(had_gate(w, "claude-code"), false);

        for (mode, found) in [("workspace-write", json!(true)), ("read-only", Value::Null)] {
            let mut client = codex(w);
            client.mode = vec!["--sandbox", mode];
            assert_eq!(outputs(w, &client, &lines), [GATE, GATE, "held"], "{mode}");
            assert_eq!(had_gate(w, "codex"), found, "{mode}");
        }
    });
}

#[test]
#[ignore = "needs root and both clients"]
fn a_session_without_the_gate_is_noticed() {
    world(|w| {
        install(w, false);
        let stripped = codex(w).args(["-c", "shell_environment_policy.include_only=['PATH']"]);
        assert_eq!(outputs(w, &stripped, &[FIND]), [REAL]);
        w.edit_json(format!("{HOME}/.claude/settings.json"), |settings| {
            settings["hooks"]["SessionStart"] = json!([]);
        });
        assert_eq!(outputs(w, &w.claude(), &[FIND]), [REAL]);
        assert_eq!([had_gate(w, "claude-code"), had_gate(w, "codex")], [false, false]);
    });
}

#[test]
#[ignore = "needs root, both clients and tmux"]
fn the_gate_follows_the_settings_within_a_session_and_spares_the_persons_commands() {
    world(|w| {
        install(w, false);
        for client in clients(w, "/bin/bash") {
            w.sh("maisecrets settings ssh_consent off").ok();
            let terminal = client.start();
            let found = || {
                terminal.finish(&w.model.task([Step::shell("find-it >found")]));
                w.read("found").trim().to_owned()
            };
            assert_eq!(found(), REAL, "{}", client.program);
            w.sh("maisecrets settings ssh_consent on").ok();
            assert_eq!(found(), GATE, "{}", client.program);

            terminal.press("!");
            terminal.ask("echo found:$(find-it):$BASH_ENV:$ZDOTDIR.", &format!("found:{REAL}::."));

            w.sh("maisecrets settings ssh_gate off").ok();
            assert_eq!(outputs(w, &client, &[FIND]), [REAL], "{}", client.program);
            w.sh("maisecrets settings ssh_gate on").ok();
        }
    });
}

#[test]
#[ignore = "needs root, both clients and zsh"]
fn the_persons_start_up_files_and_path_order_work() {
    world(|w| {
        install(w, false);
        let path = "export PATH=$HOME/first:$HOME/second:$PATH\nalias hello='echo alias'\n";
        w.write(format!("{HOME}/own env"), "own=bash\n");
        w.write(format!("{HOME}/.bash_profile"), ". ~/.bashrc\n");
        w.write(format!("{HOME}/.bashrc"), path);
        w.write(format!("{HOME}/dot/.zshenv"), "own=env\nZDOTDIR=$HOME/moved\n");
        w.write(format!("{HOME}/moved/.zshenv"), "own=env\n");
        w.write(format!("{HOME}/.zshenv"), "own=home\nZDOTDIR=$HOME/moved\n");
        w.write(format!("{HOME}/moved/.zprofile"), format!("own+=,profile\n{path}"));
        w.write(format!("{HOME}/moved/.zshrc"), "typeset own=$own,rc\nalias hello='echo alias'\n");
        w.write(format!("{HOME}/.zshrc"), path);
        w.write(format!("{HOME}/moved/.zlogin"), "own+=,login\n");
        w.write(format!("{HOME}/moved/.zlogout"), "echo logout\n");
        // The person's own wrapper comes after the gate, also in a login shell.
        w.sh("mkdir ~/first ~/second; ln -s /usr/bin/ssh ~/first/").ok();
        let expected = [
            (FIND, GATE),
            ("bash -lc find-it", GATE),
            ("zsh -lc find-it", GATE),
            ("bash -lc 'echo $PATH' | grep -o 'first:[a-z/]*' | head -1", "first:/home/dev/second"),
            ("bash -c 'echo $own'", "bash"),
            ("zsh -c 'zsh -lc \"echo \\$own\"'", "env,profile,login"),
            ("zsh -lic 'echo $own; exit'", "env,profile,rc,login\nlogout"),
        ];
        for shell in SHELLS {
            for client in clients(w, shell) {
                let client =
                    client.env("BASH_ENV", "$HOME/own env").env("ZDOTDIR", "/home/dev/dot");
                let found = outputs(w, &client, &expected.map(|(line, _)| line));
                assert_eq!(found, expected.map(|(_, output)| output), "{} {shell}", client.program);
            }
            let [_, codex] = clients(w, shell);
            let found =
                outputs(w, &codex, &["echo $PATH | grep -o 'first:[a-z/]*' | head -1", FIND]);
            assert_eq!(found, ["first:/home/dev/second", GATE], "{shell}");
            // A ZDOTDIR that is not exported does not reach the next shell.
            let lines = ["hello", "zsh -c 'zsh -lc \"echo \\$own\"'"];
            let found = outputs(w, &w.claude().env("SHELL", shell), &lines);
            assert_eq!(found, ["alias", "home,profile,login"], "{shell}");
        }
    });
}

#[test]
#[ignore = "needs root, both clients and zsh"]
fn a_runs_stub_stays_ahead_and_the_scripts_leave_no_trace() {
    world(|w| {
        install(w, false);
        w.sh("mkdir /tmp/stub; ln -s /bin/true /tmp/stub/ssh").ok();
        w.write("/tmp/chained", "echo chained\n. \"$BEFORE\"\n");
        let expected = [
            ("PATH=/tmp/stub:$PATH bash -c find-it", "/tmp/stub/ssh"),
            ("PATH=/tmp/stub:$PATH zsh -c 'bash -c find-it'", "/tmp/stub/ssh"),
            ("PATH=/tmp/stub:/usr/local/bin:/usr/bin bash -c find-it", "/tmp/stub/ssh"),
            ("bash -euxc 'echo $? $# $1' zero one 2>&1", "+ echo 0 1 one\n0 1 one"),
            ("env _=last bash -c 'echo $_'", "last"),
            ("bash -c 'compgen -A function -v _mais || echo none'", "none"),
            (
                "BEFORE=$BASH_ENV BASH_ENV=/tmp/chained bash -c 'bash -c find-it' | uniq",
                &format!("chained\n{GATE}"),
            ),
        ];
        for client in clients(w, "/bin/bash") {
            let found = outputs(w, &client, &expected.map(|(line, _)| line));
            assert_eq!(found, expected.map(|(_, output)| output), "{}", client.program);
        }
    });
}

#[test]
#[ignore = "needs root, Claude Code, zsh and tmux"]
fn a_broken_or_deleted_install_breaks_no_command() {
    world(|w| {
        install(w, false);
        // The hook stays whole, so that calls still run. Only what the shell uses is damaged.
        let terminal = w.claude().start();
        let after = |damage: &str| {
            w.sh(&format!("cd {USER_DIR}; {damage}")).ok();
            let line = "bash -euc 'zsh -euc \"echo ran ${MAISECRETS_CALL##*/}\"'";
            terminal
                .finish(&w.model.task([Step::shell(format!("export MAISECRETS_CALL+=; {line}"))]));
            w.model.results().pop().unwrap()
        };
        assert!(after("true").starts_with("ran toolu"));
        assert_eq!(after("ln -sf /bin/false gate/maisecrets"), "ran unknown");
        assert_eq!(after("ln -sf /gone gate/maisecrets"), "ran");
        assert_eq!(after("rm gate/maisecrets-startup.sh"), "ran");

        let line = "rm /tmp/copy/maisecrets; bash -lc find-it; zsh -c find-it; hash -r; find-it";
        w.sh(
            "mkdir /tmp/copy; cp /usr/local/bin/maisecrets /tmp/copy; /tmp/copy/maisecrets install",
        )
        .ok();
        w.write("remove", line);
        let found = outputs(w, &w.claude(), &["xargs -0 bash -c <remove"]);
        assert_eq!(found, [[REAL; 3].join("\n")]);
    });
}

#[test]
#[ignore = "needs root, Claude Code and tmux"]
fn a_cleared_compacted_or_resumed_session_keeps_the_gate() {
    world(|w| {
        install(w, false);
        let terminal = w.claude().start();
        let found = || {
            terminal.finish(&w.model.task([Step::shell(FIND)]));
            w.model.results().pop().unwrap()
        };
        assert_eq!(found(), GATE);
        terminal.submit("/clear");
        terminal.wait_until("an empty screen", |screen| !screen.contains("is over."));
        assert_eq!(found(), GATE);
        terminal.ask("/compact", "Compacted");
        assert_eq!(found(), GATE);
        assert_eq!(outputs(w, &w.claude().args(["--continue"]), &[FIND]), [GATE]);

        let most = w.sh("grep -ch maisecrets-startup ~/.claude/session-env/*/* | sort | tail -1");
        assert_eq!(most.ok(), "1\n");
    });
}

#[test]
#[ignore = "needs root and Codex"]
fn a_subagent_of_codex_has_the_gate() {
    world(|w| {
        install(w, false);
        // The subagent inherits the conversation, so each of the two takes one of the shell steps.
        let line = "[ $CODEX_THREAD_ID = $CODEX_SESSION_ID ] || find-it >found; \
            until [ -s found ]; do sleep 0.1; done";
        let spawn = json!({"task_name": "help", "message": "Help."});
        let task = w.model.task([
            Step::tool("collaboration.spawn_agent", spawn),
            Step::shell(line),
            Step::shell(line),
        ]);
        codex(w).args(["--enable", "multi_agent_v2"]).headless(&task.prompt).ok();
        assert_eq!(w.read("found").trim(), GATE);
    });
}

/// The mark that a line wrote to a file must name the call whose input holds that file's name.
#[track_caller]
fn assert_marked(w: &World, file: &str) {
    let mut ids = Vec::new();
    for request in w.model.requests() {
        for message in request["messages"].as_array().into_iter().flatten() {
            for block in message["content"].as_array().into_iter().flatten() {
                if block["input"]["command"].as_str().is_some_and(|line| line.contains(file)) {
                    ids.push(block["id"].as_str().unwrap().to_owned());
                }
            }
        }
    }
    let mark = w.read(file);
    assert!(mark.starts_with("claude-code/"), "{file}: {mark}");
    assert_eq!(mark.trim().rsplit('/').next(), ids.last().map(String::as_str), "{file}");
}

#[test]
#[ignore = "needs root, Claude Code, zsh and bubblewrap"]
fn the_mark_names_the_call_whatever_the_line_holds() {
    world(|w| {
        install(w, false);
        let lines = [
            "cat <<E >mark0\n$MAISECRETS_CALL\nE\n",
            "echo $MAISECRETS_CALL   | cat >mark1 # it's a pipe",
            "echo 'a \"b\"' \"c's\" \\' \\\n; echo $MAISECRETS_CALL >mark2",
            "[ a != 'b!' ] && ! false && echo $MAISECRETS_CALL >mark3",
            " echo 'größer ⟶ 日本'; echo $MAISECRETS_CALL >mark4 </dev/null ",
        ];
        for (shell, sandbox) in [("/bin/bash", false), ("/usr/bin/zsh", false), ("/bin/bash", true)]
        {
            w.sh("rm -f mark*").ok();
            w.edit_json(format!("{HOME}/.claude/settings.json"), |settings| {
                settings["sandbox"]["enabled"] = json!(sandbox);
            });
            let write = |file: &str| format!("echo $MAISECRETS_CALL >{file}");
            let inner = w.model.task([Step::shell(write("mark7"))]);
            let mut steps = Vec::from(lines.map(Step::shell));
            steps.extend([
                Step::tool("Bash", json!({"command": write("mark5"), "run_in_background": true})),
                Step::tool("Monitor", json!({"command": write("mark6"), "description": "mark", "timeout_ms": 60_000, "persistent": false})),
                Step::tool("Agent", json!({"description": "mark", "prompt": inner.prompt})),
                Step::shell("until [ $(cat mark? | wc -l) = 8 ]; do sleep 0.1; done"),
            ]);
            w.claude().env("SHELL", shell).headless(&w.model.task(steps).prompt).ok();
            for number in 0..8 {
                assert_marked(w, &format!("mark{number}"));
            }
        }
    });
}

#[test]
#[ignore = "needs root and both clients"]
fn a_client_inside_another_gets_a_mark_of_its_own() {
    world(|w| {
        install(w, true);
        let starts = [
            (
                "codex",
                "codex exec --skip-git-repo-check --dangerously-bypass-approvals-and-sandbox",
            ),
            ("claude-code", "claude -p --dangerously-skip-permissions"),
        ];
        w.write("/tmp/own", "own=mine\n");
        let key = "a-key-for-the-mock-model";
        for (outer, (inner, start)) in clients(w, "/bin/bash").into_iter().zip(starts) {
            let outer = outer.env("ANTHROPIC_BASE_URL", &w.model.url).env("ANTHROPIC_API_KEY", key);
            let outer = outer.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
            let line =
                "bash -lc 'echo $own $PATH' | tr ' :' '\\n' | grep -E 'mine|/maisecrets/' >inner";
            w.write("prompt", w.model.task([Step::shell(line)]).prompt);
            outputs(
                w,
                &outer.env("BASH_ENV", "/tmp/own"),
                &[&format!("{TOOLS}/bin/{start} <prompt >log 2>&1")],
            );
            let found = w.read("inner");
            let start = format!("mine\n{USER_DIR}/gate/bin\n/dev/null/maisecrets/{inner}/");
            assert!(
                found.starts_with(&start) && found.lines().count() == 3,
                "{inner}: {found}{}",
                w.read("log")
            );
            w.sh("rm inner").ok();
        }
    });
}
