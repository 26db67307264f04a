//! The gate gets first on PATH in the shells of the real clients, and the person's set-up stays.

use maisecrets_tests::{Client, HOME, Run, Step, USER_DIR, World, world};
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

/// PATH is the same in two calls and two sessions, and starts with the gate.
#[track_caller]
fn has_one_path(w: &World, client: &Client) {
    // The clients put folders of their own there.
    let line = "echo \"<$PATH>\" | sed -E 's,/[^:]*/(arg0[^/:]*|rm-guard)/[^:]*:,,g'";
    let mut paths = Vec::new();
    for output in [outputs(w, client, &[line; 2]), outputs(w, client, &[line])].concat() {
        let (_, path) = output.split_once("</home").unwrap_or_else(|| panic!("{output}"));
        paths.push(format!("/home{}", path.split_once('>').unwrap().0));
    }
    let (first, rest) = paths[0].split_once(':').unwrap();
    assert_eq!(format!("{first}/ssh"), GATE, "{}", client.program);
    assert!(!rest.contains("/maisecrets/"), "{}: {rest}", client.program);
    assert_eq!(paths, [&*paths[0]; 3], "{}", client.program);
}

fn is_first_in_every_shell(w: &World) {
    for shell in SHELLS {
        clients(w, shell).iter().for_each(|client| has_one_path(w, client));
    }
    assert_eq!([had_gate(w, "claude-code"), had_gate(w, "codex")], [true, true]);
}

