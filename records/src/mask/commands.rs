//! Secrets that their place in a command gives away: options, operands and what is piped in.

use super::{
    Spans, from, names,
    words::{self, Token, Word},
};

/// Quotes nested deeper than this are masked whole.
const MAX_DEPTH: usize = 8;

/// How a program takes a secret.
#[derive(Clone, Copy)]
enum Takes {
    /// `-pSECRET` alone.
    Attached(&'static str),
    /// `-p SECRET`, `-pSECRET` or `--option=SECRET`.
    Option(&'static str),
    /// The same with `USER:SECRET` or `USER%SECRET`.
    Login(&'static str),
    /// The operands, but for this many at first.
    Operands(usize),
}
use Takes::{Attached, Login, Operands};

/// Programs and subcommands, wherever they stand in a command. `*` ends a prefix.
const PROGRAMS: &[(&[&str], &[Takes])] = &[
    (&["mysql*", "mariadb*", "7z*", "rar", "unrar"], &[Attached("-p")]),
    (&["sshpass", "login", "mongo*", "useradd", "usermod", "cqlsh"], &[Takes::Option("-p")]),
    (&["redis-*", "valkey-*"], &[Takes::Option("-a")]),
    (&["ldap*"], &[Takes::Option("-w")]),
    (&["slappasswd", "ldappasswd"], &[Takes::Option("-s")]),
    (&["sqlcmd", "bcp", "ipmitool", "zip", "unzip", "mosquitto_*"], &[Takes::Option("-P")]),
    (&["ssh-keygen"], &[Takes::Option("-N"), Takes::Option("-P")]),
    (&["openssl"], &[Takes::Option("-k"), Takes::Option("-K")]),
    (&["snmp*"], &[Takes::Option("-c"), Takes::Option("-A"), Takes::Option("-X")]),
    (&["curl"], &[Login("-u"), Login("-U"), Login("--user"), Login("--proxy-user")]),
    (&["curl"], &[Takes::Option("-b"), Takes::Option("--oauth2-bearer")]),
    (&["smbclient", "rpcclient"], &[Login("-U"), Login("--user")]),
    (&["lftp", "etcdctl"], &[Login("-u"), Login("--user")]),
    (&["htpasswd"], &[Operands(2)]),
    (&["add_user", "change_password", "authenticate_user", "wpa_passphrase"], &[Operands(1)]),
    (&["mkpasswd", "unseal"], &[Operands(0)]),
];

/// Two words in a row after which the next is a secret, in any letter case. `*` is any word.
const PHRASES: &[(&str, &str)] = &[
    ("identified", "by"),
    ("mysql_native_password", "by"),
    ("caching_sha2_password", "by"),
    ("vault", "login"),
    ("redis-cli", "auth"),
    ("*", "password"),
    ("*", "requirepass"),
    ("*", "masterauth"),
];

/// After one of these, a quoted `NAME=a b` is one assignment and not a command.
const BEFORE_ASSIGNMENTS: &[&str] = &[
    "-e", "--env", "--build-arg", "--set", "--data-urlencode", "-F", "echo", "env", "export", "set",
];

/// Programs that read a secret from stdin, beyond those that their name gives away.
const READERS: &[&str] =
    &["--password-stdin", "--passphrase-fd", "cryptsetup", "kinit", "login", "sshpass", "su"];

/// Adds the secrets in a line, and in the lines that its quoted words may be.
pub(super) fn find(text: &[u8], depth: usize, spans: &mut Spans) {
    let mut command = Command::default();
    // What `echo` and `printf` have put into this pipeline.
    let mut echoed = Spans::new();
    let mut groups = 0usize;
    for token in words::tokens(text) {
        match token {
            Token::Word(word) => {
                let echoes = command.echoes;
                if echoes && !word.text.starts_with(b"-") {
                    echoed.push(word.tail(0));
                } else if !echoed.is_empty() && command.reads_secret(&word.text) {
                    spans.append(&mut echoed);
                }
                command.read(&word, spans);
                inside(&word, depth, spans);
                command.previous =
                    [command.previous.into_iter().next_back().unwrap_or_default(), word.text];
                continue;
            }
            Token::HereString => command.next = Some(Next::Secret),
            Token::Redirect => command.echoes = false,
            Token::Pipe => command = Command::default(),
            // The bracket of `PASSWORD('…')` does not end the phrase.
            Token::Open => groups += 1,
            Token::Close => (groups, command.next) = (groups.saturating_sub(1), None),
            Token::End => {
                command = Command::default();
                if groups == 0 {
                    echoed.clear();
                }
            }
        }
    }
}

fn inside(word: &Word, depth: usize, spans: &mut Spans) {
    let mut inner = names::values(&word.text);
    if word.quoted_from.is_some() {
        if depth == MAX_DEPTH {
            return spans.push(word.tail(0));
        }
        find(&word.text, depth + 1, &mut inner);
    }
    spans.extend(inner.into_iter().map(|span| word.source(span)));
}

/// What the next word is.
#[derive(Clone, Copy)]
enum Next {
    Secret,
    /// A secret, unless it is an option.
    Value,
    Login,
}

/// What the words so far say about the rest of a command.
#[derive(Default)]
struct Command {
    /// Rows of `PROGRAMS`, each with the number of operands seen since its program.
    rows: Vec<(usize, usize)>,
    next: Option<Next>,
    previous: [Vec<u8>; 2],
    echoes: bool,
    /// Keys and their values may follow as words of their own.
    sets: bool,
    sudo: bool,
}

impl Command {
    fn read(&mut self, word: &Word, spans: &mut Spans) {
        let text = word.text.as_slice();
        let is_option = text.starts_with(b"-");
        let [before, previous] = &self.previous;
        let next = self.next.take();
        let in_phrase = PHRASES.iter().any(|(first, second)| {
            previous.eq_ignore_ascii_case(second.as_bytes())
                && (*first == "*" || before.eq_ignore_ascii_case(first.as_bytes()))
        });
        // A key may stand in a scope, as in `$env:TOKEN` and `//registry/:_authToken`.
        let key = previous.rsplit(|&byte| byte == b':').next().unwrap_or_default();
        let is_set = self.sets && !key.starts_with(b"-") && names::is_secret(key);
        self.sets |= text.eq_ignore_ascii_case(b"set") || matches!(text, b"config" | b"setx");
        let is_keyword = matches!(text, b"=" | b"FOR" | b"for") || text.starts_with(b"/");
        match next {
            // The `$` of a substitution, whose command stays readable.
            _ if text == b"$" => return,
            Some(Next::Secret) => return spans.push(word.tail(0)),
            Some(Next::Value) if !is_option => return spans.push(word.tail(0)),
            Some(Next::Login) => return login(word, 0, spans),
            _ if (in_phrase || is_set)
                && !is_option
                && (!is_keyword || word.quoted_from.is_some()) =>
            {
                spans.push(word.tail(0));
            }
            _ => {}
        }
        if text == b"=" && (names::is_secret(key) || before.eq_ignore_ascii_case(b"for")) {
            self.next = Some(Next::Secret);
        } else if is_option && names::is_secret(text) {
            self.next = Some(Next::Value);
        } else if text.starts_with(b"pass:") {
            spans.push(word.tail("pass:".len()));
        }
        self.assignment(word, spans);
        self.arguments(word, spans);
        if !is_option {
            self.program(text);
        }
    }

    /// `NAME=VALUE` and `--option=VALUE`, where the value is the rest of the word.
    fn assignment(&self, word: &Word, spans: &mut Spans) {
        let [_, previous] = &self.previous;
        let mut start = 0;
        // Twice, for `--env=NAME=VALUE`.
        for name in word.text.split(|&byte| byte == b'=').take(2) {
            start += name.len() + 1;
            let is_whole = word.quoted_from.is_none_or(|quoted| quoted >= start)
                || word.text.starts_with(b"-")
                || BEFORE_ASSIGNMENTS.iter().any(|word| word.as_bytes() == previous);
            if is_whole && names::is_secret(name) && from(&word.text, start) != b"$" {
                spans.push(word.tail(start));
            }
        }
    }

    fn arguments(&mut self, word: &Word, spans: &mut Spans) {
        let text = word.text.as_slice();
        for (row, operands) in &mut self.rows {
            for &takes in PROGRAMS.get(*row).map_or(&[][..], |(_, takes)| takes) {
                match (takes, takes.value_in(text)) {
                    (Operands(first), _) if !text.starts_with(b"-") && *operands >= first => {
                        spans.push(word.tail(0));
                    }
                    (Takes::Option(_), Some(at)) if at == text.len() => {
                        self.next = Some(Next::Secret)
                    }
                    (Login(_), Some(at)) if at == text.len() => self.next = Some(Next::Login),
                    (Login(_), Some(at)) => login(word, at, spans),
                    (_, Some(at)) => spans.push(word.tail(at)),
                    (_, None) => {}
                }
            }
            *operands += usize::from(!text.starts_with(b"-"));
        }
    }

    fn program(&mut self, text: &[u8]) {
        let name = text.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
        let name = name.strip_suffix(b".exe").unwrap_or(name);
        let [_, previous] = &self.previous;
        self.echoes |= matches!(name, b"echo" | b"printf" | b"yes");
        // After `sshpass -p SECRET`, the `-p` of these is a port or a flag.
        if matches!(name, b"ssh" | b"scp" | b"sftp" | b"rsync" | b"ssh-copy-id")
            && previous != b"-u"
        {
            self.rows.clear();
        }
        let name = if name == b"passwd" && previous == b"openssl" { b"mkpasswd" } else { name };
        let matches = |pattern: &&str| match pattern.strip_suffix('*') {
            Some(prefix) => name.starts_with(prefix.as_bytes()),
            None => name == pattern.as_bytes(),
        };
        for (row, (programs, _)) in PROGRAMS.iter().enumerate() {
            if programs.iter().any(matches) && self.rows.iter().all(|&(known, _)| known != row) {
                self.rows.push((row, 0));
            }
        }
    }

    /// Whether a word, which may be a whole remote command, suggests that stdin is a secret.
    fn reads_secret(&mut self, text: &[u8]) -> bool {
        names::all(text).filter_map(|name| text.get(name)).any(|name| {
            self.sudo |= name == b"sudo";
            let sudo_reads = name == b"--stdin" || (name.starts_with(b"-") && name.contains(&b'S'));
            (self.sudo && sudo_reads)
                || READERS.iter().any(|reader| reader.as_bytes() == name)
                || names::is_secret(name)
        })
    }
}

impl Takes {
    /// Where the value starts, if the word is this option.
    fn value_in(self, word: &[u8]) -> Option<usize> {
        let (Attached(option) | Self::Option(option) | Login(option)) = self else { return None };
        match (option.as_bytes(), word.strip_prefix(option.as_bytes())) {
            ([b'-', b'-', ..], Some([b'=', ..])) => Some(option.len() + 1),
            ([b'-', b'-', ..], Some([_, ..])) => None,
            (_, Some(_)) => Some(option.len()),
            // The last of a few flags in one word, as in `curl -su`.
            ([b'-', letter], None) => match word {
                [b'-', flags @ .., last] if last == letter && flags.len() <= 5 => {
                    flags.iter().all(u8::is_ascii_alphabetic).then_some(word.len())
                }
                _ => None,
            },
            _ => None,
        }
    }
}

/// Keeps the user, unless there is no password: then the user is a key.
fn login(word: &Word, start: usize, spans: &mut Spans) {
    let value = from(&word.text, start);
    if let Some(at) = value.iter().position(|byte| b":%,".contains(byte)) {
        spans.push(word.tail(if at + 1 == value.len() { start } else { start + at + 1 }));
    }
}
