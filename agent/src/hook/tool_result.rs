//! A tool has run: mask its output, and tie it to its question.

use records::Event;

use super::{Hook, codes, gate, values};
use crate::{
    audit,
    clients::{Reply, ToolResult},
    gate::{journal, startup},
    machine,
};

pub(super) fn handle(hook: &Hook<'_>, result: &ToolResult<'_>) -> Reply {
    let mut reply = Reply::default();
    values::mask(hook, result, &mut reply);
    let asked = hook.mark("").take();
    if result.cut_off && !journal::was_outside_sandbox(&hook.run.dirs.user, &gate::mark(hook)) {
        codes::give_back(hook, &mut reply);
    } else if let Some(asked) = asked {
        codes::withdraw(hook);
        hook.offered().clear();
        let mut entry = audit::entry(Event::WriteRan);
        entry.question = Some(asked.id);
        entry.hosts = asked.hosts;
        entry.programs = asked.programs;
        entry.observed = asked.observed;
        entry.command = result.shown();
        hook.record(&machine::load(hook.run.dirs, hook.run.now), vec![entry], &mut reply);
    }
    if startup::is_on(hook.run.dirs) {
        gate::close(hook);
        gate::collect(hook, &mut reply);
        if result.line().is_some() {
            // Only `doctor` misses this, and it reports a folder that cannot be written.
            let _ = startup::after_call(hook.run.dirs, hook.run.client, hook.event);
        }
    }
    reply
}
