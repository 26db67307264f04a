//! An ssh program's name among another program's arguments: is it a mention, or may it run?

use super::{
    Call, Search,
    inline::{inline_code, interpreter, starts_process},
    names, names_a_program,
};
use crate::shell::{Arg, Command, Stream, options::has, program_name};

/// Programs that do not run their arguments or their input, or whose way of doing so is read elsewhere.
const INERT: &str = ": . [ [[ ack ag alias apk apropos apt apt-cache apt-get apt-mark aptitude base64 basename bat \
    brew break bzip2 cal cargo cat cd chgrp chmod chown choco cksum cmp code column comm compgen complete continue \
    cp curl cut date dd declare df diff dig dirname dnf dpkg dpkg-query du echo egrep emacs eslint eval exit export \
    expr fail2ban-client false fd fdfind fgrep file find firewall-cmd fmt fold fuser getent gfind gh git glab go grep \
    groupadd gsed gunzip gxargs gzip hash head help hg history host id info install ip6tables iptables jest journalctl jq kill \
    killall launchctl ldd less ln local locate logger ls lsof mail man md5sum mkdir mktemp more mv mypy nano netstat \
    nft nl nmap notify-send nvim od open pacman paste pbcopy pgrep pidof ping pip pip3 pipx pkill popd prettier print printenv \
    printf ps pstree pushd pytest read readlink readonly realpath return rev rg rm rmdir rpm ruff say sed seq service set \
    sha1sum sha256sum shasum shellcheck shfmt sleep snap sort source ss ssh-add ssh-keygen ssh-keyscan stat strings svn \
    systemctl tac tail tar tee test tldr tmux touch tr trap tree true tsc type typeset ufw umount unalias uniq unset unzip \
    update-rc.d useradd usermod vi vim vitest wait wc wget whatis whence where whereis which winget xargs xclip xxd yes yq \
    yum zcat zgrep zip zypper \
    apply_patch ast-grep batcat bats bd biome black check-jsonschema cloc codespell colordiff cz delta envsubst exa eza \
    flake8 http jira jj lsd md5 mocha mvn objdump pandoc patch plutil rc-service readelf redis-cli rspec sd sponge tokei \
    wl-copy yamllint maisecrets maisecrets-admin claude codex make \
    add-content get-childitem get-command get-content get-help get-item get-process get-service select-string \
    set-content test-path write-host write-output findstr";

/// Programs that run a command only after one of these words.
const RUNS_AFTER: [(&str, &str); 3] = [
    ("docker docker-compose podman nerdctl kubectl oc", "run exec create debug rsh --"),
    ("npm pnpm yarn bun uv poetry pipenv conda mamba micromamba", "run exec x dlx explore"),
    ("terraform tofu helm aws gcloud az", "execute-command send-command"),
];

/// Programs that treat all that they are given as something to run.
const RUNS_ALL: &str = "at batch crontab expect osascript powershell pwsh cmd wsl iex invoke-expression \
    invoke-command start-process start-job";

/// After a program's name, these show a sentence and not a command.
const PROSE: &str = "is are was to the and or not in on for from with into via over key keys access config \
    connection support tunnel server client agent failed error";

/// Even where a remote command would start, these show a sentence.
const PROSE_LATER: &str = "is are was the and or not with from into via over to";
/// Before a program's name, these show a sentence.
const PROSE_BEFORE: &str =
    "a an the over via using use uses with without of for to in on by and or no not add fix";
/// Options and verbs whose value is a name, and never a program.
const NAMING: &str = "--name --hostname --network --label --tag --tags --query --title --message --type --kind --protocol --transport --scheme --profile \
    --service --filter --grep describe create delete update get show restart stop logs enable disable";

pub(super) fn gives_a_name(word: &str) -> bool {
    let word = word.split('=').next().unwrap_or(word);
    has(NAMING, word) || (word.starts_with("--") && word.trim_end_matches('s').ends_with("-name"))
}

pub fn is_inert(program: &str) -> bool {
    has(INERT, program)
}

pub(super) fn calls(search: Search<'_>, program: &str, command: &Command) -> Vec<Call> {
    let args = command.arguments();
    let input = command.stdin.source();
    let unreadable = |text: &str, why| {
        vec![Call::unreadable(program, &command.shown(), why).suspecting(search.hosts_in(text))]
    };
    let runs_input = program == "make" && args.iter().any(|arg| has("- -f- /dev/stdin", &arg.text));
    if has(INERT, program) && !command.redefined && !runs_input {
        let hidden =
            args.iter().find(|arg| runs_anyway(program, &arg.text) && names_a_program(&arg.text));
        return hidden
            .map_or_else(Vec::new, |arg| unreadable(&arg.text, "an argument is run as a command"));
    }
    let written =
        interpreter(program).and_then(|_| args.iter().find_map(|file| search.written(file)));
    if ![input, written.unwrap_or_default()]
        .into_iter()
        .chain(args.iter().map(|arg| &*arg.text))
        .any(names_a_program)
    {
        return Vec::new();
    }
    if let Some(code) = inline_code(program, command).or(written.map(Into::into)) {
        let all = format!("{code}\n{}", Arg::join(args));
        let runs = starts_process(program, &code)
            && (names_a_program(&all) || matches!(command.stdin, Stream::Text(_)));
        return if runs {
            unreadable(&all, "inline code starts a process and names an ssh program")
        } else {
            Vec::new()
        };
    }
    if has(RUNS_ALL, program) {
        return unreadable(
            &format!("{}\n{input}", Arg::join(args)),
            "it runs the text that it is given",
        );
    }
    let module = args
        .iter()
        .skip_while(|arg| arg.text != "-m")
        .nth(1)
        .filter(|_| program.starts_with("python"));
    let is_idle = |(names, verbs): &(&str, &str)| {
        has(names, program) && !args.iter().any(|arg| has(verbs, &arg.text))
    };
    if module.is_some_and(|module| is_inert(&module.text) || module.text == "unittest")
        || RUNS_AFTER.iter().any(is_idle)
    {
        return Vec::new();
    }
    let why = format!("{program} is given an ssh command, and may run it");
    let texts = args
        .iter()
        .map(|arg| arg.text.as_str())
        .chain(matches!(command.stdin, Stream::Text(_)).then_some(input));
    let in_words = (0..args.len())
        .filter_map(|at| args.get(at..))
        .find(|words| is_command(search, program, words, args));
    match (in_words.map(Arg::join), texts.into_iter().find(|text| holds_command(text))) {
        (Some(text), _) => unreadable(&text, &why),
        (None, Some(text)) => unreadable(text, &why),
        (None, None) => Vec::new(),
    }
}

