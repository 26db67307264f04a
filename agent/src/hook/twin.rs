//! One question for a call, in a client that would show one for each of our two registrations.

use judge::consent::Registration;

use super::Invocation;
use crate::{
    clients::{EventKind, HookEvent, Tool, setup::Places},
    gate::startup,
    store::marks::Mark,
    sys::process::Process,
};

/// Whether this is the user's hook, and the managed one has just had the same call. That one leaves
/// a mark, as its file alone does not show that the running client has loaded it.
pub(super) fn has_judged(run: &Invocation<'_>, event: &HookEvent<'_>) -> bool {
    let subject = match &event.kind {
        EventKind::Tool(Tool::Shell(call)) => startup::without_prefix(&run.dirs.user, &call.line),
        EventKind::Tool(_) => &event.id,
        _ => return false,
    };
    let is_registered = |managed| Places::own(&run.dirs.home).file(run.client, managed).exists();
    if !run.client.asks_for_each_hook() || !is_registered(true) || !is_registered(false) {
        return false;
    }
    // A No leaves its mark behind, which must not count in a later start of the client.
    let Some(client) = Process::parent().map(|it| format!("{it:?}")) else { return false };
    let mark = Mark::of(&run.dirs.user, &[&event.session, subject, &client, "twin"]);
    if run.registration == Registration::Managed {
        // Without the mark, the user is only asked twice.
        let _ = mark.claim(run.registration, None);
        return false;
    }
    let was_marked = mark.exists();
    mark.take();
    was_marked
}
