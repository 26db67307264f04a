#!/bin/bash
# Process 1 of a private world: furnishes it, runs one test in it, and takes it down by ending.
# Usage: enter.sh CHECKOUT BINARIES TEST_BINARY TEST_NAME
set -eu
[ $$ = 1 ] || { echo "not in a private namespace" >&2; exit 1; }
umask 022

mount -t tmpfs -o mode=755 world /run
mkdir -p /run/world/checkout /run/sshd /run/lock
# Taken first, because they may lie in a folder that is about to be hidden.
mount --bind -o ro "$1" /run/world/checkout
cp "$2/maisecrets" "$2/maisecrets-admin" /run/world/
cp "$3" /run/world/test
cd /

for folder in etc opt usr var; do
    layer=/run/world/layers/$folder
    mkdir -p "$layer/upper" "$layer/work"
    mount -t overlay -o "lowerdir=/$folder,upperdir=$layer/upper,workdir=$layer/work" world "/$folder"
done
mount -t tmpfs -o mode=1777 world /tmp
mount -t tmpfs -o mode=755 world /home
mount -t tmpfs -o mode=755 world /srv
mount -t tmpfs -o mode=700 world /root

rm -rf /etc/maisecrets /etc/claude-code /etc/codex /etc/ssh/ssh_config.d \
    /usr/bin/{maisecrets,claude,codex} /usr/local/bin/{claude,codex}
install -m 755 /run/world/maisecrets /run/world/maisecrets-admin /usr/local/bin/
ip link set lo up
hostname laptop
echo '127.0.0.1 localhost laptop' >/etc/hosts

# The machine's own people stay outside.
sed -i -E '/^[^:]*:[^:]*:[0-9]{4}:/d' /etc/passwd /etc/group
sed -i '/^dev:/d' /etc/shadow /etc/gshadow
groupadd --gid 1000 dev
useradd --uid 1000 --gid 1000 --password '*' --shell /bin/bash --no-log-init --create-home --skel /dev/null dev
usermod --password '*' root
install -d -o dev -g dev /home/dev/project /home/dev/project/deploy

# No exec: this shell reaps the orphans.
/run/world/test --exact "$4" --include-ignored --nocapture
exit
