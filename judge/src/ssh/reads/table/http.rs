//! An HTTP GET or HEAD to the server itself that saves nothing.

use std::net::Ipv4Addr;

use super::*;
use crate::{options::Given, shell::Arg};

pub(super) const READS: &[Read] = &[
    // With `-L`, the answer could send it to another machine.
    network(&["curl"])
        .options(&[
            flags(
                Plain,
                &[
                    "-4", "-6", "-f", "-g", "-i", "-I", "-k", "-N", "-q", "-s", "-S", "-v",
                    "--compressed", "--fail", "--fail-with-body", "--globoff", "--head",
                    "--http1.0", "--http1.1", "--http2", "--include", "--insecure", "--ipv4",
                    "--ipv6", "--no-buffer", "--no-progress-meter", "--retry-all-errors",
                    "--retry-connrefused", "--show-error", "--silent", "--verbose",
                ],
            ),
            valued(
                Plain,
                &[
                    "-A", "-m", "--connect-timeout", "--max-time", "--noproxy", "--retry",
                    "--retry-delay", "--retry-max-time", "--user-agent",
                ],
            ),
            valued(
                Checked,
                &["-D", "-H", "-o", "-X", "--dump-header", "--header", "--output", "--request"],
            ),
            valued(Text, &["-w", "--write-out"]),
        ])
        .operands(AtMost(8))
        .when(only_gets)
        .examples(
            "curl -s -m 1 -o /dev/null -w '%{http_code}' http://127.0.0.1:8080/health",
            "curl -X POST http://127.0.0.1:8080/health",
        ),
    network(&["wget"])
        .options(&[
            flags(Needed, &["--spider"]),
            valued(Needed, &["-O", "--output-document"]),
            flags(
                Plain,
                &[
                    "-4", "-6", "-nv", "-q", "-S", "--no-check-certificate", "--no-proxy",
                    "--no-verbose", "--quiet", "--server-response",
                ],
            ),
            valued(Plain, &["-t", "-T", "--max-redirect", "--timeout", "--tries"]),
            valued(Checked, &["--header"]),
        ])
        .operands(AtMost(1))
        .when(|wget| only_gets(wget) && wget.operands.iter().all(suits_wget))
        .examples(
            "wget -qO- -T 1 -t 1 http://127.0.0.1:8080/health",
            "wget http://127.0.0.1:8080/health",
        ),
];

/// Others, such as `X-HTTP-Method-Override`, can make a GET a change.
const HEADERS: &[&str] = &[
    "accept", "accept-encoding", "accept-language", "authorization", "cache-control",
    "content-type", "host", "origin", "range", "referer", "user-agent", "x-api-key",
    "x-forwarded-for", "x-forwarded-proto", "x-real-ip",
];

fn only_gets(client: &Parsed<Role>) -> bool {
    !client.operands.is_empty()
        && client.operands.iter().all(|url| loopback_path(&url.text).is_some_and(is_plain_path))
        && client.options.iter().all(has_harmless_value)
}

fn has_harmless_value(option: &Given<Role>) -> bool {
    let Some(value) = option.value.as_ref().map(|it| it.text.as_str()) else { return true };
    match option.name.as_str() {
        "-w" | "--write-out" => {
            !value.starts_with('@') && !value.to_lowercase().contains("%output")
        }
        // A line break would start another header, or another request.
        _ if value.contains(char::is_control) => false,
        "-D" | "-o" | "-O" | "--dump-header" | "--output" | "--output-document" => {
            matches!(value, "-" | "/dev/null")
        }
        "-X" | "--request" => matches!(value, "GET" | "HEAD"),
        "-H" | "--header" => value
            .split_once(':')
            .is_some_and(|(name, _)| HEADERS.contains(&name.to_ascii_lowercase().as_str())),
        _ => true,
    }
}

/// What follows the host and its slash, in an HTTP address of this machine.
fn loopback_path(url: &str) -> Option<&str> {
    let rest = url.strip_prefix("http://").or(url.strip_prefix("https://")).unwrap_or(url);
    let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
    let host = match authority.rsplit_once(':') {
        Some((host, port)) if port.parse::<u16>().is_ok() && !port.starts_with('+') => host,
        _ => authority,
    };
    let is_loopback = host.parse().is_ok_and(|address: Ipv4Addr| address.is_loopback());
    (is_loopback || matches!(host, "localhost" | "[::1]" | "0.0.0.0")).then_some(path)
}

/// curl makes several addresses of braces and brackets, and some frameworks obey `_method`.
fn is_plain_path(path: &str) -> bool {
    let names_method = |pair: &str| {
        let name = pair.split('=').next().unwrap_or(pair).to_ascii_lowercase();
        name.contains('%') || name.ends_with("method")
    };
    !path.contains(|c: char| c.is_control() || c.is_whitespace() || "{}[]\\".contains(c))
        && !path.split(['?', '&', ';']).skip(1).any(names_method)
}

/// wget always follows a redirect, so the address must have no room to name its target. After
/// HTTPS it may write `~/.wget-hsts`.
fn suits_wget(url: &Arg) -> bool {
    let names_no_target = |path: &str| {
        !path.contains(['?', '%', ':', '@']) && !path.starts_with('/') && !path.contains("//")
    };
    !url.text.starts_with("https:") && loopback_path(&url.text).is_some_and(names_no_target)
}
