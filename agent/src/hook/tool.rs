//! A tool is about to run: let it, ask, or refuse.

use anyhow::Result;

use super::{Hook, codes, grants, records, start, values};
use crate::{
    aliases::SshConfig,
    clients::{Action, Reply, Tool},
    consent::Refused,
    decide::{Grounds, Verdict},
    guard::Guard,
    judge::{Findings, Judgement},
    question,
    rules::Rules,
    shell,
    text::digest,
    values::Placeholder,
};

const DO_NOT_EVADE: &str = "Do not look for another way to do this. Tell the user.";
const NOBODY_TO_ASK: &str = "Nobody can answer in this session, so nothing ran.";
const WAIT_FOR_CODE: &str = "Nothing ran, because this needs the user's consent. Stop, end your turn \
    and wait: the user is then shown how to consent. Do not retry, and do not look for another way.";

pub(super) fn handle(hook: &Hook<'_>, tool: &Tool<'_>) -> Result<Reply> {
    let (dirs, cwd) = (hook.run.dirs, &hook.event.cwd);
    let guard = Guard::new(dirs, cwd);
    let mut reading = None;
    let only = |guarded| Findings { calls: Vec::new(), guarded };
    let findings = match tool {
        Tool::Shell(call) => {
            let context = shell::Context {
                cwd,
                home: &dirs.home,
                dialect: call.dialect,
                files: &shell::Disk,
            };
            Findings::of_line(reading.insert(shell::read(&call.line, &context)), &guard)
        }
        Tool::Edit(edits) => only(guard.edits(edits)),
        Tool::Delegate(texts) => only(Guard::delegation(texts)),
        Tool::Read(_) | Tool::Other => Findings::default(),
    };
    if let Some(refusal) = values::guard(hook, tool, reading.as_ref()) {
        return Ok(refusal);
    }
    // Most calls end here, before any policy is loaded.
    if findings.is_empty() {
        return Ok(Reply::default());
    }
    let subject = match tool {
        Tool::Shell(call) => call.line.clone(),
        other => format!("{other:?}"),
    };
    let fingerprint = || {
        let scripts = reading.iter().flat_map(|reading| &reading.scripts).map(|script| &**script);
        let cwd = cwd.to_string_lossy();
        digest(&[&subject, &*cwd].into_iter().chain(scripts).collect::<Vec<_>>())
    };
    let (rules, aliases) = (Rules::load(dirs, hook.run.now), SshConfig::default());
    let judged = || judge(hook, &rules, &aliases, &findings, &subject, fingerprint);
    match tool {
        Tool::Shell(call) if !findings.calls.is_empty() && Placeholder::is_in(&call.line) => {
            let route = match values::plan(hook, &rules, call, &findings.calls, &aliases) {
                Ok(route) => route,
                Err(refusal) => return Ok(*refusal),
            };
            let mut reply = judged()?;
            let may_run = match reply.action {
                Action::Ask(_) => hook.event.attended != Some(false),
                _ => reply.action == Action::Nothing,
            };
            reply.replacement = may_run.then(|| values::rewrite(hook, call, route)).transpose()?;
            Ok(reply)
        }
        _ => judged(),
    }
}

fn judge(
    hook: &Hook<'_>,
    rules: &Rules,
    aliases: &SshConfig,
    findings: &Findings,
    line: &str,
    fingerprint: impl Fn() -> String,
) -> Result<Reply> {
    let acts = rules.in_force().consent().value;
    let observes = rules.state.observes() && rules.intended().consent().value;
    let mut reply = Reply::default();
    // Whoever changes the sandbox's list or the ssh configuration chooses where a value goes.
    let guards =
        !findings.guarded.is_empty() && !crate::values::store::is_empty(&hook.run.dirs.user);
    if !acts && !observes && !guards {
        return Ok(reply);
    }
    let grants::Current { session, mut entries, unconfirmed } = grants::current(hook, &mut reply);
    let judge = |layers| {
        findings.judge(Grounds { layers, grants: &session.grants, aliases, now: hook.run.now })
    };
    let actual = acts
        .then(|| judge(rules.in_force()))
        .or(guards.then(|| Judgement { rulings: Vec::new(), guarded: &findings.guarded }));
    let intended = observes.then(|| judge(rules.intended()));
    let verdict = actual.as_ref().map_or(Verdict::Pass, Judgement::verdict);
    let approved = if verdict == Verdict::Ask && !session.approvals.is_empty() {
        codes::use_approval(hook, &fingerprint())?
    } else {
        None
    };
    let (record, question_id) =
        records::of_call(hook, line, actual.as_ref(), intended.as_ref(), approved.as_ref());
    entries.extend(record.into_iter().chain(start::problem_entry(hook, rules)));

    if let Some(judgement) = actual.filter(|_| verdict >= Verdict::Ask && approved.is_none()) {
        let mut lines = vec![question::describe(&judgement)];
        lines.extend(rules.problems());
        let hosts = question::grantable(&judgement, rules.in_force());
        let life = rules.in_force().grant_hours().value;
        reply.action = if verdict == Verdict::Deny {
            lines.push(DO_NOT_EVADE.into());
            Action::Deny(lines.join("\n"))
        } else if !hook.run.client.can_ask() {
            let refused = Refused { fingerprint: fingerprint(), record: question_id };
            codes::request(hook, refused, hosts, lines.join("\n"))?;
            lines.push(WAIT_FOR_CODE.into());
            Action::Deny(lines.join("\n"))
        } else {
            if hook.event.attended == Some(false) {
                lines.push(format!("{NOBODY_TO_ASK} {DO_NOT_EVADE}"));
            } else if hosts.iter().any(|host| {
                unconfirmed.iter().any(|name| rules.in_force().members(name).contains(host))
            }) {
                lines.push(codes::offer_in_question(hook, unconfirmed)?);
            } else if !hosts.is_empty() {
                lines.push(question::offer(&hosts, life));
            }
            Action::Ask(lines.join("\n"))
        };
    }

    hook.record(&rules.state, entries, &mut reply);
    Ok(reply)
}
