//! Showing and spending codes. A live code stands only where no model or transcript gets it.

use anyhow::{Context, Result};
use clients::{Action, Reply};
use judge::{
    consent::{Code, CodeRequest, Refused, Scope, Wish, sentence},
    question::{self, Offer, Question},
    text::{join, printable},
};
use sys::diagnostics;

use super::{Hook, nested};
use crate::store::rules::Rules;

const GO_ON: &str = "I have given my consent. Run the refused command again, or each one if there \
    were several, exactly as before and in the same folder, and go on with the task.";
const VOIDED: &str = "maisecrets: that prompt held a code, so it was not sent and the code is spent. Have the \
    agent try again, then type the sentence alone.";
const STILL_APPROVED: &str = "maisecrets: the sandbox has no network, so nothing connected. The user's \
    consent holds for one more attempt of the same command, for which you may request escalation.";
const MAX_COMPARED: usize = 1000;

fn new_code() -> Result<Code> {
    Ok(Code::from_random(getrandom::u64().ok().context("the system gives no random numbers")?))
}

/// Keeps a refused call until the agent stops. The refusal itself cannot carry a notice.
pub(super) fn request(
    hook: &Hook<'_>,
    refused: Refused,
    remedy: Option<Wish>,
    question: String,
) -> Result<()> {
    let (scope, names) = remedy.map(|wish| (wish.scope, wish.names)).unzip();
    let mut request =
        CodeRequest::new(Some(refused), names.unwrap_or_default(), Some(question), hook.run.now);
    request.scope = scope;
    hook.update_session(|session| session.request(request))
}

/// The agent has stopped: show the refused calls, with one code for them all.
pub(super) fn show(hook: &Hook<'_>) -> Result<Reply> {
    let mut reply = Reply::default();
    if hook.session().requests.iter().all(|request| request.question.is_none()) {
        return Ok(reply);
    }
    let code = new_code()?;
    let shown = hook.update_session(|session| session.show(&code, hook.run.now))?;
    let Some((questions, request)) = shown else { return Ok(reply) };
    let calls = match request.others.len() {
        0 => "it".into(),
        others => format!("each of these {} calls", others + 1),
    };
    reply.tell(&format!(
        "{questions}\nTo run {calls} once, type: maisecrets: yes {}",
        code.as_str()
    ));
    if let Some(scope) = request.scope {
        let rules = Rules::load(hook.run.dirs, hook.run.now);
        let wish = Wish::new(scope, request.names).offered(rules.in_force());
        reply.tell(&format!(
            "To let {} run unasked, type: {}",
            scope.on(&join(&wish.names, ", ")),
            sentence(&wish, &code)
        ));
        if scope == Scope::Files {
            reply.tell(question::caution(scope));
        }
    }
    Ok(reply)
}

/// The sentence of a wish, with a new code.
pub(super) fn offer(hook: &Hook<'_>, wish: &Wish) -> Result<String> {
    let code = new_code()?;
    let sentence = sentence(wish, &code);
    let mut request = CodeRequest::new(None, wish.names.clone(), None, hook.run.now);
    request.issue(&code, hook.run.now);
    request.offered_in = Some((hook.event.id.clone(), hook.run.registration));
    hook.update_session(|session| session.request(request))?;
    Ok(sentence)
}

/// Adds to a question that follows a grant which the transcript does not confirm. A notice is
/// not shown beside a question, so the code stands in the question itself, and only where a person
/// is sure to be the reader: elsewhere the client gives its text to the model.
pub(super) fn offer_in_question(
    hook: &Hook<'_>,
    question: &mut Question,
    wish: &Wish,
) -> Result<()> {
    let doubt = format!(
        "maisecrets cannot confirm that you typed the grant for {}.",
        join(&wish.names, ", ")
    );
    if hook.event.attended != Some(true) || hook.event.in_subagent {
        question.notes.push(doubt);
    } else {
        let explanation = format!("Note the code first: {doubt}");
        question.offer = Some(Offer { sentence: offer(hook, wish)?, explanation });
    }
    Ok(())
}

/// A call has run, which puts its question in the transcript: a code in it is dead.
pub(super) fn withdraw(hook: &Hook<'_>) {
    let was_here = |request: &CodeRequest| {
        request.offered_in.as_ref().is_some_and(|(call, _)| *call == hook.event.id)
    };
    if hook.session().requests.iter().any(was_here)
        && let Err(error) = hook.update_session(|session| session.requests.retain(|r| !was_here(r)))
    {
        diagnostics::warn(error);
    }
}

/// Whether the user has been shown a code that still works.
pub(super) fn is_awaited(hook: &Hook<'_>) -> bool {
    hook.session().alive(hook.run.now).requests.iter().any(|request| request.question.is_none())
}

/// Keeps any other prompt that holds a live code from the model. The code dies, or an agent could
/// find it by which of its own prompts get through.
pub(super) fn intercept(hook: &Hook<'_>, prompt: &str) -> Reply {
    let codes: Vec<_> = sentence::codes(prompt).take(MAX_COMPARED).collect();
    let is_live = !codes.is_empty()
        && is_awaited(hook)
        && hook.update_session(|session| session.void(&codes)).unwrap_or(false);
    if is_live { Action::Swallow(VOIDED.into()).into() } else { Reply::default() }
}

fn sentence(wish: &Wish, code: &Code) -> String {
    printable(&format!("{wish} {}", code.as_str()))
}

pub(super) fn redeem(hook: &Hook<'_>, code: &Code) -> Result<CodeRequest> {
    hook.update_session(|session| session.redeem(code))?.context(
        "That code is wrong, used or expired. A code lasts 10 minutes and dies after three wrong \
         tries; to get a new one, have the agent try again.",
    )
}

/// `maisecrets: yes CODE`
pub(super) fn yes(hook: &Hook<'_>, code: &Code) -> Result<Reply> {
    nested::refuse(hook)?;
    let CodeRequest { refused, others, .. } = redeem(hook, code)?;
    let first = refused.context("That code was for a grant, and is now spent.")?;
    let text = match others.len() {
        0 => "maisecrets: that call may run once.".into(),
        others => format!("maisecrets: each of those {} calls may run once.", others + 1),
    };
    hook.update_session(|session| {
        [first].into_iter().chain(others).for_each(|call| session.approve(call, hook.run.now));
    })?;
    Ok(resume(hook, text))
}

/// Tells the user, and has the agent go on by a prompt that holds no code.
pub(super) fn resume(hook: &Hook<'_>, text: String) -> Reply {
    if !hook.run.client.takes_prompts() {
        // The person's own prompt goes on to the model. Its code is spent.
        return Reply { notice: Some(text), context: Some(GO_ON.into()), ..Reply::default() };
    }
    Action::Answer(match hook.run.client.send_prompt(hook.event, GO_ON) {
        Ok(()) => text,
        Err(error) => format!("{text}\nNow tell the agent to run it again ({error})."),
    })
    .into()
}

pub(super) fn use_approval(hook: &Hook<'_>, fingerprint: &str) -> Result<Option<Refused>> {
    hook.update_session(|session| {
        session.use_approval(fingerprint, &hook.event.id, hook.run.registration)
    })
}

/// The call has ended without a connection, so an approval that it used is not spent.
pub(super) fn give_back(hook: &Hook<'_>, reply: &mut Reply) {
    match hook.update_session(|session| session.give_back(&hook.event.id)) {
        Ok(true) => reply.tell_model(STILL_APPROVED),
        Ok(false) => {}
        Err(error) => diagnostics::warn(error),
    }
}
