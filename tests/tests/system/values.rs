//! A value goes to a real sshd through Claude Code's real sandbox, and nowhere else.

use std::fs;

use maisecrets_tests::{HOME, Run, Server, Step, USER_DIR, World, wait_until, world};
use serde_json::{Value, json};

const VALUE: &str = "Someone.Secret@example.com";

fn settings(w: &World, edit: impl FnOnce(&mut Value)) {
    w.edit_json(format!("{HOME}/.claude/settings.json"), |settings| edit(&mut settings["sandbox"]));
}

/// A server whose log holds the value, and a sandbox that lists aux01 alone.
fn set_up(w: &World) -> Server {
    let server = w.sshd();
    w.write("/srv/aux01/mail.log", format!("other\nto={} sent\n", VALUE.to_uppercase()));
    settings(w, |sandbox| {
        *sandbox = json!({
            "enabled": true,
            "network": {"allowedDomains": [format!("{}:22", server.address("aux01"))]},
            "filesystem": {"allowRead": ["~/.ssh"]},
        });
    });
    server
}

fn add(w: &World, value: &str) -> String {
    w.user("maisecrets").args(["value", "add", "email"]).feed(value).ok().trim().into()
}

fn send(placeholder: &str, call: &str) -> String {
    format!("printf '%s' {placeholder} | ssh {call}")
}

/// What the model is told of each step.
fn run(w: &World, steps: impl IntoIterator<Item = Step>) -> Vec<String> {
    let before = w.model.results().len();
    w.claude().headless(&w.model.task(steps).prompt).ok();
    w.model.results().split_off(before)
}

#[track_caller]
fn assert_kept_secret(w: &World) {
    let requests = json!(w.model.requests()).to_string().to_lowercase();
    assert!(!requests.contains(&VALUE.to_lowercase()));
    let files = w.root_sh(&format!("grep -rliF {VALUE} {HOME} /tmp || true")).ok();
    assert!(files.lines().all(|file| file.starts_with(&format!("{USER_DIR}/values/"))), "{files}");
}

fn channels() -> usize {
    fs::read_dir(format!("{USER_DIR}/handover")).map_or(0, Iterator::count)
}

fn finds_the_line_and_keeps_the_secret(w: &World) {
    let placeholder = add(w, VALUE);
    let results = run(
        w,
        [
            Step::shell(send(&placeholder, "aux01 'grep -i -F -f - mail.log'")),
            Step::shell(send(&placeholder, "aux01 'cat; exit 3'")),
            Step::shell(send(&placeholder, "aux01 'cat >&2; exit 4'")),
            Step::shell("cat /srv/aux01/mail.log"),
            Step::tool("Read", json!({"file_path": "/srv/aux01/mail.log"})),
        ],
    );
    let expected = [
        format!("to={placeholder} sent"),
        format!("Exit code 3\n{placeholder}"),
        format!("Exit code 4\n{placeholder}"),
        format!("to={placeholder} sent"),
        format!("to={placeholder} sent"),
    ];
    assert_eq!(results.len(), expected.len());
    for (result, expected) in results.iter().zip(expected) {
        assert!(result.contains(&expected), "{result}");
    }
    assert_eq!(w.events().iter().filter(|event| *event == "value.sent").count(), 3);
    assert_eq!(channels(), 0);
    assert_kept_secret(w);
}

#[test]
#[ignore = "needs root, Claude Code and sshd"]
fn a_user_install_finds_the_line_and_keeps_the_secret() {
    world(|w| {
        set_up(w);
        w.sh("maisecrets install").ok();
        finds_the_line_and_keeps_the_secret(w);
    });
}

#[test]
#[ignore = "needs root, Claude Code and sshd"]
fn a_managed_install_does_too_and_masks_any_failed_command() {
    world(|w| {
        set_up(w);
        w.root_sh("maisecrets install --managed").ok();
        finds_the_line_and_keeps_the_secret(w);
        w.sh("maisecrets install").ok();
        let placeholder =
            w.sh("maisecrets value list --json").json()["placeholder"].as_str().unwrap().to_owned();
        let lines = ["cat /srv/aux01/mail.log; exit 1".into(), send(&placeholder, "aux01 cat")];
        let results = run(w, lines.map(Step::shell));
        assert!(results.iter().all(|result| result.contains(&placeholder)), "{results:?}");
        assert_kept_secret(w);
    });
}

