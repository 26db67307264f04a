//! Loops. One over literal words is read once for each word, and any other until a further round
//! would show nothing new.

use super::Walker;
use crate::{
    Arg, Stream,
    tree::{Node, Word},
    variables::Variables,
};

/// Past this many rounds, the next is read with no variable trusted.
const MAX_ROUNDS: usize = 4;

impl Walker<'_> {
    pub(super) fn for_loop(&mut self, name: &str, words: &[Word], body: &Node) -> Stream {
        self.first_flow = self.reading.flows.len();
        let values = self.expand_all(words);
        values.iter().for_each(|value| self.note_assignment(name, value.clone()));
        let is_listed = !values.is_empty() && values.iter().all(|value| value.path().is_some());
        let mut outputs = Vec::new();
        for value in &values {
            if !is_listed || !self.budget.is_ample() {
                break;
            }
            outputs.push(if value.is_literal() && !value.glob {
                self.scope.variables.set(name, value);
                self.round(body)
            } else {
                self.repeat(Some((name, value)), body)
            });
        }
        if !is_listed || outputs.len() < values.len() {
            outputs.push(self.repeat(Some((name, &Arg::unknown(""))), body));
        }
        self.concatenate(outputs)
    }

    /// A body that runs any number of times, perhaps with a variable set before each.
    pub(super) fn repeat(&mut self, variable: Option<(&str, &Arg)>, body: &Node) -> Stream {
        let set = |variables: &mut Variables| {
            variable.inspect(|(name, value)| variables.set(name, value));
        };
        let mut rounds = 0;
        loop {
            rounds += 1;
            let is_last = rounds > MAX_ROUNDS || !self.budget.is_ample();
            if is_last {
                self.scope.variables.distrust_all();
            }
            set(&mut self.scope.variables);
            let before = self.scope.variables.clone();
            let output = self.round(body);
            self.join(&before);
            let mut next = self.scope.variables.clone();
            set(&mut next);
            if is_last || !next.knows_less_than(&before) {
                return output;
            }
        }
    }

    fn round(&mut self, body: &Node) -> Stream {
        self.until_break(|this| this.node(body))
    }

    /// Reads code that `break` and `continue` may end early: a round of a loop, and in zsh also
    /// an `eval` or a sourced file outside any loop.
    pub(super) fn until_break(&mut self, inside: impl FnOnce(&mut Self) -> Stream) -> Stream {
        let outer = self.scope.at_break.take();
        let output = inside(self);
        if let Some(early) = self.scope.at_break.clone() {
            self.join(&early);
        }
        // `break 2` also ends the round of the loop around this one.
        if let Some(outer) = outer {
            self.scope.at_break.get_or_insert_with(|| outer.clone()).join(&outer);
        }
        output
    }
}
