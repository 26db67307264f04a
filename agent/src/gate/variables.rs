//! What the variables of a connection's processes say about its call.
//!
//! Our start-up line exports `MAISECRETS_CALL=claude-code/SESSION/toolu_1,toolu_2`: the calls that
//! were open, and that no other shell had claimed, when the shell started. With none open it exports
//! `MAISECRETS_CALL=person`. A client that has a variable of its own for the call needs neither.

use std::env;

use clients::Client;
use sys::process::Process;

use crate::ledger::CallId;

const CALL: &str = "MAISECRETS_CALL";
const PERSON: &str = "person";

/// Some of the processes above a connection, the nearest first. `env -i` empties only the lowest.
#[derive(Clone, Copy)]
pub(super) struct Branch<'a> {
    pub processes: &'a [Process],
    /// It begins at the gate's own process, of which Windows tells only the variables.
    pub is_lowest: bool,
    /// The client above them. What they have only inherited from it says nothing of their call.
    pub client: Option<&'a Process>,
}

/// The calls of one session that a shell may be running.
pub(super) struct Named {
    pub client: Client,
    pub session: String,
    pub calls: Vec<CallId>,
}

impl Branch<'_> {
    pub(super) fn variable(&self, name: &str) -> Option<String> {
        let own = if self.is_lowest { env::var(name).ok() } else { None };
        let above = || self.processes.iter().find_map(|it| it.variable(name)).map(Into::into);
        let inherited = self.client.and_then(|client| client.variable(name));
        own.or_else(above).filter(|value| Some(value.as_str()) != inherited)
    }

    pub(super) fn is_persons(&self) -> bool {
        self.variable(CALL).is_some_and(|value| value == PERSON)
    }

    /// Whether it has the variables of this client's shells, for a call or for the person's `!`.
    pub(super) fn is_in_shell_of(&self, client: Client) -> bool {
        let signs = client.signs();
        self.variable(signs.shell_variable).is_some()
            && signs.helper_variable.is_none_or(|name| self.variable(name).is_none())
    }

    pub(super) fn named_by(&self, client: Client) -> Option<Named> {
        let signs = client.signs();
        let (session, calls) = match signs.call_variable {
            Some(name) => (self.variable(signs.shell_variable)?, self.variable(name)?),
            None => {
                let value = self.variable(CALL)?;
                let ids = value.strip_prefix(client.id())?.strip_prefix('/')?.split_once('/')?;
                (ids.0.into(), ids.1.into())
            }
        };
        let calls =
            calls.split_terminator(',').map(|it| CallId::new(client, &session, it)).collect();
        Some(Named { client, session, calls })
    }
}
