//! A session starts: record it, tidy up, and say what is wrong.

use clients::Reply;
use records::{Entry, Event};
use sys::diagnostics;

use super::{Hook, gate, ways};
use crate::{
    audit,
    outcomes::{self, Sessions},
    store::rules::Rules,
    values,
};

pub(super) fn handle(hook: &Hook<'_>) -> Reply {
    let (dirs, now) = (hook.run.dirs, hook.run.now);
    let mut reply = Reply::default();
    if let Err(error) = crate::sweep::sweep(&dirs.user, now) {
        diagnostics::warn(error);
    }
    values::sweep(dirs, now);
    let rules = Rules::load(dirs, now);
    let has_gate = ways::at_start(hook, &rules, &mut reply);
    if !hook.is_first("start") {
        return reply;
    }
    gate::collect(hook, &mut reply);
    outcomes::settle(dirs, Sessions::All, now);
    if hook.run.without_args {
        let client = hook.run.client;
        reply.tell(&format!(
            "maisecrets: this {client} is too old to pass a hook its arguments. maisecrets uses its \
             default folders, and cannot block commands if it fails. Update {client}."
        ));
    }
    for problem in rules.problems() {
        reply.tell(&problem.replacen("Note", "maisecrets", 1));
    }
    let mut entries = Vec::new();
    if rules.state.policy().is_some() || rules.intended().consent().value {
        let attributes = [("has_gate".into(), has_gate.into())].into();
        entries.push(Entry { attributes, ..audit::entry(Event::SessionStarted) });
    }
    entries.extend(problem_entry(hook, &rules));
    hook.record(&rules.state, entries, &mut reply);
    audit::wake(dirs, &rules.state);
    reply
}

/// The record of a policy's problem, once for each session that meets it.
pub(super) fn problem_entry(hook: &Hook<'_>, rules: &Rules) -> Option<Entry> {
    let problem = rules.state.problem()?;
    if !hook.is_new(&problem) {
        return None;
    }
    let mut entry = audit::entry(Event::PolicyProblem);
    entry.reason = Some(problem);
    Some(entry)
}
