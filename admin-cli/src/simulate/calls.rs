//! The calls that a record tells of, made again from its text. No file is read for them.

use std::collections::HashMap;

use judge::{Intent, ssh::Call};
use records::{Record, Write};
use shell::Context;

use crate::clock::ParserClock;

/// A fleet repeats its lines often, so some short ones are remembered.
const MAX_REMEMBERED: usize = 2000;
const MAX_REMEMBERED_LINE_BYTES: usize = 256;
/// A parser that timed out runs on, so after this many we parse only lines without brackets.
const MAX_TIME_OUTS: usize = 4;

#[derive(Default)]
pub(super) struct Reader {
    by_line: HashMap<String, Vec<Call>>,
    pub clock: ParserClock,
}

impl Reader {
    /// The calls of the record's line, reads included, if the line alone shows all its writes.
    pub(super) fn of_whole_line(&mut self, record: &Record) -> Option<Vec<Call>> {
        let mut calls = self.of_line(record.command.as_ref()?);
        // The others are doubts about files that only the user's machine has.
        calls.retain(|call| !call.hosts.is_empty() || record.writes.iter().any(|it| is(call, it)));
        let is_shown = |write| calls.iter().any(|call| is(call, write));
        (!calls.is_empty() && record.writes.iter().all(is_shown)).then_some(calls)
    }

    /// A write whose text is the whole local command, as that of a copy or a tunnel is.
    pub(super) fn of_command(&mut self, write: &Write) -> Option<Call> {
        self.of_line(&write.text).into_iter().find(|call| is(call, write))
    }

    /// A write whose text is the remote line.
    pub(super) fn of_remote_line(&mut self, write: &Write) -> Option<Call> {
        self.of_arguments(&ssh_arguments(write)?)
    }

    /// A write that runs nothing known, to learn what the policy says of its host.
    pub(super) fn of_login(&mut self, host: &str) -> Option<Call> {
        self.of_arguments(&[destination(host)])
    }

    pub(super) fn may_stall(&self, text: &str) -> bool {
        self.clock.time_outs.get() >= MAX_TIME_OUTS && text.contains(['{', '('])
    }

    fn of_arguments(&mut self, arguments: &[String]) -> Option<Call> {
        let arguments = shlex::try_join(arguments.iter().map(String::as_str)).ok()?;
        self.of_line(&format!("ssh {arguments}")).pop()
    }

    fn of_line(&mut self, line: &str) -> Vec<Call> {
        if let Some(calls) = self.by_line.get(line) {
            return calls.clone();
        }
        if self.may_stall(line) {
            return Vec::new();
        }
        let calls = Intent::of_line(line, &Context::nowhere(&self.clock)).calls;
        if self.by_line.len() >= MAX_REMEMBERED {
            self.by_line.clear();
        }
        if line.len() <= MAX_REMEMBERED_LINE_BYTES && calls.len() <= 2 {
            self.by_line.insert(line.into(), calls.clone());
        }
        calls
    }
}

/// The arguments that give ssh this write, if it is a remote line for one host.
pub(super) fn ssh_arguments(write: &Write) -> Option<[String; 2]> {
    let [host] = write.hosts.as_slice() else { return None };
    let is_remote_line = write.program == "ssh" && !write.unreadable && !starts_ssh(&write.text);
    is_remote_line.then(|| [destination(host), write.text.clone()])
}

fn starts_ssh(text: &str) -> bool {
    text.split_whitespace().next().is_none_or(|word| word == "ssh" || word.ends_with("/ssh"))
}

/// ssh takes a port in the destination only as part of a URL.
fn destination(host: &str) -> String {
    let has_port = host.parse::<policy_schema::Host>().is_ok_and(|host| host.port().is_some());
    if has_port { format!("ssh://{host}") } else { host.into() }
}

fn is(call: &Call, write: &Write) -> bool {
    let hosts = call.hosts.iter().map(ToString::to_string).chain(call.via.clone());
    call.program == write.program && call.text == write.text && hosts.eq(write.hosts.clone())
}
