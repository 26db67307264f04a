//! Showing and spending codes. A live code stands only in a notice, which no model reads.

use anyhow::{Context, Result};
use policy_schema::Host;

use super::Hook;
use crate::{
    clients::{Action, Reply},
    consent::{Code, Refused, Request},
    text::join,
};

const RUN_IT_AGAIN: &str = "The user has consented to the call that maisecrets refused. \
    Run it again now, exactly as before and in the same folder, and go on with the task.";

fn new_code() -> Result<Code> {
    Ok(Code::from_random(getrandom::u64().ok().context("the system gives no random numbers")?))
}

/// Keeps a refused call until the agent stops. The refusal itself cannot carry a notice.
pub(super) fn request(
    hook: &Hook<'_>,
    refused: Refused,
    hosts: Vec<Host>,
    question: String,
) -> Result<()> {
    hook.update_session(|session| {
        session.request(Request::new(Some(refused), hosts, Some(question), hook.run.now))
    })
}

/// The agent has stopped: show each refused call with its code.
pub(super) fn show(hook: &Hook<'_>) -> Result<Reply> {
    let mut reply = Reply::default();
    if hook.session().requests.iter().all(|request| request.question.is_none()) {
        return Ok(reply);
    }
    hook.update_session(|session| {
        for request in &mut session.requests {
            let Some(question) = request.question.take() else { continue };
            let code = new_code()?;
            request.issue(&code, hook.run.now);
            reply.tell(&format!(
                "{question}\nTo run it once, type: maisecrets: yes {}",
                code.as_str()
            ));
            if !request.names.is_empty() {
                reply.tell(&format!(
                    "To grant its hosts for this session, type: {}",
                    sentence(&request.names, &code)
                ));
            }
        }
        Ok(reply)
    })?
}

/// A new code for a grant, as a notice.
pub(super) fn offer(hook: &Hook<'_>, names: Vec<Host>) -> Result<String> {
    let code = new_code()?;
    let text = format!(
        "maisecrets cannot tell that a person asked for this grant. If you did, type: {}",
        sentence(&names, &code)
    );
    let mut request = Request::new(None, names, None, hook.run.now);
    request.issue(&code, hook.run.now);
    hook.update_session(|session| session.request(request))?;
    Ok(text)
}

fn sentence(names: &[Host], code: &Code) -> String {
    format!("maisecrets: allow ssh {} {}", join(names, " "), code.as_str())
}

pub(super) fn redeem(hook: &Hook<'_>, code: &Code) -> Result<Request> {
    hook.update_session(|session| session.redeem(code))?.context(
        "That code is wrong, used or expired. A code lasts 10 minutes and dies after three wrong \
         tries; to get a new one, have the agent try again.",
    )
}

/// `maisecrets: yes CODE`
pub(super) fn yes(hook: &Hook<'_>, code: &Code) -> Result<Reply> {
    let refused =
        redeem(hook, code)?.refused.context("That code was for a grant, and is now spent.")?;
    hook.update_session(|session| session.approve(refused, hook.run.now))?;
    Ok(resume(hook, "maisecrets: that call may run once.".into()))
}

/// Tells the user, and has the agent go on.
pub(super) fn resume(_hook: &Hook<'_>, notice: String) -> Reply {
    Reply { action: Action::Resume(RUN_IT_AGAIN.into()), notice: Some(notice) }
}

pub(super) fn use_approval(hook: &Hook<'_>, fingerprint: &str) -> Result<Option<Refused>> {
    hook.update_session(|session| {
        session.use_approval(fingerprint, &hook.event.id, hook.run.registration)
    })
}
