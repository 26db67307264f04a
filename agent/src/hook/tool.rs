//! A tool is about to run: find what it would do, and have that judged.

use std::path::PathBuf;

use anyhow::Result;
use judge::{
    Intent, Purpose, Situation, Verdict, judge,
    text::{digest, join, unique},
};

use super::{Hook, answer, codes, grants, records, start, values};
use crate::{
    clients::{Action, Reply, Tool},
    guard::Guard,
    printable,
    store::rules::Rules,
    sys::{SshConfig, SystemClock},
    values::Placeholder,
};

/// A tool call that concerns us, with all that its handling needs.
pub(super) struct Case<'a> {
    pub hook: &'a Hook<'a>,
    pub rules: Rules,
    /// The lines, or else the tool's input.
    subject: String,
    intent: Intent,
    /// The files of the skills whose lines concern us.
    pub skill_files: Vec<PathBuf>,
    aliases: SshConfig,
}

pub(super) fn handle(hook: &Hook<'_>, tool: &Tool<'_>) -> Result<Reply> {
    let (intent, skill_files) = intent(hook, tool);
    if let Some(refusal) = values::guard(hook, tool, &intent.reading) {
        return Ok(refusal);
    }
    // Most calls end here, before any policy is loaded.
    if intent.is_empty() {
        return Ok(Reply::default());
    }
    let (rules, aliases) = (Rules::load(hook.run.dirs, hook.run.now), SshConfig::default());
    let case = Case { hook, rules, subject: subject(tool)?, intent, skill_files, aliases };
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

/// A slash command is judged like a call of its skill, and like one is blocked on a failure.
pub(super) fn expansion(hook: &Hook<'_>, skill: &Tool<'_>) -> Reply {
    handle(hook, skill).unwrap_or_else(|error| {
        let text = format!("maisecrets could not judge this command, so it did not run: {error:#}");
        Action::Deny(printable(&text)).into()
    })
}

/// What the call would do, and the files of the skills that have a part in it.
fn intent(hook: &Hook<'_>, tool: &Tool<'_>) -> (Intent, Vec<PathBuf>) {
    let guard = Guard::new(hook.run.dirs, &hook.event.cwd);
    let (mut intent, mut files) = (Intent::default(), Vec::new());
    match tool {
        Tool::Shell(call) => intent = guard.line(&call.line, call.dialect),
        Tool::Edit(edits) => intent.guarded = guard.edits(edits),
        Tool::Delegate(texts) => intent.guarded = Guard::delegation(texts),
        Tool::Skill(skill) => {
            intent.guarded = Guard::delegation(&skill.texts);
            for inline in &skill.lines {
                let of_line = guard.line(&inline.line, inline.dialect);
                files.extend(inline.file.clone().filter(|_| !of_line.is_empty()));
                intent.add(of_line);
            }
            if let Some(problem) = &skill.problem {
                intent.add(Intent::unreadable(problem, &SystemClock));
            }
        }
        Tool::Read(_) | Tool::Other => {}
    }
    files.dedup();
    (intent, files)
}

fn subject(tool: &Tool<'_>) -> Result<String> {
    Ok(match tool {
        Tool::Shell(call) => call.line.clone(),
        Tool::Edit(edits) => serde_json::to_string(edits)?,
        Tool::Delegate(texts) => serde_json::to_string(texts)?,
        Tool::Skill(skill) => join(unique(skill.lines.iter().map(|inline| &inline.line)), "\n"),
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
