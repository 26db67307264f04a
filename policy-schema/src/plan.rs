//! Installing a policy, as steps after each of which the old policy or the new one is in force.

use std::cmp::Ordering;

use crate::{Folder, Found, LabelsFile, Policy, Refusal, Trust, Verified};

/// A signed file, and the policy in it.
type Signed<'a> = (&'a [u8], Verified);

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
    /// An MDM, whose copy may have been overtaken. A newer policy or trust file then stays.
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
        let (offered_trust, (signed, chosen)) = if self.keeps_trust(offer) {
            (None, self.choose_under_own_trust(offer.signed)?)
        } else {
            let trust = match offer.trust {
                Some(bytes) => Trust::parse(bytes).map_err(PlanError::BadTrust)?,
                None => self.trusted().map_err(PlanError::NoTrust)?,
            };
            (offer.trust, self.choose(&trust, offer)?)
        };

        let differs = |file: &Found, bytes| file.guarded("") != Ok(bytes);
        let new_trust = offered_trust.filter(|&bytes| differs(&self.trust, bytes));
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

    /// The step that gives the folder this [labels file](crate::LabelsFile::text), if it lacks it.
    pub fn relabel<'a>(&self, text: &'a str) -> Option<Step<'a>> {
        let is_so = match self.labels {
            Found::Missing => text == LabelsFile::text(&[]),
            _ => self.own_labels().is_ok_and(|labels| LabelsFile::text(&labels) == text),
        };
        (!is_so).then_some(Step::Write(Self::LABELS, text.as_bytes()))
    }

    /// Whether the offer is a bundle with a trust file that is older than the machine's, and is
    /// therefore not installed.
    pub fn keeps_trust(&self, offer: Offer<'_>) -> bool {
        let outdated = || {
            let bytes = offer.trust.filter(|&bytes| self.trust.bytes() != Some(bytes))?;
            let theirs = Trust::parse(bytes).ok()?;
            let offered = theirs.verify(offer.signed).ok()?.policy;
            let ours = self.trusted().ok()?;
            Some(match theirs.min_serial.cmp(&ours.min_serial) {
                Ordering::Less => true,
                // Whatever the serials are: a thief may have signed a high one.
                Ordering::Greater => false,
                Ordering::Equal => match self.floor(&ours, &offered) {
                    Some((_, held)) if held.policy.serial != offered.serial => {
                        held.policy.serial > offered.serial
                    }
                    // Nothing tells which is the newer, so a revoked key must not come back.
                    _ => theirs.only_adds_to(&ours),
                },
            })
        };
        offer.source == Source::Bundle && outdated() == Some(true)
    }

    fn choose<'a>(&'a self, trust: &Trust, offer: Offer<'a>) -> Result<Signed<'a>, PlanError> {
        let offered = trust.verify(offer.signed).map_err(PlanError::Refused)?;
        let name = &offered.policy.name;
        if offer.source == Source::Server
            && let Some(ours) = self.in_force().ok().or_else(|| self.salvage())
            && ours.name != *name
        {
            let (found, ours) = (name.clone().unwrap_or_default(), ours.name.unwrap_or_default());
            return Err(PlanError::Renamed { found, ours });
        }
        let Some(floor) = self.floor(trust, &offered.policy) else {
            return Ok((offer.signed, offered));
        };
        let raises_minimum = || self.trusted().is_ok_and(|ours| ours.min_serial < trust.min_serial);
        match (offered.follows(&floor.1), offer.source) {
            (Ok(()), _) => Ok((offer.signed, offered)),
            (Err(Refusal::Rollback { .. }), Source::Bundle) => Ok(floor),
            // A serial that was used twice must not hold up a change of keys.
            (Err(_), Source::Bundle) if raises_minimum() => Ok(floor),
            (Err(refusal), _) => Err(PlanError::Refused(refusal)),
        }
    }

    /// The machine's own policy, unless its keys take an outdated bundle's as a later one.
    fn choose_under_own_trust<'a>(&'a self, signed: &'a [u8]) -> Result<Signed<'a>, PlanError> {
        let trust = self.trusted().map_err(PlanError::NoTrust)?;
        let held = self.held(&trust).next().and_then(|(_, held)| self.floor(&trust, &held.policy));
        match (trust.verify(signed), held) {
            (Ok(offered), Some((_, held)))
                if offered.policy.name == held.policy.name
                    && offered.policy.serial > held.policy.serial =>
            {
                Ok((signed, offered))
            }
            (_, Some(held)) => Ok(held),
            (Ok(offered), None) => Ok((signed, offered)),
            (Err(refusal), None) => Err(PlanError::Refused(refusal)),
        }
    }

    /// The machine's newest policy that has the name of `like` and that `trust` takes.
    fn floor(&self, trust: &Trust, like: &Policy) -> Option<Signed<'_>> {
        // Of two with one serial the last wins, and the accepted copy is the one to go by.
        self.held(trust)
            .filter(|(_, held)| held.policy.name == like.name)
            .max_by_key(|(_, held)| held.policy.serial)
    }

    /// The machine's policies that `trust` takes, the one in force first.
    fn held<'a>(&'a self, trust: &Trust) -> impl Iterator<Item = Signed<'a>> {
        [self.staged_in_force(), self.policy.bytes(), self.accepted.bytes()]
            .into_iter()
            .flatten()
            .filter_map(|signed| Some((signed, trust.verify(signed).ok()?)))
    }
}
