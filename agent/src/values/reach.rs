//! An agent's reach for the stored values, which is refused whether or not consent is on.

use std::path::{Path, PathBuf};

use judge::ssh;
use shell::{Command, Reading, paths, program_name};
use sys::{dirs::Dirs, files};

use super::store;

/// Programs that read all that lies below a folder.
const DESCENDS: &[&str] = &["grep", "egrep", "fgrep", "rg", "ag", "ack", "tar", "zip"];
/// As above, except for their last argument.
const COPIES: &[&str] = &["cp", "rsync", "scp", "mv", "ln"];
/// Programs whose arguments are text, and no files to read.
const SAYS: &[&str] = &["echo", "printf", "gh"];
const MAX_PATHS: usize = 4096;

pub(super) fn handover(user_dir: &Path) -> PathBuf {
    user_dir.join("handover")
}

/// The folders that hold values, and whether a path or a line leads into them.
pub(crate) struct PrivateFolders<'a> {
    dirs: &'a Dirs,
    /// The user folder, as written and with links followed.
    roots: [PathBuf; 2],
}

impl<'a> PrivateFolders<'a> {
    pub(crate) fn new(dirs: &'a Dirs) -> Self {
        Self { dirs, roots: [dirs.user.clone(), files::real(&dirs.user)] }
    }

    /// With `descends`, a folder around the store counts too, short of the home folder.
    pub(crate) fn path(&self, cwd: &Path, path: &Path, descends: bool) -> bool {
        let written = self.dirs.locate(cwd, path);
        let fold = |path: &Path| path.to_string_lossy().to_lowercase();
        let leads_into = |path: &Path, folder: &Path| {
            let mut parts = path.components().map(|part| fold(part.as_ref()));
            folder.components().map(|part| fold(part.as_ref())).all(|name| {
                parts.next().is_some_and(|part| {
                    part == name || (part.len() < 64 && fast_glob::glob_match(&part, &name))
                })
            })
        };
        [paths::join(cwd, &written), files::real(&written)].iter().any(|path| {
            self.roots.iter().any(|root| {
                (descends && root.starts_with(path) && !self.dirs.home.starts_with(path))
                    || [store::folder(root), handover(root)].iter().any(|it| leads_into(path, it))
            })
        })
    }

    pub(crate) fn line(&self, reading: &Reading) -> bool {
        let in_text = |text: &str| {
            ["maisecrets/values", "maisecrets/handover"].iter().any(|name| text.contains(name))
                || text.contains(&*store::folder(&self.dirs.user).to_string_lossy())
        };
        reading.blind.iter().any(|blind| in_text(&blind.source))
            || reading.commands.iter().filter(|it| !it.in_recipe).take(MAX_PATHS).any(|command| {
                self.command(command)
                    || ssh::InlineCode::of(command).is_some_and(|code| in_text(&code.text))
            })
    }

    fn command(&self, command: &Command) -> bool {
        let program = command.program();
        let words: Vec<_> = command.args.iter().map(|arg| arg.text.as_str()).collect();
        let after_us = words
            .iter()
            .skip_while(|word| program_name(word) != "maisecrets")
            .take_while(|_| !SAYS.contains(&&*program));
        if after_us
            .skip_while(|word| **word != "value")
            .skip(1)
            .any(|verb| matches!(*verb, "send" | "serve" | "connect"))
        {
            return true;
        }
        let args = if SAYS.contains(&&*program) { &[] } else { command.arguments() };
        let named = args.iter().enumerate().flat_map(|(at, arg)| {
            let descends = DESCENDS.contains(&&*program)
                || (COPIES.contains(&&*program) && at + 1 < args.len())
                || (program == "find" && words.contains(&"-exec"));
            let joined = arg.likely().split_once('=').map(|(_, value)| value);
            [arg.likely()].into_iter().chain(joined).map(move |text| (text, descends))
        });
        let written = command.writes.iter().map(|write| (write.target.likely(), false));
        // A program may need no argument to read its own folder.
        let mut paths = named
            .chain(written)
            .chain([(".", false)])
            .filter(|(text, _)| text.len() < 4096)
            .take(MAX_PATHS);
        paths.any(|(path, descends)| {
            command.cwds.iter().any(|cwd| self.path(cwd, Path::new(path), descends))
        }) || command.stdin.files().iter().any(|file| self.path(Path::new("/"), file, false))
    }
}
