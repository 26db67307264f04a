//! Where text goes that is not run on the spot, so that a caller can tell what may reach code that
//! is built at run time.

use std::{ops::Range, rc::Rc};

use super::{Arg, Stream, arg::SUBSTITUTION, walk::Walker};

/// Text that goes somewhere from where it can be fetched later.
#[derive(Clone, Debug)]
pub struct Flow {
    pub into: Channel,
    pub from: Supply,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Channel {
    Variable(String),
    /// The arguments of any function or script.
    Parameters,
    /// A file, by its name without the folder.
    File(String),
    /// A substitution's output, by the position of its flow.
    Substitution(usize),
}

/// Text in which variables stand as written, and substitutions as `…`.
#[derive(Clone, Debug, Default)]
pub struct Supply {
    pub text: Rc<str>,
    /// The positions of the flows among which those substitutions are.
    pub substitutions: Range<usize>,
}

impl Walker<'_> {
    /// Text from the present command's words or input.
    pub(super) fn supply(&self, text: &str) -> Supply {
        let from_input = self.scope.stdin.source().contains('…');
        let first = if from_input { 0 } else { self.first_flow };
        Supply { text: text.into(), substitutions: first..self.reading.flows.len() }
    }

    pub(super) fn flow(&mut self, into: Channel, text: &str) {
        self.spend(text.len());
        self.reading.flows.push(Flow { into, from: self.supply(text) });
    }

    pub(super) fn set_parameters(&mut self, parameters: Rc<[Arg]>) {
        self.flow(Channel::Parameters, &Arg::join(&parameters));
        self.scope.parameters = parameters;
    }

    /// Notes a substitution, whose output may hold whatever its commands were given.
    pub(super) fn substituted(&mut self, written: &str, first_command: usize, output: &Stream) {
        let mut text = format!("{written}\n{}", output.source());
        let mut last_input = "";
        for command in self.reading.commands.get(first_command..).unwrap_or_default() {
            text.extend(["\n", &Arg::join(&command.args)]);
            if command.stdin.source() != last_input {
                last_input = command.stdin.source();
                text.extend(["\n", last_input]);
            }
        }
        // In code from a string, this stands for a substitution that was made before.
        let was_pasted = written.contains(SUBSTITUTION);
        self.spend(text.len());
        let mut from = self.supply(&text);
        if was_pasted {
            from.substitutions.start = self.origin.pasted.map_or(0, |pasted| pasted.first_flow);
        }
        let into = Channel::Substitution(self.reading.flows.len());
        self.reading.flows.push(Flow { into, from });
    }
}
