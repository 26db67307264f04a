//! Starting a process of our own so that the client neither waits for it nor ends it.

use std::{
    env, io,
    process::{Command, Stdio},
};

use crate::dirs::Dirs;

pub fn spawn(dirs: &Dirs, args: &[&str]) -> io::Result<()> {
    let mut command = Command::new(dirs.program.as_ref().ok_or(io::ErrorKind::NotFound)?);
    command.args(args).arg("--machine-dir").arg(&dirs.machine);
    command.arg("--user-dir").arg(&dirs.user);
    // A project can set variables that steer the resolver or the loader.
    command.env_clear().env("HOME", &dirs.home);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    return windows::spawn(command);
    #[cfg(not(windows))]
    command.spawn().map(drop)
}

/// For that process's start: lets go of the project's folder and of descriptors that the client
/// left open in the hook, any of which may be a pipe that it waits on.
pub fn let_go(dirs: &Dirs) {
    let _ = env::set_current_dir(&dirs.home);
    #[cfg(unix)]
    {
        let open: Vec<i32> = (std::fs::read_dir("/dev/fd").into_iter().flatten().flatten())
            .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
            .collect();
        // The listing's own descriptor is closed by now, and no longer there.
        let inherited =
            |fd: &i32| *fd > 2 && std::fs::exists(format!("/dev/fd/{fd}")).is_ok_and(|is| is);
        for fd in open.into_iter().filter(inherited) {
            // SAFETY: it is open, and nothing owns it: this process has opened no file yet.
            #[expect(unsafe_code, reason = "std cannot close a descriptor that it did not open")]
            unsafe {
                rustix::io::close(fd);
            }
        }
    }
}

#[cfg(windows)]
mod windows {
    use std::os::windows::{
        io::{AsRawHandle, RawHandle},
        process::CommandExt,
    };

    use super::*;

    const HANDLE_FLAG_INHERIT: u32 = 0x1;
    const DETACHED_PROCESS: u32 = 0x8;
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
    const CREATE_BREAKAWAY_FROM_JOB: u32 = 0x0100_0000;

    // SAFETY: this is the documented signature, and a bad handle only makes the call fail.
    #[expect(unsafe_code, reason = "std cannot keep a child from inheriting our own pipes")]
    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn SetHandleInformation(handle: RawHandle, mask: u32, flags: u32) -> i32;
    }

    pub(super) fn spawn(mut command: Command) -> io::Result<()> {
        let (input, output, errors) = (io::stdin(), io::stdout(), io::stderr());
        for handle in [input.as_raw_handle(), output.as_raw_handle(), errors.as_raw_handle()] {
            SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0);
        }
        // Sockets do not work without it.
        command.envs(env::var_os("SystemRoot").map(|root| ("SystemRoot", root)));
        let detached = DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP;
        // A client's job ends its processes with the hook, and not every job lets one leave.
        let left = command.creation_flags(detached | CREATE_BREAKAWAY_FROM_JOB).spawn();
        left.or_else(|_| command.creation_flags(detached).spawn()).map(drop)
    }
}
