//! Tells the person's client from one that an agent has started. That one can claim any host and
//! mark any prompt as typed, and the agent reads the codes that it is shown.

use anyhow::{Result, bail};

use super::Hook;
use crate::store::openers::Openers;

/// A session or a turn begins.
pub(super) fn note_client(hook: &Hook<'_>) {
    if let Some(client) = hook.run.client.process() {
        // Where this fails, no grant can be stored either.
        let _ = Openers::of(&hook.run.dirs.user).note(client, &hook.event.session);
    }
}

pub(super) fn refuse(hook: &Hook<'_>) -> Result<()> {
    let Some(client) = hook.run.client.process() else { return Ok(()) };
    let openers = Openers::of(&hook.run.dirs.user);
    if let Some(first) = openers.first(&hook.event.session).filter(|first| *first != client) {
        bail!(
            "This session was open first in process {}. Send it there, or close that one.",
            first.id()
        );
    }
    if client.ancestors().any(|process| openers.is_client(process)) {
        bail!("Another session started this one, so no person is known to have sent this.");
    }
    Ok(())
}
