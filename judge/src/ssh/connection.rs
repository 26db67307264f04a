//! What a call's options and operands say about where it goes, gathered piece by piece.

use policy_schema::Host;

use super::{Call, Kind, names_a_program};
use crate::shell::{Arg, Command, options::has};

/// Configuration keys that leave the destination alone and start nothing.
const HARMLESS_KEYS: &str = "addkeystoagent addressfamily batchmode bindaddress bindinterface \
    casignaturealgorithms certificatefile challengeresponseauthentication channeltimeout checkhostip \
    ciphers clearallforwardings compression connectionattempts connecttimeout escapechar \
    exitonforwardfailure fingerprinthash globalknownhostsfile gssapiauthentication hashknownhosts \
    hostbasedacceptedalgorithms hostbasedauthentication hostkeyalgorithms hostkeyalias identitiesonly \
    identityagent identityfile ipqos kbdinteractiveauthentication kbdinteractivedevices keepalive \
    kexalgorithms loglevel macs nohostauthenticationforlocalhost numberofpasswordprompts \
    obscurekeystroketiming passwordauthentication preferredauthentications protocol \
    pubkeyacceptedalgorithms pubkeyacceptedkeytypes pubkeyauthentication rekeylimit requesttty \
    requiredrsasize serveralivecountmax serveraliveinterval stdinnull stricthostkeychecking \
    syslogfacility tcpkeepalive updatehostkeys usekeychain userknownhostsfile verifyhostkeydns \
    visualhostkey warnweakcrypto";

/// Keys that do more on the same host, unless they are switched off.
const WRITING_KEYS: [(&str, &str); 6] = [
    ("dynamicforward tunnel tunneldevice gatewayports", TUNNEL),
    ("forwardagent gssapidelegatecredentials", AGENT),
    ("forwardx11 forwardx11trusted", X11),
    ("remotecommand sessiontype", "an option sets what runs"),
    ("sendenv setenv", "it sets the remote environment"),
    ("controlmaster controlpersist controlpath forkafterauthentication permitlocalcommand", SHARES),
];

pub(super) const TUNNEL: &str = "a tunnel";
pub(super) const AGENT: &str = "agent forwarding";
pub(super) const X11: &str = "X11 forwarding";
pub(super) const SHARES: &str = "it leaves a connection open";
const BUILT_OPTION: &str = "an option is built at run time";
const BUILT_HOST: &str = "the host is built at run time";
const MAX_HOSTS: usize = 64;

#[derive(Clone, Debug, Default)]
pub(super) struct Connection {
    /// As in ssh, the first user and the first port win.
    pub user: Option<String>,
    pub port: Option<u16>,
    pub hosts: Vec<Host>,
    pub via: Vec<String>,
    pub suspects: Vec<String>,
    /// The first reason why it is more than a read.
    pub write: Option<String>,
    /// The first reason why we cannot be sure where it goes.
    pub unreadable: Option<String>,
}

/// A destination as it is written.
#[derive(Debug, Default)]
pub(super) struct Target<'a> {
    pub user: Option<&'a str>,
    pub name: &'a str,
    pub port: Option<&'a str>,
}

impl<'a> Target<'a> {
    /// `[user@]name`
    pub(super) fn login(text: &'a str) -> Self {
        let (user, name) =
            text.rsplit_once('@').map_or((None, text), |(user, name)| (Some(user), name));
        Self { user, name, port: None }
    }

    /// `[user@]name[:port]`, where brackets keep an address's colons apart from the port's.
    pub(super) fn with_port(text: &'a str) -> Self {
        let Self { user, name, .. } = Self::login(text);
        let (name, port) = match name.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            Some((name, rest)) => (name, rest.strip_prefix(':')),
            None => name.split_once(':').map_or((name, None), |(name, port)| (name, Some(port))),
        };
        Self { user, name, port: port.filter(|port| !port.is_empty()) }
    }

    /// `scheme://[user@]name[:port][/path]`
    pub(super) fn url(text: &'a str, schemes: &str) -> Option<Self> {
        let (_, rest) = text.split_once("://").filter(|(scheme, _)| has(schemes, scheme))?;
        Some(Self::with_port(rest.split('/').next().unwrap_or(rest)))
    }

    /// `[user@]name:path` or a URL. As in scp, a colon after a slash is part of a local name.
    pub(super) fn of_path(text: &'a str, schemes: &str) -> Option<Self> {
        if let Some(target) = Self::url(text, schemes) {
            return Some(target);
        }
        let start = text.split('/').next().unwrap_or(text);
        let end = start.find("]:").map(|at| at + 1).or_else(|| start.find(':'))?;
        let is_drive = end == 1 && (cfg!(windows) || text.get(2..3) == Some("\\"));
        (end > 0 && !is_drive).then(|| Self::with_port(start.get(..end).unwrap_or(start)))
    }
}

