//! Who can write and read the machine folder and its files.

pub(super) use system::*;

#[cfg(unix)]
mod system {
    use std::{
        fs::{self, Metadata, Permissions},
        io,
        os::unix::fs::{MetadataExt, PermissionsExt},
        path::Path,
    };

    use sys::dirs::Dirs;

    /// Whether a file or folder is there, but some users' hooks cannot read it.
    pub(crate) fn is_hidden(path: &Path) -> bool {
        fs::metadata(path).is_ok_and(|found| found.mode() & needed(&found) != needed(&found))
    }

    /// Lets everyone read a file or folder, and its owner alone write it.
    pub(crate) fn publish(path: &Path) -> io::Result<()> {
        fs::set_permissions(path, Permissions::from_mode(0o200 | needed(&fs::metadata(path)?)))
    }

    fn needed(metadata: &Metadata) -> u32 {
        if metadata.is_dir() { 0o555 } else { 0o444 }
    }

    /// In a client's sandbox every other account shows as `nobody`, root too. The hook runs
    /// outside, and finds a wrong owner there.
    fn may_be_unmapped_root(owner: u32) -> bool {
        const NOBODY: u32 = 65534;
        let maps_root = |line: &str| line.split_whitespace().nth(1) == Some("0");
        owner == NOBODY
            && fs::read_to_string("/proc/self/uid_map").is_ok_and(|map| {
                // A sandbox inside a sandbox may call the user's own account root.
                map.lines()
                    .all(|line| !maps_root(line) || line.split_whitespace().nth(2) == Some("1"))
            })
    }

    /// How others than the administrator can write a file or folder, if they can.
    pub(crate) fn exposed(dirs: &Dirs, _: &Path, metadata: &Metadata) -> Option<String> {
        let owner = metadata.uid();
        let is_callers = || dirs.machine_is_moved() && owner == rustix::process::geteuid().as_raw();
        if owner != 0 && !is_callers() && !may_be_unmapped_root(owner) {
            Some(format!("it belongs to uid {owner}"))
        } else if metadata.mode() & 0o022 != 0 {
            Some(format!("its mode is {:o}", metadata.mode() & 0o7777))
        } else {
            None
        }
    }
}

/// Reading an access list takes unsafe code. So we ask Windows for each right that changes a
/// file, which tells whether the account that runs the agent has it, though not who else does.
#[cfg(windows)]
mod system {
    use std::{
        fs::{Metadata, OpenOptions},
        io,
        os::windows::fs::OpenOptionsExt,
        path::Path,
    };

    use sys::dirs::Dirs;

    /// On a folder, the right to add a file.
    const FILE_WRITE_DATA: u32 = 0x2;
    const FILE_APPEND_DATA: u32 = 0x4;
    const DELETE: u32 = 0x1_0000;
    const WRITE_DAC: u32 = 0x4_0000;
    const WRITE_OWNER: u32 = 0x8_0000;
    /// Needed to open a folder.
    const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;

    /// Everyone can read what inherits the access list of Program Files.
    pub(crate) fn is_hidden(_: &Path) -> bool {
        false
    }

    pub(crate) fn publish(_: &Path) -> io::Result<()> {
        Ok(())
    }

    /// How others than the administrator can write a file or folder, if they can.
    pub(crate) fn exposed(dirs: &Dirs, path: &Path, _: &Metadata) -> Option<String> {
        let may = |path: &Path, right| {
            let mut options = OpenOptions::new();
            options.access_mode(right).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path).is_ok()
        };
        // Whoever can add to Program Files is an administrator.
        if dirs.machine_is_moved() || may(dirs.machine.parent()?, FILE_WRITE_DATA) {
            return None;
        }
        [FILE_WRITE_DATA, FILE_APPEND_DATA, DELETE, WRITE_DAC, WRITE_OWNER]
            .into_iter()
            .any(|right| may(path, right))
            .then(|| "this account can change it".into())
    }
}
