//! The record that a judged call leaves.

use super::Hook;
use crate::{
    audit::{self, Entry, Event},
    consent::Refused,
    decide::{Rule, Verdict},
    judge::Judgement,
    question,
    ssh::Access,
    store::marks::Asked,
    text::{join, unique},
};

/// The record to make, if any, and the id of the question that it is or answers.
pub(super) fn of_call(
    hook: &Hook<'_>,
    line: &str,
    actual: Option<&Judgement<'_>>,
    intended: Option<&Judgement<'_>>,
    approved: Option<&Refused>,
) -> (Option<Entry>, Option<String>) {
    // An observing policy's verdict is recorded, unless the user's own is as strict.
    let observed = intended.map(Judgement::ssh_verdict) > actual.map(Judgement::ssh_verdict);
    let judgement = if observed { intended } else { actual };
    let Some(mut entry) = judgement.and_then(|judgement| entry(judgement, line)) else {
        return (None, None);
    };
    entry.observed = observed;
    let mut question = (entry.event == Event::WriteAsked).then(|| entry.id.clone());
    if let Some(refused) = approved.filter(|_| question.is_some() && !observed) {
        entry.event = Event::WriteAllowed;
        entry.allowed_by = Some(audit::AllowedBy::Code);
        entry.question.clone_from(&refused.record);
        question.clone_from(&refused.record);
    }
    // A call that we refuse does not run, so it needs no tie to an outcome.
    let may_run = observed || approved.is_some() || hook.run.client.can_ask();
    let asked = question.clone().filter(|_| may_run).map(|id| Asked {
        id,
        hosts: entry.hosts.clone(),
        programs: entry.programs.clone(),
        observed,
    });
    let first = hook.mark("").claim(hook.run.registration, asked).unwrap_or(true);
    (first.then_some(entry), question.filter(|_| first))
}

/// Reads and lines without ssh leave none, except a read by the user's own rules.
fn entry(judgement: &Judgement<'_>, line: &str) -> Option<Entry> {
    let writes: Vec<_> =
        judgement.rulings.iter().filter(|ruling| !matches!(ruling.rule, Rule::Read(_))).collect();
    let verdict = judgement.ssh_verdict();
    let deciding = writes.iter().find(|ruling| ruling.verdict() == verdict)?;
    let mut entry = Entry::new(match verdict {
        Verdict::Deny => Event::Denied,
        Verdict::Ask => Event::WriteAsked,
        _ => Event::WriteAllowed,
    });
    if entry.event == Event::WriteAllowed && judgement.verdict() == Verdict::Deny {
        return None;
    }
    entry.allowed_by = match deciding.rule {
        Rule::Granted(_) => Some(audit::AllowedBy::Grant),
        Rule::Autonomous(_) => Some(audit::AllowedBy::Autonomous),
        Rule::OwnRead => Some(audit::AllowedBy::ReadRule),
        _ => None,
    };
    entry.writes = (writes.iter())
        .map(|ruling| audit::Write {
            hosts: ruling
                .call
                .hosts
                .iter()
                .map(ToString::to_string)
                .chain(ruling.call.via.clone())
                .collect(),
            program: ruling.call.program.clone(),
            text: ruling.call.text.clone(),
            reason: question::reason(ruling),
            unreadable: matches!(ruling.access, Access::Unreadable(_)),
        })
        .collect();
    entry.hosts =
        unique(entry.writes.iter().flat_map(|write| &write.hosts)).into_iter().cloned().collect();
    entry.programs =
        unique(entry.writes.iter().map(|write| &write.program)).into_iter().cloned().collect();
    entry.reason = Some(join(unique(entry.writes.iter().map(|write| &write.reason)), "; "));
    entry.command = Some(line.into());
    Some(entry)
}