impl Connection {
    pub(super) fn writes(&mut self, why: &str) {
        self.write.get_or_insert_with(|| why.into());
    }

    pub(super) fn doubt(&mut self, why: &str) {
        self.unreadable.get_or_insert_with(|| why.into());
    }

    pub(super) fn redirected_by(&mut self, option: &str) {
        self.doubt(&format!("{option} can send it elsewhere"));
    }

    pub(super) fn unknown(&mut self, option: &str) {
        self.doubt(&format!("we do not know the option {option}"));
    }

    /// An option's value, which must be literal.
    pub(super) fn literal<'a>(&mut self, value: Option<&'a Arg>) -> &'a str {
        if value.is_none_or(|value| !value.is_literal()) {
            self.doubt(BUILT_OPTION);
        }
        value.map_or("", |value| &value.text)
    }

    pub(super) fn set_user(&mut self, user: &str) {
        self.user.get_or_insert_with(|| user.into());
    }

    pub(super) fn set_port(&mut self, port: &str) {
        match port.parse() {
            Ok(port) => drop(self.port.get_or_insert(port)),
            Err(_) => self.doubt("the port is not a number"),
        }
    }

    /// A key file may be a variable, unless the line itself makes that more than one word.
    pub(super) fn key_file(&mut self, file: Option<&Arg>) {
        match file.filter(|file| file.splits).map(Arg::path) {
            Some(Some(likely)) if likely.contains(char::is_whitespace) => self.doubt(BUILT_OPTION),
            Some(None) => self.writes("its key file is an unquoted variable"),
            _ => {}
        }
    }

    pub(super) fn jump(&mut self, hops: &str) {
        for hop in hops.split(',') {
            self.through(Target::url(hop, "ssh").unwrap_or_else(|| Target::with_port(hop)).name);
        }
    }

    pub(super) fn through(&mut self, name: &str) {
        self.via.extend(Host::new(None, name, None).ok().map(|_| name.to_owned()));
    }

    /// The value of `-o`: `Key=value` or `Key value`, in any letter case and perhaps quoted.
    pub(super) fn configure(&mut self, setting: Option<&Arg>) {
        let is_gap = |c: char| matches!(c, '=' | ' ' | '\t');
        let text = setting.map_or("", |setting| setting.text.trim_start_matches([' ', '\t']));
        let (written, value) = text.split_once(is_gap).unwrap_or((text, ""));
        let (key, value) = (written.to_ascii_lowercase(), value.trim_start_matches([' ', '\t']));
        let value = value
            .strip_prefix('=')
            .filter(|_| !text.starts_with(&format!("{written}=")))
            .unwrap_or(value)
            .trim();
        let value = ['"', '\'']
            .iter()
            .find_map(|quote| value.strip_prefix(*quote)?.strip_suffix(*quote))
            .unwrap_or(value);
        match setting {
            Some(setting) if key == "identityfile" && setting.known().len() > key.len() => {
                self.key_file(Some(setting))
            }
            _ => drop(self.literal(setting)),
        }
        let is_off = has("no none false", &value.to_ascii_lowercase());
        match (key.as_str(), WRITING_KEYS.iter().find(|(keys, _)| has(keys, &key))) {
            // The configuration reads backslashes as escapes.
            ("user", _) if value.contains('\\') => self.doubt("the user has a backslash"),
            ("user", _) => self.set_user(value),
            ("port", _) => self.set_port(value),
            ("proxyjump" | "hostname", _) => {
                self.jump(value);
                self.redirected_by(written);
            }
            ("proxycommand", _) => {
                let words = value
                    .split_whitespace()
                    .skip(1)
                    .map(|word| Target::with_port(word).name.to_owned());
                self.suspects
                    .extend(words.filter(|name| Host::new(None, name, None).is_ok()).take(8));
                self.redirected_by(written);
            }
            ("controlpath" | "permitlocalcommand", _) if !is_off => self.redirected_by(written),
            ("remotecommand", _) if names_a_program(value) => {
                self.doubt("the remote line calls ssh again")
            }
            ("localforward" | "remoteforward", _) => {
                self.through(
                    value.split_whitespace().nth(1).map_or("", |to| Target::with_port(to).name),
                );
                self.writes(TUNNEL);
            }
            (_, Some(_)) if is_off && key != "sessiontype" => {}
            (_, Some((_, why))) => self.writes(why),
            _ if has(HARMLESS_KEYS, &key) => {}
            _ => self.unknown(written),
        }
    }

    /// Adds a destination with the user and port known so far.
    pub(super) fn go_to(&mut self, target: &Target<'_>) {
        let port = target.port.map(str::parse).transpose();
        // The programs differ in whether an option or the destination wins.
        let differ = |own: Option<String>, written: Option<&str>| {
            own.zip(written).is_some_and(|(own, written)| own != written)
        };
        if differ(self.user.clone(), target.user)
            || differ(self.port.map(|port| port.to_string()), target.port)
        {
            self.doubt("it names two users or two ports");
        }
        match port.ok().and_then(|port| {
            Host::new(target.user.or(self.user.as_deref()), target.name, port.or(self.port)).ok()
        }) {
            Some(host) if self.hosts.contains(&host) => {}
            Some(host) if self.hosts.len() < MAX_HOSTS => self.hosts.push(host),
            Some(host) => {
                self.suspects.push(host.name().into());
                self.doubt("it names too many hosts");
            }
            None => {
                self.through(Target::with_port(target.name).name);
                self.doubt("the host is not a plain name");
            }
        }
    }

    /// A destination that is partly built at run time.
    pub(super) fn go_somewhere(&mut self, arg: &Arg) {
        self.doubt(BUILT_HOST);
        let name = |text| {
            Target::of_path(text, "ssh scp sftp rsync").unwrap_or_else(|| Target::login(text)).name
        };
        self.through(name(&arg.text));
        self.suspects.extend(
            arg.guess
                .as_deref()
                .map(name)
                .filter(|name| Host::new(None, name, None).is_ok())
                .map(str::to_owned),
        );
    }

    /// An operand of a copy, which is remote, local, or either.
    pub(super) fn copy_operand(&mut self, arg: &Arg, schemes: &str) {
        let known = arg.known();
        let is_whole = |url: &str| arg.is_literal() || url.split('/').count() > 3;
        match Target::of_path(known, schemes) {
            Some(target) if !known.contains("://") || is_whole(known) => self.go_to(&target),
            None if arg.is_literal() || known.contains('/') => {}
            None if is_file_name(arg) => {}
            // A file that the line finds or makes itself.
            None if !arg.unsure
                && arg.spellings().iter().all(|it| {
                    it.guess
                        .as_deref()
                        .is_some_and(|likely| !likely.contains(':') && !likely.starts_with('-'))
                }) => {}
            _ => self.go_somewhere(arg),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.hosts.is_empty() && self.unreadable.is_none()
    }

    /// The call, which is a write for this reason unless it has a stronger one.
    pub(super) fn into_write(self, command: &Command, why: &str) -> Call {
        let kind = Kind::Write(self.write.clone().unwrap_or_else(|| why.into()));
        self.into_call(command, kind)
    }

    pub(super) fn into_call(self, command: &Command, kind: Kind) -> Call {
        Call {
            program: command.program(),
            text: command.shown(),
            hosts: self.hosts,
            via: self.via,
            suspects: self.suspects,
            place: None,
            kind: self.unreadable.map_or(kind, Kind::Unreadable),
        }
    }
}

/// Whether only the middle of a name is built at run time, as in `app-$VERSION.tgz`.
fn is_file_name(arg: &Arg) -> bool {
    let ending = arg.text.rsplit_once('.').map_or("", |(_, ending)| ending);
    arg.known().ends_with(['-', '_', '.'])
        && !arg.known().starts_with('-')
        && !arg.unsure
        && !arg.likely().contains([':', '@'])
        && !ending.is_empty()
        && ending.chars().all(|c| c.is_ascii_alphanumeric())
}
