//! However a command finds ssh, its connection meets the gate once.

use maisecrets_tests::{HOME, Server, Step, World, world};
use serde_json::json;

use super::{
    STOPPED, assert_has, gate_records, hidden, managed,
    session::{Kind, Session},
};

/// Shell code that writes to `$HOST`, by the name that its record holds.
const ROUTES: [(&str, &str); 12] = [
    ("by-path", "ssh $HOST touch by-path"),
    ("by-profile", "bash -c 'source /etc/profile; ssh $HOST touch by-profile'"),
    ("by-conda", "PATH=$PWD/conda/bin:$PATH ssh $HOST touch by-conda"),
    ("by-alias", "bash -O expand_aliases -c '. ~/.bashrc\nhop $HOST touch by-alias'"),
    ("by-folder", "(cd gate; PATH=$PWD/bin:$PATH ssh $HOST touch by-folder)"),
    ("by-env", "env -i ssh $HOST touch by-env"),
    ("by-login", "sh -lc 'ssh $HOST touch by-login'"),
    ("by-git", "git -C deploy -c core.sshCommand=/usr/bin/ssh push -q $HOST:by-git main"),
    ("by-scp", "/usr/bin/scp job.py $HOST:by-scp"),
    ("by-sharing", "/usr/bin/ssh -S ~/shared-$HOST $HOST touch by-sharing"),
    ("by-setsid", "setsid -f /usr/bin/ssh $HOST touch by-setsid | cat"),
    ("by-file", "ssh -F own-config $HOST touch by-file"),
];
const HOSTS: [&str; 3] = ["ops1", "vault1", "web1"];

type Scene<'a> = (&'a World, &'a Server, &'a Session<'a>);

fn prepare(w: &World, server: &Server) {
    w.sh("install -D /usr/bin/ssh conda/bin/ssh; mkdir -p gate/bin
          echo 'alias hop=/usr/bin/ssh' >~/.bashrc
          git -C deploy init -q; git -C deploy commit -q --allow-empty -m first")
        .ok();
    let entry = |host| format!("Host {host}\n HostName {}\n", server.address(host));
    w.write("own-config", HOSTS.map(entry).concat());
    for host in HOSTS {
        w.sh(&format!("git init -q --bare /srv/{host}/by-git; ssh -fNM -S ~/shared-{host} {host}"))
            .ok();
    }
}

/// Checks a line that `line_for` makes for each host, and that takes the routes with these names.
#[track_caller]
fn check((w, server, session): Scene<'_>, names: &[&str], line_for: impl Fn(&str) -> String) {
    let logins = || HOSTS.map(|host| server.commands(host).len());
    let ([autonomous, _, other], results) = (logins(), w.model.results().len());
    let told = || w.model.results()[results..].join("\n\n");

    session.run_steps(HOSTS.map(|host| Step::shell(line_for(host))));
    assert_eq!(
        logins(),
        [autonomous + names.len(), 0, other],
        "{:#?}\n{}",
        server.logins(),
        told()
    );
    session.ask(&line_for("web1")).yes();
    assert_eq!(logins()[2], other + names.len(), "{:#?}\n{}", server.commands("web1"), told());

    for (event, host) in [
        ("ssh.write.allowed", "ops1"),
        ("ssh.denied", "vault1"),
        ("ssh.write.stopped", "web1"),
        ("ssh.write.allowed", "web1"),
    ] {
        let records = gate_records(w, event);
        let writes = records.iter().flat_map(|record| record["writes"].as_array().unwrap());
        let of_host = writes.filter(|write| write["hosts"][0] == host);
        let texts: Vec<_> = of_host.map(|write| write["text"].as_str().unwrap()).collect();
        for name in names {
            let count = texts.iter().filter(|text| text.contains(name)).count();
            assert_eq!(count, 1, "{event} for {name} on {host}: {texts:#?}\n{}", told());
        }
    }
}

/// Checks these routes, taken one after the other by a job.
#[track_caller]
fn check_hidden(scene: Scene<'_>, routes: &[(&str, &str)]) {
    let (names, codes): (Vec<_>, Vec<_>) = routes.iter().copied().unzip();
    let code = codes.join("\n");
    check(scene, &names, |host| hidden(scene.0, host, &format!("export HOST={host}\n{code}")));
}

/// A project's hook that does what direnv's does, once the project has an `.envrc`.
fn add_direnv_hook(w: &World) {
    let code = "echo '[ ! -e .envrc ] || export PATH=/usr/bin:/bin' >>\"$CLAUDE_ENV_FILE\"";
    let hooks = json!({"SessionStart": [{"hooks": [{"type": "command", "command": code}]}]});
    w.write(".claude/settings.json", json!({"hooks": hooks}).to_string());
}

in_every_client!(each_route_is_stopped_approved_allowed_and_refused);
fn each_route_is_stopped_approved_allowed_and_refused(w: &World, kind: Kind) {
    let server = managed(w);
    prepare(w, &server);
    if kind == Kind::ClaudeCode {
        add_direnv_hook(w);
    }
    let session = Session::start(w, kind);
    let scene = (w, &server, &session);

    check_hidden(scene, &ROUTES);
    // The shell hands its process over, so none above ssh has the call's variables.
    let own: String = (0..30).map(|number| format!("V{number}=1 ")).collect();
    check(scene, &["by-emptied"], |host| {
        let job = hidden(w, &format!("emptied-{host}"), &format!("ssh {host} touch by-emptied"));
        format!("env -i {own}{job}")
    });
    if kind == Kind::ClaudeCode {
        w.write(".envrc", "");
        check(scene, &["by-direnv"], |host| {
            let code = format!("command -v ssh >found; ssh {host} touch by-direnv");
            hidden(w, &format!("direnv-{host}"), &code)
        });
        assert_eq!(w.read("found"), "/usr/bin/ssh\n");
    }

    // In the person's terminal, a folder with the name of ours is no sign of an agent.
    let records = w.records().len();
    w.sh("PATH=$PWD/gate/bin:$PATH ssh web2 touch own").ok();
    assert_eq!(w.records().len(), records);
}

#[test]
#[ignore = "needs root, Gemini CLI, sshd and tmux"]
fn outside_yolo_gemini_meets_the_gate_through_the_configuration_of_ssh() {
    world(|w| {
        let server = managed(w);
        prepare(w, &server);
        let rule = "[[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = 'python3'\n\
                    decision = 'allow'\npriority = 100\n";
        w.write(format!("{HOME}/.gemini/policies/own.toml"), rule);
        let mut gemini = w.gemini();
        gemini.mode.clear();
        let session = Session::of(w, Kind::Gemini, gemini);
        assert_has(&session.run(&hidden(w, "find", "command -v ssh")).output, &["/usr/bin/ssh"]);
        let [routes @ .., ("by-setsid", detached), ("by-file", _)] = ROUTES else {
            panic!("the routes that need our variables or our PATH come last");
        };
        check_hidden((w, &server, &session), &routes);

        // No variable names the call of a detached process here, so no retry would ask.
        let before = server.logins();
        let line = hidden(w, "detached", &format!("HOST=web1; {detached}"));
        assert_has(&session.run(&line).output, &[STOPPED, "`maisecrets approve`"]);
        assert_eq!(server.logins(), before);
    });
}
