//! Secrets that their own shape gives away: well-known tokens and credentials in URLs.

use memchr::memmem;

use super::{Spans, from, skip};

/// A token's prefix, which stays readable, and the least length of what follows.
const TOKENS: &[(&str, usize)] = &[
    ("AGE-SECRET-KEY-", 20),
    ("AIza", 30),
    ("AKIA", 16),
    ("ASIA", 16),
    ("SG.", 30),
    ("dckr_pat_", 16),
    ("dop_v1_", 20),
    ("eyJ", 24),
    ("gho_", 16),
    ("ghp_", 16),
    ("ghr_", 16),
    ("ghs_", 16),
    ("ghu_", 16),
    ("github_pat_", 16),
    ("glpat-", 16),
    ("glrt-", 16),
    ("glsa_", 16),
    ("hf_", 30),
    ("hvb.", 20),
    ("hvs.", 20),
    ("npm_", 30),
    ("pypi-", 40),
    ("rk_live_", 10),
    ("shpat_", 20),
    ("sk-", 20),
    ("sk_live_", 10),
    ("sk_test_", 10),
    ("tskey-", 16),
    ("whsec_", 16),
    ("xapp-", 10),
    ("xoxa-", 10),
    ("xoxb-", 10),
    ("xoxp-", 10),
    ("xoxs-", 10),
    ("ya29.", 20),
];

/// What follows these is a secret, whatever it looks like.
const LEADS: &[&str] = &[
    "Bearer ", "bearer ", "api.telegram.org/bot", "discord.com/api/webhooks/",
    "hooks.slack.com/services/",
];

pub(super) fn find(text: &str) -> Spans {
    let text = text.as_bytes();
    let mut spans = Spans::new();
    let mut at = 0;
    while let Some(&first) = text.get(at) {
        let rest = from(text, at);
        let starts = |prefix: &str| {
            prefix.as_bytes().first() == Some(&first) && rest.starts_with(prefix.as_bytes())
        };
        let secret = if let Some(lead) = LEADS.iter().find(|lead| starts(lead)) {
            let start = at + lead.len();
            Some(start..skip(text, start, |byte| !ends_url(byte) && !b";|&)".contains(&byte)))
        } else {
            TOKENS.iter().find(|(prefix, _)| starts(prefix)).and_then(|(prefix, least)| {
                let start = at + prefix.len();
                let end = skip(text, start, |b| b.is_ascii_alphanumeric() || b"_-.".contains(&b));
                (end - start >= *least).then_some(start..end)
            })
        };
        // On to the start of the next word.
        let end = secret.as_ref().map_or(at, |secret| secret.end);
        at = skip(text, end, |byte| byte.is_ascii_alphanumeric()) + 1;
        spans.extend(secret);
    }
    urls(text, &mut spans);
    spans
}

fn urls(text: &[u8], spans: &mut Spans) {
    let mut marks = memmem::find_iter(text, "://").peekable();
    while let Some(mark) = marks.next() {
        let start = mark + "://".len();
        let before_next = text.get(..marks.peek().copied().unwrap_or(text.len())).unwrap_or(text);
        // Quotes may stand around the password alone, so only a space ends the URL.
        let end = skip(before_next, start, |byte| !byte.is_ascii_whitespace());
        let url = text.get(start..end).unwrap_or_default();
        let Some(last_at) = memchr::memrchr(b'@', url) else { continue };
        let user_end = skip(url, 0, |byte| !b":/?#".contains(&byte));
        if user_end > last_at {
            // On the web, a user without a password is a token.
            let scheme = text.get(..mark).unwrap_or_default();
            if scheme.ends_with(b"http") || scheme.ends_with(b"https") {
                spans.push(start..start + last_at);
            }
        } else if url.get(user_end) == Some(&b':') {
            let digits_end = skip(url, user_end + 1, |byte| byte.is_ascii_digit());
            let is_port = digits_end > user_end + 1 && url.get(digits_end) == Some(&b'/');
            if !is_port {
                spans.push(start + user_end + 1..start + last_at);
            }
        }
    }
}

fn ends_url(byte: u8) -> bool {
    byte.is_ascii_whitespace() || b"'\"\\`".contains(&byte)
}
