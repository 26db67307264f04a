//! Lines about a machine's services, disks, jobs and software, beyond each row's own examples.

use policy_schema::Profile;

use crate::ssh::reads::tests::verdict;

const PROFILES: &[Profile] = &[Profile::Status, Profile::Logs, Profile::Sudo];

#[test]
fn the_usual_looks_are_reads() {
    let lines = [
        "systemctl list-units --type=service --state=running --no-pager",
        "systemctl show app --property=ActiveState,SubState",
        "systemctl --user status app -l -n 20",
        "systemd-analyze blame",
        "loginctl",
        "timedatectl show -p Timezone --value",
        "service --status-all",
        "supervisorctl status all",
        "pm2 pid 0",
        "pm2 logs --nostream --lines 20 --err",
        "sudo virsh -c qemu:///system domifaddr app --source agent",
        "incus list app",
        "qm list",
        "pvesm status",
        "sudo lvs -a -o +devices",
        "vgs --units g",
        "zfs list -H -o name,used -s used -r tank",
        "zfs get all tank",
        "zpool iostat -v 1 3",
        "btrfs fi usage -T /",
        "mdadm --detail /dev/md0",
        "smartctl -a -d sat /dev/sda",
        "smartctl -l selftest /dev/sda",
        "nvme smart-log /dev/nvme0",
        "ceph osd tree",
        "fdisk -l /dev/sda",
        "blkid -s UUID -o value /dev/sda1",
        "sha256sum /srv/app/*.jar",
        "mount -t nfs4",
        "du -sh /var/* --exclude=proc",
        "sacct -u app -S today -o JobID,Elapsed -nP",
        "scontrol show node gpu1",
        "scontrol -o show job 1",
        "sacctmgr -nP show assoc where user=app format=Account,QOS%40",
        "nvidia-smi --query-gpu=index,memory.used --format=csv,noheader,nounits -i 0",
        "sar -n DEV 1 3",
        "pidstat -d -p 1 1 2",
        "top -b -n 1 -w 200",
        "top -l 1 -s 0",
        "iostat -dxm 1 2",
        "sysctl net.ipv4.ip_forward vm.swappiness",
        "getent group docker",
        "chronyc sources -v",
        "ulimit -Hn",
        "last -x reboot",
        "fuser -n tcp 80",
        "lsof -ti:3000",
        "lsof -i -P -n",
        "dpkg -S /usr/bin/env",
        "apt-cache policy nginx",
        "apt list --upgradable -qq",
        "yum list installed",
        "rpm -qf /bin/sh",
        "apk info -e curl",
        "pip3 show torch",
        "npm list -g --depth 0",
        "conda env list",
        "python3.12 --version",
        "go version",
        "java --version",
        "pnpm -v",
        "nginx -V",
        "psql --version",
        "openssl version",
        "pg_isready -h 127.0.0.1 -p 5432 -U app -d app",
        "redis-cli -h localhost -n 1 llen jobs",
        "mysqladmin -u root status",
        "git branch --show-current",
        "git branch -a --sort -committerdate",
        "git branch --merged main",
        "git tag --points-at HEAD",
        "git describe --tags --always",
        "git show -s --format=%ci origin/main",
        "git rev-list --left-right --count HEAD...origin/main",
        "git config --get remote.origin.url",
        "git worktree list",
        "git reflog show -n 3 main",
        "git shortlog -sn HEAD",
        "git log -1 --format=%H",
        "git diff --name-only HEAD~1",
    ];
    let asked: Vec<_> = lines.iter().filter(|line| verdict(line, PROFILES, &[]).is_err()).collect();
    assert!(asked.is_empty(), "{asked:#?}");
}

#[test]
fn what_resembles_a_look_but_changes_or_reveals_something_is_none() {
    let lines = [
        "kill 1234 -0", "kill -0 -s KILL 1", "echo w | fdisk /dev/sda -l", "multipath mpatha -ll",
        "passwd root -S", "sysctl vm*", "sysctl -p", "sysctl -r vm.swappiness=1",
        "prometheus --version=false", "tcpdump -V", "node version", "yarn version", "python3 list",
        "python3 -m pip -m app list", "python3 -m pip install list", "pip list --outdated",
        "apt-get upgrade", "apt-get -s no upgrade", "apt-get upgrade -s no", "dnf list",
        "lxc list", "virsh 'list; destroy app'", "incus list -c environment.TOKEN",
        "incus info local:", "git branch new", "git branch --sort --list new", "git branch -v new",
        "git tag -n v1", "git stash", "git remote add a b", "git config user.name a",
        "git reflog delete HEAD", "git show", "git show --stat 3b18e51",
        "git show -s v1-2-g3b18e51", "git show -s '3b18e51^{blob}'", "git show --stat -p",
        "smartctl -l sataphy,reset /dev/sda", "smartctl -t long /dev/sda", "redis-cli -h db1 ping",
        "redis-cli get a", "redis-cli config get requirepass", "mysqladmin flush-logs",
        "pg_isready -d postgres://db1/a", "psql -c 'select 1'", "crontab -l", "pm2 env 0",
        "systemctl show app", "printenv TOKEN", "scontrol update nodename=a state=drain",
        "sacct -B -j 1", "ceph osd pool set a size 1", "ipmitool sensor thresh a",
    ];
    let run: Vec<_> = lines.iter().filter(|line| verdict(line, PROFILES, &[]).is_ok()).collect();
    assert!(run.is_empty(), "{run:#?}");
}
