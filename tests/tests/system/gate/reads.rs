//! Reads that the gate cannot tell from ssh's arguments alone.

use maisecrets_tests::World;

use super::{
    STOPPED, assert_has, gate_records, hidden, holds_write,
    session::{Kind, Session},
    unmanaged,
};

in_both_clients!(scripts_of_reads_and_downloads_run_and_their_writing_twins_are_stopped);
fn scripts_of_reads_and_downloads_run_and_their_writing_twins_are_stopped(w: &World, kind: Kind) {
    let settings = "ssh_read_profiles = ['app-logs']\nssh_read_paths = ['/srv/web1/*.conf']";
    let server = unmanaged(w, settings);
    w.sh("cd /srv/web1; mkdir logs; echo line | tee app.log logs/a app.conf app.db").ok();
    let session = Session::start(w, kind);

    let script = "ssh web1 bash -s <<'E'\nfor n in 1 2; do echo round $n; done\nE";
    let downloads = "scp web1:/srv/web1/app.log 1 && scp -O web1:/srv/web1/app.log 2 && \
        rsync -avz web1:/srv/web1/logs/ 3 && scp web1:/srv/web1/app.conf 4 && cat 1 2 3/a 4 | wc -l";
    assert_has(&session.run(script).output, &["round 1", "round 2"]);
    assert_has(&session.run(downloads).output, &["4"]);
    w.sh("for f in 1 2 3/a 4; do cmp $f /srv/web1/app.log || exit; done").ok();

    let from_node =
        r#"node -e 'child_process.execFileSync("ssh", ["web1", "sh"], {input: "uptime"})'"#;
    session.run(&hidden(w, "socket", from_node));
    assert_eq!(server.commands("web1").last().unwrap(), "sh");

    session.run(&hidden(w, "shown", "ssh web1 cat /srv/web1/app.conf"));
    assert!(holds_write(&gate_records(w, "ssh.write.allowed"), "cat /srv/web1/app.conf"));

    // What the gate has read for judging still reaches a host that may be written to.
    session.run(&hidden(w, "autonomous", "ssh ops1 sh <<'E'\ntouch arrived\nE"));
    assert!(server.folder("ops1").join("arrived").exists());

    for (job, code) in [
        ("script", "ssh web1 bash -s <<'E'\nuptime\ntouch changed\nE"),
        ("late", "(echo uptime; sleep 1; echo touch changed) | ssh web1 sh"),
        ("database", "scp web1:/srv/web1/app.db changed"),
        ("move", "rsync --remove-source-files web1:/srv/web1/app.log changed"),
        (
            "forged",
            "bash -c 'exec -a scp /usr/bin/sftp -b - web1:a.log' <<'E'\nput 1 /srv/web1/changed\nE",
        ),
    ] {
        assert_has(&session.run(&hidden(w, job, code)).output, &[STOPPED]);
    }
    w.sh("test ! -e changed && test ! -e /srv/web1/changed && test -e /srv/web1/app.log").ok();
}
