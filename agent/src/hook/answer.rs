//! A question or a refusal, worded for the client and for who is there to read it.

use anyhow::Result;
use judge::{Judgement, consent::Refused, gate::Ticket, question};
use policy_schema::Host;

use super::{codes, tool::Case};
use crate::{clients::Action, printable};

const DO_NOT_EVADE: &str = "Do not look for another way to do this. Tell the user.";
const NOBODY_TO_ASK: &str = "Nobody can answer in this session, so nothing ran.";
const WAIT_FOR_CODE: &str = "Nothing ran, because this needs the user's consent. Stop, end your turn \
    and wait: the user is then shown how to consent. Do not retry, and do not look for another way.";
const CANNOT_ASK: &str = "A slash command cannot show this question, so nothing ran. To be asked, \
    tell the agent to use the skill, or to run these commands.";

pub(super) fn refuse(case: &Case<'_>, judgement: &Judgement<'_>) -> Action {
    if case.hook.is_expansion() {
        return Action::Deny(describe(case, judgement));
    }
    Action::Deny(format!("{}\n{DO_NOT_EVADE}", describe(case, judgement)))
}

/// `record` is the id of the question's record, and `unconfirmed` the names of grants that no
/// person is known to have typed.
pub(super) fn ask(
    case: &Case<'_>,
    judgement: &Judgement<'_>,
    record: Option<String>,
    unconfirmed: Vec<Host>,
    ticket: Option<&Ticket>,
) -> Result<Action> {
    let (hook, layers) = (case.hook, case.rules.in_force());
    let (mut text, hosts) = (describe(case, judgement), question::grantable(judgement, layers));
    // A slash command has no Yes.
    if let Some(scope) = ticket.and_then(Ticket::scope).filter(|_| !hook.is_expansion()) {
        text.extend(["\n", scope]);
    }
    if hook.is_expansion() {
        let mut lines = vec![text, CANNOT_ASK.into()];
        if !hosts.is_empty() && hook.event.attended != Some(false) {
            lines.push(question::offer(&hosts, layers.grant_hours().value));
        }
        return Ok(Action::Deny(lines.join("\n")));
    }
    if !hook.run.client.can_ask() {
        let refused = Refused { fingerprint: case.fingerprint(), record };
        codes::request(hook, refused, hosts, text.clone())?;
        return Ok(Action::Deny(format!("{text}\n{WAIT_FOR_CODE}")));
    }
    let would_cover = |name| layers.members(name).iter().any(|host| hosts.contains(host));
    let last_line = if hook.event.attended == Some(false) {
        format!("{NOBODY_TO_ASK} {DO_NOT_EVADE}")
    } else if unconfirmed.iter().any(would_cover) {
        codes::offer_in_question(hook, unconfirmed.clone())?
    } else if hosts.is_empty() {
        return Ok(Action::Ask(text));
    } else {
        question::offer(&hosts, layers.grant_hours().value)
    };
    Ok(Action::Ask(format!("{text}\n{last_line}")))
}

fn describe(case: &Case<'_>, judgement: &Judgement<'_>) -> String {
    let mut lines = vec![question::describe(judgement)];
    for file in &case.skill_files {
        lines.push(printable(&format!("From the skill {}", file.display())));
    }
    lines.extend(case.rules.problems());
    lines.join("\n")
}
