//! Consent by a code that only the person sees, for clients where a prompt proves nobody.

use jiff::{SignedDuration, Timestamp};
use policy_schema::Host;
use serde::{Deserialize, Serialize};

use super::{Registration, Scope, Session, is_from_the_future};
use crate::text::{digest, join, unique};

const LIFE: SignedDuration = SignedDuration::from_mins(10);
/// How long a refusal waits for the agent to stop, which is when its code is shown.
const UNSHOWN_LIFE: SignedDuration = SignedDuration::from_hours(8);
const WRONG_TRIES: u8 = 3;
/// Each live code is one more that a guess can hit.
const MAX_REQUESTS: usize = 5;
/// As many calls as a person can be asked to read for one code.
const MAX_UNSHOWN: usize = 20;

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
    /// A digest of the call, its folder, its scripts and its input.
    pub fingerprint: String,
    /// The id of its `ssh.write.asked` record.
    pub record: Option<String>,
}

/// What one code can consent to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CodeRequest {
    pub refused: Option<Refused>,
    /// The other calls that were shown with it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub others: Vec<Refused>,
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
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    used_by_both: bool,
    /// An attempt that could not connect has given it back, which works once.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    given_back: bool,
}

fn later(now: Timestamp, life: SignedDuration) -> Timestamp {
    now.checked_add(life).unwrap_or(now)
}

/// For what stores only its end, and always has the same life.
fn is_alive(until: Timestamp, life: SignedDuration, now: Timestamp) -> bool {
    now < until && until.checked_sub(life).is_ok_and(|start| !is_from_the_future(start, now))
}

impl Approval {
    pub(super) fn is_alive(&self, now: Timestamp) -> bool {
        is_alive(self.until, LIFE, now)
    }
}

impl CodeRequest {
    pub(super) fn is_alive(&self, now: Timestamp) -> bool {
        is_alive(self.until, if self.code.is_some() { LIFE } else { UNSHOWN_LIFE }, now)
    }

