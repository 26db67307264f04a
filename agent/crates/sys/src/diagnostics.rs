//! Diagnostics, which go to stderr and never to the hook's stdout.

use std::{fmt::Display, io, sync::Once};

use judge::text::printable;

/// The subscriber starts with the first message, as most runs have none and it costs them time.
pub fn warn(message: impl Display) {
    static START: Once = Once::new();
    START.call_once(|| {
        tracing_subscriber::fmt().with_writer(io::stderr).without_time().with_target(false).init()
    });
    tracing::warn!("maisecrets: {}", printable(&format!("{message:#}")));
}
