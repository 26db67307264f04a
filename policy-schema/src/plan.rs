//! Installing a policy, as steps after each of which the old policy or the new one is in force.

use crate::{Folder, Found, Policy, Refusal, Trust, Verified};

/// A signed policy that is offered to a machine.
#[derive(Clone, Copy, Debug)]
pub struct Offer<'a> {
    pub signed: &'a [u8],
    /// A trust file that replaces the machine's.
    pub trust: Option<&'a [u8]>,
    pub source: Source,
}

/// Who offers a policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Administrator,
    /// An MDM, whose copy an update may have overtaken. A newer policy then stays.
    Bundle,
    /// A web server. It cannot change the name, as each name has its own floor.
    Server,
}

/// One atomic change to a file of the machine folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step<'a> {
    Write(&'static str, &'a [u8]),
    Remove(&'static str),
}

/// What an install does. It has no steps when the folder is as it should be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan<'a> {
    /// The policy in force afterwards.
    pub policy: Policy,
    pub steps: Vec<Step<'a>>,
}

/// Why an offer is not installed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PlanError {
    #[error("the folder is writable by others than the administrator ({0})")]
    Exposed(String),
    #[error("{0}; give the trust file with --trust FILE")]
    NoTrust(String),
    #[error("the new trust file, {0}")]
    BadTrust(crate::ParseError),
    #[error("the policy is refused: {0}")]
    Refused(Refusal),
    #[error("the policy is refused: its name is {found:?}, and an update cannot change {ours:?}")]
    Renamed { found: String, ours: String },
}

impl Folder {
    /// Checks an offer against this folder, and gives the steps that install it.
    pub fn plan<'a>(&'a self, offer: Offer<'a>) -> Result<Plan<'a>, PlanError> {
        if let Some(how) = &self.exposed {
            return Err(PlanError::Exposed(how.clone()));
        }
        let trust = match offer.trust {
            Some(bytes) => Trust::parse(bytes).map_err(PlanError::BadTrust)?,
            None => self.trusted().map_err(PlanError::NoTrust)?,
        };
        let (signed, chosen) = self.choose(&trust, offer)?;

        let differs = |file: &Found, bytes| file.guarded("") != Ok(bytes);
        let new_trust = offer.trust.filter(|&bytes| differs(&self.trust, bytes));
        let mut steps = Vec::new();
        let mut stale = differs(&self.policy, signed);
        if let Some(new_trust) = new_trust {
            // An interrupted install left its policy in force in the file that we are about to use.
            if let Some(staged) = self.staged_in_force() {
                steps.push(Step::Write(Self::POLICY, staged));
                stale = staged != signed;
            }
            // Two files cannot change at once, so the policy waits where the new keys find it.
            steps.push(Step::Write(Self::STAGED, signed));
            steps.push(Step::Write(Self::TRUST, new_trust));
        }
        if stale {
            steps.push(Step::Write(Self::POLICY, signed));
        }
        if differs(&self.accepted, signed) {
            steps.push(Step::Write(Self::ACCEPTED, signed));
        }
        if new_trust.is_some() || self.staged != Found::Missing {
            steps.push(Step::Remove(Self::STAGED));
        }
        Ok(Plan { policy: chosen.policy, steps })
    }

    fn choose<'a>(
        &'a self,
        trust: &Trust,
        offer: Offer<'a>,
    ) -> Result<(&'a [u8], Verified), PlanError> {
        let offered = trust.verify(offer.signed).map_err(PlanError::Refused)?;
        let name = &offered.policy.name;
        if offer.source == Source::Server
            && let Some(ours) = self.in_force().ok().or_else(|| self.salvage())
            && ours.name != *name
        {
            let (found, ours) = (name.clone().unwrap_or_default(), ours.name.unwrap_or_default());
            return Err(PlanError::Renamed { found, ours });
        }
        // Of two with one serial the last wins, and the accepted copy is the one to go by.
        let floor = [self.staged_in_force(), self.policy.bytes(), self.accepted.bytes()]
            .into_iter()
            .filter_map(|signed| Some((signed?, trust.verify(signed?).ok()?)))
            .filter(|(_, held)| held.policy.name == *name)
            .max_by_key(|(_, held)| held.policy.serial);
        match floor.map(|floor| (offered.follows(&floor.1), floor)) {
            None | Some((Ok(()), _)) => Ok((offer.signed, offered)),
            Some((Err(Refusal::Rollback { .. }), newer)) if offer.source == Source::Bundle => {
                Ok(newer)
            }
            Some((Err(refusal), _)) => Err(PlanError::Refused(refusal)),
        }
    }
}
