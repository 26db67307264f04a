//! The system judges the caller's rights. Another user's follow from owner, group and mode.

use std::{
    fs::{self, Metadata},
    io,
    os::unix::fs::MetadataExt,
    path::Path,
};

use rustix::{fs::Access, io::Errno};
use sys::dirs::Dirs;

use super::Need;

const ROOT: u32 = 0;

pub(crate) struct Account {
    pub uid: u32,
    /// `None` for the caller.
    groups: Option<Vec<u32>>,
}

impl Account {
    pub(crate) fn own() -> Self {
        Self { uid: rustix::process::geteuid().as_raw(), groups: None }
    }

    /// The user whose hook writes to the user folder. Only root looks at those of others.
    pub(crate) fn of(dirs: &Dirs) -> Self {
        let own = Self::own();
        if own.uid != ROOT {
            return own;
        }
        let owner = |path: &Path| path.metadata().ok().filter(|folder| folder.uid() != ROOT);
        // The outermost folder counts, as an inner one may have the wrong owner.
        let outermost = || dirs.user.ancestors().filter_map(owner).last();
        let is_elsewhere = !dirs.user.starts_with(&dirs.home);
        let folder = owner(&dirs.home).or_else(|| is_elsewhere.then(outermost).flatten());
        let accounts = rows("/etc/passwd");
        let listed = accounts.iter().find_map(|row| {
            let [name, _, uid, gid, _, home, _] = row.as_slice() else { return None };
            let (uid, gid) = (uid.parse().ok()?, gid.parse().ok()?);
            // A home may belong to root. The name rules out system accounts that share root's.
            let is_at_home =
                uid != ROOT && Path::new(home) == dirs.home && dirs.home.ends_with(name);
            let is_theirs = folder.as_ref().map_or(is_at_home, |folder| folder.uid() == uid);
            is_theirs.then(|| Self { uid, groups: Some(groups(name, gid)) })
        });
        let unlisted = folder.map(|it| Self { uid: it.uid(), groups: Some(vec![it.gid()]) });
        listed.or(unlisted).unwrap_or(own)
    }

    /// Whether a file is this user's, and has no other name.
    pub(crate) fn alone_has(&self, file: &Metadata) -> bool {
        file.uid() == self.uid && file.nlink() == 1
    }

    pub(in crate::audit) fn may(&self, need: Need, path: &Path, file: &Metadata) -> io::Result<()> {
        let (access, bits) = match need {
            Need::Enter => (Access::EXEC_OK, 0o1),
            Need::Fill => (Access::READ_OK | Access::WRITE_OK | Access::EXEC_OK, 0o7),
            Need::Read => (Access::READ_OK, 0o4),
            Need::Write => (Access::READ_OK | Access::WRITE_OK, 0o6),
        };
        // A read-only disk and an immutable file refuse root too.
        rustix::fs::access(path, access)?;
        if let Some(groups) = &self.groups {
            let rights = if file.uid() == self.uid {
                file.mode() >> 6
            } else if groups.contains(&file.gid()) {
                file.mode() >> 3
            } else {
                file.mode()
            };
            if rights & bits != bits {
                return Err(Errno::ACCESS.into());
            }
        }
        if need == Need::Fill && self.finds_full(path)? {
            return Err(Errno::NOSPC.into());
        }
        Ok(())
    }

    fn finds_full(&self, path: &Path) -> io::Result<bool> {
        let disk = rustix::fs::statvfs(path)?;
        let blocks = if self.uid == ROOT { disk.f_bfree } else { disk.f_bavail };
        // A total of zero means that the file system sets no limit.
        Ok((disk.f_blocks > 0 && blocks == 0) || (disk.f_files > 0 && disk.f_ffree == 0))
    }
}

fn groups(user: &str, primary: u32) -> Vec<u32> {
    let mut groups = vec![primary];
    for row in rows("/etc/group") {
        if let [_, _, gid, members] = row.as_slice()
            && members.split(',').any(|member| member == user)
        {
            groups.extend(gid.parse::<u32>());
        }
    }
    groups
}

fn rows(path: &str) -> Vec<Vec<String>> {
    let bytes = fs::read(path).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    text.lines().map(|line| line.split(':').map(String::from).collect()).collect()
}
