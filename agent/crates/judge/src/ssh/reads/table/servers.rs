//! Servers' tests of their own configuration. None takes a file from elsewhere, because a
//! configuration can load code, and an error quotes the line that it is about.

use super::*;

pub(super) const READS: &[Read] = &[
    status(NGINX)
        .options(&[flags(Needed, &["-t", "-v", "-V"]), flags(Plain, &["-q"])])
        .examples("nginx -v", "nginx -t -s reload"),
    files(NGINX)
        .options(&[flags(Needed, &["-T"]), flags(Plain, &["-q", "-t"])])
        .examples("nginx -T", "nginx -T -c /tmp/a"),
    status(&["apachectl", "apache2ctl"])
        .verbs(&[verb(&["configtest"])])
        .examples("apachectl configtest", "apachectl graceful"),
    status(&["apachectl", "apache2ctl", "httpd", "apache2"])
        .options(&[flags(Needed, &["-l", "-M", "-S", "-t", "-v", "-V"]), valued(Checked, &["-D"])])
        .when(|apache| {
            apache.values(Checked).all(|it| {
                matches!(
                    it.text.as_str(),
                    "DUMP_INCLUDES" | "DUMP_MODULES" | "DUMP_RUN_CFG" | "DUMP_VHOSTS"
                )
            })
        })
        .examples("apachectl -S", "apachectl -t -k stop"),
    status(&["caddy"])
        .verbs(&[verb(&["validate"])])
        .options(&[valued(Checked, &["-c", "--config"]), valued(Plain, &["--adapter"])])
        .when(|caddy| tests_files_in(caddy, &["/etc/caddy/"]))
        .examples("caddy validate --config /etc/caddy/Caddyfile", "caddy validate --config /tmp/a"),
    status(&["caddy"])
        .verbs(&[verb(&["list-modules", "version"])])
        .examples("caddy list-modules", "caddy reload"),
    status(&["haproxy"])
        .options(&[flags(Needed, &["-c"]), flags(Plain, &["-q", "-V"]), valued(Checked, &["-f"])])
        .syntax(WholeWords)
        .when(|haproxy| tests_files_in(haproxy, &["/etc/haproxy/", "/usr/local/etc/haproxy/"]))
        .examples("haproxy -c -f /etc/haproxy/haproxy.cfg", "haproxy -f /etc/haproxy/haproxy.cfg"),
    status(&["sshd"]).options(&[flags(Needed, &["-t"])]).examples("sshd -t", "sshd -t -E a"),
    files(&["sshd"])
        .options(&[flags(Needed, &["-T"]), valued(Plain, &["-C"])])
        .examples("sshd -T", "sshd -T -f /etc/passwd"),
    status(&["named-checkconf", "unbound-checkconf"])
        .examples("named-checkconf", "named-checkconf /etc/passwd"),
    status(&["certbot"])
        .verbs(&[verb(&["certificates"])])
        .options(&[valued(Plain, &["-d", "--cert-name", "--domain"])])
        .examples("certbot certificates", "certbot renew --dry-run"),
];

const NGINX: &[&str] = &["nginx", "openresty"];

fn tests_files_in(server: &Parsed<Role>, folders: &[&str]) -> bool {
    let is_inside =
        |path: &str| folders.iter().any(|it| path.starts_with(it)) && !path.contains("..");
    server.has(Checked) && server.values(Checked).all(|it| is_inside(&it.text))
}
