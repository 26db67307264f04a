//! What a person asks for with `maisecrets: allow …`.

use std::fmt;

use jiff::SignedDuration;
use policy_schema::{Host, Layers};

use super::{Code, Scope};
use crate::text::join;

const MAX_REASON_CHARS: usize = 200;

/// The grants that one sentence asks for. It is shown as that sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wish {
    pub scope: Scope,
    /// Hosts or groups.
    pub names: Vec<Host>,
    /// A shorter life than the settings give.
    pub life: Option<SignedDuration>,
    pub reason: Option<String>,
}

impl Wish {
    /// Stands in an offer where the person must give a reason.
    pub const SOME_REASON: &str = "<reason>";

    pub fn new(scope: Scope, names: Vec<Host>) -> Self {
        Self { scope, names, life: None, reason: None }
    }

    /// As it is offered under these settings.
    pub fn offered(self, layers: Layers<'_>) -> Self {
        let blank = layers.grant_needs_reason().value.then(|| Self::SOME_REASON.into());
        Self { reason: self.reason.or(blank), ..self }
    }

    /// Reads `for TIME` and `because REASON`, in either order.
    pub(super) fn with_terms(mut self, words: &[&str]) -> Result<Self, String> {
        let (before, mut reason) = split_at_word(words, "because");
        let (_, mut time) = split_at_word(before, "for");
        // In `because deploy for 30m` the time is meant, and in `because logs for Ada` it is not.
        if let (None, Some(words)) = (time, reason)
            && let Some(at) = words.iter().rposition(|word| word.eq_ignore_ascii_case("for"))
            && let Some((first, [_, last @ ..])) = words.split_at_checked(at)
            && life(last).is_ok()
        {
            (reason, time) = (Some(first), Some(last));
        }
        self.life = time.map(life).transpose()?;
        self.reason = reason.map(|words| words.join(" "));
        match self.reason.as_ref().map(|reason| reason.chars().count()) {
            _ if self.reason.as_ref().is_some_and(|it| it.contains(Self::SOME_REASON)) => {
                Err(format!("Put your reason in the place of {}.", Self::SOME_REASON))
            }
            Some(0) => Err("Give a reason after `because`, such as a ticket's number.".into()),
            Some(length) if length > MAX_REASON_CHARS => {
                Err(format!("A reason may have {MAX_REASON_CHARS} characters at most."))
            }
            _ => Ok(self),
        }
    }

    /// Takes a code out of the reason. Only the caller knows whether six digits there may be one.
    pub fn take_code(&mut self) -> Option<Code> {
        let mut words: Vec<_> = self.reason.as_ref()?.split(' ').collect();
        let at = words.iter().rposition(|word| Code::parse(word).is_some())?;
        let code = Code::parse(words.remove(at));
        self.reason = Some(words.join(" ")).filter(|rest| !rest.is_empty());
        code
    }
}

/// The words before a keyword, and those after it.
fn split_at_word<'a>(words: &'a [&str], key: &str) -> (&'a [&'a str], Option<&'a [&'a str]>) {
    let mut parts = words.splitn(2, |word| word.eq_ignore_ascii_case(key));
    (parts.next().unwrap_or_default(), parts.next())
}

pub(super) fn life(words: &[&str]) -> Result<SignedDuration, String> {
    let life = words.join(" ").to_lowercase().parse().ok().filter(SignedDuration::is_positive);
    life.ok_or_else(|| "Give minutes or hours after `for`, as in `for 30m` or `for 2h`.".into())
}

impl fmt::Display for Wish {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "maisecrets: allow {} {}", self.scope.as_str(), join(&self.names, " "))?;
        if let Some(life) = self.life {
            write!(f, " for {life:#}")?;
        }
        self.reason.iter().try_for_each(|reason| write!(f, " because {reason}"))
    }
}
