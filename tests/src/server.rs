//! A real sshd that plays several hosts and notes every login.

use std::{net::TcpStream, path::PathBuf};

use crate::{HOME, World, wait_until};

/// Aliases in the user's ssh configuration. Each has a loopback address of its own.
pub const HOSTS: [&str; 7] = ["web1", "web2", "ops1", "ops2", "aux01", "prod-db1", "vault1"];

const CONFIG: &str = "\
Port 22
Port 2222
HostKey /srv/sshd/key
AuthorizedKeysFile /srv/sshd/authorized_keys
ForceCommand /bin/bash /srv/sshd/login
Subsystem sftp /usr/lib/openssh/sftp-server
PasswordAuthentication no
KexAlgorithms curve25519-sha256
MaxStartups 500
LoginGraceTime 0
";

/// Notes the login, then runs its command in the folder of the address that was called.
const LOGIN: &str = r#"
read -r _ _ address _ <<<"$SSH_CONNECTION"
cd -P "/srv/sshd/$address" || exit
printf '%s %s %s\0' "${PWD##*/}" "$USER" "$SSH_ORIGINAL_COMMAND" >>/srv/sshd/logins
HOME=$PWD exec bash --norc -c "${SSH_ORIGINAL_COMMAND:-bash}"
"#;

/// It listens on ports 22 and 2222 until the world ends, and lets the user in as `dev` or `root`.
pub struct Server(());

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Login {
    pub host: String,
    pub user: String,
    pub command: String,
}

impl Server {
    pub(crate) fn start(w: &World) -> Self {
        let server = Self(());
        w.write("/srv/sshd/config", CONFIG);
        w.write("/srv/sshd/login", LOGIN);
        let mut aliases = String::new();
        for host in HOSTS {
            let address = server.address(host);
            aliases += &format!("Host {host}\n  HostName {address}\n");
            w.root_sh(&format!("mkdir -m 777 /srv/{host}; ln -s /srv/{host} /srv/sshd/{address}"))
                .ok();
        }
        w.write(format!("{HOME}/.ssh/config"), aliases);
        w.sh("ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/id_ed25519").ok();
        w.root_sh(
            r#"cd /srv/sshd
            ssh-keygen -q -t ed25519 -N '' -f key
            echo "* $(cat key.pub)" >/etc/ssh/ssh_known_hosts
            cp ~dev/.ssh/id_ed25519.pub authorized_keys
            install -m 666 /dev/null logins
            /usr/sbin/sshd -f /srv/sshd/config -E /srv/sshd/log"#,
        )
        .ok();
        wait_until("sshd listens", || TcpStream::connect("127.0.0.1:22").is_ok());
        server
    }

    /// The real name behind an alias: 127.0.0.1 for the first, 127.0.0.2 for the second, and so on.
    pub fn address(&self, host: &str) -> String {
        format!("127.0.0.{}", HOSTS.iter().position(|known| *known == host).unwrap() + 1)
    }

    /// The folder in which a host runs its commands.
    pub fn folder(&self, host: &str) -> PathBuf {
        PathBuf::from("/srv").join(host)
    }

    /// Every login so far, in order.
    pub fn logins(&self) -> Vec<Login> {
        let logins = std::fs::read("/srv/sshd/logins").unwrap();
        let logins = String::from_utf8_lossy(&logins);
        let login = |entry: &str| {
            let mut fields = entry.splitn(3, ' ').map(str::to_owned);
            let mut next = || fields.next().unwrap();
            Login { host: next(), user: next(), command: next() }
        };
        logins.split_terminator('\0').map(login).collect()
    }

    /// What one host was told to run, in order.
    pub fn commands(&self, host: &str) -> Vec<String> {
        let logins = self.logins().into_iter().filter(|login| login.host == host);
        logins.map(|login| login.command).collect()
    }
}
