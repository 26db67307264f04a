//! Where records go and how that is going.

use std::{fmt, io};

use jiff::Timestamp;
use policy_schema::State;
use reqwest::Url;
use serde::Serialize;

use super::{endpoint, is_central, progress::Progress, spool::Spool};
use crate::{printable, sys::dirs::Dirs};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Status {
    /// Without the credentials or query that the policy's URL may hold.
    pub endpoint: Option<String>,
    pub pending: u64,
    pub last_sent: Option<Timestamp>,
    /// Why the last attempt failed, until one succeeds.
    pub last_error: Option<String>,
    pub retry_at: Option<Timestamp>,
}

/// Writes nothing, so that root can look at another user's folder.
pub(crate) fn status(dirs: &Dirs, state: &State) -> Status {
    let spool = Spool::of(dirs);
    let progress = if is_central(state) { Progress::load(&spool) } else { Progress::default() };
    let mut pending = 0;
    let mut count = || -> io::Result<()> {
        for line in spool.lines(progress.sent)? {
            pending += u64::from(line?.record.is_some_and(|record| record.is_for(state)));
        }
        Ok(())
    };
    let unreadable = is_central(state).then(&mut count).and_then(Result::err);
    let unreadable = unreadable.map(|e| format!("cannot read {}: {e}", spool.folder().display()));
    Status {
        endpoint: endpoint(state).map(without_credentials),
        pending,
        last_sent: progress.last_sent,
        retry_at: progress.retry_at.filter(|_| progress.backs_off(Timestamp::now())),
        last_error: unreadable.or(progress.last_error),
    }
}

fn without_credentials(endpoint: &str) -> String {
    match Url::parse(endpoint) {
        Ok(url) if url.has_host() => {
            format!("{}{}", url.origin().ascii_serialization(), url.path())
        }
        _ => "an invalid URL".into(),
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.endpoint, self.pending) {
            (Some(endpoint), 0) => write!(f, "records go to {endpoint}; none pending")?,
            (Some(endpoint), pending) => write!(f, "records go to {endpoint}; {pending} pending")?,
            (None, 0) => write!(f, "records stay on this machine")?,
            (None, pending) => write!(f, "no valid policy names an endpoint; {pending} pending")?,
        }
        match &self.last_error {
            Some(error) => write!(f, "; last error: {}", printable(error)),
            None => Ok(()),
        }
    }
}
