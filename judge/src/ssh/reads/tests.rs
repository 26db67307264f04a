use policy_schema::ReadCommand;

use super::*;
use crate::shell;

/// For each row of the table, in its order: a read, and a near miss.
const CASES: &[(&str, &str)] = &[
    ("uptime -p", "uptime a b"),
    ("ls -la /srv", "ls /srv/tls.key"),
    ("df -h", "df --sync"),
    ("systemctl is-active app", "systemctl restart is-active"),
    ("hostname -I", "hostname new"),
    ("date -u +%s", "date --set=now"),
    ("ls | tail -n 3", "ls | tail /etc/passwd"),
    ("ls | wc -l", "ls | wc --files0-from=a"),
    ("ls | grep -v a", "ls | grep -f /etc/passwd"),
    ("ls | sort -k 2", "ls | sort -ro a"),
    ("systemctl --no-pager status app", "systemctl -H db1 status"),
    ("systemctl show -p MainPID app", "systemctl show app -p MainPID,Environment"),
    ("timedatectl", "timedatectl set-time 10:00"),
    ("ps aux --sort=-%mem", "ps auxew"),
    ("printf done", "printf -v PATH /tmp"),
    ("stat /srv", "stat ~/.aws/config"),
    ("last -n 5", "last -f /etc/passwd"),
    ("who -a", "who /etc/passwd"),
    ("lsblk -f", "./lsblk"),
    ("du -sh *", "du --files0-from=a"),
    ("ss -tlnp", "ss -tK dst a"),
    ("lsof -i :80", "lsof -Db"),
    ("top -bn1", "top"),
    ("tree -L 2", "tree -o a"),
    ("find /srv -name '*.log' -mtime +7", "find /srv -name a -delete"),
    ("command -v node", "command reboot"),
    ("mount", "mount -a"),
    ("swapon --show", "swapon -a"),
    ("sensors -u", "sensors -s"),
    ("ip -br addr show", "ip addr flush eth0"),
    ("nvidia-smi --query-gpu=name --format=csv", "nvidia-smi -pl 100"),
    ("cat /etc/os-release", "cat /etc/os-release /etc/passwd"),
    ("node --version", "node -v a.js"),
    ("python3 -V", "python3 -v"),
    ("dpkg -l nginx", "dpkg -l -i a.deb"),
    ("apt list --installed", "apt install list"),
    ("ufw status verbose", "ufw disable"),
    ("supervisorctl status", "supervisorctl stop status"),
    ("tmux ls", "tmux ls ';' kill-server"),
    ("pm2 list", "pm2 kill"),
    ("service nginx status", "service status stop"),
    ("zpool status", "zpool status -c script"),
    ("pip list", "pip list --log a"),
    ("rpm -qa", "rpm -q --pipe=reboot a"),
    ("screen -ls", "screen -ls -X quit"),
    ("squeue -u me", "scancel 1"),
    ("docker ps -a --format '{{.Names}}'", "docker rm ps"),
    ("docker volume ls", "docker volume prune"),
    ("docker system df", "docker system prune"),
    ("docker compose -f a.yml ps", "docker compose -f ps down"),
    ("docker-compose ps", "docker-compose up"),
    ("kubectl -n app get pods", "kubectl get pods -o go-template-file=/etc/passwd"),
    ("git -C /srv status -s", "git -c core.fsmonitor=x status"),
    ("git rev-parse HEAD", "git reset HEAD"),
    ("git log --oneline -5", "git log --outp=a"),
    ("git diff --stat", "git diff"),
    ("git branch -a", "git branch -D old"),
    ("ps aux | cut -d ' ' -f 1", "ls | cut -s /etc/passwd -f1"),
    ("ls | uniq -c", "ls | uniq -c /etc/passwd"),
    ("ls | tr a b", "tr a b < /etc/passwd"),
    ("ls | sed -n 1,5p", "ls | sed -n 'w a'"),
    ("journalctl -u app --since '1 hour ago' -n 50", "journalctl --vacuum-t=1s"),
    ("dmesg -T", "dmesg -C"),
    ("docker logs --tail 50 app", "docker logs -H a app"),
    ("docker compose logs app", "docker compose exec logs"),
    ("docker-compose logs", "docker-compose rm logs"),
    ("pm2 logs app --lines 50 --nostream", "pm2 logs --flush"),
    ("kubectl logs app", "kubectl logs --kubeconfig a app"),
    ("tail -n 50 /var/log/syslog", "tail /var/log/../../etc/passwd"),
    ("cd /var/log && cat syslog", "cd /var/log/app; cat config.yml"),
    ("grep -i error /var/log/nginx/*.log", "grep /var/log/a /etc/passwd"),
];

fn is_read(line: &str, profiles: &[Profile], commands: &[ReadCommand]) -> bool {
    shell::plain(line, &crate::testing::budget())
        .is_ok_and(|line| check(&line, ReadRules { profiles, commands }).is_ok())
}

#[test]
fn each_row_takes_its_read_under_its_profile_alone_and_never_its_near_miss() {
    assert_eq!(CASES.len(), READS.len());
    for (row, (read, miss)) in READS.iter().zip(CASES) {
        assert!(read.split(' ').any(|word| has(row.programs, word)), "{read} is out of order");
        assert!(is_read(read, row.profile.as_slice(), &[]), "{read}");
        assert_eq!(is_read(read, &[], &[]), row.profile.is_none(), "{read}");
        assert!(!is_read(miss, &Profile::ALL, &[]), "{miss}");
    }
}

#[test]
fn the_sudo_profile_takes_a_plain_sudo_before_a_read() {
    let lines =
        ["sudo ls /root", "sudo -n df", "sudo -u app ls", "sudo -s", "sudo reboot", "sudo ps"];
    assert_eq!(
        lines.map(|line| is_read(line, &[Profile::Sudo], &[])),
        [true, true, false, false, false, false]
    );
}

#[test]
fn an_own_command_is_a_prefix_of_whole_words() {
    let own = ["appctl status".to_owned().try_into().unwrap()];
    let lines = [
        "appctl status -v | head", "appctl statusreset", "appctl", "appctl status; reboot",
        "appctl status > a",
    ];
    assert_eq!(lines.map(|line| is_read(line, &[], &own)), [true, false, false, false, false]);
}
