//! The kinds of machine, account and time that two policies' sections tell apart.
//!
//! A machine can have any set of labels, which are too many to try. But of the sections that set
//! the same thing only the last counts, so most sets have the same outcome, and one stands for all.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use jiff::Timestamp;
use policy_schema::{Label, Section, in_utc};

use super::difference::Difference;

/// Bounds the work for one topic. Past it, the change counts as looser.
const MOST_STEPS: usize = 3_000_000;
const MOST_SELECTIONS: usize = 5_000;

/// A section of either policy that has a say in a topic.
pub(super) struct Voice<'a> {
    pub section: &'a Section,
    /// A number for each thing that it sets. Of the voices for one thing, the last wins.
    pub things: Vec<usize>,
}

/// For each thing, the place of the voice that wins it.
pub(super) type Selection = BTreeMap<usize, usize>;

/// How many sections it can take to show a change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Depth {
    One,
    Two,
    Any,
}

struct Audience<'a> {
    labels: BTreeSet<&'a Label>,
    /// Accounts that the same sections name. Empty for all those that none does.
    users: Vec<String>,
    /// The place of its start in [`Audiences::starts`].
    period: usize,
    /// Its place in [`Audiences::selections`].
    selection: usize,
}

pub(super) struct Audiences<'a> {
    /// A wider one stands before those within it.
    all: Vec<Audience<'a>>,
    pub selections: Vec<Selection>,
    /// Now, and each later moment at which a section starts or ends.
    starts: Vec<Timestamp>,
}