/// The rare ways in which an inert program runs an argument.
fn runs_anyway(program: &str, arg: &str) -> bool {
    match program {
        "vi" | "vim" | "nvim" | "less" | "emacs" => {
            arg.contains('!') || arg.contains("system(") || arg.contains("shell-command")
        }
        "tar" | "zip" => {
            arg.contains("-command") || arg.contains("exec=") || arg.starts_with("--use-compress")
        }
        "sed" | "gsed" => {
            arg.ends_with("/e")
                || arg
                    .trim_start_matches(|c: char| c.is_ascii_digit() || c == '$')
                    .starts_with("e ")
        }
        "hash" => arg.contains('/'),
        "git" => arg.starts_with("ext::"),
        "make" => arg.starts_with("--eval") || (arg.contains('=') && holds_command(arg)),
        _ => false,
    }
}

/// Whether these last arguments are an ssh command that would connect.
fn is_command(search: Search<'_>, launcher: &str, words: &[Arg], all: &[Arg]) -> bool {
    let Some((first, rest)) = words.split_first() else { return false };
    let name = program_name(first.text.rsplit('=').next().unwrap_or_default());
    // A folder such as `src/ssh` is a path and no program.
    let is_path =
        first.text.contains('/') && !first.text.contains("bin/") && !first.text.starts_with("./");
    if !names::is_name(&name) || is_path || first.text.contains(' ') {
        return false;
    }
    // Some launchers add the remaining arguments themselves.
    let before = all.len().checked_sub(words.len() + 1).and_then(|at| all.get(at));
    let mut earlier = all
        .iter()
        .take(all.len() - words.len())
        .rev()
        .skip_while(|arg| has("-i -t -it -T", &arg.text));
    let is_container = has("docker docker-compose podman", launcher)
        && earlier.next().is_some_and(|verb| verb.text == "exec");
    match rest.first() {
        _ if launcher.ends_with("parallel") => true,
        _ if gives_a_name(&first.text)
            || before.is_some_and(|it| !it.text.contains('=') && gives_a_name(&it.text))
            || is_container =>
        {
            false
        }
        None => before.is_some_and(|before| before.text == "--"),
        Some(_) if is_prose(&rest.iter().take(8).map(|arg| &*arg.text).collect::<Vec<_>>()) => {
            false
        }
        Some(_) if !names::is_program(&name) || first.text.contains('=') => true,
        Some(_) => Search { hops: super::MAX_HOPS, ..search }
            .program(&name, &Command::of(words.iter().take(256).cloned().collect()))
            .is_some(),
    }
}

/// Whether the words after a program's name are anything but its arguments.
fn is_prose(words: &[&str]) -> bool {
    let is_among = |cell, word: &str| has(cell, &word.to_ascii_lowercase());
    match words {
        [] => true,
        [_, second, ..] if second.contains(":/") || second.contains('@') => false,
        [first, rest @ ..] => {
            is_among(PROSE, first)
                || first.ends_with(',')
                || (!first.starts_with('-')
                    && rest.first().is_some_and(|second| is_among(PROSE_LATER, second)))
        }
    }
}

/// Whether a text has an ssh program with an argument where a command would start, or with two
/// arguments anywhere else that is no sentence.
fn holds_command(text: &str) -> bool {
    const BEFORE_COMMAND: &str = "sudo env exec nohup timeout time nice command then do else if while until xargs \
        -c -lc sh bash zsh spawn run: command: cmd: -";
    let unquoted = text.replace(['\'', '"', '\\'], "");
    unquoted.split([';', '|', '&', '(', '`', '\n', '!', '{']).any(|statement| {
        let is_prelude = |word: &&str| {
            has(BEFORE_COMMAND, word)
                || word.starts_with(['-', '*'])
                || word.starts_with(|c: char| c.is_ascii_digit())
        };
        let is_name = |word: &str| {
            names::is_name(&program_name(word.rsplit(['=', ':']).next().unwrap_or(word)))
        };
        let is_among = |cell, word: &str| has(cell, &word.to_ascii_lowercase());
        let words: Vec<_> = statement.split_whitespace().collect();
        let prelude =
            words.iter().take_while(|word| is_prelude(word) || word.contains('=')).count();
        (0..words.len()).any(|at| match words.split_at(at) {
            (before, [name, rest @ ..]) if is_name(name) && !is_prose(rest) => {
                at <= prelude
                    || (rest.len() > 1
                        && before.last().is_none_or(|word| !is_among(PROSE_BEFORE, word)))
            }
            _ => false,
        })
    })
}
