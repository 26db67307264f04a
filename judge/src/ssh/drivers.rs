//! Tools that drive ssh themselves. We cannot tell where they go, so each is unreadable.

use policy_schema::Host;

use super::{Call, Search, client, connection::Target, mentions, names::DRIVERS, names_a_program};
use crate::shell::{
    Assignment, Command,
    options::{self, has},
};

const WHY: &str = "a tool that drives ssh itself";

/// With one of these, a tool connects to nothing.
const IDLE: &str = "--help --version --syntax-check --list-hosts --list-tasks --list-tags";

/// Tools that drive ssh when one of these words is among their operands.
const BY_WORD: [(&str, &str); 13] = [
    (
        "tsh gcloud az vagrant fly flyctl minikube docker-machine limactl colima multipass doctl",
        "ssh scp sftp",
    ),
    (
        "tailscale knife eb cf bosh vault boundary railway render coder devpod kitten wezterm",
        "ssh scp",
    ),
    ("gh", "codespace cs"),
    ("aws", "ssh"),
    ("podman", "ssh scp"),
    ("kamal", "deploy redeploy setup rollback app accessory server proxy remove"),
    ("cap mina", "deploy deploy:rollback deploy:restart"),
    ("dep", "deploy rollback run ssh"),
    ("colmena morph", "apply deploy exec"),
    ("bolt", "run apply upload"),
    ("nix-copy-closure", "--to --from"),
    ("mutagen", "create"),
    ("fab pm2", "deploy"),
];

/// Tools that drive ssh when they are given one of these options.
const BY_OPTION: [(&str, &str); 5] = [
    (
        "systemctl hostnamectl timedatectl localectl loginctl machinectl busctl systemd-analyze",
        "-H --host",
    ),
    ("parallel env_parallel", "-S --sshlogin --sshloginfile --slf"),
    ("nixos-rebuild", "--target-host --build-host"),
    ("fab", "-H --hosts"),
    ("tar gtar cpio", "--rsh-command"),
];

/// Tools that we know not to run their arguments, but that connect to a URL among them.
const BY_URL: &str = "curl docker docker-compose podman nerdctl vim nvim vi code hg svn";

/// Options whose value names hosts, in one tool or another.
const HOST_OPTIONS: &str =
    "-H -w -r -S -l -i --host --hosts --limit --remote --sshlogin --target-host --build-host";

/// Variables whose value a program runs as a command.
const COMMAND_VARIABLES: &str = "PAGER GIT_PAGER MANPAGER EDITOR VISUAL GIT_EDITOR GIT_SEQUENCE_EDITOR \
    GIT_EXTERNAL_DIFF GIT_PROXY_COMMAND BROWSER LESSOPEN PROMPT_COMMAND RSYNC_CONNECT_PROG";
/// Variables that point a tool at a server.
const URL_VARIABLES: &str =
    "DOCKER_HOST CONTAINER_HOST BUILDKIT_HOST LIBVIRT_DEFAULT_URI BORG_REPO RESTIC_REPOSITORY";

/// Whether a text names one of the tools that drive ssh only sometimes.
pub(super) fn is_named_in(text: &str) -> bool {
    let mut words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    words.any(|word| {
        word == "borg" || BY_WORD.iter().chain(&BY_OPTION).any(|(names, _)| has(names, word))
    })
}

