//! `ssh` itself: options, a host, more options, and the remote line.

use policy_schema::Host;

use super::{
    Call, Kind, Search,
    connection::{AGENT, Connection, SHARES, TUNNEL, Target, X11},
};
use crate::shell::{
    self, Arg, Command, Stream,
    options::{self, Opt},
};

const VALUED: &str = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w";
const HARMLESS: &str = "-4 -6 -a -B -b -C -c -e -k -m -q -T -t -v -x -y";

/// The arguments of `ssh`, sorted.
#[derive(Debug, Default)]
pub struct Login<'a> {
    pub(super) connection: Connection,
    pub destination: Option<&'a Arg>,
    pub remote: &'a [Arg],
    pub options: Vec<Opt>,
    /// It only prints something.
    idle: bool,
}

impl<'a> Login<'a> {
    pub fn of(args: &'a [Arg]) -> Self {
        Self::with_valued(args, VALUED)
    }

    /// The host, when the options do no more than choose it and log in.
    pub fn plain_host(&self) -> Result<&Host, &str> {
        match (
            self.connection.unreadable.as_ref().or(self.connection.write.as_ref()),
            self.connection.hosts.first(),
        ) {
            (Some(why), _) => Err(why),
            (None, Some(host)) if !self.idle => Ok(host),
            (None, _) => Err("it connects to no host"),
        }
    }

    fn with_valued(args: &'a [Arg], valued: &str) -> Self {
        let mut login = Self::default();
        let (rest, ended) = login.take_options(args, valued);
        let Some((destination, rest)) = rest.split_first() else { return login };
        login.destination = Some(destination);
        login.remote = rest;
        let Some(text) = destination.as_literal() else {
            login.connection.go_somewhere(destination);
            // It may hold options, and then a later word is the host.
            if let (true, Some(next)) =
                (destination.known().is_empty(), options::leading(rest, valued).1.first())
            {
                let name = Target::login(&next.text).name;
                login
                    .connection
                    .suspects
                    .extend(Host::new(None, name, None).ok().map(|_| name.into()));
            }
            return login;
        };
        let target = Target::url(text, "ssh").unwrap_or_else(|| Target::login(text));
        target.user.inspect(|user| login.connection.set_user(user));
        target.port.inspect(|port| login.connection.set_port(port));
        if !ended {
            let (remote, ended) = login.take_options(rest, valued);
            login.remote = remote;
            let may_be_option = |first: &Arg| {
                (!first.is_literal() && first.known().is_empty())
                    || (first.glob && first.text.starts_with(['*', '?', '[']))
            };
            if !ended && remote.first().is_some_and(may_be_option) {
                login
                    .connection
                    .doubt("the word after the host is built at run time, and may be an option");
            }
        }
        login.connection.go_to(&Target { name: target.name, ..Target::default() });
        login
    }

    fn take_options(&mut self, args: &'a [Arg], valued: &str) -> (&'a [Arg], bool) {
        let (options, rest, ended) = options::leading(args, valued);
        options.iter().for_each(|option| self.option(option));
        self.options.extend(options);
        (rest, ended)
    }

    fn option(&mut self, option: &Opt) {
        let connection = &mut self.connection;
        let (name, value) = (option.name.as_str(), option.value.as_ref());
        let text = match name {
            "-i" => return connection.key_file(value),
            "-o" => return connection.configure(value),
            _ if value.is_some() => connection.literal(value),
            _ => "",
        };
        match name {
            "-l" => connection.set_user(text),
            "-p" => connection.set_port(text),
            "-V" | "-G" | "-Q" | "--help" | "--version" => self.idle = true,
            "-O" if text == "check" => self.idle = true,
            "-O" => connection.writes("it controls a shared connection"),
            "-L" | "-R" | "-W" => {
                connection.through(
                    text.rsplit(':')
                        .nth(1)
                        .filter(|name| name.parse::<u16>().is_err())
                        .unwrap_or_default(),
                );
                connection.writes(TUNNEL);
            }
            "-D" | "-w" | "-N" | "-g" => connection.writes(TUNNEL),
            "-A" | "-K" => connection.writes(AGENT),
            "-X" | "-Y" => connection.writes(X11),
            "-M" | "-f" => connection.writes(SHARES),
            "-s" => connection.writes("a subsystem"),
            "-E" => connection.writes("it writes a log file"),
            "-S" if text == "none" => {}
            "-J" => {
                connection.jump(text);
                connection.redirected_by(name);
            }
            "-F" | "-S" | "-P" | "-I" => connection.redirected_by(name),
            _ if option.is(HARMLESS) || name == "-n" => {}
            _ => connection.unknown(name),
        }
    }
}

pub(super) fn call(search: Search<'_>, command: &Command) -> Option<Call> {
    let is_ssh = command.program() != "autossh";
    let login = if is_ssh {
        Login::of(command.arguments())
    } else {
        Login::with_valued(command.arguments(), &format!("{VALUED} -M"))
    };
    if login.idle || (login.destination.is_none() && !command.args.iter().any(|arg| arg.splits)) {
        return None;
    }
    let (mut connection, line) = (login.connection, Arg::join(login.remote));
    if login.destination.is_none() {
        connection.doubt("the host is built at run time");
    }
    let mut onward = search.remote(if line.trim().is_empty() { "sh" } else { &line }, command);
    if !login.remote.iter().all(Arg::is_literal) {
        onward.extend(
            search.remote(&crate::text::join(login.remote.iter().map(Arg::likely), " "), command),
        );
    }
    let is_used = |name: &str| {
        [&line, command.stdin.source()]
            .iter()
            .any(|text| text.contains(&format!("${name}")) || text.contains(&format!("${{{name}")))
    };
    onward.extend(
        search
            .carriers
            .iter()
            .filter(|set| is_used(&set.name))
            .take(8)
            .flat_map(|set| search.remote(&set.value.text, command)),
    );
    if !onward.is_empty() {
        connection.doubt("the remote side calls ssh again");
        connection.suspects.extend(onward.iter().flat_map(Call::host_names).map(str::to_owned));
    }
    if connection.unreadable.is_some() || connection.write.is_some() || !is_ssh {
        return Some(connection.into_write(command, SHARES));
    }
    let has_input =
        command.stdin != Stream::Nothing && !login.options.iter().any(|option| option.is("-n"));
    let kind = match shell::plain(&line, search.budget) {
        Ok(commands) if commands.is_empty() => {
            return Some(connection.into_write(command, "a login shell"));
        }
        _ if has_input => Kind::Write("it gets input on stdin".into()),
        _ if !login.remote.iter().all(Arg::is_literal) => {
            Kind::Write("part of it is built at run time".into())
        }
        Ok(commands) => Kind::Remote(commands),
        Err(why) => Kind::Write(why.into()),
    };
    Some(Call { text: line, ..connection.into_call(command, kind) })
}

/// What an ssh command that another program will complete, as in `rsync -e`, sets up.
pub(super) fn transport(search: Search<'_>, command: &Arg) -> Connection {
    let reading = shell::read_remote(&command.text, Stream::Nothing, search.budget);
    let mut connection = Connection::default();
    match reading.commands.as_slice() {
        [only]
            if only.program() == "ssh"
                && only.doubt.is_none()
                && only.writes.is_empty()
                && reading.blind.is_empty() =>
        {
            let login = Login::of(only.arguments());
            connection = login.connection;
            connection.via.extend(connection.hosts.drain(..).map(|host| host.name().to_owned()));
            if login.destination.is_some() {
                connection.doubt("its ssh command names a host of its own");
            }
        }
        _ => connection.doubt("it connects through a command of its own"),
    }
    connection
}
