//! One connection that a line would make.

use std::{collections::HashSet, mem::discriminant};

use policy_schema::{Host, ReadRules};

use super::reads;
use crate::shell::{Command, Place, Plain, Stream};

#[derive(Debug)]
pub struct Call {
    pub program: String,
    /// What to show: the remote line where that says it all, else the whole command.
    pub text: String,
    /// Where it goes, as written. A permission must cover them all.
    pub hosts: Vec<Host>,
    /// Further names that it goes through or on to.
    pub via: Vec<String>,
    /// Words that may be hosts. They can only make a verdict stricter.
    pub(super) suspects: Vec<String>,
    pub place: Option<Place>,
    /// The commands that the server would run, with wrappers and code in strings read through.
    pub remote: Vec<Command>,
    /// What it gets on stdin.
    pub input: Stream,
    pub(super) kind: Kind,
}

#[derive(Debug)]
pub(super) enum Kind {
    /// A read, if these remote commands are listed.
    Remote(Vec<Plain>),
    Write(String),
    Unreadable(String),
}

/// What a call is, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write(String),
    Unreadable(String),
}

impl Call {
    pub(super) fn unreadable(program: &str, text: &str, why: &str) -> Self {
        Self {
            program: program.into(),
            text: text.into(),
            hosts: Vec::new(),
            via: Vec::new(),
            suspects: Vec::new(),
            place: None,
            remote: Vec::new(),
            input: Stream::Nothing,
            kind: Kind::Unreadable(why.into()),
        }
    }

    /// Unreadable, for its own reason if it has one.
    pub(super) fn doubted(self, why: &str) -> Self {
        match self.kind {
            Kind::Unreadable(_) => self,
            _ => Self { kind: Kind::Unreadable(why.into()), ..self },
        }
    }

    pub(super) fn suspecting(mut self, names: impl IntoIterator<Item = String>) -> Self {
        self.suspects.extend(names);
        self
    }

    /// Every name that a restriction applies to.
    pub fn host_names(&self) -> impl Iterator<Item = &str> {
        self.hosts
            .iter()
            .map(Host::name)
            .chain(self.via.iter().chain(&self.suspects).map(String::as_str))
    }

    pub fn access(&self, rules: ReadRules<'_>) -> Access {
        match &self.kind {
            Kind::Remote(commands) => {
                reads::check(commands, rules).map_or_else(Access::Write, |()| Access::Read)
            }
            Kind::Write(why) => Access::Write(why.clone()),
            Kind::Unreadable(why) => Access::Unreadable(why.clone()),
        }
    }
}

/// The calls in their order, each once.
pub(super) fn without_repeats(calls: Vec<Call>) -> Vec<Call> {
    let mut seen = HashSet::new();
    let mut is_new = Vec::new();
    for call in &calls {
        // The remote commands follow from the text and the input.
        let Call { program, text, hosts, via, suspects, place, remote: _, input, kind } = call;
        let why = match kind {
            Kind::Remote(_) => None,
            Kind::Write(why) | Kind::Unreadable(why) => Some(why),
        };
        let what = (program, text, input.source(), input.files(), discriminant(kind), why);
        is_new.push(seen.insert((what, hosts, via, suspects, place)));
    }
    calls.into_iter().zip(is_new).filter_map(|(call, is_new)| is_new.then_some(call)).collect()
}
