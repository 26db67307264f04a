//! How long we wait for the shell parser.

use std::{sync::mpsc::Receiver, time::Duration};

use shell::Clock;

/// Far more than any text within the budget needs, and less than a client gives a hook.
const PATIENCE: Duration = Duration::from_secs(if cfg!(debug_assertions) { 60 } else { 5 });

pub struct SystemClock;

impl Clock for SystemClock {
    fn wait(&self, parsed: &Receiver<()>) -> bool {
        parsed.recv_timeout(PATIENCE).is_ok()
    }
}
