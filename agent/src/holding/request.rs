//! What is asked, what was answered, and which answer holds for which request.

use jiff::Timestamp;
use judge::{
    consent::is_from_the_future,
    question::{Question, shorten},
    text::{join, unique},
};
use records::AnsweredBy;
use serde::{Deserialize, Serialize};

/// Each is named in the heading. Any further ones get the next dialog.
const MAX_SUBJECTS: usize = 256;
/// What a dialog can hold, with its buttons still on a laptop's screen.
const MAX_ROWS: usize = 24;
const ROW_CHARS: usize = 90;

/// One write that waits for a person.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Request {
    /// A Yes covers each request of the run that has the same subject.
    pub subject: String,
    /// A connection's destination, safe to show. A tool call has its own heading instead.
    pub destination: Option<String>,
    pub is_protected: bool,
    pub agent: String,
    pub folder: String,
    pub question: Question,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Said {
    /// For the subjects that were shown.
    Yes,
    /// For the rest of the run.
    No,
    /// Nobody is there, so the run opens no further dialog.
    Silence,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Answer {
    pub reply: Said,
    pub by: AnsweredBy,
    subjects: Vec<String>,
    pub time: Timestamp,
}

impl Answer {
    pub(crate) fn to(requests: &[Request], reply: Said, by: AnsweredBy) -> Self {
        let subjects = unique(requests.iter().map(|request| &request.subject));
        let subjects = subjects.into_iter().cloned().collect();
        Self { reply, by, subjects, time: Timestamp::now() }
    }

    pub(super) fn counts(&self, since: Timestamp, now: Timestamp) -> bool {
        since <= self.time && !is_from_the_future(self.time, now)
    }
}

/// The one of a run's answers that holds for this request.
pub(super) fn answer_to<'a>(request: &Request, answers: &'a [Answer]) -> Option<&'a Answer> {
    let with = |reply| answers.iter().filter(move |answer| answer.reply == reply);
    let covering = with(Said::Yes).filter(|answer| answer.subjects.contains(&request.subject));
    with(Said::No).chain(covering).chain(with(Said::Silence)).next()
}

/// The requests of one dialog, which always holds `own`.
pub(super) fn batch(own: &Request, mut waiting: Vec<Request>) -> Vec<Request> {
    waiting.retain(|request| request != own);
    waiting.insert(0, own.clone());
    let subjects = unique(waiting.iter().map(|request| &request.subject));
    let shown: Vec<_> = subjects.into_iter().take(MAX_SUBJECTS).cloned().collect();
    waiting.retain(|request| shown.contains(&request.subject));
    waiting
}

/// The requests as one question, with every line.
pub(crate) fn full_text(requests: &[Request]) -> String {
    merged(requests).text()
}

/// As [`full_text`], with as many lines as fit.
pub(super) fn dialog_text(requests: &[Request]) -> String {
    let mut question = merged(requests);
    let rows = |text: &String| text.lines().map(|it| it.len().div_ceil(ROW_CHARS)).sum::<usize>();
    let mut used = 0;
    let fitting = question.lines.iter().take_while(|line| {
        used += rows(line);
        used <= MAX_ROWS
    });
    let shown = fitting.count().max(1);
    if let hidden @ 1.. = question.lines.len().saturating_sub(shown) {
        question.lines.truncate(shown);
        question.lines.push(format!("and {hidden} more, which `maisecrets approve` shows"));
    }
    question.text()
}

fn merged(requests: &[Request]) -> Question {
    let mut requests: Vec<_> = requests.iter().collect();
    // Protected hosts come first, so that no cut hides them.
    requests.sort_by_key(|request| (!request.is_protected, &request.destination));
    let Some(first) = requests.first() else { return Question::default() };
    let mut question = first.question.clone();
    let destinations = unique(requests.iter().flat_map(|request| &request.destination));
    if !destinations.is_empty() {
        question.heading = format!("maisecrets: allow this on {}?", join(destinations, ", "));
    }
    let lines = unique(requests.iter().flat_map(|request| &request.question.lines));
    question.lines = lines.into_iter().cloned().collect();
    let origin = format!("From {}, in {}", shorten(&first.agent), shorten(&first.folder));
    question.background.insert(0, origin);
    question
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, sample::select};
    use sys::testing::seeded;

    use super::*;

    fn request(host: usize) -> Request {
        Request {
            subject: format!("web{host}."),
            destination: Some(format!("web{host}.")),
            is_protected: host == 99,
            agent: "pi".into(),
            folder: "/srv/a\nb".into(),
            question: Question { lines: vec![format!("web{host}: reboot")], ..Question::default() },
        }
    }

    #[test]
    fn a_long_dialog_names_each_host_and_keeps_the_protected_line() {
        let requests = batch(&request(299), (0..300).map(request).collect());
        let text = dialog_text(&requests);
        assert_eq!(requests.len(), MAX_SUBJECTS);
        assert!(requests.contains(&request(299)));
        assert!(requests.iter().all(|request| text.contains(&request.subject)));
        assert_eq!(text.lines().nth(1), Some("  web99: reboot"));
        assert_eq!(text.lines().count(), MAX_ROWS + 3);
        assert!(text.contains("and 232 more"), "{text}");
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn only_a_yes_to_its_own_host_in_a_run_without_a_no_permits_a_write(
            given in vec((select(&[Said::Yes, Said::No, Said::Silence][..]), 0..3usize), 0..5),
        ) {
            let answer = |(reply, host): &_| Answer::to(&[request(*host)], *reply, AnsweredBy::Dialog);
            let answers: Vec<_> = given.iter().map(answer).collect();
            let reply = answer_to(&request(0), &answers).map(|answer| answer.reply);
            let has_no = given.iter().any(|(reply, _)| *reply == Said::No);
            prop_assert_eq!(reply == Some(Said::Yes), given.contains(&(Said::Yes, 0)) && !has_no);
            prop_assert_eq!(reply == Some(Said::No), has_no);
        }
    }
}