#[test]
#[ignore = "needs root, Copilot CLI and Gemini CLI"]
fn a_prefix_puts_the_gate_first_and_a_mode_without_one_is_named() {
    world(|w| {
        let [copilot, mut gemini] = [w.copilot(), w.gemini()];
        install(w, false);
        has_one_path(w, &copilot);
        has_one_path(w, &gemini);
        assert_eq!([had_gate(w, "copilot"), had_gate(w, "gemini")], [true, true]);

        gemini.mode = vec!["--allowed-tools", "run_shell_command"];
        assert!(outputs(w, &gemini, &[FIND])[0].contains(REAL));
        for command in ["doctor", "status"] {
            let said = w.sh(&format!("maisecrets {command}")).stdout;
            assert!(said.contains("only the ssh configuration leads to the gate"), "{said}");
        }
    });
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
            has_one_path(w, &client);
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
        let lines = [FIND, "touch ~/x 2>/dev/null || echo held"];
        assert_eq!(outputs(w, &w.claude(), &lines), [GATE, "held"]);
        assert_ne!(had_gate(w, "claude-code"), false);

        for (mode, found) in [("workspace-write", json!(true)), ("read-only", Value::Null)] {
            let mut client = codex(w);
            client.mode = vec!["--sandbox", mode];
            assert_eq!(outputs(w, &client, &lines), [GATE, "held"], "{mode}");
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
        assert_eq!(w.sh("maisecrets status --json").json()["gate"]["in_effect"], false);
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
fn a_command_has_the_persons_variables_and_start_up_files() {
    world(|w| {
        install(w, false);
        // The person's own wrapper comes after the gate.
        w.sh("mkdir ~/first; ln -s /usr/bin/ssh ~/first/").ok();
        let path = "export PATH=$HOME/first:$PATH\n";
        w.write(format!("{HOME}/own env"), "own=bash\n");
        for file in [".bash_profile", ".bashrc", "dot/.zprofile", "dot/.zshrc"] {
            w.write(format!("{HOME}/{file}"), path);
        }
        w.write(format!("{HOME}/dot/.zshenv"), "own=zsh\n");
        let expected = [
            (FIND, GATE),
            ("printenv BASH_ENV ZDOTDIR", "$HOME/own env\n/home/dev/dot"),
            ("bash -c 'echo $own'; zsh -c 'echo $own'", "bash\nzsh"),
            ("PATH=/usr/bin:$PATH bash -c find-it", REAL),
            ("echo '# added' >>$ZDOTDIR/.zshrc; tail -1 ~/dot/.zshrc", "# added"),
        ];
        for shell in SHELLS {
            let without_snapshot = codex(w).args(["--disable", "shell_snapshot"]);
            for client in clients(w, shell).into_iter().chain([without_snapshot]) {
                w.write(format!("{HOME}/dot/.zshrc"), path);
                let client =
                    client.env("BASH_ENV", "$HOME/own env").env("ZDOTDIR", "/home/dev/dot");
                let found = outputs(w, &client, &expected.map(|(line, _)| line));
                assert_eq!(found, expected.map(|(_, output)| output), "{} {shell}", client.program);
            }
            for client in clients(w, shell) {
                let found = outputs(w, &client, &["printenv BASH_ENV ZDOTDIR || echo none"]);
                assert_eq!(found, ["none"], "{} {shell}", client.program);
            }
        }
    });
}

#[test]
#[ignore = "needs root, both clients, zsh and bubblewrap"]
fn a_user_folder_with_a_space_and_a_dollar_sign_works() {
    world(|w| {
        install(w, false);
        w.sh(r#"maisecrets uninstall; maisecrets install --enable --user-dir ~/'my $files "x'"#)
            .ok();
        let linked = ["/home/dev/.maisecrets/bin/ssh"];
        for shell in SHELLS {
            for client in clients(w, shell) {
                assert_eq!(outputs(w, &client, &[FIND]), linked, "{} {shell}", client.program);
            }
        }
        w.edit_json(format!("{HOME}/.claude/settings.json"), |settings| {
            settings["sandbox"]["enabled"] = json!(true);
            settings["sandbox"]["filesystem"]["denyRead"] = json!(["~"]);
        });
        assert_eq!(outputs(w, &w.claude(), &[FIND]), linked);
    });
}

#[test]
#[ignore = "needs root and zsh"]
fn a_shell_claims_the_one_free_call_under_any_options() {
    world(|w| {
        install(w, false);
        let start = json!({"hook_event_name": "SessionStart", "session_id": "s", "cwd": "/"});
        let mut hook = w.user("maisecrets");
        hook.args(["hook", "--client", "claude-code"]).env("CLAUDE_ENV_FILE", "/tmp/line");
        hook.feed(start.to_string()).ok();
        let line = w.read("/tmp/line");
        let calls = line.rsplit('\'').nth(1).unwrap();
        for shell in ["bash -eu -O failglob", "bash -euf", "zsh -eu", "zsh -o noglob -o ksharrays"]
        {
            let after = |change: &str| {
                let code = ". /tmp/line; . /tmp/line; echo ${MAISECRETS_CALL-} $(find-it)";
                let ran = w.sh(&format!("cd {calls}; {change}; {shell} -c '{code}'")).exits(0);
                (ran.stdout + &ran.stderr).trim().to_owned()
            };
            let agents = |ids: &str| format!("claude-code/s/{ids} {GATE}");
            w.sh(&format!("mkdir -p {calls}/open {calls}/claimed")).ok();
            assert_eq!(after("rm -f */*"), format!("person {REAL}"), "{shell}");
            assert_eq!(after("touch open/a"), agents("a"), "{shell}");
            assert_eq!(after("test -e claimed/a"), format!("person {REAL}"), "{shell}");
            assert_eq!(after("echo more >open/a"), agents(""), "{shell}");
            assert_eq!(after("touch open/b open/c"), agents("b,c"), "{shell}");
            assert_eq!(after("rm open/c; test ! -e claimed/b"), agents("b"), "{shell}");
            assert_eq!(after("rm -r open"), agents(""), "{shell}");
        }
        for damage in ["ln -sf /gone maisecrets", "rm shell.sh"] {
            let code = format!("cd {USER_DIR}/gate; {damage}; set -u; . /tmp/line; find-it");
            assert_eq!(w.sh(&code).ok().trim(), REAL);
        }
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

        let most = w.sh("grep -ch gate/shell.sh ~/.claude/session-env/*/* | sort | tail -1");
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
    // Calls that are open at once are listed together.
    let mut listed = mark.trim().rsplit('/').next().unwrap().split(',');
    assert!(listed.any(|id| id == ids.last().unwrap()), "{file}: {mark}");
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
