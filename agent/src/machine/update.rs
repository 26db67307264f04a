//! Fetches the signed policy from the URL that the current one names.

use std::{fs, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use jiff::{SignedDuration, Timestamp};
use policy_schema::{MAX_ENVELOPE_BYTES, Offer, Source, State, Update};
use reqwest::{
    Certificate, Proxy, StatusCode,
    blocking::Client,
    header::{ETAG, IF_MODIFIED_SINCE, IF_NONE_MATCH, LAST_MODIFIED},
    redirect,
};
use serde::{Deserialize, Serialize};
use sys::{
    diagnostics,
    dirs::Dirs,
    files::{self, Readers},
    http,
};

use super::{Installed, UpdateFailure};

const CACHE: &str = "update.json";
const MAX_CACHE_BYTES: usize = 64 << 10;
const MAX_REDIRECTS: usize = 5;
/// Servers derive validators from a file's time and size, so two policies can share them.
const VALIDATOR_LIFE: SignedDuration = SignedDuration::from_hours(24);

/// What the server said of the last policy that we took from it. Losing it costs one download.
#[derive(Debug, Serialize, Deserialize)]
struct Cache {
    url: String,
    /// The title of that policy.
    policy: String,
    fetched: Timestamp,
    etag: Option<String>,
    last_modified: Option<String>,
}

/// `None` when there is no URL. On any failure the current policy stays.
pub(crate) fn update(dirs: &Dirs, now: Timestamp, timeout: Duration) -> Result<Option<Installed>> {
    let state = super::load(dirs, now);
    let Some(update) = state.policy().and_then(|policy| policy.update.as_ref()) else {
        if let State::Broken { problem, .. } = &state {
            bail!("no update URL is known, and {problem}; run maisecrets policy install");
        }
        remember(dirs, now, None);
        return Ok(None);
    };
    let fetched = fetch(dirs, &state, update, now, timeout).map_err(|error| cause(&error));
    remember(dirs, now, fetched.as_ref().err().map(String::as_str));
    match fetched {
        Ok(installed) => Ok(Some(installed)),
        Err(cause) => bail!("no update from {}: {cause}", without_secrets(&update.url)),
    }
}

/// Stores why this update failed, or that it did not.
fn remember(dirs: &Dirs, now: Timestamp, cause: Option<&str>) {
    let stored = match cause {
        Some(cause) => UpdateFailure::store(dirs, now, cause),
        None => UpdateFailure::clear(dirs),
    };
    if let Err(error) = stored {
        let folder = dirs.machine.display();
        diagnostics::warn(format!("cannot note the update's result in {folder}: {error}"));
    }
}

/// An error in words, without the parts that quote a URL, as a proxy's or a redirect's may hold a
/// credential too.
fn cause(error: &anyhow::Error) -> String {
    let mut parts = Vec::new();
    for part in error.chain() {
        match part.downcast_ref::<reqwest::Error>().and_then(reqwest::Error::url) {
            Some(_) => parts.push("a URL cannot be used".into()),
            None => parts.push(part.to_string()),
        }
    }
    parts.join(": ")
}

fn fetch(
    dirs: &Dirs,
    state: &State,
    update: &Update,
    now: Timestamp,
    timeout: Duration,
) -> Result<Installed> {
    let url = update.url.trim();
    let mut request = client(dirs, update)?.get(url).timeout(timeout);
    // A broken machine needs the file, even if the server's has not changed.
    let mut held = None;
    if let State::Valid(policy) = state
        && let Some(cache) = Cache::load(dirs)
        && (cache.url == url && cache.policy == policy.title())
        && now.duration_since(cache.fetched).abs() < VALIDATOR_LIFE
    {
        held = Some(policy);
        request = match (cache.etag, cache.last_modified) {
            (Some(etag), _) => request.header(IF_NONE_MATCH, etag),
            (None, Some(time)) => request.header(IF_MODIFIED_SINCE, time),
            (None, None) => request,
        };
    }
    let response = request.send().map_err(reqwest::Error::without_url)?;
    match (response.status(), held) {
        (StatusCode::OK, _) => {}
        (StatusCode::NOT_MODIFIED, Some(policy)) => {
            return Ok(Installed { policy: policy.clone(), changed: false, kept_trust: false });
        }
        (status, _) => bail!("the server answered {status}"),
    }
    let [etag, last_modified] = [ETAG, LAST_MODIFIED]
        .map(|name| Some(response.headers().get(name)?.to_str().ok()?.to_owned()));
    let signed = files::read_all(response, MAX_ENVELOPE_BYTES).context("cannot read the answer")?;
    let offer = Offer { signed: &signed, trust: None, source: Source::Server };
    let installed = super::install(dirs, offer, None)?;

    let policy = installed.policy.title();
    let cache = Cache { url: url.into(), policy, fetched: now, etag, last_modified };
    let path = dirs.machine.join(CACHE);
    if let Err(error) = files::replace(&path, &serde_json::to_vec(&cache)?, Readers::Owner) {
        diagnostics::warn(format!("cannot write {}: {error}", path.display()));
    }
    Ok(installed)
}

impl Cache {
    fn load(dirs: &Dirs) -> Option<Self> {
        serde_json::from_slice(&files::read(&dirs.machine.join(CACHE), MAX_CACHE_BYTES).ok()??).ok()
    }
}

fn client(dirs: &Dirs, update: &Update) -> Result<Client> {
    let mut roots = Vec::new();
    if let Some(path) = &update.ca_file {
        let path = dirs.machine.join(path);
        let pem =
            fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
        roots = Certificate::from_pem_bundle(sys::files::decode(pem.as_bytes()).as_bytes())
            .unwrap_or_default();
        ensure!(!roots.is_empty(), "{} holds no PEM certificate", path.display());
    }
    // The signature vouches for the file, so a CDN may send us anywhere.
    let mut client =
        http::client(roots).redirect(redirect::Policy::limited(MAX_REDIRECTS)).referer(false);
    if let Some(proxy) = &update.proxy {
        client = client.proxy(Proxy::all(proxy.trim()).context("cannot use update.proxy")?);
    }
    Ok(client.build()?)
}

/// For a log: a URL's password or query may be a token.
fn without_secrets(url: &str) -> String {
    match reqwest::Url::parse(url) {
        Ok(url) => format!("{}{}", url.origin().ascii_serialization(), url.path()),
        Err(_) => "update.url".into(),
    }
}

#[cfg(test)]
mod tests {
    use sys::testing::Home;

    use super::*;

    #[test]
    fn no_message_quotes_a_credential_in_a_url() {
        assert_eq!(without_secrets("https://a:hunter2@host/p?t=hunter2"), "https://host/p");
        assert_eq!(without_secrets("https://a:hunter2@host:port/p"), "update.url");

        let request = http::client(Vec::new()).build().unwrap().get("data:hunter2").build();
        let error = anyhow::Error::from(request.unwrap_err());
        assert!(format!("{error:#}").contains("hunter2"));
        assert!(!cause(&error).contains("hunter2"));
    }

    #[test]
    fn a_stored_cache_opens_whole() {
        let (home, stored) = (Home::new(), include_str!("../../../tests/formats/update.json"));
        fs::create_dir_all(&home.dirs.machine).unwrap();
        fs::write(home.dirs.machine.join("update.json"), stored).unwrap();
        assert_eq!(serde_json::to_string(&Cache::load(&home.dirs)).unwrap(), stored);
    }
}
