//! The record that a judged call leaves.

use judge::{Judgement, Outcome, Rule, Ruling, Verdict, consent::Refused, question, ssh::Access};
use records::{AllowedBy, Entry, Event};

use super::Hook;
use crate::{audit, store::marks::Asked};

/// The record to make, if any, and the id of the question that it is or answers.
pub(super) fn of_call(
    hook: &Hook<'_>,
    line: &str,
    outcome: &Outcome<'_>,
    approved: Option<&Refused>,
) -> (Option<Entry>, Option<String>) {
    let observed = outcome.observed.is_some();
    let Some(mut entry) = entry(outcome.observed.as_ref().unwrap_or(&outcome.binding), line) else {
        return (None, None);
    };
    entry.observed = observed;
    let mut question = (entry.event == Event::WriteAsked).then(|| entry.id.clone());
    if let Some(refused) = approved.filter(|_| question.is_some() && !observed) {
        entry.event = Event::WriteAllowed;
        entry.allowed_by = Some(AllowedBy::Code);
        entry.question.clone_from(&refused.record);
        question.clone_from(&refused.record);
    }
    // A call that we refuse does not run, so it needs no tie to an outcome.
    let can_ask = hook.run.client.can_ask() && !hook.is_expansion();
    let may_run = observed || approved.is_some() || can_ask;
    let asked = question.clone().filter(|_| may_run).map(|id| Asked {
        id,
        hosts: entry.hosts.clone(),
        programs: entry.programs.clone(),
        observed,
    });
    let first = hook.mark("").claim(hook.run.registration, asked).unwrap_or(true);
    (first.then_some(entry), question.filter(|_| first))
}

/// Reads and lines without ssh leave none, except a read by the user's own rules or of a file.
fn entry(judgement: &Judgement<'_>, line: &str) -> Option<Entry> {
    let is_recorded =
        |ruling: &&Ruling<'_>| ruling.shows_files || !matches!(ruling.rule, Rule::Read(_));
    let writes: Vec<_> = judgement.rulings.iter().filter(is_recorded).collect();
    let verdict = judgement.ssh_verdict();
    let deciding = writes.iter().find(|ruling| ruling.verdict() == verdict)?;
    let mut entry = audit::entry(match verdict {
        Verdict::Deny => Event::Denied,
        Verdict::Ask => Event::WriteAsked,
        _ => Event::WriteAllowed,
    });
    if entry.event == Event::WriteAllowed && judgement.verdict() == Verdict::Deny {
        return None;
    }
    entry.allowed_by = match deciding.rule {
        Rule::Granted(_) => Some(AllowedBy::Grant),
        Rule::Autonomous(_) => Some(AllowedBy::Autonomous),
        Rule::Read(_) | Rule::OwnRead | Rule::GrantedRead(_) => Some(AllowedBy::ReadRule),
        _ => None,
    };
    let writes = (writes.iter())
        .map(|ruling| ::records::Write {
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
    entry.set_writes(writes);
    entry.command = Some(line.into());
    Some(entry)
}
