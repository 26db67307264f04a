//! After a stop, the command that led to it asks in whatever line it comes next.

use maisecrets_tests::World;

use super::{
    NOTHING, STOPPED, assert_has, hidden, managed,
    session::{Kind, Session},
};

in_both_clients!(the_stopped_command_asks_whatever_stands_round_it);
fn the_stopped_command_asks_whatever_stands_round_it(w: &World, kind: Kind) {
    let server = managed(w);
    let release = hidden(w, "release", "ssh web2 touch released");
    hidden(w, "x", "ssh ops2 touch deployed");
    w.write("deploy.sh", "#!/bin/sh\npython3 job.py \"$1\"\n");
    w.sh("chmod +x deploy.sh; git init -q --bare /srv/web1/site.git
          git init -q; git remote add origin web1:site.git; git config push.default current
          git add job.py
          git init -q --bare /srv/aux01/svc.git
          git init -q svc; cd svc; git remote add origin aux01:svc.git
          git commit -q --allow-empty -m first")
        .ok();
    let session = Session::start(w, kind);
    let retry = |host: &str, first: &str, command: &str, second: &str| {
        let stopped = session.run(first);
        assert_has(&stopped.model_read, &[STOPPED, &format!("Run `{command}` again")]);
        assert_eq!(server.commands(host), NOTHING);
        let question = session.ask(second);
        let text = question.text.clone();
        let output = question.yes().output;
        assert_eq!(server.commands(host).len(), 1, "{second}: {output}");
        text
    };

    let question = retry("web1", "git commit -m first && git push", "git push", "git push");
    assert_has(&question, &["git push", "ssh_git_hosts"]);
    retry("web2", &format!("{release} 2>&1 | tail -5"), &release, &format!("{release} | tail -20"));
    retry("ops2", "git status -s; ./deploy.sh x", "./deploy.sh x", "./deploy.sh x");

    // After a line that succeeds, Claude Code stays in its folder, so that the same `cd` would fail.
    let push = "git push origin main";
    let second = if kind == Kind::ClaudeCode { push.into() } else { format!("cd ./svc; {push}") };
    retry("aux01", &format!("cd svc && {push} | tail -5"), push, &second);
}
