//! A tool is about to run: find what it would do, and have that judged.

use anyhow::Result;
use judge::{Intent, Purpose, Situation, Verdict, judge, text::digest};

use super::{Hook, answer, codes, grants, records, start, values};
use crate::{
    clients::{Action, Reply, Tool},
    guard::Guard,
    store::rules::Rules,
    sys::SshConfig,
    values::Placeholder,
};

/// A tool call that concerns us, with all that its handling needs.
pub(super) struct Case<'a> {
    pub hook: &'a Hook<'a>,
    pub rules: Rules,
    /// The line, or else the tool's input.
    subject: String,
    intent: Intent,
    aliases: SshConfig,
}

pub(super) fn handle(hook: &Hook<'_>, tool: &Tool<'_>) -> Result<Reply> {
    let intent = intent(hook, tool);
    if let Some(refusal) = values::guard(hook, tool, &intent.reading) {
        return Ok(refusal);
    }
    // Most calls end here, before any policy is loaded.
    if intent.is_empty() {
        return Ok(Reply::default());
    }
    let (rules, aliases) = (Rules::load(hook.run.dirs, hook.run.now), SshConfig::default());
    let case = Case { hook, rules, subject: subject(tool)?, intent, aliases };
    match tool {
        Tool::Shell(call) if !case.intent.calls.is_empty() && Placeholder::is_in(&call.line) => {
            let route =
                match values::plan(hook, &case.rules, call, &case.intent.calls, &case.aliases) {
                    Ok(route) => route,
                    Err(refusal) => return Ok(*refusal),
                };
            let mut reply = case.settle()?;
            let may_run = match reply.action {
                Action::Ask(_) => hook.event.attended != Some(false),
                _ => reply.action == Action::Nothing,
            };
            reply.replacement = may_run.then(|| values::rewrite(hook, call, route)).transpose()?;
            Ok(reply)
        }
        _ => case.settle(),
    }
}

fn intent(hook: &Hook<'_>, tool: &Tool<'_>) -> Intent {
    let guard = Guard::new(hook.run.dirs, &hook.event.cwd);
    let guarded = match tool {
        Tool::Shell(call) => return guard.line(&call.line, call.dialect),
        Tool::Edit(edits) => guard.edits(edits),
        Tool::Delegate(texts) => Guard::delegation(texts),
        Tool::Read(_) | Tool::Other => Vec::new(),
    };
    Intent { guarded, ..Intent::default() }
}

fn subject(tool: &Tool<'_>) -> Result<String> {
    Ok(match tool {
        Tool::Shell(call) => call.line.clone(),
        Tool::Edit(edits) => serde_json::to_string(edits)?,
        Tool::Delegate(texts) => serde_json::to_string(texts)?,
        Tool::Read(_) | Tool::Other => String::new(),
    })
}

impl Case<'_> {
    /// Judges the call, records it, and words the reply.
    fn settle(&self) -> Result<Reply> {
        let Self { hook, rules, intent, aliases, .. } = self;
        let keeps_values =
            !intent.guarded.is_empty() && !crate::values::store::is_empty(&hook.run.dirs.user);
        let purpose = Purpose::Act { keeps_values };
        let situation = Situation { purpose, aliases, now: hook.run.now, ..rules.preview() };
        let mut reply = Reply::default();
        if situation.ignores(intent) {
            return Ok(reply);
        }
        let grants::Current { session, mut entries, unconfirmed } =
            grants::current(hook, &mut reply);
        let outcome = judge(intent, Situation { grants: &session.grants, ..situation });

        let verdict = outcome.binding.verdict();
        let approved = match verdict {
            Verdict::Ask if !session.approvals.is_empty() => {
                codes::use_approval(hook, &self.fingerprint())?
            }
            _ => None,
        };
        let (record, question) = records::of_call(hook, &self.subject, &outcome, approved.as_ref());
        entries.extend(record.into_iter().chain(start::problem_entry(hook, rules)));
        reply.action = match verdict {
            Verdict::Deny => answer::refuse(self, &outcome.binding),
            Verdict::Ask if approved.is_none() => {
                answer::ask(self, &outcome.binding, question, unconfirmed)?
            }
            _ => Action::Nothing,
        };
        hook.record(&rules.state, entries, &mut reply);
        Ok(reply)
    }

    /// Stands for the call, its folder and its scripts, so that an approval fits no other.
    pub(super) fn fingerprint(&self) -> String {
        let cwd = self.hook.event.cwd.to_string_lossy();
        let mut parts = vec![self.subject.as_str(), &cwd];
        parts.extend(self.intent.reading.scripts.iter().map(|script| &**script));
        digest(&parts)
    }
}