impl<'a> Audiences<'a> {
    /// Those that it takes to show each change, or `None` if they are too many.
    pub(super) fn of(voices: &[Voice<'a>], depth: Depth, now: Timestamp) -> Option<Self> {
        let moments = voices.iter().flat_map(|voice| [voice.section.from, voice.section.until]);
        let starts: BTreeSet<_> = moments.flatten().filter(|it| *it > now).chain([now]).collect();
        let (mut all, mut known, mut steps) = (Vec::new(), BTreeMap::new(), 0);
        for (naming, users) in accounts(voices) {
            for (period, &start) in starts.iter().enumerate() {
                steps += voices.len();
                let present = voices.iter().enumerate().filter(|(place, Voice { section, .. })| {
                    (section.users.is_none() || naming.contains(place))
                        && section.from.is_none_or(|from| from <= start)
                        && section.until.is_none_or(|until| start < until)
                });
                for (labels, selection) in by_labels(present, depth, &mut steps)? {
                    let next = known.len();
                    let selection = *known.entry(selection).or_insert(next);
                    all.push(Audience { labels, users: users.clone(), period, selection });
                }
                if known.len() > MOST_SELECTIONS || steps > MOST_STEPS {
                    return None;
                }
            }
        }
        let in_order: BTreeMap<_, _> = known.into_iter().map(|(it, place)| (place, it)).collect();
        let selections = in_order.into_values().collect();
        Some(Self { all, selections, starts: Vec::from_iter(starts) })
    }

    /// Given the changes under each selection, tells each change once, with whom it concerns.
    pub(super) fn lines(&self, outcomes: &[Vec<Difference>]) -> Vec<Difference> {
        let mut found_under: BTreeMap<_, BTreeSet<usize>> = BTreeMap::new();
        let mut in_order = Vec::new();
        for (selection, changes) in outcomes.iter().enumerate() {
            for Difference { looser, lead, items, .. } in changes {
                for item in items.iter().map(Some).chain(items.is_empty().then_some(None)) {
                    let selections = found_under.entry((*looser, lead, item)).or_default();
                    if selections.is_empty() {
                        in_order.push((*looser, lead, item));
                    }
                    selections.insert(selection);
                }
            }
        }
        let (mut lines, mut places) = (Vec::new(), BTreeMap::new());
        for change @ (looser, lead, item) in in_order {
            let Some(selections) = found_under.get(&change) else { continue };
            let place = *places.entry((looser, lead, selections)).or_insert_with(|| {
                let audience = self.describe(selections);
                lines.push(Difference { audience, ..Difference::new(looser, lead) });
                lines.len() - 1
            });
            if let Some(line) = lines.get_mut(place) {
                line.items.extend(item.cloned());
            }
        }
        lines
    }

    /// The widest audiences of these selections in words, or `None` for everyone at any time.
    fn describe(&self, selections: &BTreeSet<usize>) -> Option<String> {
        let audiences = self.all.iter().filter(|it| selections.contains(&it.selection));
        let mut widest: BTreeMap<_, BTreeSet<usize>> = BTreeMap::new();
        for Audience { labels, users, period, .. } in audiences {
            let is_within =
                |((wider, accounts), periods): (&(&BTreeSet<_>, &Vec<_>), &BTreeSet<_>)| {
                    periods.contains(period)
                        && wider.is_subset(labels)
                        && (accounts.is_empty() || *accounts == users)
                };
            if !widest.iter().any(is_within) {
                widest.entry((labels, users)).or_default().insert(*period);
            }
        }
        let mut descriptions = Vec::new();
        for ((labels, users), periods) in widest {
            let labels = labels.iter().map(|label| format!("label {label}"));
            let users = (!users.is_empty()).then(|| format!("user {}", users.join(" or ")));
            let who = Vec::from_iter(labels.chain(users)).join(" with ");
            for run in Vec::from_iter(periods).chunk_by(|a, b| a + 1 == *b) {
                descriptions.push(match (who.as_str(), self.times(run)) {
                    ("", times) if times.is_empty() => return None,
                    ("", times) => format!("everyone{times}"),
                    (who, times) => format!("{who}{times}"),
                });
            }
        }
        Some(descriptions.join("; "))
    }

    /// The start and end of periods that follow each other.
    fn times(&self, run: &[usize]) -> String {
        let from = run.first().filter(|first| **first > 0).and_then(|it| self.starts.get(*it));
        let until = run.last().and_then(|last| self.starts.get(last + 1));
        let ends = [("from", from), ("until", until)].into_iter();
        ends.filter_map(|(word, at)| Some(format!(" {word} {}", in_utc(*at?)))).collect()
    }
}

/// The accounts, by the places of the voices that name them. First come those that none names.
fn accounts(voices: &[Voice<'_>]) -> BTreeMap<BTreeSet<usize>, Vec<String>> {
    let mut naming: BTreeMap<String, BTreeSet<usize>> = BTreeMap::new();
    for (place, voice) in voices.iter().enumerate() {
        for user in voice.section.users.iter().flatten() {
            naming.entry(user.trim().to_lowercase()).or_default().insert(place);
        }
    }
    let mut accounts = BTreeMap::from([(BTreeSet::new(), Vec::new())]);
    for (user, places) in naming {
        accounts.entry(places).or_default().push(user);
    }
    accounts
}

/// Each selection that labels can bring about, with the fewest labels that do.
fn by_labels<'v, 'a: 'v>(
    present: impl Iterator<Item = (usize, &'v Voice<'a>)>,
    depth: Depth,
    steps: &mut usize,
) -> Option<Vec<(BTreeSet<&'a Label>, Selection)>> {
    let (mut unlabelled, mut labelled) = (Selection::new(), BTreeMap::<_, Selection>::new());
    let (mut with_users, mut is_named) = (BTreeSet::new(), false);
    for (place, voice) in present {
        if voice.section.users.is_some() {
            with_users.extend(voice.section.labels.iter().flatten());
            is_named = true;
        }
        let won = voice.things.iter().map(|thing| (*thing, place));
        match &voice.section.labels {
            None => unlabelled.extend(won),
            Some(labels) => {
                labels.iter().for_each(|it| labelled.entry(it).or_default().extend(won.clone()));
            }
        }
    }
    if depth == Depth::One && is_named {
        // What a section for all accounts does shows without this account.
        labelled.retain(|label, _| with_users.contains(label));
    }
    let most_labels = match depth {
        Depth::One => 1,
        Depth::Two => 2,
        Depth::Any => usize::MAX,
    };
    let (mut found, mut seen) = (Vec::new(), BTreeSet::from([unlabelled.clone()]));
    let mut waiting = VecDeque::from([(BTreeSet::new(), unlabelled)]);
    while let Some((labels, selection)) = waiting.pop_front() {
        for (label, won) in labelled.iter().filter(|_| labels.len() < most_labels) {
            *steps += 1;
            let mut next = selection.clone();
            for (thing, place) in won {
                let winner = next.entry(*thing).or_default();
                *winner = *place.max(winner);
            }
            if !seen.contains(&next) {
                seen.insert(next.clone());
                waiting.push_back((labels.iter().copied().chain([*label]).collect(), next));
            }
        }
        if *steps > MOST_STEPS || seen.len() > MOST_SELECTIONS {
            return None;
        }
        found.push((labels, selection));
    }
    Some(found)
}
