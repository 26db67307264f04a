//! How long we wait for the shell parser.

use std::{cell::Cell, sync::mpsc::Receiver, time::Duration};

use shell::Clock;

const PATIENCE: Duration = Duration::from_secs(2);

/// Anyone who can reach the collector can write a record, so no line may stall the report.
#[derive(Default)]
pub(crate) struct ParserClock {
    pub time_outs: Cell<usize>,
}

impl Clock for ParserClock {
    fn wait(&self, parsed: &Receiver<()>) -> bool {
        let in_time = parsed.recv_timeout(PATIENCE).is_ok();
        self.time_outs.set(self.time_outs.get() + usize::from(!in_time));
        in_time
    }
}
