//! What a source imports, and which of that speaks SSH.

use std::path::{Path, PathBuf};

use shell::paths;

use super::{
    SourceLanguage::{self, Go, JavaScript, Perl, Php, Python, Ruby},
    tokens::{
        self,
        CodeToken::{self, Sign, Text, Word},
    },
};

/// Of the tokens in one Python statement.
const MAX_STATEMENT: usize = 512;

pub(super) struct Import {
    pub name: String,
    pub line: usize,
}

fn libraries(language: SourceLanguage) -> &'static [&'static str] {
    match language {
        Python => &[
            "paramiko", "fabric", "fabric2", "asyncssh", "netmiko", "ssh2", "pssh", "scp",
            "pysftp", "sshtunnel", "sshfs", "spur", "scrapli", "napalm", "ncclient",
            "nornir_netmiko", "nornir_napalm", "nornir_scrapli", "pylibsshext", "jumpssh",
            "jnpr.junos", "twisted.conch", "pexpect.pxssh", "plumbum.machines.paramiko_machine",
        ],
        JavaScript => &[
            "ssh2", "node-ssh", "ssh2-promise", "ssh2-sftp-client", "ssh2-exec", "ssh2-connect",
            "ssh2shell", "simple-ssh", "ssh-exec", "node-scp", "scp2", "tunnel-ssh", "sftp-upload",
        ],
        Ruby => &["net/ssh", "net/scp", "net/sftp", "sshkit"],
        Perl => &[
            "Net::SSH", "Net::SSH2", "Net::OpenSSH", "Net::SFTP", "Net::SCP", "Libssh::Session",
            "Rex",
        ],
        Php => &[
            "ssh2_connect", "phpseclib\\Net", "phpseclib3\\Net", "phpseclib4\\Net", "Net_SSH2",
            "Net_SFTP", "Spatie\\Ssh", "DivineOmega\\SSHConnection",
        ],
        Go => &[
            "golang.org/x/crypto/ssh", "github.com/pkg/sftp", "github.com/melbahja/goph",
            "github.com/appleboy/easyssh-proxy", "github.com/bramvdbogaerde/go-scp",
        ],
    }
}

pub(super) fn may_name_library(language: SourceLanguage, text: &str) -> bool {
    let last_part = |name: &&'static str| name.rsplit('.').next().unwrap_or(name);
    libraries(language).iter().map(last_part).any(|part| text.contains(part))
}

/// Whether it is one of the libraries, or a part of one.
pub(super) fn is_library(language: SourceLanguage, name: &str) -> bool {
    let name = name.trim_start_matches("npm:").trim_start_matches('\\');
    let mut rests = libraries(language).iter().filter_map(|library| name.strip_prefix(library));
    rests.any(|rest| match language {
        // `ssh/terminal` only reads passwords.
        Go => rest.is_empty() || rest.starts_with("/v"),
        JavaScript => rest.is_empty() || rest.starts_with(['/', '@']),
        _ => rest.is_empty() || rest.starts_with(['.', '/', ':', '\\']),
    })
}

pub(super) fn of(language: SourceLanguage, source: &str) -> Vec<Import> {
    let (tokens, lines): (Vec<_>, Vec<_>) = tokens::of(language, source).into_iter().unzip();
    let mut imports = Vec::new();
    for (at, line) in lines.into_iter().enumerate() {
        let (before, rest) = tokens.split_at(at);
        let names = match (language, rest) {
            // Go's imports come before all else.
            (Go, [Word("func" | "var" | "const" | "type"), ..]) => break,
            (Python, [Word("import" | "from"), ..]) => python(before.last(), rest),
            _ => Vec::from_iter(named(language, before, rest).map(str::to_owned)),
        };
        imports.extend(names.into_iter().map(|name| Import { name, line }));
    }
    imports
}

