//! One connection that a line would make.

use policy_schema::{Host, ReadRules};

use super::reads;
use crate::shell::{Place, Plain};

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
