//! One question for a call, in a client that would show one for each of our two registrations.

use clients::{EventKind, HookEvent, Tool, setup::Places};
use judge::{consent::Registration, text::digest};

use super::Invocation;
use crate::{gate::startup, ledger::sessions};

/// Whether this is the user's hook, and the managed one has just had the same call. That one begins
/// a turn, as its file alone does not show that the running client has loaded it.
pub(super) fn has_judged(run: &Invocation<'_>, event: &HookEvent<'_>) -> bool {
    let subject = match &event.kind {
        EventKind::Tool(Tool::Shell(call)) => startup::without_prefix(run.dirs, &call.line),
        EventKind::Tool(_) => &event.id,
        _ => return false,
    };
    let is_registered = |managed| Places::own(&run.dirs.home).file(run.client, managed).exists();
    if !run.client.asks_for_each_hook() || !is_registered(true) || !is_registered(false) {
        return false;
    }
    // A No leaves its turn behind, which must not count in a later start of the client.
    let Some(client) = run.client.process() else { return false };
    let key = digest(&[subject, &format!("{:?}", client.id)]);
    let has_judged = sessions::update_notes(&run.dirs.user, &event.session, |notes| {
        if run.registration == Registration::Managed {
            notes.take_turn(&key, run.registration, run.now);
            return false;
        }
        notes.end_turn(&key).is_some()
    });
    // Without the turn, the user is only asked twice.
    has_judged.unwrap_or(false)
}
