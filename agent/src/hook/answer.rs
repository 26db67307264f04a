//! A question or a refusal, worded for the client and for who is there to read it.

use anyhow::Result;
use clients::{Action, Surface};
use judge::{
    Judgement,
    consent::{Refused, Wish},
    gate::Ticket,
    question,
    text::printable,
};
use policy_schema::Layers;

use super::{case::Case, codes};
use crate::ledger::notes::add_hosts;

/// Keys that are typed into a dialog answer it: the `1` of `web1` is a Yes.
pub(super) const LEAVE_DIALOG: &str = "Press Esc, then send";
const DO_NOT_EVADE: &str = "Do not look for another way to do this. Tell the user.";
const LEAVE_HOSTS_DIALOG: &str = "The user can answer No, then send";
/// For a question that a host may show to a person, or else hand to the model as a refusal.
const NEEDS_A_YES: &str = "This runs only after the user's Yes. Without one, the agent must tell \
    the user, and not look for another way.";
const WAIT_FOR_CODE: &str = "Nothing ran, because this needs the user's consent. Stop, end your turn \
    and wait: the user is then shown how to consent. Do not retry, and do not look for another way.";
const BY_CODE: &str = "Another hook answers this session's questions, so a Yes takes a code.";
const CANNOT_ASK: &str = "A slash command cannot show this question, so nothing ran. To be asked, \
    tell the agent to use the skill, or to run these commands.";

pub(super) fn refuse(case: &Case<'_>, judgement: &Judgement<'_>) -> Action {
    if case.hook.is_expansion() {
        return Action::Deny(describe(case, judgement));
    }
    Action::Deny(format!("{}\n{DO_NOT_EVADE}", describe(case, judgement)))
}

/// `record` is the id of the question's record, and `unconfirmed` the grants that no
/// person is known to have typed.
pub(super) fn ask(
    case: &Case<'_>,
    judgement: &Judgement<'_>,
    record: Option<String>,
    unconfirmed: Vec<Wish>,
    ticket: Option<&Ticket>,
) -> Result<Action> {
    let (hook, layers) = (case.hook, case.rules.in_force());
    let (mut text, remedy) = (describe(case, judgement), judgement.remedy(layers));
    // A slash command has no Yes.
    if let Some(scope) = question::scope(judgement, ticket)
        && !hook.is_expansion()
    {
        text.extend(["\n", scope]);
    }
    if hook.is_expansion() {
        let mut lines = vec![text, CANNOT_ASK.into()];
        if let Some(wish) = remedy.filter(|_| hook.event.surface != Surface::Headless) {
            lines.push(offer("Or send", &wish, layers));
        }
        return Ok(Action::Deny(lines.join("\n")));
    }
    if !hook.can_ask() {
        if hook.run.client.can_ask() {
            text.extend(["\n", BY_CODE]);
        }
        let refused = Refused { fingerprint: case.fingerprint(), record };
        codes::request(hook, refused, remedy, text.clone())?;
        return Ok(Action::Deny(format!("{text}\n{WAIT_FOR_CODE}")));
    }
    if hook.event.attended == Some(false) {
        text.extend(["\n", NEEDS_A_YES]);
    }
    let Some(remedy) = remedy.filter(|_| hook.event.surface != Surface::Headless) else {
        return Ok(Action::Ask(text));
    };
    // Without the note, the agent only has to be told to go on after a grant.
    let _ = hook.update_notes(|notes| add_hosts(&mut notes.offered, &remedy.names));
    if hook.event.surface == Surface::Host {
        // Never with a code: a host may pass the question on to the model.
        return Ok(Action::Ask(format!("{text}\n{}", offer(LEAVE_HOSTS_DIALOG, &remedy, layers))));
    }
    let would_cover = |wish: &Wish| {
        let is_named = |host| wish.names.iter().any(|name| layers.stands_for(name, host));
        wish.scope >= remedy.scope && remedy.names.iter().any(is_named)
    };
    let offer = match unconfirmed.into_iter().rfind(would_cover) {
        Some(wish) => codes::offer_in_question(hook, &wish)?,
        None => offer(LEAVE_DIALOG, &remedy, layers),
    };
    Ok(Action::Ask(format!("{text}\n{offer}")))
}

/// The sentence is never on the last line, to which a client may add words of its own.
fn offer(how: &str, wish: &Wish, layers: Layers<'_>) -> String {
    format!("{how}: {wish}\n{}", question::effect(wish, layers))
}

fn describe(case: &Case<'_>, judgement: &Judgement<'_>) -> String {
    let mut lines = vec![question::describe(judgement)];
    for file in &case.skill_files {
        lines.push(printable(&format!("From the skill {}", file.display())));
    }
    lines.extend(judgement.messages(case.rules.in_force()));
    lines.extend(case.rules.problems());
    lines.join("\n")
}
