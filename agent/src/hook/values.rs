//! The hook's part in the route for values. These rules hold with consent off too.

use anyhow::Result;
use serde_json::Value;

use super::Hook;
use crate::{
    clients::{
        Action, Outcome, Reply, Shell, Tool,
        setup::{Places, Sandbox},
    },
    machine, printable,
    store::rules::Rules,
    sys::SshConfig,
    values::{ACCEPTED_FORM, Ground, Masker, Route, reach::Reach, store},
};
use ::records::{Entry, Event};
use judge::{shell::Reading, ssh::Call};

const PRIVATE: &str =
    "the stored values are for the user alone, and an agent uses their placeholders";
const UNMASKED: &str = "maisecrets: the output of this failed command holds a stored value. Only a managed \
    install (`sudo maisecrets install --managed`) can mask that.";

/// Refuses a tool call that reaches for the stored values.
pub(super) fn guard(hook: &Hook<'_>, tool: &Tool<'_>, reading: &Reading) -> Option<Reply> {
    let (dirs, cwd) = (hook.run.dirs, &hook.event.cwd);
    store::load(&dirs.user, hook.run.now).first()?;
    let reach = Reach::new(dirs);
    let reaches = match tool {
        Tool::Shell(_) => reach.line(reading),
        Tool::Read(paths) => paths.iter().any(|path| reach.path(cwd, path, true)),
        Tool::Edit(edits) => edits.iter().any(|edit| reach.path(cwd, &edit.path, false)),
        Tool::Delegate(_) | Tool::Other => false,
    };
    reaches.then(|| {
        refuse(
            hook,
            &machine::load(dirs, hook.run.now),
            crate::audit::entry(Event::ValueRefused),
            PRIVATE,
        )
    })
}

/// The route for a line that has a call and a placeholder, or the reply that refuses it.
pub(super) fn plan(
    hook: &Hook<'_>,
    rules: &Rules,
    shell: &Shell<'_>,
    calls: &[Call],
    config: &SshConfig,
) -> Result<Route, Box<Reply>> {
    let Hook { run, event } = hook;
    let planned = if !run.client.has_sandbox() {
        Err(format!(
            "{} has no sandbox with a list of hosts here, so no value goes out from it",
            run.client
        ))
    } else if !shell.sandboxed {
        Err("only a Bash call in the foreground, without dangerouslyDisableSandbox, may carry a value".into())
    } else {
        let sandbox = Sandbox::of(
            &Places::own(&run.dirs.home),
            Some(&event.cwd),
            event.transcript.as_deref(),
        );
        let values = store::load(&run.dirs.user, run.now);
        Route::plan(
            &shell.line,
            &Ground { state: &rules.state, values: &values, sandbox: &sandbox, config },
        )
    };
    planned.map_err(|why| {
        let mut entry = crate::audit::entry(Event::ValueRefused);
        entry.hosts = calls.iter().flat_map(|call| &call.hosts).map(ToString::to_string).collect();
        entry.command = Some(shell.line.clone());
        refuse(hook, &rules.state, entry, &why).into()
    })
}

fn refuse(hook: &Hook<'_>, state: &policy_schema::State, mut entry: Entry, why: &str) -> Reply {
    let text = format!(
        "maisecrets: refused: {}.\nThe accepted form, in Claude Code's sandbox, is: {ACCEPTED_FORM}",
        printable(why)
    );
    let mut reply = Reply::from(Action::Deny(text));
    entry.reason = Some(why.into());
    if hook.is_first("value") {
        hook.record(state, vec![entry], &mut reply);
    }
    reply
}

/// Opens the channel, and gives the tool's input with the line that takes the value from it.
#[cfg(unix)]
pub(super) fn rewrite(hook: &Hook<'_>, shell: &Shell<'_>, route: Route) -> Result<Value> {
    use crate::values::channel::{self, Offer};

    let Hook { run, event } = hook;
    // The hooks of both registrations arrive at the same name.
    let ticket: String =
        judge::text::digest(&[&event.session, &event.id, &serde_json::to_string(&route)?])
            .chars()
            .filter(char::is_ascii_alphanumeric)
            .take(16)
            .collect();
    let (own, user) =
        (std::env::current_exe()?.to_string_lossy().into_owned(), run.dirs.user.to_string_lossy());
    let start = [&own, "value", "send", "--user-dir", &user, "--ticket", &ticket];
    let line = crate::values::rewritten::line(&start, &route)?;
    let transcript = event
        .transcript
        .clone()
        .map(|path| (path.metadata().map_or(0, |it| it.len()), path))
        .map(|(length, path)| (path, length));
    channel::open(
        run.dirs,
        &Offer {
            ticket,
            route,
            session: event.session.clone(),
            attended: event.attended,
            call: event.id.clone(),
            transcript,
        },
    )?;
    shell.with_line(line)
}

#[cfg(not(unix))]
pub(super) fn rewrite(_: &Hook<'_>, _: &Shell<'_>, _: Route) -> Result<Value> {
    anyhow::bail!("this system has no route for values")
}

/// Puts placeholders back into what the model is about to read.
pub(super) fn mask(hook: &Hook<'_>, outcome: &Outcome<'_>, reply: &mut Reply) {
    let values = store::load(&hook.run.dirs.user, hook.run.now);
    let Some(raw) = outcome.output.filter(|_| !values.is_empty()) else { return };
    let mut output = serde_json::from_str(raw.get()).unwrap_or_else(|_| Value::from(raw.get()));
    match (Masker::of(&values).json(&mut output), outcome.replaceable) {
        (true, true) => reply.replacement = Some(output),
        // A managed hook is asked again, and can replace it then.
        (true, false) if hook.run.registration == judge::consent::Registration::User => {
            reply.tell(UNMASKED)
        }
        _ => {}
    }
}

/// The text of a record must hold no value, even if the agent has come to know one.
pub(super) fn scrub(hook: &Hook<'_>, entries: &mut [Entry]) {
    let masker = Masker::of(&store::load(&hook.run.dirs.user, hook.run.now));
    for entry in entries {
        let writes = entry.writes.iter_mut().flat_map(|write| [&mut write.text, &mut write.reason]);
        for text in entry.command.iter_mut().chain(&mut entry.reason).chain(writes) {
            if let Some(masked) = masker.text(text) {
                *text = masked;
            }
        }
    }
}