/// What the tokens at the start of `rest` import, if they do.
fn named<'a>(
    language: SourceLanguage,
    before: &[CodeToken<'a>],
    rest: &[CodeToken<'a>],
) -> Option<&'a str> {
    match (language, rest) {
        (Python, [Word(function), Sign('('), Text(name), ..]) => {
            (*function == "__import__" || function.ends_with("import_module")).then_some(name)
        }
        (JavaScript, [Word("from"), Text(name), ..]) => (!imports_types(before)).then_some(name),
        (JavaScript, [Word("require" | "import"), Sign('('), Text(name), ..])
        | (JavaScript, [Word("import"), Text(name), ..])
        | (Go, [Text(name), ..])
        | (Perl, [Word("use" | "require"), Word(name), ..])
        | (Ruby, [Word("require" | "require_relative" | "load"), Text(name), ..])
        | (Ruby, [Word("require" | "require_relative" | "load"), Sign('('), Text(name), ..]) => {
            Some(name)
        }
        // PHP loads a class wherever it is named.
        (Php, [Word(name), ..]) => is_library(Php, name).then_some(name),
        _ => None,
    }
}

/// TypeScript's `import type` leaves nothing to run.
fn imports_types(before: &[CodeToken<'_>]) -> bool {
    let mut pairs = before.windows(2).rev().take(MAX_STATEMENT);
    matches!(pairs.find(|it| matches!(it, [Word("import" | "export"), _])), Some([_, Word("type")]))
}

/// The modules of `import a, b as c` or `from a import b`, where `b` may be a module too.
fn python(previous: Option<&CodeToken<'_>>, rest: &[CodeToken<'_>]) -> Vec<String> {
    if !matches!(previous, None | Some(Sign('\n' | ';' | ':'))) {
        return Vec::new();
    }
    let (package, list) = match rest {
        [Word("from"), Word(package), Word("import"), list @ ..] => (Some(*package), list),
        [Word("import"), list @ ..] => (None, list),
        _ => return Vec::new(),
    };
    let end = Sign(if list.first() == Some(&Sign('(')) { ')' } else { '\n' });
    let mut names = Vec::from_iter(package.map(str::to_owned));
    let mut starts_item = true;
    for token in list.iter().take(MAX_STATEMENT).take_while(|it| ![end, Sign(';')].contains(it)) {
        match (token, package) {
            (Word(name), None) if starts_item => names.push((*name).into()),
            (Word(name), Some(package)) if starts_item => {
                let dot = if package.ends_with('.') { "" } else { "." };
                names.push(format!("{package}{dot}{name}"));
            }
            _ => {}
        }
        starts_item = matches!(token, Sign(',' | '(' | '\n'));
    }
    names
}

/// The files for which a path may stand when it is run or imported.
pub(super) fn spellings(language: SourceLanguage, path: &str) -> Vec<String> {
    let endings: &[&str] = match language {
        JavaScript if Path::new(path).extension().is_some_and(|it| it == "js") => {
            // TypeScript imports a file by the name that it will have.
            return vec![path.into(), format!("{}.ts", path.trim_end_matches(".js"))];
        }
        JavaScript => &["", ".js", ".ts", "/index.js", "/index.ts"],
        Python => &["", "/__main__.py"],
        Ruby => &["", ".rb"],
        Go | Perl | Php => &[""],
    };
    endings.iter().map(|ending| format!("{path}{ending}")).collect()
}

/// Where the project's own file behind an import may be. `folder` is that of the importing file,
/// `roots` are those of the program and of the command, and `added` those that a variable names.
pub(super) fn own_files(
    language: SourceLanguage,
    name: &str,
    folder: &Path,
    roots: [&Path; 2],
    added: &[PathBuf],
) -> Vec<PathBuf> {
    let (folders, files) = match language {
        Python => {
            let module = name.trim_start_matches('.');
            let (mut files, mut path) = (Vec::new(), PathBuf::new());
            for part in module.split('.').filter(|part| !part.is_empty()).take(8) {
                path.push(part);
                files.extend(["/__init__.py", ".py"].map(|end| format!("{}{end}", path.display())));
            }
            let folders = match (name.len() - module.len()).checked_sub(1) {
                Some(up) => Vec::from_iter(folder.ancestors().nth(up).map(Path::to_owned)),
                None => {
                    roots.map(Path::to_owned).into_iter().chain([roots[1].join("src")]).collect()
                }
            };
            (folders, files)
        }
        JavaScript if name.starts_with('.') => (vec![folder.into()], spellings(language, name)),
        Ruby => (vec![folder.into(), roots[1].join("lib")], spellings(language, name)),
        Go | JavaScript | Perl | Php => return Vec::new(),
    };
    let folders = folders.iter().chain(added);
    folders.flat_map(|folder| files.iter().map(|file| paths::join(folder, file))).collect()
}
