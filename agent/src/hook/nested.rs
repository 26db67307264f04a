//! Tells the person's client from one that an agent has started. That one can claim any host and
//! mark any prompt as typed, and the agent reads the codes that it is shown.

use anyhow::{Result, bail};

use super::Hook;
use crate::ledger::processes;

pub(super) fn refuse(hook: &Hook<'_>) -> Result<()> {
    let user_dir = &hook.run.dirs.user;
    crate::person::must_do("Consent", hook.run.dirs)?;
    if hook.run.client.is_shared() {
        return Ok(());
    }
    let Some(client) = hook.run.client.process() else { return Ok(()) };
    if let Some(first) = processes::first_in(user_dir, &hook.event.session)
        && first != client.id
    {
        bail!(
            "This session was open first in process {}. Send it there, or close that one.",
            first.number
        );
    }
    if client.lineage().skip(1).any(|process| processes::find(user_dir, process.id).is_some()) {
        bail!("Another session started this one, so no person is known to have sent this.");
    }
    Ok(())
}
