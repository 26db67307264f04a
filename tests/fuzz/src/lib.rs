//! What the targets share.

use std::sync::mpsc::Receiver;

use shell::Clock;

/// The fuzzer has a time limit of its own.
pub struct NoClock;

impl Clock for NoClock {
    fn wait(&self, parsed: &Receiver<()>) -> bool {
        parsed.recv().is_ok()
    }
}
