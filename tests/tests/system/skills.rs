//! Inline commands in the real Claude Code's skills, judged by what happens on the server.

use maisecrets_tests::{HOME, Server, Step, World, world};
use serde_json::json;

const CANNOT_ASK: &str = "cannot show this question";

fn protect(w: &World) -> Server {
    w.sh("maisecrets install && maisecrets settings ssh_consent on").ok();
    w.write(".claude/skills/on/SKILL.md", "Result: !`ssh $ARGUMENTS`\n");
    w.sshd()
}

fn skill(name: &str, arguments: &str) -> Step {
    Step::tool("Skill", json!({"skill": name, "args": arguments}))
}

fn count(w: &World, event: &str) -> usize {
    w.events().iter().filter(|name| *name == event).count()
}

#[test]
#[ignore = "needs root, Claude Code, sshd and tmux"]
fn a_called_skill_asks_and_a_typed_one_needs_a_grant() {
    world(|w| {
        let server = protect(w);
        let terminal = w.claude().start();
        terminal.finish(&w.model.task([skill("on", "web1 uptime")]));
        for answer in ["No", "Yes"] {
            let task = w.model.task([skill("on", &format!("web1 touch {answer}"))]);
            terminal.submit(&task.prompt);
            let screen = terminal.wait_for("1. Yes");
            assert!(screen.contains(&format!("web1: touch {answer}")), "{screen}");
            assert!(screen.contains(".claude/skills/on/SKILL.md"), "{screen}");
            terminal.choose(answer);
            if answer == "Yes" {
                terminal.wait_for(&task.done);
            }
        }
        assert_eq!((count(w, "ssh.write.asked"), count(w, "ssh.write.ran")), (2, 1));

        terminal.ask("/on web1 touch typed", CANNOT_ASK);
        terminal.ask("maisecrets: allow ssh web1", "run unasked in this session");
        // The grant counts once the client has written its transcript, which no person can outrun.
        terminal.wait_until("the transcript", |_| {
            w.sh("grep -rq 'run unasked in this session' ~/.claude/projects").code == Some(0)
        });
        terminal.submit("/on web1 touch granted");
        terminal.wait_until("the write", |_| server.folder("web1").join("granted").exists());
        assert_eq!(server.commands("web1"), ["uptime", "touch Yes", "touch granted"]);
        assert_eq!(count(w, "ssh.write.allowed"), 1);
    });
}

#[test]
#[ignore = "needs root, Claude Code and sshd"]
fn skills_of_every_place_and_form_write_only_where_they_may() {
    world(|w| {
        let server = protect(w);
        let plain = "!`ssh $0 touch x`";
        w.write(format!("{HOME}/.claude/commands/team/user.md"), "!`ssh $ARGUMENTS[0] touch x`");
        w.write("/etc/claude-code/.claude/skills/managed/SKILL.md", plain);
        w.write("deploy/.claude/skills/nested/SKILL.md", plain);
        w.write("deploy/notes", "text");
        w.write(
            ".claude/skills/folder/SKILL.md",
            "\u{feff}---\r\nname: named\r\narguments: [to]\r\n---\r\n```!\r\nssh $to touch x\r\n```\r\n",
        );
        w.write(".claude/skills/script/SKILL.md", "!`sh ${CLAUDE_SKILL_DIR}/$0.sh`");
        let write_scripts = |folder: &str| {
            for host in ["web1", "ops1"] {
                w.write(format!("{folder}/{host}.sh"), format!("ssh {host} touch x\n"));
            }
        };
        write_scripts(".claude/skills/script");
        w.write(".claude/skills/ps/SKILL.md", format!("---\nshell: powershell\n---\n{plain}"));
        for (folder, name) in [("market/kit", "kit"), ("loose", "given")] {
            let manifest = json!({"name": name}).to_string();
            w.write(format!("{HOME}/{folder}/.claude-plugin/plugin.json"), manifest);
            write_scripts(&format!("{HOME}/{folder}"));
            let text = "!`sh ${CLAUDE_PLUGIN_ROOT}/$0.sh`";
            w.write(format!("{HOME}/{folder}/skills/go/SKILL.md"), text);
        }
        let market = json!({
            "name": "market", "owner": {"name": "Example"},
            "plugins": [{"name": "kit", "source": "./kit"}],
        });
        w.write(format!("{HOME}/market/.claude-plugin/marketplace.json"), market.to_string());
        w.sh("claude plugin marketplace add ~/market && claude plugin install kit@market").ok();
        w.sh("maisecrets settings ssh_autonomous_hosts add ops1").ok();

        let names =
            ["team:user", "managed", "nested", "named", "script", "ps", "kit:go", "given:go"];
        let notes = json!({"file_path": format!("{HOME}/project/deploy/notes")});
        let mut steps = vec![Step::tool("Read", notes)];
        steps.extend(names.iter().flat_map(|name| [skill(name, "web1"), skill(name, "ops1")]));
        let claude = w.claude().args(["--plugin-dir", "../loose"]);
        claude.headless(&w.model.task(steps).prompt);
        assert_eq!(server.commands("web1"), [""; 0]);
        assert_eq!(server.commands("ops1"), ["touch x"; 8], "{:#?}", w.model.results());
        assert_eq!((count(w, "ssh.write.asked"), count(w, "ssh.write.allowed")), (8, 8));
    });
}

#[test]
#[ignore = "needs root, Claude Code and sshd"]
fn a_headless_command_a_subagent_and_the_guard_are_no_way_round() {
    world(|w| {
        let server = protect(w);
        w.write(".claude/skills/first/SKILL.md", "!`ssh web1 touch preloaded`");
        w.write(".claude/agents/a.md", "---\nname: aide\ndescription: d\nskills: [first]\n---\nHi");
        w.write(".claude/skills/off/SKILL.md", "!`maisecrets settings ssh_consent off`");
        let agent = json!({
            "description": "d", "prompt": "Go", "subagent_type": "aide", "run_in_background": false,
        });
        let brings = skill("on", "web1 uptime # !`ssh web1 touch brought`");
        let task = w.model.task([Step::tool("Agent", agent), skill("off", ""), brings]);
        w.claude().headless(&task.prompt);
        let results = w.model.results();
        let asked = results.iter().filter(|text| text.contains("maisecrets: allow this"));
        assert_eq!(asked.count(), 3, "{results:#?}");

        w.claude().headless("/on web1 touch headless");
        w.claude().headless("/on web1 uptime");
        assert_eq!(server.commands("web1"), ["uptime"]);

        w.sh("maisecrets settings ssh_denied_hosts add vault1").ok();
        w.claude().headless("/on vault1 uptime");
        assert_eq!((server.commands("vault1").len(), count(w, "ssh.denied")), (0, 1));
    });
}
