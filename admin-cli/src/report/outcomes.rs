//! What became of each call. An outcome may come before or after its call in the input.

use records::{Ending, Record};

use super::numbered::Id;

#[derive(Clone, Copy, Default)]
pub(super) struct Outcome {
    pub ending: Option<Ending>,
    /// The number of its servers, if it knows real names. Its call may have lacked them.
    pub servers: Option<u32>,
    /// Whether `--host` selects it.
    pub fits_host: bool,
    pub protected: bool,
}

/// The id of the call that this record tells the end of, and that end.
pub(super) fn told_by(record: &Record) -> Option<(&str, Ending)> {
    let by_ticket = record.question_that_ran().map(|_| Ending::Ran(None));
    Some((record.question.as_deref()?, record.ending().or(by_ticket)?))
}

/// A sorted list, which takes half the memory of a map.
pub(super) struct Outcomes(Vec<(Id, Outcome)>);

impl Outcomes {
    pub(super) fn new(mut all: Vec<(Id, Outcome)>) -> Self {
        all.sort_unstable_by_key(|(id, outcome)| (*id, weight(outcome.ending)));
        all.dedup_by(|(id, weightier), (kept_id, kept)| {
            if id == kept_id {
                kept.ending = weightier.ending;
                kept.servers = weightier.servers.or(kept.servers);
                kept.fits_host |= weightier.fits_host;
                kept.protected |= weightier.protected;
            }
            id == kept_id
        });
        Self(all)
    }

    pub(super) fn of(&self, call: Id) -> Outcome {
        let place = self.0.binary_search_by_key(&call, |(id, _)| *id).ok();
        place.and_then(|place| self.0.get(place)).map(|(_, outcome)| *outcome).unwrap_or_default()
    }
}

/// That a call ran outweighs that it was declined, and an exit code says more than none.
fn weight(ending: Option<Ending>) -> (u8, Option<i32>) {
    match ending {
        None => (0, None),
        Some(Ending::Refused) => (1, None),
        Some(Ending::Unattended) => (2, None),
        Some(Ending::Declined) => (3, None),
        Some(Ending::Ran(code)) => (4, code),
        Some(Ending::ByHook) => (5, None),
    }
}
