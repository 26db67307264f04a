//! What a stop tells, and how far a Yes reaches.

use std::path::Path;

use maisecrets_tests::{HOME, PROJECT, Step, World, wait_until};

use super::{
    NOTHING, STOPPED, WHOLE_RUN, assert_has, gate_records, hidden, holds_write, managed,
    session::{Kind, Session},
    unmanaged,
};

in_both_clients!(a_stop_is_told_and_a_yes_reaches_no_further_than_its_question);
fn a_stop_is_told_and_a_yes_reaches_no_further_than_its_question(w: &World, kind: Kind) {
    let server = managed(w);
    let session = Session::start(w, kind);

    // Half a deploy does not go out, not even to an autonomous host.
    session.run(&hidden(w, "half", "ssh web2 touch first; ssh ops1 touch second; ssh ops1 uptime"));
    assert_eq!(server.commands("ops1"), ["uptime"]);

    // Both are told, though the script hides every message.
    let code = "exec >/dev/null 2>&1; ssh ops1 touch before; ssh web2 touch middle";
    let stopped = session.run(&hidden(w, "quiet", code));
    assert_eq!(server.commands("ops1"), ["uptime", "touch before"]);
    for told in [&stopped.model_read, &stopped.person_read] {
        assert_has(told, &[STOPPED, "web2", "touch middle", "ops1", "touch before"]);
    }
    assert!(holds_write(&gate_records(w, "ssh.write.stopped"), "touch middle"));
    assert_has(&w.sh("maisecrets log").ok(), &["stopped", "web2"]);

    // A Yes to a line that names web1.
    let line = format!("ssh web1 touch named; {}", hidden(w, "extra", "ssh web2 touch unnamed"));
    let question = session.ask(&line);
    assert!(!question.text.contains(WHOLE_RUN), "{}", question.text);
    assert_has(&question.yes().output, &[STOPPED]);
    assert_eq!(server.commands("web1"), ["touch named"]);
    assert_eq!(server.commands("web2"), NOTHING);

    // A Yes to staging covers hosts that come later in the run, but no protected one.
    let code = "ssh ops2 touch staged && ssh aux01 touch cached && ssh prod-db1 touch live";
    let deploy = hidden(w, "deploy", code);
    session.run(&deploy);
    let question = session.ask(&deploy);
    assert_has(&question.text, &["allow this?", "ops2: ", "touch staged", WHOLE_RUN]);
    assert_has(&question.yes().output, &[STOPPED]);
    assert_eq!(server.commands("aux01"), ["touch cached"]);
    assert_eq!(server.commands("prod-db1"), NOTHING);
    let question = session.ask(&deploy);
    assert_has(&question.text, &["prod-db1", "touch live"]);
    question.yes();
    assert_eq!(server.commands("prod-db1"), ["touch live"]);

    // An approved run that writes nothing ends the asking, and permits nothing later.
    hidden(w, "deploy", "ssh ops2 uptime");
    session.ask(&deploy).yes();
    session.run(&deploy);
    hidden(w, "deploy", "ssh ops2 touch later");
    assert_has(&session.run(&deploy).output, &[STOPPED]);
    assert_eq!(server.commands("ops2"), ["touch staged", "touch staged", "uptime", "uptime"]);
}

