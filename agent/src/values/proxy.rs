//! ssh's way out of the sandbox: a tunnel through its HTTP proxy.

use std::{
    env,
    fs::File,
    io::{self, BufRead, BufReader, Read, Write},
    net::{Shutdown, SocketAddr, TcpStream},
    os::fd::AsFd,
    thread,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use base64::Engine;
use percent_encoding::percent_decode_str;
use policy_schema::Host;
use reqwest::Url;

const ANSWER_WITHIN: Duration = Duration::from_secs(60);
const MAX_ANSWER_BYTES: u64 = 16 << 10;

pub(crate) struct Proxy {
    addresses: Vec<SocketAddr>,
    credentials: Vec<u8>,
}

impl Proxy {
    pub(crate) fn of_sandbox() -> Result<Self> {
        const MISSING: &str = "the sandbox gave this command no proxy on loopback; see sandbox.network.allowedDomains";
        let url =
            env::var("HTTP_PROXY").ok().and_then(|url| Url::parse(&url).ok()).context(MISSING)?;
        let addresses = url.socket_addrs(|| None).context(MISSING)?;
        ensure!(addresses.iter().all(|address| address.ip().is_loopback()), MISSING);
        let login = format!("{}:{}", url.username(), url.password().unwrap_or_default());
        Ok(Self { addresses, credentials: percent_decode_str(&login).collect() })
    }

    /// Joins stdin and stdout to a host, until either side ends.
    pub(crate) fn connect(&self, name: &str, port: u16) -> Result<()> {
        let target = Host::new(None, name, Some(port))?;
        let mut stream = TcpStream::connect(self.addresses.as_slice())
            .context("cannot reach the sandbox's proxy")?;
        let login = base64::prelude::BASE64_STANDARD.encode(&self.credentials);
        stream.write_all(format!("CONNECT {target} HTTP/1.1\r\nHost: {target}\r\nProxy-Authorization: Basic {login}\r\n\r\n").as_bytes())?;
        stream.set_read_timeout(Some(ANSWER_WITHIN))?;
        let mut incoming = BufReader::new(stream.try_clone()?);
        let head = (&mut incoming).take(MAX_ANSWER_BYTES).lines().map_while(Result::ok);
        let head: Vec<_> = head.take_while(|line| !line.is_empty()).collect();
        let status = head.first().map_or("no answer", String::as_str);
        ensure!(
            status.split(' ').nth(1) == Some("200"),
            "the sandbox's proxy refused {target}: {status}"
        );
        stream.set_read_timeout(None)?;
        thread::spawn(move || {
            pump(io::stdin(), &mut stream).and_then(|()| stream.shutdown(Shutdown::Write))
        });
        // Rust's own stdout would hold bytes back until a line ends.
        Ok(pump(incoming, &mut File::from(io::stdout().as_fd().try_clone_to_owned()?))?)
    }
}

/// Unlike `io::copy` it never splices, which holds a pipe's lock while the socket is silent.
fn pump(mut from: impl Read, to: &mut impl Write) -> io::Result<()> {
    let mut buffer = [0; 16 << 10];
    loop {
        match from.read(&mut buffer)? {
            0 => return Ok(()),
            count => to.write_all(buffer.get(..count).unwrap_or_default())?,
        }
    }
}
