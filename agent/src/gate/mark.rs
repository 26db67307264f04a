//! Which tool call a process belongs to.

use std::{env, fmt, path::Path};

use judge::text::digest;

use crate::clients::Client;

/// An entry of `PATH` that leads nowhere carries the mark through tools that keep only `PATH`.
const ON_PATH: &str = "/dev/null/maisecrets";
const VARIABLE: &str = "MAISECRETS_CALL";
const MAX_ID_BYTES: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Mark {
    pub client: Client,
    pub session: String,
    pub call: String,
}

impl Mark {
    /// The mark of this process, if it has one.
    pub(super) fn own() -> Option<Self> {
        let path = env::var_os("PATH").unwrap_or_default();
        let of_entry = |entry: &Path| Self::parse(entry.strip_prefix(ON_PATH).ok()?.to_str()?);
        let on_path = env::split_paths(&path).find_map(|entry| of_entry(&entry));
        on_path.or_else(|| Self::parse(&env::var(VARIABLE).ok()?))
    }

    pub(super) fn parse(text: &str) -> Option<Self> {
        let (client, ids) = text.split_once('/')?;
        let (session, call) = ids.split_once('/')?;
        let is_id = |id: &str| {
            id.len() <= MAX_ID_BYTES
                && id.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
        };
        let client = Client::with_id(client).filter(|_| is_id(session) && is_id(call))?;
        Some(Self { client, session: session.into(), call: call.into() })
    }

    /// The name of its files.
    pub(super) fn file_name(&self) -> String {
        digest(&[&self.session, &self.call])
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}/{}", self.client.id(), self.session, self.call)
    }
}
