//! The hook's part in the route for values. These rules hold with consent off too.

use anyhow::Result;
use judge::{consent::Registration, shell::Reading, ssh::Call, text::join};
use policy_schema::State;
use records::{Entry, Event};
use serde_json::Value;

use super::Hook;
use crate::{
    audit,
    clients::{Action, Client, Reply, Shell, Tool, ToolResult, setup::Places},
    machine, printable,
    store::rules::Rules,
    sys::SshConfig,
    values::{ACCEPTED_FORM, Ground, Route, ValueMasker, reach::PrivateFolders, store},
};

const PRIVATE: &str =
    "the stored values are for the user alone, and an agent uses their placeholders";
const UNMASKED: &str = "maisecrets: the output of this failed command holds a stored value. Only a managed \
    install (`sudo maisecrets install --managed`) can mask that.";

/// Refuses a tool call that reaches for the stored values.
pub(super) fn guard(hook: &Hook<'_>, tool: &Tool<'_>, reading: &Reading) -> Option<Reply> {
    let (dirs, cwd) = (hook.run.dirs, &hook.event.cwd);
    store::load(&dirs.user, hook.run.now).first()?;
    let private = PrivateFolders::new(dirs);
    let reaches = match tool {
        Tool::Shell(_) | Tool::Skill(_) => private.line(reading),
        Tool::Read(paths) => paths.iter().any(|path| private.path(cwd, path, true)),
        Tool::Edit(edits) => edits.iter().any(|edit| private.path(cwd, &edit.path, false)),
        Tool::Delegate(_) | Tool::Mcp(_) | Tool::Other => false,
    };
    reaches.then(|| {
        refuse(hook, &machine::load(dirs, hook.run.now), audit::entry(Event::ValueRefused), PRIVATE)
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
    let planned = match run.client.sandbox().filter(|_| cfg!(unix)) {
        None => Err(format!(
            "{} has no sandbox with a list of hosts here, so no value goes out from it",
            run.client
        )),
        Some(support) if !shell.sandboxed => Err(support.which_calls.into()),
        Some(support) => {
            let places = Places::own(&run.dirs.home);
            let sandbox = (support.load)(&places, Some(&event.cwd), event.transcript.as_deref());
            let values = store::load(&run.dirs.user, run.now);
            let ground =
                Ground { state: &rules.state, values: &values, sandbox: &*sandbox, config };
            Route::plan(&shell.line, &ground)
        }
    };
    planned.map_err(|why| {
        let mut entry = audit::entry(Event::ValueRefused);
        entry.hosts = calls.iter().flat_map(|call| &call.hosts).map(ToString::to_string).collect();
        entry.command = Some(shell.line.clone());
        refuse(hook, &rules.state, entry, &why).into()
    })
}

fn refuse(hook: &Hook<'_>, state: &State, mut entry: Entry, why: &str) -> Reply {
    let clients = join(Client::with_sandbox().map(|(client, _)| format!("{client}'s")), " or ");
    let text = format!(
        "maisecrets: refused: {}.\nThe accepted form, in {clients} sandbox, is: {ACCEPTED_FORM}",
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
    use std::env;

    use judge::text::digest;

    use crate::values::{
        channel::{self, ValueOffer},
        rewritten,
    };

    let Hook { run, event } = hook;
    // The hooks of both registrations arrive at the same name.
    let ticket: String = digest(&[&event.session, &event.id, &serde_json::to_string(&route)?])
        .chars()
        .filter(char::is_ascii_alphanumeric)
        .take(16)
        .collect();
    let (own, user) =
        (env::current_exe()?.to_string_lossy().into_owned(), run.dirs.user.to_string_lossy());
    let start = [&own, "value", "send", "--user-dir", &user, "--ticket", &ticket];
    let line = rewritten::line(&start, &route)?;
    let transcript = event
        .transcript
        .clone()
        .map(|path| (path.metadata().map_or(0, |it| it.len()), path))
        .map(|(length, path)| (path, length));
    channel::open(
        run.dirs,
        &ValueOffer {
            ticket,
            route,
            client: run.client,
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
pub(super) fn mask(hook: &Hook<'_>, result: &ToolResult<'_>, reply: &mut Reply) {
    let values = store::load(&hook.run.dirs.user, hook.run.now);
    let Some(raw) = result.output.filter(|_| !values.is_empty()) else { return };
    let mut output = serde_json::from_str(raw.get()).unwrap_or_else(|_| Value::from(raw.get()));
    match (ValueMasker::of(&values).json(&mut output), result.replaceable) {
        (true, true) => reply.replacement = Some(output),
        // A managed hook is asked again, and can replace it then.
        (true, false) if hook.run.registration == Registration::User => reply.tell(UNMASKED),
        _ => {}
    }
}

/// The text of a record must hold no value, even if the agent has come to know one.
pub(super) fn scrub(hook: &Hook<'_>, entries: &mut [Entry]) {
    ValueMasker::of(&store::load(&hook.run.dirs.user, hook.run.now)).entries(entries);
}