    pub fn new(
        refused: Option<Refused>,
        names: Vec<Host>,
        question: Option<String>,
        now: Timestamp,
    ) -> Self {
        Self {
            refused,
            others: Vec::new(),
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
        // A code that was shown for several calls must go on working for the others.
        let is_same = |old: &mut CodeRequest| old.others.is_empty() && subject(old) == this;
        let old = self.requests.extract_if(.., is_same).last();
        // Of two registrations, only the one that made the record knows its id.
        if let Some((new, old)) = request.refused.as_mut().zip(old.and_then(|old| old.refused)) {
            new.record = new.record.take().or(old.record);
        }
        self.requests.push(request);
        self.drop_oldest();
    }

    fn drop_oldest(&mut self) {
        for (is_shown, most) in [(true, MAX_REQUESTS), (false, MAX_UNSHOWN)] {
            let is_such = |request: &CodeRequest| request.question.is_none() == is_shown;
            let excess = self.requests.iter().filter(|it| is_such(it)).count().saturating_sub(most);
            self.requests.extract_if(.., |it| is_such(it)).take(excess).for_each(drop);
        }
    }

    /// Puts all the calls that have not been shown under one code, with the narrowest grant that
    /// covers those that one can. Gives their questions, and what the code stands for.
    pub fn show(&mut self, code: &Code, now: Timestamp) -> Option<(String, CodeRequest)> {
        let unshown: Vec<_> = self.requests.extract_if(.., |it| it.question.is_some()).collect();
        let mut calls = unshown.iter().filter_map(|request| request.refused.clone());
        let names = unique(unshown.iter().flat_map(|request| &request.names));
        let names = names.into_iter().cloned().collect();
        let mut all = CodeRequest::new(Some(calls.next()?), names, None, now);
        all.others = calls.collect();
        let grantable = unshown.iter().filter(|request| !request.names.is_empty());
        all.scope = grantable.map(|request| request.scope.unwrap_or_default()).max();
        all.issue(code, now);
        self.requests.push(all.clone());
        self.drop_oldest();
        Some((join(unshown.iter().filter_map(|request| request.question.as_ref()), "\n"), all))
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
        let until = later(now, LIFE);
        self.approvals.push(Approval {
            refused,
            until,
            used: None,
            used_by_both: false,
            given_back: false,
        });
    }

    /// Spends the approval for a call, if there is one.
    pub fn use_approval(
        &mut self,
        fingerprint: &str,
        call: &str,
        by: Registration,
    ) -> Option<Refused> {
        let is_twins = |approval: &Approval| {
            !approval.used_by_both
                && approval
                    .used
                    .as_ref()
                    .is_some_and(|(first, other)| first == call && *other != by)
        };
        let approval = (self.approvals.iter_mut())
            .filter(|it| {
                it.refused.fingerprint == fingerprint && (it.used.is_none() || is_twins(it))
            })
            .min_by_key(|it| it.used.is_none())?;
        approval.used_by_both = approval.used.is_some();
        approval.used.get_or_insert((call.into(), by));
        Some(approval.refused.clone())
    }

    /// The call could not connect, so its approval holds for one more attempt. Says whether it does.
    pub fn give_back(&mut self, call: &str) -> bool {
        let is_its = |approval: &&mut Approval| {
            !approval.given_back && approval.used.as_ref().is_some_and(|(by, _)| by == call)
        };
        let Some(approval) = self.approvals.iter_mut().find(is_its) else { return false };
        (approval.used, approval.used_by_both, approval.given_back) = (None, false, true);
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Registration::{Managed, User};

    const NOW: Timestamp = Timestamp::UNIX_EPOCH;

    fn refuse(session: &mut Session, call: &str, grant: Option<(Scope, &str)>) {
        let refused = Refused { fingerprint: call.into(), record: None };
        let names = grant.iter().map(|(_, host)| host.parse().unwrap()).collect();
        let mut request = CodeRequest::new(Some(refused), names, Some(call.into()), NOW);
        request.scope = grant.map(|(scope, _)| scope);
        session.request(request);
    }

    #[test]
    fn a_code_covers_the_calls_shown_with_it_and_no_later_one() {
        let (mut session, code) = (Session::default(), Code::from_random(1));
        refuse(&mut session, "a", Some((Scope::Files, "web1")));
        refuse(&mut session, "b", Some((Scope::Reads, "web2")));
        ["c", "d", "e", "f", "f"].into_iter().for_each(|call| refuse(&mut session, call, None));
        let (questions, shown) = session.show(&code, NOW).unwrap();
        assert_eq!(questions, "a\nb\nc\nd\ne\nf");
        assert_eq!((shown.scope, &*join(&shown.names, " ")), (Some(Scope::Files), "web1 web2"));
        assert_eq!(shown.others.len(), 5);
        refuse(&mut session, "a", Some((Scope::Files, "web1")));
        refuse(&mut session, "later", None);
        assert_eq!(session.redeem(&code), Some(shown));
    }

    #[test]
    fn no_consent_outlives_a_clock_that_is_set_back() {
        use crate::consent::{Grant, Waiting};

        let mut session = Session::default();
        refuse(&mut session, "shown", None);
        session.show(&Code::from_random(1), NOW).unwrap();
        refuse(&mut session, "unshown", None);
        session.approve(Refused { fingerprint: "a".into(), record: None }, NOW);
        let grants = vec![Grant::new("web1".parse().unwrap(), Vec::new(), 8, NOW)];
        session.grant(&grants);
        let prompt = String::new();
        session.waiting.push(Waiting {
            prompt,
            transcript: None,
            offset: 0,
            grants,
            with_code: false,
        });

        let set_back = |by| session.clone().alive(NOW.checked_sub(by).unwrap());
        assert_eq!(set_back(SignedDuration::from_secs(30)), session);
        for minutes in [2, 60, 365 * 24 * 60] {
            assert_eq!(set_back(SignedDuration::from_mins(minutes)), Session::default());
        }
    }

    #[test]
    fn an_approval_comes_back_once_and_only_from_the_call_that_used_it() {
        let mut session = Session::default();
        session.approve(Refused { fingerprint: "a".into(), record: None }, NOW);
        for (call, comes_back) in [("first", true), ("second", false)] {
            let uses = [(call, User), (call, Managed), (call, Managed), ("other", User)];
            let uses = uses.map(|(call, by)| session.use_approval("a", call, by).is_some());
            assert_eq!(uses, [true, true, false, false]);
            assert_eq!([session.give_back("other"), session.give_back(call)], [false, comes_back]);
        }
    }
}
