#!/bin/bash
# Builds the files of a small server in a private world. The account `dev` owns all but /usr, so a
# program that wants to change one can.
# Usage: furnish.sh PROGRAMS FOLDER
set -eu
programs=$(realpath "$1")
mkdir -p "$2/files" "$2/usr" "$2/links/bin" "$2/links/sbin"
cd "$2"

# What the packages' own scripts would have linked.
ln -s gawk links/bin/awk
ln -s iotop-c links/sbin/iotop
ln -s php.default links/bin/php
ln -s nc.openbsd links/bin/nc
ln -s nc.openbsd links/bin/netcat
ln -s plocate links/bin/locate
ln -s sar.sysstat links/bin/sar
ln -s traceroute.db links/bin/traceroute
ln -s traceroute6.db links/bin/traceroute6
for name in {iptables,ip6tables}{,-save}; do ln -s xtables-nft-multi "links/sbin/$name"; done
mount -t overlay -o "ro,lowerdir=$2/links:$programs/usr:/usr" programs usr

cd files
mkdir -p dev proc sys usr root home run/{lock,sshd} tmp srv/logs var/{tmp,cache,log,lib/dpkg,lib/apt}
ln -s usr/{bin,sbin,lib,lib64} .
cp -a /etc .
cp -a --remove-destination "$programs"/{etc,var} .
ln -s ../run var/run
find etc/init.d -mindepth 1 ! -name nginx -delete
rm -f etc/resolv.conf etc/mtab
ln -s ../proc/self/mounts etc/mtab
echo 'nameserver 127.0.0.1' >etc/resolv.conf
cp ../usr/share/ufw/ufw.conf ../usr/share/ufw/iptables/*.rules etc/ufw/

# What an install or a first start leaves.
mkdir -p etc/letsencrypt/renewal-hooks/{pre,deploy,post} var/lib/{letsencrypt,pacman/local} \
    root/{.step,.config/{iotop,procps}} run/{user/0,apache2/socks} var/lock/apache2
echo 9 >var/lib/pacman/local/ALPM_DB_VERSION
printf %032d 1 >var/lib/monit/id
echo '# Multipath bindings, Version : 1.0' >etc/multipath/bindings

# `1` is a file too, so that one value serves an option that takes a number or a path.
for file in srv/{1,127.0.0.1,a,app,health,index.html,app.log,logs/app.log} var/log/{syslog,app.log}; do
    printf '%s\n' 'b 2 error' 'a 1 app' 'a 1 app' >"$file"
done
gzip <var/log/syslog >var/log/syslog.2.gz
echo '{"a": [1, 2], "name": "app"}' >srv/a.json
openssl req -x509 -newkey ed25519 -nodes -keyout /dev/null -subj /CN=app -out srv/a.crt 2>/dev/null
cp srv/a.crt srv/ca.pem
cp srv/a.crt etc/ssl/cert.pem
touch var/log/{wtmp,btmp,lastlog} run/utmp
git() { command git -C srv -c user.name=dev -c user.email=dev@example.com "$@"; }
git init --quiet --initial-branch main
git remote add origin https://127.0.0.1/a.git
git add .
git commit --quiet --message first
echo more >>srv/app.log
git commit --quiet --all --message second
git tag --annotate --message first v1
echo more >>srv/a
chown -hR dev:dev .
