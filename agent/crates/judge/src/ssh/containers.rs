//! The command that `docker exec`, `docker compose exec` or `kubectl exec` starts in a container.

use shell::{
    Arg, Budget, Command, Reading, Stream,
    options::{Grammar, Roles, flags, valued},
};

/// Of containers inside containers.
const MAX_DEPTH: usize = 3;

/// The options before `exec`, of the engine and of compose.
const GLOBAL: Grammar<'_, ()> = Grammar::exact(&[valued(
    (),
    &[
        "-c", "-f", "-H", "-n", "-p", "--context", "--env-file", "--file", "--host", "--namespace",
        "--profile", "--project-directory", "--project-name",
    ],
)]);
const EXEC: Grammar<'_, ()> = Grammar::exact(&[
    flags(
        (),
        &[
            "-d", "-i", "-t", "-T", "--detach", "--interactive", "--no-TTY", "--no-tty",
            "--privileged", "--tty",
        ],
    ),
    valued((), &["-e", "-u", "-w", "--env", "--env-file", "--index", "--user", "--workdir"]),
]);

/// Reads what a command starts in a container, if we are sure where that begins.
pub(super) fn read(command: &Command, input: Stream, budget: &Budget<'_>) -> Option<Reading> {
    let args = command.arguments();
    let words = match command.program().as_str() {
        "docker" | "docker-compose" | "podman" | "nerdctl" => after_container(args)?,
        "kubectl" | "oc" => after_dashes(args)?,
        _ => return None,
    };
    let code: Vec<_> = words.iter().map(as_code).collect::<Option<_>>()?;
    Some(shell::read_remote(&code.join(" "), input, budget))
}

/// These commands, and those that they start in containers.
pub(super) fn with_inner(mut commands: Vec<Command>, budget: &Budget<'_>) -> Vec<Command> {
    let mut done = 0;
    for _ in 0..MAX_DEPTH {
        let open = commands.iter().skip(done);
        let readings = open.filter_map(|command| read(command, command.stdin.clone(), budget));
        let inner: Vec<_> = readings.flat_map(|reading| reading.commands).collect();
        done = commands.len();
        commands.extend(inner.into_iter().map(without_guessed_folder));
    }
    commands
}

/// A container starts in a folder of its image's choice, and not in a home folder.
fn without_guessed_folder(command: Command) -> Command {
    let known = command.cwds.iter().filter(|folder| !folder.starts_with(shell::REMOTE_HOME));
    Command { cwds: known.cloned().collect(), ..command }
}

/// `[compose] exec [OPTIONS] CONTAINER COMMAND`
fn after_container(mut args: &[Arg]) -> Option<&[Arg]> {
    loop {
        let (verb, rest) = after_options(GLOBAL, args)?.split_first()?;
        match verb.text.as_str() {
            "compose" | "container" => args = rest,
            "exec" => {
                // A name that is built at run time may be options, with the container after them.
                let (container, command) = after_options(EXEC, rest)?.split_first()?;
                return (!container.splits).then_some(command);
            }
            _ => return None,
        }
    }
}

/// `exec POD -- COMMAND`, with any options before the dashes.
fn after_dashes(args: &[Arg]) -> Option<&[Arg]> {
    let (own, rest) = args.split_at(args.iter().position(|arg| arg.text == "--")?);
    rest.get(1..).filter(|_| own.iter().any(|arg| arg.text == "exec"))
}

fn after_options<'a>(grammar: Grammar<'_, ()>, args: &'a [Arg]) -> Option<&'a [Arg]> {
    let given = grammar.leading(args);
    given.unknown().is_none().then_some(given.rest)
}

/// One word for a shell, in which a part that is built at run time stays so.
fn as_code(arg: &Arg) -> Option<String> {
    match arg.as_literal() {
        Some(text) => shlex::try_quote(text).ok().map(Into::into),
        None => Some(format!("\"{}\"", arg.text.replace('\\', "\\\\").replace('"', "\\\""))),
    }
}