pub(super) fn call(search: Search<'_>, program: &str, command: &Command) -> Option<Call> {
    let args = command.arguments();
    let words = || args.iter().map(|arg| arg.text.as_str());
    let row = |table: &[(&str, &'static str)]| {
        table.iter().find(|(names, _)| has(names, program)).map(|(_, cell)| *cell)
    };
    let takes_urls = has(BY_URL, program) || !mentions::is_inert(program);
    let drives = DRIVERS.contains(&program)
        || (row(&BY_WORD).is_some_and(|cell| {
            [""].into_iter().chain(words()).zip(words()).take(12).any(|(before, word)| {
                has(cell, word) && (before.contains('=') || !mentions::gives_a_name(before))
            })
        }) && (program != "gh" || words().take(2).any(|word| has("ssh cp", word))))
        || row(&BY_OPTION).is_some_and(|cell| {
            options::permuted(args, cell)
                .options
                .iter()
                .any(|option| option.is(cell) || (option.name.len() > 4 && option.may_be(cell)))
        })
        || (program == "borg" && words().any(|word| repository_host(word).is_some()))
        || (program == "rclone" && words().any(|word| word.starts_with(":sftp")))
        || (program == "rdiff-backup" && words().any(|word| word.contains("::")))
        || (takes_urls && words().any(|word| url_host(word).is_some()));
    if !drives || words().any(|word| has(IDLE, word)) || words().all(|word| word == "-h") {
        return None;
    }
    let mut call = Call::unreadable(program, &command.shown(), WHY);
    let parsed = options::permuted(args, HOST_OPTIONS);
    let host_operands = match program {
        "cssh" | "mssh" => usize::MAX,
        _ => usize::from(has("ansible dbclient putty xxh", program)),
    };
    let listed =
        parsed.values(HOST_OPTIONS).chain(parsed.operands.iter().copied().take(host_operands));
    let listed = listed
        .flat_map(|list| list.text.split([',', ' ']))
        .map(|host| Target::with_port(host).name);
    let is_name = |name: &&str| Host::new(None, name, None).is_ok();
    call.via.extend(
        words()
            .filter_map(|word| {
                url_host(word).or(repository_host(word).filter(|_| program == "borg"))
            })
            .filter(is_name)
            .map(str::to_owned),
    );
    let names: Vec<_> = listed.filter(is_name).take(64).map(str::to_owned).collect();
    Some(call.suspecting(names).suspecting(search.hosts_in(&command.shown())))
}

/// The host of borg's `host:path`, which is neither `path::archive` nor a pattern such as `re:x`.
fn repository_host(word: &str) -> Option<&str> {
    let target = Target::of_path(word.split("::").next()?, "")?;
    (target.name.len() > 2 && !word.starts_with('-')).then_some(target.name)
}

/// The host of an ssh URL in a word. A git repository's address is git's own business.
fn url_host(word: &str) -> Option<&str> {
    let (before, rest) = word
        .split_once("://")
        .or_else(|| word.split_once("sftp:").map(|(_, rest)| ("sftp", rest)))?;
    let scheme = before
        .rsplit(['=', '+'])
        .next()
        .unwrap_or(before)
        .trim_start_matches("-H")
        .to_ascii_lowercase();
    let is_git = before.ends_with("git+ssh") || rest.starts_with("git@") || rest.ends_with(".git");
    let is_ssh =
        has("ssh sftp scp fish ssh-ng libssh", &scheme) && !is_git && !before.contains(' ');
    is_ssh.then(|| Target::with_port(rest.split('/').next().unwrap_or(rest)).name)
}

/// A variable that makes some other program call ssh.
pub(super) fn variable(search: Search<'_>, assignment: &Assignment) -> Option<Call> {
    let Assignment { name, value, place } = assignment;
    let mut suspects = Vec::new();
    let why = match name.as_str() {
        "GIT_SSH_COMMAND" if !names_a_program(&value.text) => return None,
        "GIT_SSH_COMMAND" => {
            // Another configuration file, or none, changes only where git itself goes.
            let connection = client::transport(search, value);
            connection.unreadable.filter(|why| !why.starts_with("-F "))?;
            "git is given more than a plain ssh command"
        }
        _ if has(URL_VARIABLES, name) => {
            suspects.push(url_host(&value.text)?.to_owned());
            WHY
        }
        _ if has(COMMAND_VARIABLES, name) && names_a_program(&value.text) => {
            "a program will run this variable"
        }
        _ => return None,
    };
    let call = Call {
        place: place.clone(),
        ..Call::unreadable(name, &format!("{name}={}", value.text), why)
    };
    Some(call.suspecting(suspects).suspecting(search.hosts_in(&value.text)))
}
