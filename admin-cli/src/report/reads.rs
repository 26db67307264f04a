//! Which commands a question was about, and whether reads could have spared it.

use std::{collections::HashMap, rc::Rc};

use judge::ssh::{Listing, Step, listing};
use policy_schema::ReadRules;
use records::Write;
use shell::{Budget, Input, Plain};

use super::guess;
use crate::clock::ParserClock;

/// A longer remote line is named by its first words alone.
const MAX_LINE_BYTES: usize = 16 << 10;
const MAX_REMEMBERED_BYTES: usize = 4 << 20;
/// Roughly what a remembered line or command takes besides its text.
const ENTRY_BYTES: usize = 128;
/// A parser that timed out runs on, so after this many we parse only lines without brackets.
const MAX_TIME_OUTS: usize = 4;

/// What a question, or one of its remote lines, was about.
pub(super) struct Subject {
    /// The first words of each command, except those that are always reads.
    pub commands: Vec<Rc<str>>,
    /// Making those reads would have spared the question.
    pub only_inspects: bool,
}

/// Finds subjects, and remembers lines, as a fleet repeats them often.
#[derive(Default)]
pub(super) struct Subjects {
    by_line: HashMap<Box<str>, Subject>,
    remembered_bytes: usize,
    clock: ParserClock,
}

impl Subjects {
    pub(super) fn of_question(&mut self, writes: &[Write]) -> Subject {
        let mut question = Subject { commands: Vec::new(), only_inspects: true };
        for write in writes {
            let has_line = write.program == "ssh" && !write.unreadable;
            match has_line.then(|| self.of_line(&write.text)) {
                Some(line) if !line.commands.is_empty() => {
                    question.commands.extend_from_slice(&line.commands);
                    question.only_inspects &= line.only_inspects;
                }
                // A copy, a tunnel, a login or an unreadable call.
                _ => {
                    let program = Some(write.program.as_str()).filter(|name| !name.is_empty());
                    question.commands.extend(program.map(Rc::from));
                    question.only_inspects = false;
                }
            }
        }
        question
    }

    fn of_line(&mut self, line: &str) -> &Subject {
        if self.remembered_bytes > MAX_REMEMBERED_BYTES {
            self.by_line.clear();
            self.remembered_bytes = 0;
        }
        self.by_line.entry(line.into()).or_insert_with(|| {
            let subject = read(line, &self.clock);
            self.remembered_bytes += line.len() + ENTRY_BYTES * (1 + subject.commands.len());
            subject
        })
    }
}

fn read(line: &str, clock: &ParserClock) -> Subject {
    let may_stall = clock.time_outs.get() >= MAX_TIME_OUTS && line.contains(['{', '(']);
    if line.len() <= MAX_LINE_BYTES && !may_stall {
        let budget = Budget::new(clock);
        if let Ok(steps) = Step::of_line(line, Input::Nothing, &budget) {
            // What was masked may have been anything.
            return of_steps(&steps, !line.contains("***"));
        }
        if line.contains('>')
            && let Ok(commands) = shell::plain_with_files(line, &budget)
        {
            let steps = commands.into_iter().map(|command| step(command, &budget));
            return of_steps(&steps.collect::<Vec<_>>(), false);
        }
    }
    let words = line.split_whitespace().skip_while(|word| word.contains('='));
    let (name, _) = guess::by_words(&words.take(8).collect::<Vec<_>>());
    let commands = if name.is_empty() { Vec::new() } else { vec![name.into()] };
    Subject { commands, only_inspects: false }
}

fn step(command: Plain, budget: &Budget<'_>) -> Step {
    let input = if command.piped { Input::Piped } else { Input::Nothing };
    Step::of_command(command.args, input, budget)
}

fn of_steps(steps: &[Step], may_be_reads: bool) -> Subject {
    let mut subject = Subject { commands: Vec::new(), only_inspects: may_be_reads };
    let built_in = ReadRules::default();
    for step in steps {
        let words: Vec<_> = step.command.args.iter().map(|arg| arg.text.as_str()).collect();
        let (name, inspects) = match listing(step, built_in) {
            Listing::Read { needs, .. } if needs.lack(built_in).is_empty() => continue,
            // No company should be told to let every file be shown.
            Listing::Read { name, needs } => (name, !needs.lack(built_in).wants_files()),
            Listing::Refused { name, .. } => (name, false),
            Listing::Unknown => guess::by_words(&words),
            Listing::Barred(_) => (guess::by_words(&words).0, false),
        };
        subject.commands.push(name.into());
        subject.only_inspects &= inspects;
    }
    subject
}
