//! A `for` loop over literal words is read once for each word.

use super::{
    Arg, Stream,
    options::has,
    tree::{self, Node, Word},
    walk::Walker,
};

/// Past this much work a loop is read once, with its variable unknown.
const MAX_WORK_TO_UNROLL: usize = 8 << 20;

/// Commands that set the variable that they name, and commands that may set any.
const SETS_NAMED: &str =
    "read printf getopts mapfile readarray unset let declare typeset local export vared set wait";
const SETS_ANY: &str = "eval source . builtin command trap";

impl Walker<'_> {
    pub(super) fn rounds(&mut self, name: &str, words: &[Word], body: &Node) -> Stream {
        let mut values = self.expand_all(words);
        let steady = !self.may_set(name, body) && !self.guesses.contains_key("IFS");
        values.iter().for_each(|value| self.assign(name, value.clone()));
        if values.is_empty() || values.iter().any(|value| value.path().is_none()) {
            values = vec![Arg::unknown("")];
        }
        let mut outputs = Vec::new();
        for value in values {
            let spent = self.budget.spent() > MAX_WORK_TO_UNROLL;
            self.guesses.insert(name.into(), value.path().filter(|_| !spent).map(str::to_owned));
            let outer = self.rounds.clone();
            self.rounds.retain(|(other, _)| other != name);
            if steady && !spent && value.is_literal() && !value.glob && value.guess.is_none() {
                self.rounds.push((name.into(), value.text));
            }
            outputs.push(self.node(body));
            self.rounds = outer;
            if spent {
                break;
            }
        }
        self.concatenate(outputs)
    }

    /// Whether a loop's body may change the loop's variable.
    fn may_set(&self, name: &str, body: &Node) -> bool {
        let sets = |node: &Node| match node {
            Node::Simple(simple) => {
                let mut words = simple.words.iter().map(tree::literal);
                simple
                    .assignments
                    .iter()
                    .any(|(set, _)| set == name || (set == "IFS" && simple.words.is_empty()))
                    || words.next().is_some_and(|program| {
                        let words: Vec<_> = words.flatten().collect();
                        let flag = |letter| {
                            words.iter().any(|word| word.starts_with('-') && word.contains(letter))
                        };
                        match program.as_deref() {
                            Some("command") if flag('v') => false,
                            Some("printf") if !flag('v') => false,
                            // A reference to the variable could have any name.
                            Some("declare" | "typeset" | "local") if flag('n') => true,
                            Some(program) if has(SETS_NAMED, program) => {
                                words.iter().any(|word| word.contains(name))
                            }
                            Some(program) => has(SETS_ANY, program),
                            None => true,
                        }
                    })
            }
            Node::For(set, ..) => set == name,
            _ => false,
        };
        let calls_function = |node: &Node| {
            let Node::Simple(simple) = node else { return false };
            simple
                .words
                .first()
                .and_then(tree::literal)
                .is_some_and(|name| self.functions.contains_key(&name))
        };
        body.any(&sets)
            || (body.any(&calls_function) && self.functions.values().any(|it| it.body.any(&sets)))
    }
}
