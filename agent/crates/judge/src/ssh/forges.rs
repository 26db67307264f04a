//! The public hosts that only store code.

/// The well-known forges. A `*` stands for one label.
pub const FORGES: &[&str] = &[
    "github.com", "ssh.github.com", "gist.github.com", "gitlab.com", "altssh.gitlab.com",
    "bitbucket.org", "altssh.bitbucket.org", "codeberg.org", "git.sr.ht", "hg.sr.ht",
    "ssh.dev.azure.com", "vs-ssh.visualstudio.com", "git-codecommit.*.amazonaws.com",
    "source.developers.google.com", "git.launchpad.net", "git.code.sf.net", "gitee.com", "hf.co",
    "*.ghe.com",
];
