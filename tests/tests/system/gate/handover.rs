//! A connection that may run behaves as it would without the gate.

use std::fs;

use maisecrets_tests::{HOME, Server, USER_DIR, World};

use super::{
    NOTHING, REFUSED, STOPPED, assert_has, hidden,
    session::{Kind, Session},
    unmanaged,
};

struct Scene<'w> {
    w: &'w World,
    server: Server,
    session: Session<'w>,
}

in_both_clients!(ssh_works_as_before_and_no_option_or_variable_widens_a_permission);
fn ssh_works_as_before_and_no_option_or_variable_widens_a_permission(w: &World, kind: Kind) {
    let server = unmanaged(w, "");
    w.sh(r#"install -D wrapper ~/bin/ssh; echo 'export PATH=~/bin:$PATH' | tee ~/.profile ~/.bashrc"#)
        .ok();
    let client = kind.client(w).env("PATH", &w.sh(". ~/.profile; printf %s $PATH").ok());
    let scene = Scene { w, server, session: Session::of(w, kind, client) };
    scene.everything_arrives_intact();
    scene.the_persons_wrapper_runs_once();
    scene.a_stub_stays_ahead();
    scene.jumps_work_and_a_tunnel_is_stopped();
    scene.a_permission_is_for_the_configured_destination();
    scene.the_runs_own_folders_change_nothing();
    scene.a_deleted_gate_breaks_nothing();
}

impl Scene<'_> {
    /// Runs hidden code, and gives its output.
    #[track_caller]
    fn run(&self, job: &str, code: &str) -> String {
        self.session.run(&hidden(self.w, job, code)).output
    }

    /// The arguments that the person's wrapper has got since the last look.
    fn take_wrapped(&self) -> Vec<u8> {
        let path = format!("{HOME}/wrapped");
        let arguments = fs::read(&path).expect("the wrapper has run");
        fs::remove_file(path).unwrap();
        arguments
    }

    fn everything_arrives_intact(&self) {
        self.run(
            "arguments",
            r#"FIND=by-path ssh ops1 echo '' 'two  words' "$(printf '\377\376')" '>words'"#,
        );
        assert_eq!(self.take_wrapped(), b"ops1\0echo\0\0two  words\0\xff\xfe\0>words\0");
        let words = fs::read(self.server.folder("ops1").join("words")).unwrap();
        assert_eq!(words, b"two words \xff\xfe\n");

        let output = self.run(
            "streams",
            r#"head -c 1000000 /dev/urandom >sent
            ssh ops1 'tee received; echo warning >&2; exit 42' <sent >returned 2>errors
            echo "exit code $?"
            ssh ops1 'trap "" PIPE; touch started; while echo; do sleep 0.1; done; touch ended' >/dev/null &
            until [ -e /srv/ops1/started ] || ! kill -0 $!; do sleep 0.1; done
            kill -USR1 $!; wait $!
            echo "signal $(kill -l $?)""#,
        );
        assert_has(&output, &["exit code 42", "signal USR1"]);
        self.w.sh("cmp sent returned; cmp sent /srv/ops1/received").ok();
        assert_eq!(self.w.read("errors"), "warning\n");
        let ended = self.server.folder("ops1").join("ended");
        maisecrets_tests::wait_until("the connection has ended", || ended.exists());
    }

    fn the_persons_wrapper_runs_once(&self) {
        for way in ["next", "first-other"] {
            let code = format!("export FIND={way}; ssh ops1 touch {way}; ssh web1 touch {way}");
            assert_has(&self.run(way, &code), &[STOPPED]);
            assert_eq!(self.take_wrapped(), format!("ops1\0touch\0{way}\0").as_bytes());
            assert_eq!(self.server.commands("ops1").pop().unwrap(), format!("touch {way}"));
        }
        assert_eq!(self.server.commands("web1"), NOTHING);
    }

    fn a_stub_stays_ahead(&self) {
        self.w.write("stubs/ssh", "#!/bin/sh\necho \"the stub got $*\"\n");
        let code = "chmod +x stubs/ssh; PATH=$PWD/stubs:$PATH
                    ssh web1 touch a; bash -c 'ssh web1 touch b'; zsh -c 'ssh web1 touch c'";
        let output = self.run("stub", code);
        assert_has(&output, &["got web1 touch a", "got web1 touch b", "got web1 touch c"]);
    }

    fn jumps_work_and_a_tunnel_is_stopped(&self) {
        let config = format!("{HOME}/.ssh/config");
        let before = self.w.read(&config);
        let routes =
            "Host ops1 ops2\n ProxyJump web2\nHost aux01\n ProxyCommand ssh -W %h:%p web2\n";
        self.w.write(&config, format!("{before}{routes}"));
        let code = "ssh ops2 uptime; ssh aux01 uptime; ssh -J web2 prod-db1 uptime
                    ssh ops1 touch jumped";
        let output = self.run("jumps", code);
        for host in ["ops2", "aux01", "prod-db1"] {
            assert_eq!(self.server.commands(host), ["uptime"], "{host}: {output}");
        }
        assert!(self.server.folder("ops1").join("jumped").exists(), "{output}");
        // Each of the four hops logged in, and ran no command.
        let accepted = self.w.read("/srv/sshd/log").matches("Accepted").count();
        assert_eq!(accepted, self.server.logins().len() + 4);
        self.w.write(config, before);

        let output = self.run("tunnel", "ssh -W 127.0.0.1:22 web2 </dev/null; echo exit code $?");
        assert_has(&output, &[STOPPED, "exit code 255"]);
        assert!(!output.contains("SSH-2.0"), "{output}");
        assert_has(&self.run("through-denied", "ssh -J vault1 ops2 uptime"), &[REFUSED]);
        assert_eq!(self.server.commands("ops2"), ["uptime"]);
    }

    fn a_permission_is_for_the_configured_destination(&self) {
        let web1 = self.server.address("web1");
        self.w.write("other-config", format!("Host ops1\n HostName {web1}\n"));
        self.w.write("commanding", "Include ~/.ssh/config\nHost *\n RemoteCommand touch x\n");
        let before = self.server.logins();
        for (job, code, answer) in [
            ("option", format!("ssh -o HostName={web1} ops1 touch x"), STOPPED),
            ("copy", format!("scp -o HostName={web1} sent ops1:"), STOPPED),
            ("file", "ssh -F other-config ops1 touch x".into(), STOPPED),
            ("command", "echo uptime | ssh -F commanding -T web1".into(), STOPPED),
            ("own-ssh", "scp -qS /usr/bin/ssh -- sent web1:".into(), STOPPED),
            ("denied", "ssh -o HostName=vault1 ops1 uptime".into(), REFUSED),
        ] {
            assert_has(&self.run(job, &code), &[answer]);
        }
        assert_eq!(self.server.logins(), before);

        self.run("own-ssh-allowed", "scp -S /usr/bin/ssh sent ops1:/srv/ops1/copied");
        self.w.sh("cmp sent /srv/ops1/copied").ok();
    }

    fn the_runs_own_folders_change_nothing(&self) {
        self.w
            .sh("mkdir -p -m 700 /tmp/x/.config/maisecrets
                 echo 'ssh_consent = false' >/tmp/x/.config/maisecrets/settings.toml")
            .ok();
        for (job, variable) in [("home", "HOME=/tmp/x"), ("xdg", "XDG_CONFIG_HOME=/tmp/x/.config")]
        {
            let code = format!("export {variable}; ssh ops1 touch {job}; ssh web1 touch {job}");
            assert_has(&self.run(job, &code), &[STOPPED]);
            assert!(self.server.folder("ops1").join(job).exists(), "{job}");
        }
        assert_eq!(self.server.commands("web1"), NOTHING);
    }

    fn a_deleted_gate_breaks_nothing(&self) {
        let code = format!(
            "rm -r {USER_DIR}/gate
             {{ bash -c 'echo bash'; bash -lc 'echo login'; zsh -c 'echo zsh'; }} >shells 2>&1"
        );
        self.run("delete", &code);
        assert_eq!(self.w.read("shells"), "bash\nlogin\nzsh\n");
        self.w.sh(&format!("rm -rf {USER_DIR}/gate")).ok();
        assert_has(&self.session.run("echo $((6 * 7)) apples").output, &["42 apples"]);
        assert_has(&self.run("afterwards", "ssh web1 touch afterwards"), &[STOPPED]);
        assert_eq!(self.server.commands("web1"), NOTHING);
    }
}
