use super::*;
use crate::testing::{budget, nowhere};

fn commands(line: &str) -> Vec<String> {
    read(line, &nowhere(), &budget()).commands.iter().map(Command::shown).collect()
}

#[test]
fn each_wrapper_is_read_through_its_options() {
    for wrapper in [
        "nohup", "command", "exec -a name", "/usr/bin/time -o log", "nice -n 5", "stdbuf -o L",
        "caffeinate -t 5", "ionice -c 3", "timeout -s KILL 5", "taskset 1", "repeat 2",
        "sshpass -p x", "ssh-agent -t 5", "systemd-inhibit --why x", "env -u A B=1",
        "flock -w 5 lock", "watch -n 1", "sudo -n -p x",
    ] {
        let reading = read(&format!("{wrapper} tool -x a"), &nowhere(), &budget());
        let found: Vec<_> = reading.commands.iter().map(|it| (it.shown(), it.doubt)).collect();
        assert_eq!(found, [("tool -x a".into(), None)], "{wrapper}");
    }
}

#[test]
fn what_another_account_or_a_launcher_runs_is_doubted() {
    for line in [
        "sudo -u app tool", "su app -c tool", "runuser -u app -- tool", "gosu app tool",
        "script -qc tool log", "screen -S a tool", "strace -o log tool", "torsocks tool",
        "systemd-run -u a tool", "npx -c tool", "uv run --with x tool", "bundle exec tool",
        "direnv exec . tool", "aws-vault exec a -- tool", "op run -- tool", "dotenv -e a -- tool",
    ] {
        let reading = read(line, &nowhere(), &budget());
        let found: Vec<_> =
            reading.commands.iter().map(|it| (it.shown(), it.doubt.is_some())).collect();
        assert_eq!(found, [("tool".into(), true)], "{line}");
    }
}

#[test]
fn a_wrapper_that_runs_nothing_gives_no_command() {
    for line in ["command -v tool", "sudo -l tool", "timeout --help 5 tool", "taskset -p 1 tool"] {
        assert_eq!(commands(line), [""; 0], "{line}");
    }
}

#[test]
fn commands_come_in_the_order_in_which_they_run() {
    assert_eq!(
        commands("a $(b) | c && for x in 1 '2 3'; do d \"$x\"; done"),
        ["b", "a $(…)", "c", "d 1", "d '2 3'"]
    );
}

#[test]
fn a_cd_that_may_fail_leaves_both_folders_possible() {
    let reading = read("cd sub; tool", &nowhere(), &budget());
    assert_eq!(*reading.commands[1].cwds, ["/home/user/sub", "/home/user"].map(PathBuf::from));
}

#[test]
fn one_hang_of_the_parser_ends_every_reading_of_the_line() {
    struct Impatient(std::cell::Cell<usize>);
    impl Clock for Impatient {
        fn wait(&self, _: &std::sync::mpsc::Receiver<()>) -> bool {
            self.0.set(self.0.get() + 1);
            false
        }
    }
    let (clock, long) = (Impatient(0.into()), "true; ".repeat(200));
    let budget = Budget::new(&clock);
    for code in [&long, &long, "true"] {
        assert!(read_remote(code, Stream::Nothing, &budget).past_limit.is_some());
    }
    assert_eq!(clock.0.get(), 1);
}

#[test]
fn substitutions_that_would_slow_the_parser_are_past_the_limit_unless_they_are_data() {
    let body = "Today is $(date).\n".repeat(20_000);
    for (line, is_past) in [
        (format!("cat <<E\n{body}E"), true),
        (format!("echo \"{body}\""), true),
        (format!("cat <<'E'\n{body}E"), false),
    ] {
        assert_eq!(read(&line, &nowhere(), &budget()).past_limit.is_some(), is_past);
    }
}

#[test]
fn input_that_loops_pass_on_does_not_use_up_the_budget() {
    let mut line = String::from("list /some/folder");
    for _ in 0..12 {
        line += " | while read -r name; do first \"$name\"; second \"$name\"; third; fourth; done";
    }
    assert_eq!(read(&line, &nowhere(), &budget()).past_limit, None);
}
