//! What a connection is for, where that is more than a remote line.

use shell::{Budget, Plain};

use crate::ssh::RealCall;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Service {
    /// git or git-lfs takes something from a repository.
    Fetch,
    /// They send something. Mercurial's and Subversion's servers do not say which way data goes.
    Push,
    /// The server side of scp or sftp.
    Copy,
    /// It only passes bytes on, to this host if the remote line names one.
    Hop(Option<String>),
    /// `ssh -T git@HOST`
    Greeting,
    Other,
}

impl Service {
    pub(super) fn of(real: &RealCall, budget: &Budget<'_>) -> Self {
        let commands = shell::plain(&real.line, budget).unwrap_or_default();
        let words: Vec<_> = match commands.as_slice() {
            [Plain { args, redirected: false, .. }] if !args.iter().any(|arg| arg.glob) => {
                args.iter().map(|arg| arg.text.as_str()).collect()
            }
            _ if real.line.is_empty() => Vec::new(),
            _ => return Self::Other,
        };
        let is_operand = |word: &str| !word.starts_with('-');
        match words.as_slice() {
            [] if real.only_relays => Self::Hop(None),
            [] if real.greets => Self::Greeting,
            ["sftp"] => Self::Copy,
            ["scp", options @ ..] if options.iter().any(|it| matches!(*it, "-t" | "-f")) => {
                Self::Copy
            }
            // A tunnel or a forwarded agent is a write, whatever runs beside it.
            _ if real.does_more => Self::Other,
            ["nc" | "ncat" | "netcat", .., host, port]
                if port.parse::<u16>().is_ok() && only_times_out(&words) =>
            {
                Self::Hop(Some((*host).into()))
            }
            ["git-upload-pack" | "git-upload-archive", path]
            | ["git", "upload-pack" | "upload-archive", path]
            | ["git-lfs-authenticate" | "git-lfs-transfer", path, "download"]
                if is_operand(path) =>
            {
                Self::Fetch
            }
            ["git-receive-pack", path]
            | ["git", "receive-pack", path]
            | ["git-lfs-authenticate" | "git-lfs-transfer", path, "upload"]
            | ["hg", "-R", path, "serve", "--stdio"]
                if is_operand(path) =>
            {
                Self::Push
            }
            ["svnserve", "-t"] => Self::Push,
            _ => Self::Other,
        }
    }
}

/// nc has options that run a program or write a file. `-w` and `-q` only set times.
fn only_times_out(words: &[&str]) -> bool {
    let mut options = words.iter().filter_map(|word| word.strip_prefix('-'));
    options.all(|it| it.starts_with(['w', 'q']) && it.bytes().skip(1).all(|b| b.is_ascii_digit()))
}
