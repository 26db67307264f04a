//! A person follows what the screen says, in the real terminal interfaces.

use maisecrets_tests::{Server, Step, Terminal, World, world};

const OFFER: &str = "Press Esc, then send: ";
const DIALOG: &str = "1. Yes";
/// From what the hook tells the model after a grant.
const GO_ON: &str = "Run it again now";
const GO_ON_IN_CODEX: &str = "Run the refused command";

fn protect(w: &World) -> Server {
    w.root_sh("maisecrets install --managed").ok();
    w.sh("maisecrets settings ssh_consent on").ok();
    w.sshd()
}

/// The rest of the first line that holds these words.
#[track_caller]
fn after(screen: &str, words: &str) -> String {
    let rest = screen.lines().find_map(|line| Some(line.split_once(words)?.1));
    rest.unwrap_or_else(|| panic!("no {words:?}:\n{screen}")).trim_end_matches([' ', '│']).into()
}

/// Does what the open question offers, and gives the sentence.
fn follow_offer(terminal: &Terminal) -> String {
    let sentence = after(&terminal.wait_for(DIALOG), OFFER);
    // Exactly once, as the offer says: that must also clear the writes that are waiting.
    terminal.press("Escape");
    terminal.wait_until("the dialog to go", |screen| !screen.contains(DIALOG));
    terminal.type_line(&sentence);
    sentence
}

fn writes() -> Step {
    Step::Together(
        ["ssh web1 touch a", "ssh web2 touch b", "ssh ops1 touch c"].map(Step::shell).into(),
    )
}

#[test]
#[ignore = "needs root, Claude Code, sshd and tmux"]
fn the_offer_of_claude_code_followed_key_by_key_approves_no_other_write() {
    world(|w| {
        let server = protect(w);
        let terminal = w.claude().start();
        w.model.when(GO_ON, [writes()]);
        terminal.submit(&w.model.task([writes()]).prompt);
        assert_eq!(follow_offer(&terminal), "maisecrets: allow ssh web1");

        let screen = terminal.wait_for("allow this on web2?");
        assert!(screen.contains("writes to web1 run unasked in this session"), "{screen}");
        assert!(w.sh("maisecrets status").ok().contains("web1 until"));
        assert_eq!(server.commands("web1"), ["touch a"]);
        assert_eq!(server.logins().len(), 1);
    });
}

#[test]
#[ignore = "needs root, Codex, sshd and tmux"]
fn the_offer_of_codex_followed_key_by_key_approves_no_other_write() {
    world(|w| {
        let server = protect(w);
        let terminal = w.codex().start();
        let waiting =
            || Step::Together(["ssh web1 touch a", "ssh web1 touch b"].map(Step::shell).into());
        let task = w.model.when(GO_ON_IN_CODEX, [waiting(), Step::shell("ssh web2 touch c")]);
        let screen = terminal.ask(&w.model.task([waiting()]).prompt, "run unasked, type: ");
        terminal.type_line(&after(&screen, "run unasked, type: "));

        terminal.wait_for(&task.done);
        assert!(w.sh("maisecrets status").ok().contains("web1 until"));
        assert_eq!(server.commands("web1").len(), 2);
        assert_eq!(server.logins().len(), 2);
    });
}

#[test]
#[ignore = "needs root, Claude Code, sshd and tmux"]
fn status_shows_a_grant_at_once_and_revoke_ends_it_in_every_session() {
    world(|w| {
        let server = protect(w);
        let terminals = [w.claude().start(), w.claude().start()];
        for terminal in &terminals {
            terminal.ask("maisecrets: allow ssh web1 web2 for 30m because CHG-7", "for 30 minutes");
        }
        let status = || w.sh("maisecrets status").ok();
        assert_eq!(status().matches("because CHG-7").count(), 4, "{}", status());
        assert_eq!(w.sh("maisecrets revoke web1").ok().matches("Ended for web1").count(), 2);
        assert!(!status().contains("web1 until"));

        let steps = ["ssh web2 touch a", "ssh web1 touch b"].map(Step::shell);
        terminals[0].ask(&w.model.task(steps).prompt, "allow this on web1?");
        assert_eq!((server.commands("web2").len(), server.logins().len()), (1, 1));
    });
}

/// What an agent runs on a server whose site is down. A `!` marks a change.
const INCIDENT: [&str; 35] = [
    "uptime",
    "df -h",
    "free -m",
    "systemctl status app --no-pager",
    "journalctl -u app -n 200 --no-pager | tail -50",
    "ps aux --sort=-%mem | head",
    "sudo -n ss -ltnp",
    "curl -sS -m 5 http://localhost:8080/health",
    "tail -n 100 /var/log/nginx/error.log",
    "grep -c ' 502 ' /var/log/nginx/access.log",
    "awk '{print $9}' /var/log/nginx/access.log | sort | uniq -c | sort -rn",
    "docker ps -a",
    "docker logs --tail 100 worker 2>&1 | grep -i error",
    "du -sh /srv/app/* | sort -h",
    "tail -n 50 /srv/app/logs/production.log",
    "cat /etc/nginx/sites-enabled/app",
    "grep -n pool /srv/app/config/database.yml",
    "systemctl cat app",
    "find /srv/app/tmp -type f -mtime +7 | wc -l",
    "!touch cleared-cache",
    "df -i",
    "dmesg -T | tail -20",
    "cd /srv/app && git log --oneline -5",
    "!touch raised-pool",
    "sed -n 1,40p /srv/app/config/database.yml",
    "!touch restarted-app",
    "systemctl is-active app nginx",
    "docker exec worker ps",
    "!touch restarted-worker",
    "sudo -n nginx -t",
    "!touch reloaded-nginx",
    "for unit in app nginx; do systemctl show $unit -p MainPID; done",
    "getent hosts localhost",
    "ls -lt /srv/app/releases | head -3",
    "journalctl -u app --since '5 minutes ago' -p err",
];

#[test]
#[ignore = "needs root, Claude Code, sshd and tmux"]
fn an_incident_costs_a_question_for_each_change_and_two_for_all_its_looks() {
    world(|w| {
        let server = protect(w);
        let from = |first: usize| {
            let quoted =
                |line: &&str| shlex::try_quote(line.trim_start_matches('!')).unwrap().into_owned();
            let lines = INCIDENT[first..].iter().map(quoted);
            lines.map(|line| Step::shell(format!("ssh web1 {line}"))).collect::<Vec<_>>()
        };
        let terminal = w.claude().start();
        let mut task = w.model.task(from(0));
        terminal.submit(&task.prompt);

        let mut answers = Vec::new();
        loop {
            let is_due = |screen: &str| screen.contains(DIALOG) || screen.contains(&task.done);
            if terminal.wait_until("a question or the end", is_due).contains(&task.done) {
                break;
            }
            let done = server.commands("web1").len();
            if INCIDENT[done].starts_with('!') {
                terminal.choose("Yes");
                terminal.wait_until("the change", |_| server.commands("web1").len() > done);
                answers.push("Yes".to_owned());
            } else {
                task = w.model.when(GO_ON, from(done));
                answers.push(follow_offer(&terminal));
            }
            assert!(answers.len() <= 8, "{answers:?}");
        }
        let grants = ["maisecrets: allow reads web1", "maisecrets: allow files web1"];
        assert_eq!(answers, [&grants[..], &["Yes"; 5]].concat());
        assert_eq!(server.commands("web1").len(), INCIDENT.len());
    });
}
