//! A tool has run: mask its output, and tie it to its question.

use super::{Hook, codes, values};
use crate::{
    clients::{Outcome, Reply},
    machine,
};
use ::records::Event;

pub(super) fn handle(hook: &Hook<'_>, outcome: &Outcome<'_>) -> Reply {
    let mut reply = Reply::default();
    values::mask(hook, outcome, &mut reply);
    if let Some(asked) = hook.mark("").take() {
        codes::withdraw(hook);
        let mut entry = crate::audit::entry(Event::WriteRan);
        entry.question = Some(asked.id);
        entry.hosts = asked.hosts;
        entry.programs = asked.programs;
        entry.observed = asked.observed;
        entry.command = outcome.line();
        hook.record(&machine::load(hook.run.dirs, hook.run.now), vec![entry], &mut reply);
    }
    reply
}
