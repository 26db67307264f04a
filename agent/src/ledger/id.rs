//! The name of a tool call.

use std::fmt;

use clients::Client;
use judge::text::digest;

const MAX_ID_BYTES: usize = 200;

/// Written as `CLIENT/SESSION/CALL`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct CallId {
    pub client: Client,
    pub session: String,
    /// Fit for a file's name.
    pub call: String,
}

impl CallId {
    pub(crate) fn new(client: Client, session: &str, call: &str) -> Self {
        let is_a_name = is_plain(call) && !call.is_empty() && !call.starts_with('.');
        let call = if is_a_name { call.into() } else { digest(&[call]) };
        Self { client, session: session.into(), call }
    }

    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (client, ids) = text.split_once('/')?;
        let (session, call) = ids.split_once('/')?;
        let client = Client::with_id(client)?;
        (is_plain(session) && is_plain(call)).then(|| Self::new(client, session, call))
    }

    /// The name of its journal.
    pub(crate) fn file_name(&self) -> String {
        digest(&[&self.session, &self.call])
    }
}

fn is_plain(id: &str) -> bool {
    id.len() <= MAX_ID_BYTES && id.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
}

impl fmt::Display for CallId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}/{}", self.client.id(), self.session, self.call)
    }
}
