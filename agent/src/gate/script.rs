//! The script that a remote shell would get on stdin.

use std::{
    fs::File,
    io::{self, PipeReader, Read, Write},
    os::{fd::AsFd, unix::fs::FileTypeExt},
};

use judge::ssh::MAX_SCRIPT_BYTES;
use rustix::event::{PollFd, PollFlags, Timespec, poll};

/// For `cat FILE | ssh …` to finish. A heredoc is complete from the start.
const PATIENCE: Timespec = Timespec { tv_sec: 0, tv_nsec: 100_000_000 };

/// All of stdin, taken away from it.
pub(super) struct Script {
    pub bytes: Vec<u8>,
    /// The same bytes for ssh, so that what was judged is what is sent.
    pub replacement: PipeReader,
}

/// Takes stdin if it is short and complete. Otherwise nothing is read from it.
pub(super) fn take() -> io::Result<Option<Script>> {
    let Ok(mut stdin) = io::stdin().as_fd().try_clone_to_owned().map(File::from) else {
        return Ok(None);
    };
    let kind = stdin.metadata()?.file_type();
    // Node.js gives its children a socket in place of a pipe.
    let is_stream = kind.is_fifo() || kind.is_socket();
    let is_complete = kind.is_file() || (is_stream && has_no_writer(&stdin)?);
    if !is_complete || rustix::io::ioctl_fionread(&stdin)? > MAX_SCRIPT_BYTES as u64 {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    stdin.read_to_end(&mut bytes)?;
    let (replacement, mut writer) = io::pipe()?;
    // Nobody reads yet, so a pipe that is too small must fail and not wait.
    rustix::io::ioctl_fionbio(&writer, true)?;
    writer.write_all(&bytes)?;
    Ok(Some(Script { bytes, replacement }))
}

fn has_no_writer(stream: &File) -> io::Result<bool> {
    #[cfg(target_os = "linux")]
    let closed = PollFlags::HUP | PollFlags::RDHUP;
    #[cfg(not(target_os = "linux"))]
    let closed = PollFlags::HUP;
    let mut watched = [PollFd::new(stream, closed)];
    poll(&mut watched, Some(&PATIENCE))?;
    Ok(watched.iter().all(|stream| stream.revents().intersects(closed)))
}
