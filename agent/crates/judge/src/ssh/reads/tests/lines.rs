//! Remote lines that are more than a list of commands.

use shell::testing::nowhere;

use super::*;
use crate::{Intent, ssh::Access};

#[test]
fn a_line_is_a_read_when_every_command_that_it_can_run_is_one() {
    let lines = [
        "set -euo pipefail\n# disks\ndf -h",
        "for s in nginx app; do echo \"== $s\"; systemctl is-active $s; done",
        "UNITS='nginx app'; for s in $UNITS; do systemctl status \"$s\" || continue; done",
        "D=/srv/app; LOG=$D/logs/app.log; ls -la \"$D\" && tail -n 5 $LOG",
        "if [ -d /srv/a ]; then ls /srv/a; elif [[ -f /srv/b ]]; then du /srv/b; else echo no; fi",
        "while true; do uptime; sleep 5; done",
        "for i in {1..3}; do uptime; done; for p in $(pgrep app); do ps -p $p; done",
        "case $(uname) in Linux) free ;; *) df ;; esac",
        "echo \"up: $(uptime) as `whoami`, status $?\"",
        "n=$(ps aux | wc -l); [ $n -gt 5 ] && echo many",
        "x=$(hostname -I); if [ -z \"$x\" ] || [ \"$x\" = none ]; then exit 1; fi",
        "ls -l $(which node)",
        "docker logs --tail 5 $(docker ps -q | head -1)",
        "for c in $(docker ps --format '{{.Names}}'); do docker logs --tail 5 $c; done",
        "ps -fp $(pgrep -f app)",
        "tail /srv/app/app-$(date +%F).log",
        "tail \"$(ls -t /srv/runs/*.out | head -1)\"",
        "for f in /var/log/app/*.log; do echo $f; tail -3 $f; done",
        "tail /var/log/{syslog,auth.log}",
        "ls /srv | while read -r d; do du -sh \"/srv/$d\"; done",
        "find /srv -name '*.key' | xargs ls -l",
        "find / -xdev -size +500M -exec ls -lh {} \\; 2>/dev/null",
        "find /var/log -name '*.log' -exec tail -n 3 {} + -exec du -h '{}' ';'",
        "docker ps -q | xargs -r docker inspect -f '{{.State.Status}}' 2>&1 | sort",
        "docker inspect -f '{{.RestartCount}}' $(docker ps -q)",
        "ls -t /var/log/app/*.log | head -1 | xargs tail -20",
        "echo | timeout 5 openssl s_client -connect a:443 2>/dev/null | openssl x509 -noout -dates",
        "openssl s_client -connect a:443 -brief </dev/null",
        "tail /var/log/$HOSTNAME.log; journalctl --since $(date -d yesterday +%F)",
        "pgrep app | xargs ps -o rss -p",
        "BASE_URL=localhost:80; echo $BASE_URL $JAVA_HOME",
        "timeout 5 bash -lc 'cd /srv && nice -n 5 du -sh .'",
        "sudo sh -c 'cd /var/log && tail syslog'",
        "sudo -iu app ps",
        "LC_ALL=C TZ=UTC date; export PATH=$PATH:/usr/local/bin; env PAGER=cat journalctl",
        "wc -l </var/log/syslog",
        "timeout 3 bash -c 'echo >/dev/tcp/db1/5432' &>/dev/null && echo open",
        "docker exec -u root app sh -c 'ps aux; tail /app/logs/out.log'",
        "docker compose -f a.yml exec -T app ls",
        "kubectl -n shop exec app -c web -- df -h",
        "/usr/local/bin/docker ps; /opt/engine/bin/docker ps",
    ];
    let asks = |line: &str| Some(format!("{line}: {}", verdict(line, LOOKS, &[]).err()?));
    assert_eq!(lines.into_iter().filter_map(asks).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn nothing_hides_in_a_variable_a_substitution_or_a_wrapper() {
    for line in [
        "x=$(reboot)",
        "echo ${x:-$(reboot)}",
        "echo ${x@P}",
        "echo $((x))",
        "echo $x[1]",
        "case a in ${x@P}) ;; esac",
        "[[ $x -eq 1 ]]",
        "[[ a || reboot ]]",
        "[[ a > b ]]",
        "((1>2))",
        "ls &>/dev/null reboot",
        "f() { ls; }; f",
        "ls <(reboot)",
        "$x",
        "$(echo ls)",
        "PATH=/tmp; ls",
        "PATH=/tmp ls",
        "export LD_PRELOAD=a.so",
        "for PATH in /tmp; do ls; done",
        "ls | read PATH",
        "env PAGER=reboot journalctl",
        "RANDOM=$(ls)",
        "IFS=a; ls",
        "set -a",
        "find . $(echo -delete)",
        "find . \"$x\"",
        "x=-delete; find . $x",
        "x='a -delete'; find $x",
        "x=a; [ -f b ] && x=-delete; find . $x",
        "x=a; for i in 1 2; do find $x; x=-delete; done",
        "x=a; while :; do x=-delete; break; x=a; done; find . $x",
        "find $(pgrep zz)-delete",
        "find . $(pgrep -a x)",
        "find . $(id -u 2>&1)",
        "find . $(date +-delete)",
        "for f in /srv/*; do find $f; done",
        "ls | xargs find",
        "ls | xargs rm",
        "echo | openssl s_client -connect a:1 <<<flushall",
        "echo | openssl s_client -connect a:1 </var/log/a",
        "echo | sh -c 'echo flushall | openssl s_client -connect a:1'",
        "ls | { echo; } | echo a | openssl s_client -connect a:1",
        "echo a | sh -c 'openssl s_client -connect a:1'",
        "openssl s_client -connect a:1",
        "openssl s_client -connect a:1 -keylogfile a </dev/null",
        "echo a | openssl s_client -connect a:1 </dev/null",
        "x=; find . -name $x$x -name -delete",
        "find . -name $(echo) -name -delete",
        "x=; find . -name \"$x\" -delete",
        "x=; find . -name $x\"\" -delete",
        "find . -name $HOSTNAME -name -delete",
        "find . -name $(date -d a +%F) -name -delete",
        "x=; docker exec $x$x ls rm a",
        "x=$HOSTNAME; docker exec $x ls rm a",
        "docker exec $UID$(hostname -f) ls rm a",
        "pgrep -a app | xargs find",
        "pgrep app | xargs find <<<-delete",
        "pgrep app 2>&1 | xargs find",
        "pgrep app | { head -c 1; xargs find; }",
        "pgrep app | echo -delete | xargs find",
        "docker inspect -f '{{.State}}' $(ls)",
        "find . -exec rm {} +",
        "find . -exec {} \\;",
        "find . -exec ls {} \\; -delete",
        "find . -delete -exec ls {} +",
        "find . -exec ls {} + -exec rm {} +",
        "find . -exec ls + -delete -name \\;",
        "find . -exec ls $x \\;",
        "find . -exec ls * \\;",
        "find . -execdir ls {} +",
        "find /etc -exec cat {} +",
        "find /var/log /etc -exec cat {} +",
        "find -L /etc -exec cat {} +",
        "find /var/log/../.. -exec cat {} +",
        "find /var/log -exec cat {}/../../a \\;",
        "find /var/log -exec grep {} +",
        "find /var/log -exec uniq {} +",
        "[ \"$a\" \"$b\" ]",
        "[ $a ]",
        "exit $x",
        "printf %d \"$x\"",
        "printf \"$x\"",
        "bash",
        "ls | bash",
        "bash a.sh",
        "bash -c reboot",
        "bash -c \"$x\"",
        "bash -i -c ls",
        "bash --rcfile a -c ls",
        "sudo -i",
        "sudo -i ls '$(a)'",
        "timeout 5 reboot",
        "timeout $x ls",
        "env -S reboot",
        "nohup ls",
        "docker exec app rm a",
        "docker exec -d app ls",
        "docker exec -e LD_PRELOAD=a app ls",
        "docker exec app sh",
        "docker exec $x ls",
        "docker run app ls",
        "kubectl exec app ls",
        "echo a >/dev/tcp/db1/1",
        "/tmp/ls",
        "/tmp/bin/docker ps",
        "/opt/app/bin/free",
        "~/bin/docker ps",
    ] {
        assert!(!is_read(line, &Profile::ALL, &[]), "{line}");
    }
}

#[test]
fn a_variable_of_the_server_needs_what_printenv_needs() {
    for line in [
        "echo $JWT",
        "echo \"${jwt}\"",
        "printf %s $JWT",
        "printenv JWT",
        "ls ${JWT:-a}",
        "echo ${JWT#a}",
        "cd $JWT",
        "set -x; true $JWT",
        "head <<<$JWT",
        "a=$JWT; echo $a",
        "JWT=$JWT; echo $JWT",
        "for a in $JWT; do echo $a; done",
        "false && JWT=a; echo $JWT",
        "(JWT=a); echo $JWT",
        "ls | read JWT; echo $JWT",
        "for JWT in $(pgrep a); do true; done; echo $JWT",
        "JWT=a; sh -c 'echo $JWT'",
        "docker exec a sh -c 'echo $JWT'",
    ] {
        assert!(!is_read(line, LOOKS, &[]), "{line}");
        assert!(is_read(line, &Profile::ALL, &[]), "{line}");
    }
}

#[test]
fn no_other_notation_shows_a_variable() {
    for line in [
        "JWT+=a; echo $JWT",
        "JWT=a true; echo $JWT",
        "JWT=a & echo $JWT",
        "JWT=a | true; echo $JWT",
        "for JWT in; do true; done; echo $JWT",
        "case a in b) JWT=a ;; esac; echo $JWT",
        "case a in b) JWT=a ;; a) echo $JWT ;; esac",
        "if false; then JWT=a; else echo $JWT; fi",
        "while false; do JWT=a; done; echo $JWT",
        "for a in 1; do break; JWT=a; done; echo $JWT",
        "true || JWT=a && echo $JWT",
        "echo ${HOME:+$JWT}",
        "echo ${!a}",
        "head <<E\n$JWT\nE",
        "echo $HOME\\\n_TOKEN",
        "echo $\\\nJWT",
        "pm2 show app",
        "printf %d JWT",
        "printf '%s %d' a 1 b JWT",
        "printf '%2$s %1$d' JWT 1",
        "tmux ls -F '#{client_secret}'",
        "set",
        "export",
        "env",
    ] {
        assert!(!is_read(line, LOOKS, &[]), "{line}");
    }
}

#[test]
fn harmless_variables_and_the_lines_own_are_shown() {
    for line in [
        "echo $PATH $SHELL ${LANG:-none} $? $$",
        "echo ${JWT:+set}",
        "TOKEN=$(ls); echo $TOKEN",
        "if true; then a=up; else a=down; fi; echo $a",
        "cd /srv && a=$(ls) && echo $a",
        "ls | while read -r key; do echo $key; done",
    ] {
        assert_eq!(verdict(line, &[], &[]), Ok(()), "{line}");
    }
    assert_eq!(verdict("printf '%s %d' disks 2; printenv NODE_ENV", LOOKS, &[]), Ok(()));
}

#[test]
fn a_heredoc_of_reads_into_a_shell_is_a_read_and_no_other_input_is() {
    let is_read = |line: &str| {
        let calls = Intent::of_line(line, &nowhere()).calls;
        calls[0].access(ReadRules::default()) == Access::Read
    };
    for line in [
        "ssh web1 bash -s <<'E'\nset -e\nfor d in a b; do ls $d; done\nE",
        "d=/srv; ssh web1 <<E\nls $d\nE",
        "ssh -T web1 'cd /srv && sh' <<<uptime",
    ] {
        assert!(is_read(line), "{line}");
    }
    for line in [
        "ssh web1 bash -s <<'E'\nuptime\nreboot\nE",
        "ssh web1 bash -s <<E\necho $LOCAL\nE",
        "echo \"echo $LOCAL\" | ssh web1 bash",
        "cat a | ssh web1 bash <<<uptime",
        "ssh -tt web1 bash <<<uptime",
        "ssh web1 uptime <<<uptime",
        "ssh web1 'bash -c bash' <<<reboot",
        "ssh web1 bash <<<'bash\nuptime'",
        "ssh web1 '{ ls | head -c 6 <&3; } 3<&0; sh' <<<'echo a reboot'",
    ] {
        assert!(!is_read(line), "{line}");
    }
}
