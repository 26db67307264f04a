//! The ssh programs that never only read: copies, mounts, mosh and PuTTY's.

use super::{
    Call, Search, client,
    connection::{AGENT, Connection, TUNNEL, Target},
    names_a_program,
};
use crate::shell::{
    Arg, Command,
    options::{self, Opt, has},
};

pub(super) const COPY: &str = "a copy";

/// What a program's options mean. Any other option is unknown.
struct Program {
    names: &'static str,
    why: &'static str,
    valued: &'static str,
    harmless: &'static str,
    port: &'static str,
    user: &'static str,
    redirecting: &'static str,
    operands: Operands,
    /// Options may follow operands.
    permutes: bool,
}

#[derive(PartialEq, Eq)]
enum Operands {
    /// Local and remote paths.
    Paths,
    /// `[user@]host`, perhaps with a path, and then a remote line or local names.
    Host,
}

const PUTTY_VALUED: &str = "-P -l -i -pw -pwfile -m -b -L -R -D -nc -load -hostkey -proxycmd -sercfg -loghost \
    -batch? -ssh? -agent? -noagent? -share? -noshare? -sftp? -scp? -unsafe? -bc? -be? -ls? -no-antispoof?";
const PUTTY_HARMLESS: &str = "-v -q -r -p -t -T -C -2 -4 -6 -a -x -s -pw -pwfile -m -b -hostkey -batch -ssh -agent \
    -noagent -noshare -sftp -scp -unsafe -bc -be -ls -no-antispoof";

const PROGRAMS: [Program; 7] = [
    Program {
        names: "scp",
        why: COPY,
        valued: "-c -D -F -i -J -l -o -P -S -X",
        harmless: "-3 -4 -6 -B -C -O -p -q -R -r -s -T -v -c -l -X",
        port: "-P",
        user: "",
        redirecting: "-D -F -S",
        operands: Operands::Paths,
        permutes: false,
    },
    Program {
        names: "sftp",
        why: COPY,
        valued: "-B -b -c -D -F -i -J -l -o -P -R -S -s -X",
        harmless: "-4 -6 -a -C -f -N -p -q -r -v -B -b -c -l -R -X",
        port: "-P",
        user: "",
        redirecting: "-D -F -S -s",
        operands: Operands::Host,
        permutes: false,
    },
    Program {
        names: "sshfs",
        why: "a mount",
        valued: "-p -o -F",
        harmless: "-C -d -f -s -v",
        port: "-p",
        user: "",
        redirecting: "-F",
        operands: Operands::Paths,
        permutes: true,
    },
    Program {
        names: "ssh-copy-id",
        why: "it installs a key",
        valued: "-i -p -o -F -t",
        harmless: "-f -n -s -x -t",
        port: "-p",
        user: "",
        redirecting: "-F",
        operands: Operands::Host,
        permutes: true,
    },
    Program {
        names: "mosh",
        why: "a login shell",
        valued: "-p --port --ssh --server --client --predict --family --bind-server",
        harmless: "-p --port --server --predict --family --bind-server -a -n -4 -6 --no-init --no-ssh-pty",
        port: "",
        user: "",
        redirecting: "--client",
        operands: Operands::Host,
        permutes: true,
    },
    Program {
        names: "plink psftp",
        why: "a PuTTY session",
        valued: PUTTY_VALUED,
        harmless: PUTTY_HARMLESS,
        port: "-P",
        user: "-l",
        redirecting: "-load -proxycmd -nc -share",
        operands: Operands::Host,
        permutes: true,
    },
    Program {
        names: "pscp",
        why: COPY,
        valued: PUTTY_VALUED,
        harmless: PUTTY_HARMLESS,
        port: "-P",
        user: "-l",
        redirecting: "-load -proxycmd -share",
        operands: Operands::Paths,
        permutes: false,
    },
];

/// The options of sshfs that concern only the mount.
const MOUNT_KEYS: &str = "allow_other allow_root auto_cache auto_unmount cache compression default_permissions \
    defer_permissions delay_connect dir_cache follow_symlinks gid idmap kernel_cache max_conns noappledouble \
    nonempty reconnect ro rw sshfs_debug sshfs_sync transform_symlinks uid umask volname workaround debug";