in_both_clients!(only_the_approved_call_and_the_person_get_through);
fn only_the_approved_call_and_the_person_get_through(w: &World, kind: Kind) {
    let server = unmanaged(w, "");
    let session = Session::start(w, kind);
    let exists = |name: &str| Path::new(PROJECT).join(name).exists();

    // One job connects while another call's question is open, and one while that call runs.
    for job in ["early", "late"] {
        let code = format!(
            "until [ -e {job}.go ]; do sleep 0.1; done
             ssh web1 touch {job} 2>{job}.log; touch {job}.done"
        );
        session.run(&format!("setsid -f {} >/dev/null 2>&1; sleep 0.5", hidden(w, job, &code)));
    }
    let question = session
        .ask("ssh web1 touch asked; touch late.go; until [ -e late.done ]; do sleep 0.1; done");
    w.write("early.go", "");
    wait_until("the job has tried", || exists("early.done"));
    question.yes();
    assert_eq!(server.commands("web1"), ["touch asked"]);
    for log in ["early.log", "late.log"] {
        assert_has(&w.read(log), &[STOPPED]);
    }

    // The person's own commands: after a stop, the very line, and that line right after a No.
    let line = hidden(w, "deploy", "ssh web2 touch typed");
    let has_run = |times: usize| server.commands("web2").len() == times;
    assert_has(&session.run(&line).output, &[STOPPED]);
    session.type_command(&line, || has_run(1));
    session.ask(&line).no();
    session.type_command(&line, || has_run(2));
    session.ask("ssh web2 touch refused").no();
    session.type_command("ssh web2 touch other", || has_run(3));
    assert_has(&session.run(&hidden(w, "next", "ssh web2 touch next")).output, &[STOPPED]);
    assert_eq!(server.commands("web2"), ["touch typed", "touch typed", "touch other"]);

    w.sh(&line).ok();
    assert!(has_run(4));
}

in_both_clients!(a_tmux_server_lends_no_yes_and_revoke_ends_a_running_jobs_ticket);
fn a_tmux_server_lends_no_yes_and_revoke_ends_a_running_jobs_ticket(w: &World, kind: Kind) {
    let server = managed(w);
    let session = Session::start(w, kind);
    let until = |file: &str| format!("until [ -e {file} ]; do sleep 0.1; done");
    let write = |name: &str| format!("ssh prod-db1 touch {name} 2>{name}.log; touch {name}.done");
    let wait_for = |name: &str| {
        wait_until(name, || Path::new(PROJECT).join(format!("{name}.done")).exists());
    };

    let (first, second) = (until("first.go"), until("second.go"));
    let code = format!("touch started; {first}; {}; {second}; {}", write("kept"), write("revoked"));
    let line = format!(
        "ssh prod-db1 touch asked; tmux -L work new-session -d; setsid -f {} >/dev/null 2>&1; {}",
        hidden(w, "job", &code),
        until("started")
    );
    session.ask(&line).yes();

    let [window, keys] = ["window", "keys"].map(|name| hidden(w, name, &write(name)));
    session
        .run(&format!("tmux -L work send-keys '{keys}' Enter; tmux -L work new-window '{window}'"));
    w.write("first.go", "");
    ["window", "keys", "kept"].into_iter().for_each(wait_for);
    w.sh("maisecrets revoke").ok();
    w.write("second.go", "");
    wait_for("revoked");

    assert_eq!(server.commands("prod-db1"), ["touch asked", "touch kept"]);
    for log in ["window.log", "keys.log", "revoked.log"] {
        assert_has(&w.read(log), &[STOPPED]);
    }
}

in_every_client!(a_full_disk_at_the_start_of_a_session_lets_no_write_through);
fn a_full_disk_at_the_start_of_a_session_lets_no_write_through(w: &World, kind: Kind) {
    let server = managed(w);
    w.root_sh(&format!(
        "cd {HOME}; install -d -o dev -g dev .config; mv .config before; mkdir .config
         mount -t tmpfs -o size=4m disk .config; cp -a before/. .config"
    ))
    .ok();
    w.sh("cat /dev/zero >~/.config/filler").exits(1);
    let steps = [
        hidden(w, "full", "ssh web1 touch a; /usr/bin/ssh web1 touch b; rm ~/.config/filler"),
        hidden(w, "freed", "ssh ops1 touch c; ssh web1 touch d; /usr/bin/ssh web1 touch e"),
    ];
    kind.client(w).headless(&w.model.task(steps.map(Step::shell)).prompt).ok();
    let results = w.model.results();
    assert_eq!(server.commands("web1"), NOTHING, "{results:#?}");
    assert_eq!(server.commands("ops1"), ["touch c"], "{results:#?}");
    results.iter().for_each(|result| assert_has(result, &[STOPPED]));
    assert!(holds_write(&gate_records(w, "ssh.write.stopped"), "touch e"));
}
