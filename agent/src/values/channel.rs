//! The short-lived channel through which a sandboxed command takes a value, once.
//!
//! It is a FIFO, so the value is never in a file that the sandbox can read. A detached process
//! waits at it until the value is taken, the call is over without that, or time is up.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom, Write},
    os::unix::fs::FileTypeExt,
    path::{Path, PathBuf},
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use clients::Client;
use jiff::Timestamp;
use nix::{errno::Errno, sys::stat::Mode, unistd::mkfifo};
use records::Event;
use serde::{Deserialize, Serialize};
use sys::{detach, dirs::Dirs, files};

use super::{Route, reach, store};
use crate::{audit, machine};

/// How long the user has to answer the question.
const LIFE: Duration = Duration::from_mins(10);
const LOOK_AGAIN: Duration = Duration::from_millis(50);
const TAKE_WITHIN: Duration = Duration::from_secs(20);
const MAX_BYTES: usize = 2 << 20;

/// What the waiting process needs to know.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ValueOffer {
    pub ticket: String,
    pub route: Route,
    pub client: Client,
    pub session: String,
    pub attended: Option<bool>,
    /// The id of the tool call.
    pub call: String,
    /// The transcript, and its length before the call could end.
    pub transcript: Option<(PathBuf, u64)>,
}

/// What goes through the channel.
#[derive(Serialize, Deserialize)]
pub(super) struct Parcel {
    pub route: Route,
    pub value: String,
    /// No other value is stored, so masking this one is enough.
    pub alone: bool,
}

fn path(dirs: &Dirs, ticket: &str) -> PathBuf {
    reach::handover(&dirs.user).join(ticket.replace(['/', '.'], ""))
}

pub(crate) fn open(dirs: &Dirs, offer: &ValueOffer) -> Result<()> {
    files::private_dir(&reach::handover(&dirs.user))?;
    let fifo = path(dirs, &offer.ticket);
    match mkfifo(&fifo, Mode::S_IRUSR | Mode::S_IWUSR) {
        // The hook of the other registration has opened it.
        Err(Errno::EEXIST) => return Ok(()),
        made => made?,
    }
    Ok(detach::spawn(dirs, &["value", "serve", &serde_json::to_string(offer)?])
        .inspect_err(|_| drop(fs::remove_file(&fifo)))?)
}

/// Waits at the channel, and removes it whatever happens.
pub(crate) fn serve(dirs: &Dirs, offer: ValueOffer) -> Result<()> {
    let fifo = path(dirs, &offer.ticket);
    let opened = open_later(&fifo, true);
    let start = Instant::now();
    let mut watch = offer.transcript.clone();
    let taker = loop {
        match opened.recv_timeout(LOOK_AGAIN) {
            Ok(file) => break file.ok(),
            Err(_) if start.elapsed() > LIFE || !fifo.exists() => break None,
            // A No sends no event, but the client writes the call's result.
            Err(_)
                if watch.as_mut().is_some_and(|(path, offset)| has_ended(path, offset, &offer)) =>
            {
                break None;
            }
            Err(_) => {}
        }
    };
    fs::remove_file(&fifo)?;
    let Some(mut taker) = taker else { return Ok(()) };
    // Time has passed, so the value and the policy are looked at again.
    let now = Timestamp::now();
    let (state, values) = (machine::load(dirs, now), store::load(&dirs.user, now));
    let stored = values
        .iter()
        .find(|stored| stored.placeholder == offer.route.placeholder)
        .filter(|_| state.allows_values());
    let mut entry =
        audit::entry(if stored.is_some() { Event::ValueSent } else { Event::ValueRefused });
    entry.reason = stored
        .is_none()
        .then(|| "the value or the policy changed while the question was open".into());
    (entry.client, entry.session, entry.attended) =
        (Some(offer.client.id().into()), Some(offer.session), offer.attended);
    entry.hosts = vec![offer.route.host.clone()];
    entry.programs = vec!["ssh".into()];
    entry.command = Some(format!("ssh {}", offer.route.args.join(" ")));
    entry.attributes.insert("placeholder".into(), offer.route.placeholder.to_string().into());
    // Like a verdict, the route does not depend on the record.
    let recorded = audit::record(dirs, &state, now, vec![entry]);
    if let Some(stored) = stored {
        let parcel =
            Parcel { route: offer.route, value: stored.value.clone(), alone: values.len() == 1 };
        taker.write_all(&serde_json::to_vec(&parcel)?)?;
    }
    recorded
}

pub(super) fn take(dirs: &Dirs, ticket: &str) -> Result<Parcel> {
    const GONE: &str = "the value was already taken, or the question was open too long; run the original line again";
    let fifo = path(dirs, ticket);
    fs::metadata(&fifo).ok().filter(|it| it.file_type().is_fifo()).context(GONE)?;
    let file = open_later(&fifo, false).recv_timeout(TAKE_WITHIN).ok().context(GONE)??;
    // An error of the parser could quote the value.
    serde_json::from_slice(&files::read_all(file, MAX_BYTES)?)
        .ok()
        .context("the value was withdrawn")
}

/// Removes channels whose process was killed.
pub(super) fn sweep(dirs: &Dirs) {
    for entry in fs::read_dir(reach::handover(&dirs.user)).into_iter().flatten().flatten() {
        if entry
            .metadata()
            .and_then(|it| it.modified())
            .is_ok_and(|then| then.elapsed().is_ok_and(|age| age > LIFE))
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// Opening a FIFO blocks until its other end is opened.
fn open_later(fifo: &Path, write: bool) -> mpsc::Receiver<io::Result<File>> {
    let (sender, receiver) = mpsc::channel();
    let fifo = fifo.to_owned();
    thread::spawn(move || sender.send(File::options().read(!write).write(write).open(fifo)));
    receiver
}

/// Reads the transcript's new whole rows, and says whether one is the call's result.
fn has_ended(transcript: &Path, offset: &mut u64, offer: &ValueOffer) -> bool {
    let Some(sandbox) = offer.client.sandbox() else { return false };
    let mut rows = Vec::new();
    let read = files::open(transcript).and_then(|mut file| {
        file.seek(SeekFrom::Start(*offset)).and_then(|_| file.read_to_end(&mut rows))
    });
    let whole = memchr::memrchr(b'\n', &rows).filter(|_| read.is_ok()).map_or(0, |at| at + 1);
    *offset += whole as u64;
    rows.split(|byte| *byte == b'\n').any(|row| (sandbox.is_result_of)(row, &offer.call))
}