pub(super) fn call(search: Search<'_>, name: &str, command: &Command) -> Option<Call> {
    let program = PROGRAMS.iter().find(|program| has(program.names, name))?;
    let (options, operands) = sort(program, command.arguments());
    if options.iter().any(|option| option.is("--help --version -V -h")) && operands.is_empty() {
        return None;
    }
    let mut connection = Connection::default();
    options.iter().for_each(|option| apply(search, program, option, &mut connection));
    // Without a remote side, no option matters.
    let by_option = connection.unreadable.take();
    match (&program.operands, operands.split_first()) {
        (_, None) => {}
        (Operands::Paths, _) => {
            operands.iter().for_each(|operand| connection.copy_operand(operand, "scp sftp"))
        }
        (Operands::Host, Some((first, rest))) => {
            match (Target::of_path(first.known(), "sftp"), first.as_literal()) {
                (Some(_), _) => connection.copy_operand(first, "sftp"),
                (None, Some(text)) => connection.go_to(&Target::with_port(text)),
                (None, None) => connection.go_somewhere(first),
            }
            let line = rest.iter().map(|arg| arg.text.as_str()).collect::<Vec<_>>().join(" ");
            if rest.iter().any(|arg| !arg.is_literal() && arg.known().is_empty()) {
                connection.doubt("an argument is built at run time, and may be an option");
            }
            let server = options
                .iter()
                .filter(|option| option.is("--server"))
                .filter_map(|option| option.value.as_ref());
            if !search.remote(&line, command).is_empty()
                || names_a_program(command.stdin.source())
                || server.into_iter().any(|it| names_a_program(&it.text))
            {
                connection.doubt("it calls ssh again");
            }
        }
    }
    // A saved session needs no operand.
    if connection.is_empty() && !options.iter().any(|option| option.is("-load")) {
        return None;
    }
    if !program.permutes
        && operands.iter().any(|operand| operand.known().starts_with('-') && operand.text != "-")
    {
        connection.doubt("an option follows the files");
    }
    connection.unreadable = by_option.or(connection.unreadable);
    Some(connection.into_write(command, program.why))
}

fn sort<'a>(program: &Program, args: &'a [Arg]) -> (Vec<Opt>, Vec<&'a Arg>) {
    // `ssh-copy-id -i host` takes the default key.
    let valued = match args {
        [.., option, _] if program.names == "ssh-copy-id" && option.text == "-i" => "-p -o -F -t",
        _ => program.valued,
    };
    if program.permutes {
        let parsed = options::permuted(args, valued);
        return (parsed.options, parsed.operands);
    }
    let (options, operands, _) = options::leading(args, valued);
    (options, operands.iter().collect())
}

fn apply(search: Search<'_>, program: &Program, option: &Opt, connection: &mut Connection) {
    let (name, value) = (option.name.as_str(), option.value.as_ref());
    match (name, value) {
        ("-i", _) => connection.key_file(value),
        ("-o", Some(list)) if program.names == "sshfs" && list.is_literal() => {
            let is_ssh = |item: &&str| !has(MOUNT_KEYS, item.split('=').next().unwrap_or(item));
            list.text
                .split(',')
                .filter(is_ssh)
                .for_each(|item| connection.configure(Some(&Arg::literal(item))));
        }
        ("-o", _) => connection.configure(value),
        ("--ssh", Some(command)) => {
            let earlier = connection.unreadable.take();
            *connection = client::transport(search, command);
            connection.unreadable = earlier.or(connection.unreadable.take());
        }
        _ => {
            let text = if value.is_some() { connection.literal(value) } else { "" };
            match name {
                _ if option.is(program.port) => connection.set_port(text),
                _ if option.is(program.user) => connection.set_user(text),
                _ if option.is(program.redirecting) => connection.redirected_by(name),
                _ if option.is(program.harmless) => {}
                "-J" => {
                    connection.jump(text);
                    connection.redirected_by(name);
                }
                "-A" => connection.writes(AGENT),
                "-L" | "-R" | "-D" | "-N" => connection.writes(TUNNEL),
                _ => connection.unknown(name),
            }
        }
    }
}
