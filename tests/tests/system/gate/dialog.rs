//! The desktop's dialog in the clients that have our hook, with the real zenity.

use maisecrets_tests::{DISPLAY, Desktop, Dialog, PROJECT, Step, Task, Terminal, World, world};
use serde_json::Value;

use super::{NOTHING, STOPPED, assert_has, hidden, managed};
use crate::codex::{YES, refused, then};

pub const COVERS: &str = "A Yes covers this run on these hosts";
pub const ANSWERED_NO: &str = "the user answered No";

const PLAYBOOK: &str = "\
- hosts: all
  gather_facts: false
  vars: {ansible_python_interpreter: /usr/bin/python3}
  tasks:
    - raw: echo stopped >>tasks
    - shell: echo started >>tasks
";

/// The records of one event that a person has answered in this way.
pub fn answered(w: &World, event: &str, by: &str) -> Vec<Value> {
    let mut records = w.records();
    records.retain(|record| record["event"] == event && record["answered_by"] == by);
    records
}

/// A client in a terminal on the desktop.
struct Seat<'w> {
    w: &'w World,
    desktop: &'w Desktop<'w>,
    terminal: &'w Terminal<'w>,
}

impl Seat<'_> {
    fn begin(&self, line: &str) -> Task {
        let task = self.w.model.task([Step::shell(line)]);
        self.terminal.submit(&task.prompt);
        task
    }

    fn next_dialog(&self, task: &Task) -> Option<Dialog<'_>> {
        self.desktop.dialog_unless(|| {
            let screen = self.terminal.screen();
            assert!(!screen.contains("1. Yes"), "the client asks:\n{screen}");
            screen.contains(&task.done)
        })
    }

    /// Has the agent run a line that opens one dialog. Gives its text, and the tool's result.
    #[track_caller]
    fn answer(&self, line: &str, answer: impl FnOnce(Dialog<'_>)) -> (String, String) {
        let task = self.begin(line);
        let Some(dialog) = self.next_dialog(&task) else {
            panic!("no dialog for {line}: {:?}", self.w.model.results());
        };
        let text = dialog.text.clone();
        answer(dialog);
        assert_eq!(self.next_dialog(&task).map(|second| second.text), None, "{line}");
        self.terminal.wait_until_idle();
        (text, self.w.model.results().pop().unwrap())
    }
}

#[test]
#[ignore = "needs root, Claude Code, sshd, tmux, ansible and zenity"]
fn in_claude_code_a_held_run_goes_on_after_a_yes_and_after_nothing_else() {
    world(|w| {
        let (server, desktop) = (managed(w), w.desktop());
        w.write(".claude/skills/on/SKILL.md", "Result: !`ssh $ARGUMENTS`\n");
        w.write("site.yml", PLAYBOOK);
        w.sh("git init -q --bare /srv/web2/site.git
              git init -q; git remote add origin web2:site.git; git config push.default current
              git add job.py")
            .ok();
        let claude = w.claude().env("DISPLAY", DISPLAY);
        let terminal = claude.start();
        let seat = Seat { w, desktop: &desktop, terminal: &terminal };

        let (text, _) = seat.answer("git commit -m first && git push", |dialog| dialog.yes());
        assert_has(&text, &["allow this on web2?", "git push", "Claude Code", PROJECT, COVERS]);
        assert_eq!(w.sh("git -C /srv/web2/site.git log --format=%s main").ok(), "first\n");
        let allowed = answered(w, "ssh.write.allowed", "dialog");
        assert_eq!(allowed.len(), 1, "{:#?}", w.records());
        assert_eq!(allowed[0]["allowed_by"], "ticket");
        assert_eq!(allowed[0]["client"], "claude-code");

        // The Yes was for that run, and a No is for the rest of this one.
        let line = hidden(w, "two", "ssh web2 touch a; echo exit=$?; ssh ops2 touch b");
        let (_, output) = seat.answer(&line, |dialog| dialog.no());
        assert_has(&output, &[ANSWERED_NO, "exit=255"]);
        assert_eq!(server.logins().len(), 1);
        assert_eq!(answered(w, "ssh.write.stopped", "dialog").len(), 2, "{:#?}", w.records());

        // The hosts share a dialog only if their connections arrive together.
        let task = seat.begin("ansible-playbook -i ops1,web1,prod-db1 site.yml");
        let mut headings = String::new();
        while let Some(dialog) = seat.next_dialog(&task) {
            headings += dialog.text.lines().next().unwrap();
            dialog.yes();
        }
        for (host, questions) in [("ops1", 0), ("web1", 1), ("prod-db1", 1)] {
            let story = format!("{host}: {headings}\n{:?}", w.model.results().pop());
            assert_eq!(headings.matches(host).count(), questions, "{story}");
            assert_eq!(w.read(server.folder(host).join("tasks")), "stopped\nstarted\n", "{story}");
        }

        terminal.wait_until_idle();
        terminal.submit("/on aux01 touch typed");
        let dialog = desktop.dialog();
        assert_has(&dialog.text, &["aux01: touch typed"]);
        assert_eq!(server.commands("aux01"), NOTHING);
        let started = desktop.dialogs_started();
        dialog.yes();
        terminal.wait_until("the write", |_| server.folder("aux01").join("typed").exists());

        let unattended = w.model.task([Step::shell(hidden(w, "one", "ssh ops2 touch c"))]);
        claude.headless(&unattended.prompt).ok();
        assert_has(&w.model.results().pop().unwrap(), &[STOPPED]);
        assert_eq!(desktop.dialogs_started(), started);
        assert_eq!(server.commands("ops2"), NOTHING);
    });
}

#[test]
#[ignore = "needs root, Codex, sshd, tmux and zenity"]
fn in_codex_a_write_costs_one_click_and_a_code_once_the_desktop_is_gone() {
    world(|w| {
        let (server, desktop) = (managed(w), w.desktop());
        let terminal = w.codex().env("DISPLAY", DISPLAY).start();
        let seat = Seat { w, desktop: &desktop, terminal: &terminal };

        let (text, _) = seat.answer("ssh web1 touch a", |dialog| dialog.yes());
        assert_has(&text, &["web1: touch a", "Codex", PROJECT]);
        assert_eq!(server.commands("web1"), ["touch a"]);
        seat.answer("ssh web1 touch a", |dialog| dialog.no());
        assert_eq!(server.commands("web1"), ["touch a"]);
        for (event, count) in [("asked", 2), ("ran", 1), ("declined", 1)] {
            let records = answered(w, &format!("ssh.write.{event}"), "dialog");
            assert_eq!(records.len(), count, "{event}: {:#?}", w.records());
        }

        seat.answer(&hidden(w, "job", "ssh web2 touch b"), |dialog| dialog.yes());
        assert_eq!(server.commands("web2"), ["touch b"]);
        assert!(!terminal.screen().contains(YES), "{}", terminal.screen());

        drop(desktop);
        let code = refused(w, &terminal, "ssh ops2 touch c");
        assert_eq!(server.commands("ops2"), NOTHING);
        terminal.ask(&format!("{YES}{code}"), &then(w, [Step::shell("ssh ops2 touch c")]).done);
        assert_eq!(server.commands("ops2"), ["touch c"]);
    });
}
