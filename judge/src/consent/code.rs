//! Consent by a code that only the person sees, for clients where a prompt proves nobody.

use jiff::{SignedDuration, Timestamp};
use policy_schema::Host;
use serde::{Deserialize, Serialize};

use super::{Registration, Scope, Session};
use crate::text::digest;

const LIFE: SignedDuration = SignedDuration::from_mins(10);
/// How long a refusal waits for the agent to stop, which is when its code is shown.
const UNSHOWN_LIFE: SignedDuration = SignedDuration::from_hours(8);
const WRONG_TRIES: u8 = 3;
/// Each live code is one more that a guess can hit.
const MAX_REQUESTS: usize = 5;

/// Six digits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Code(String);

impl Code {
    pub fn parse(word: &str) -> Option<Self> {
        (word.len() == 6 && word.bytes().all(|b| b.is_ascii_digit())).then(|| Self(word.into()))
    }

    pub fn from_random(random: u64) -> Self {
        Self(format!("{:06}", random % 1_000_000))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Keeps the digits from an agent that happens to print our state.
    fn digest(&self, until: Timestamp) -> String {
        digest(&[&self.0, &until.to_string()])
    }
}

/// A tool call that was refused for want of consent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refused {
    /// A digest of the call, its folder and its scripts.
    pub fingerprint: String,
    /// The id of its `ssh.write.asked` record.
    pub record: Option<String>,
}

/// What one code can consent to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CodeRequest {
    pub refused: Option<Refused>,
    /// The hosts or groups that it can grant.
    pub names: Vec<Host>,
    /// The grant to offer for them. The code proves a person, so it serves another scope too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scope: Option<Scope>,
    /// The question, until it has been shown.
    pub question: Option<String>,
    /// The event in whose reply the code stood, and the registration that replied.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub offered_in: Option<(String, Registration)>,
    code: Option<String>,
    wrong_tries: u8,
    pub until: Timestamp,
}

/// Leave for one refused call to run once.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Approval {
    pub refused: Refused,
    pub until: Timestamp,
    /// The call and the registration that used it. A second registration sees the same call.
    used: Option<(String, Registration)>,
}

fn later(now: Timestamp, life: SignedDuration) -> Timestamp {
    now.checked_add(life).unwrap_or(now)
}

impl CodeRequest {
    pub fn new(
        refused: Option<Refused>,
        names: Vec<Host>,
        question: Option<String>,
        now: Timestamp,
    ) -> Self {
        Self {
            refused,
            names,
            scope: None,
            question,
            offered_in: None,
            code: None,
            wrong_tries: 0,
            until: later(now, UNSHOWN_LIFE),
        }
    }

    /// Gives the request its code, whose life starts now.
    pub fn issue(&mut self, code: &Code, now: Timestamp) {
        self.until = later(now, LIFE);
        self.code = Some(code.digest(self.until));
    }
}

impl Session {
    /// Adds a request, in place of an older one for the same thing.
    pub fn request(&mut self, mut request: CodeRequest) {
        // Of two registrations' questions the client shows one, so each keeps its own code.
        let subject = |r: &CodeRequest| {
            let by = r.offered_in.as_ref().map(|(_, by)| *by);
            (r.refused.as_ref().map(|r| r.fingerprint.clone()), r.names.clone(), by)
        };
        let this = subject(&request);
        let old = self.requests.extract_if(.., |old| subject(old) == this).last();
        // Of two registrations, only the one that made the record knows its id.
        if let Some((new, old)) = request.refused.as_mut().zip(old.and_then(|old| old.refused)) {
            new.record = new.record.take().or(old.record);
        }
        self.requests.push(request);
        self.requests.drain(..self.requests.len().saturating_sub(MAX_REQUESTS));
    }

    /// Spends a code. A wrong one counts against every live code.
    pub fn redeem(&mut self, code: &Code) -> Option<CodeRequest> {
        let found = self.requests.iter().position(|r| r.code == Some(code.digest(r.until)));
        if found.is_none() {
            self.requests.retain_mut(|request| {
                request.wrong_tries += u8::from(request.code.is_some());
                request.wrong_tries < WRONG_TRIES
            });
        }
        Some(self.requests.remove(found?))
    }

    /// Ends each code that is among these, and says whether one was.
    pub fn void(&mut self, codes: &[Code]) -> bool {
        let is_among = |request: &mut CodeRequest| {
            codes.iter().any(|code| request.code == Some(code.digest(request.until)))
        };
        self.requests.extract_if(.., is_among).count() > 0
    }

    pub fn approve(&mut self, refused: Refused, now: Timestamp) {
        self.approvals.push(Approval { refused, until: later(now, LIFE), used: None });
    }

    /// Spends the approval for a call, if there is one.
    pub fn use_approval(
        &mut self,
        fingerprint: &str,
        call: &str,
        by: Registration,
    ) -> Option<Refused> {
        let at = self.approvals.iter().position(|approval| {
            approval.refused.fingerprint == fingerprint
                && approval.used.as_ref().is_none_or(|(first, other)| first == call && *other != by)
        })?;
        let approval = self.approvals.remove(at);
        if approval.used.is_none() {
            self.approvals.push(Approval { used: Some((call.into(), by)), ..approval.clone() });
        }
        Some(approval.refused)
    }
}