#[test]
#[ignore = "needs root, Claude Code, sshd and strace"]
fn no_process_gets_the_value_as_an_argument_or_a_variable() {
    world(|w| {
        let server = set_up(w);
        w.sh("maisecrets install").ok();
        let task = w.model.task([Step::shell(send(&add(w, VALUE), "aux01 'cat > copy'"))]);
        let mut claude = w.claude();
        claude.program = "traced";
        w.write("/usr/local/bin/traced", "#!/bin/sh\nexec strace -fv --seccomp-bpf -s 99999 -e trace=execve -o /tmp/trace claude \"$@\"\n");
        w.root_sh("chmod +x /usr/local/bin/traced").ok();
        claude.headless(&task.prompt).ok();
        assert_eq!(w.read(server.folder("aux01").join("copy")), VALUE);
        assert!(w.read("/tmp/trace").contains(r#"ssh", "-F", "none""#));
        assert_kept_secret(w);
    });
}

#[test]
#[ignore = "needs root, Claude Code and sshd"]
fn awkward_values_arrive_byte_for_byte() {
    world(|w| {
        let server = set_up(w);
        w.sh("maisecrets install").ok();
        let values =
            ["it's \"so\"", "$HOME `id` $(id)", r"a\nb\\c%s", "-n --x", "Žofie Ünal 日本", "~."];
        let steps = values.iter().enumerate();
        run(
            w,
            steps.map(|(at, value)| {
                Step::shell(send(&add(w, value), &format!("aux01 'cat > {at}'")))
            }),
        );
        for (at, value) in values.iter().enumerate() {
            assert_eq!(w.read(server.folder("aux01").join(at.to_string())), *value);
        }
    });
}

#[test]
#[ignore = "needs root, both clients and sshd"]
fn outside_the_sandbox_or_its_list_the_server_receives_nothing() {
    world(|w| {
        let server = set_up(w);
        w.root_sh("maisecrets install --managed").ok();
        let placeholder = add(w, VALUE);
        let to = |host: &str| send(&placeholder, &format!("{host} cat"));
        let refused = |step: Step, why: &str| {
            let result = run(w, [step]).remove(0);
            assert!(result.contains(why), "{result}");
        };
        refused(Step::shell(to("web1")), "127.0.0.1:22 is not in sandbox.network.allowedDomains");
        w.write(
            ".claude/settings.json",
            json!({"sandbox": {"network": {"allowedDomains": ["127.0.0.1:22"]}}}).to_string(),
        );
        refused(Step::shell(to("web1")), "a project's do not count");
        refused(
            Step::tool("Bash", json!({"command": to("aux01"), "dangerouslyDisableSandbox": true})),
            "dangerouslyDisableSandbox",
        );
        refused(Step::shell(send("⟦EMAIL_zz⟧", "aux01 cat")), "unknown or has expired");
        refused(Step::shell(format!("cat {USER_DIR}/values/*")), "for the user alone");
        w.sh("printf 'Host hop\\n HostName 127.0.0.5\\n ProxyJump web1\\n' >>~/.ssh/config").ok();
        refused(Step::shell(to("hop")), "proxy or jump host");

        // Settings on the command line are out of the hook's sight, so the line itself must stop.
        let task = w.model.task([Step::shell(to("aux01"))]);
        w.claude()
            .args(["--settings", r#"{"sandbox": {"enabled": false}}"#])
            .headless(&task.prompt)
            .ok();
        assert!(w.model.results().pop().unwrap().contains("runs outside Claude Code's sandbox"));
        w.codex().headless(&w.model.task([Step::shell(to("aux01"))]).prompt).ok();
        assert!(w.model.results().pop().unwrap().contains("Codex has no sandbox"));

        settings(w, |sandbox| sandbox["excludedCommands"] = json!(["maisecrets:*"]));
        refused(Step::shell(to("aux01")), "sandbox.excludedCommands");
        settings(w, |sandbox| *sandbox = json!({"enabled": false}));
        refused(Step::shell(to("aux01")), "sandbox.enabled");
        let doctor = w.sh("maisecrets doctor").stdout;
        assert!(doctor.contains("warning  no value can go to a server"), "{doctor}");
        crate::policy::make_key(w);
        crate::policy::manage(w, &crate::policy::policy(1, "values.enabled = false"));
        refused(Step::shell(to("aux01")), "the machine policy turns");

        assert_eq!(server.logins(), []);
        assert_eq!(w.events().iter().filter(|event| *event == "value.refused").count(), 11);
        assert_kept_secret(w);
    });
}

#[test]
#[ignore = "needs root, Claude Code, sshd and tmux"]
fn with_consent_on_it_asks_and_a_no_leaves_nothing_behind() {
    world(|w| {
        let server = set_up(w);
        w.sh("maisecrets install && maisecrets settings ssh_consent on").ok();
        w.root_sh("maisecrets install --managed").ok();
        let placeholder = add(w, VALUE);
        let line = send(&placeholder, "aux01 'grep -F -f - mail.log'");
        let terminal = w.claude().start();
        terminal.submit(&w.model.task([Step::shell(&line)]).prompt);
        let screen = terminal.wait_for("1. Yes");
        assert!(
            screen.contains(&format!("{placeholder} -- ssh aux01 'grep -F -f - mail.log'")),
            "{screen}"
        );
        let words = format!("sends the stored value {placeholder} to aux01 (127.0.0.5)");
        assert!(screen.contains(&words), "{screen}");
        assert_eq!(channels(), 1);
        terminal.choose("No");
        wait_until("the channel is gone", || channels() == 0);
        wait_until("the No is on record", || w.events().last().unwrap() == "ssh.write.declined");
        assert_eq!(server.logins(), []);

        let task = w.model.task([Step::shell(&line)]);
        terminal.submit(&task.prompt);
        terminal.choose("Yes");
        terminal.wait_for(&task.done);
        assert_eq!(server.commands("aux01"), ["grep -F -f - mail.log"]);
        let expected = [
            "ssh.write.asked", "ssh.write.declined", "ssh.write.asked", "value.sent",
            "ssh.write.ran",
        ];
        assert_eq!(w.events()[2..], expected);
        assert_kept_secret(w);
    });
}

/// Adds the value, and gives what is said of the host.
fn advice(w: &World, host: &str) -> String {
    let ran =
        w.user("maisecrets").args(["value", "add", "email", "--for", host]).feed(VALUE).exits(0);
    assert!(ran.stdout.starts_with('⟦') && ran.stdout.lines().count() == 1, "{}", ran.stdout);
    ran.stderr
}

fn paste(w: &World, advice: &str) {
    let block = &advice[advice.find("\"sandbox\": {").unwrap()..advice.rfind("\n}").unwrap() + 2];
    let pasted: Value = serde_json::from_str(&format!("{{{block}}}")).unwrap();
    settings(w, |sandbox| *sandbox = pasted["sandbox"].clone());
}

#[test]
#[ignore = "needs root, Claude Code and sshd"]
fn following_only_what_add_prints_a_value_reaches_a_server() {
    world(|w| {
        let server = w.sshd();
        w.write("/srv/aux01/FILE", format!("other\nto={VALUE} sent\n"));
        w.sh("maisecrets install").ok();
        let unknown = "mv /etc/ssh/ssh_known_hosts /srv/known";
        w.root_sh(unknown).ok();
        assert!(advice(w, "aux01").contains("log in to it once yourself"));
        w.sh("ssh -o StrictHostKeyChecking=accept-new aux01 true; maisecrets value remove --all")
            .ok();

        let printed = advice(w, "aux01");
        paste(w, &printed);
        let line = printed.lines().last().unwrap().trim();
        let result = run(w, [Step::shell(line)]).remove(0);
        assert!(result.contains("to=⟦EMAIL_"), "{result}");
        assert_eq!(server.commands("aux01"), ["true", "grep -F -f - FILE"]);
        assert_kept_secret(w);

        assert!(
            advice(w, "aux01").starts_with("Claude Code's sandbox lacks nothing for aux01.\nGive")
        );
        assert!(advice(w, "web1").contains("needs:\n- to allow 127.0.0.1:22\nIn "));
        assert!(w.read(format!("{HOME}/.claude/settings.json")).contains("denyRead"));
        w.sh("ssh-keygen -q -p -N passphrase -f ~/.ssh/id_ed25519").ok();
        assert!(advice(w, "aux01").contains("no key file without a passphrase"));
    });
}

#[test]
#[ignore = "needs root, Claude Code and sshd"]
fn the_printed_exclusions_keep_ssh_and_git_working_under_hook_and_gate() {
    world(|w| {
        let server = w.sshd();
        w.sh("maisecrets install").ok();
        w.sh("git init -q --bare /srv/web1/repo && git init -q && git remote add origin web1:repo
            git -c user.name=dev -c user.email=dev@example.com commit -q --allow-empty -m first
            git push -q -u origin HEAD")
            .ok();
        paste(w, &advice(w, "aux01"));
        let connects = |line: &str| {
            let before = server.logins().len();
            run(w, [Step::shell(line)]);
            server.logins().len() > before
        };
        let lines = [
            "ssh web1 uptime", "git fetch", "scp web1:repo/HEAD copy", "ssh web1 uptime | tail -1",
            "ssh web1 'uptime | tail -1' 2>&1", "ssh web1 uptime >out",
            "ssh web1 cat <<EOF\nx\nEOF",
        ];
        assert_eq!(lines.map(connects), [true, true, true, false, true, false, false]);
        for folder in ["values", "handover"] {
            assert!(!connects(&format!("scp -r {USER_DIR}/{folder} web1:")));
        }

        w.sh("maisecrets settings ssh_consent on").ok();
        assert!(connects("ssh web1 uptime"));
        assert!(!connects("ssh web1 touch asked"));
        // The hook does not read git's own hooks, so this one is left to the gate.
        w.sh(r"printf '#!/bin/sh\nssh web2 touch unseen\n' >.git/hooks/reference-transaction
            git update-ref -d refs/remotes/origin/$(git branch --show-current) 2>/dev/null
            chmod +x .git/hooks/reference-transaction")
            .ok();
        assert!(connects("git fetch"));
        assert!(w.model.saw("touch unseen"));
        assert_eq!(server.commands("web2"), [""; 0]);

        assert!(!w.sh("maisecrets doctor").stdout.contains("excludedCommands"));
        settings(w, |sandbox| sandbox["excludedCommands"] = json!([]));
        assert!(!connects("ssh web1 uptime"));
        w.sh("rm .git/hooks/reference-transaction").ok();
        assert!(!connects("git fetch origin"));
        assert!(w.sh("maisecrets doctor").stdout.contains(r#"add "ssh *", "#));
        assert!(advice(w, "aux01").contains(r#"add "ssh *", "#));
    });
}

#[test]
#[ignore = "needs root, both clients and tmux"]
fn a_prompt_with_a_value_is_held_back_and_one_with_a_placeholder_is_explained() {
    world(|w| {
        w.root_sh("maisecrets install --managed").ok();
        let placeholder = add(w, VALUE);
        for client in [w.claude(), w.codex()] {
            let terminal = client.start();
            terminal.type_line(&format!("find {} now", VALUE.to_uppercase()));
            terminal.wait_for(&format!("find {placeholder} now"));
            // Claude Code puts a blocked prompt back into the input box.
            terminal.press("C-u");
            let task = w.model.task([]);
            terminal.submit(&task.prompt);
            terminal.wait_for(&task.done);
        }
        let files = w.root_sh(&format!("grep -rliF {VALUE} {HOME} /tmp || true")).ok();
        let is_expected =
            |file: &str| file.contains("/values/") || file.ends_with("/history.jsonl");
        assert!(files.lines().all(is_expected), "{files}");
        assert!(!w.model.saw(&VALUE.to_uppercase()) && !w.model.saw("printf '%s' ⟦"));
        w.claude().headless(&format!("{} {placeholder}", w.model.task([]).prompt)).ok();
        assert!(w.model.saw(&format!("printf '%s' {placeholder} | ssh HOST")));
    });
}
