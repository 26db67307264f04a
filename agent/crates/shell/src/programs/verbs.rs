//! Finds the verb that makes a program a wrapper, as `run` does in `uv -q run`.

use super::{
    Language, Runs, find,
    wrappers::{Verb, Wrapper, WrapperOption},
};
use crate::{Arg, options::Given};

/// A program that is started as a wrapper.
pub struct Wrapping<'a> {
    pub wrapper: &'static Wrapper,
    /// The options before its verb.
    pub global: Vec<Given<WrapperOption>>,
    /// The arguments after its verb.
    pub args: &'a [Arg],
}

/// How the program with this name wraps a command, if it does so with these arguments.
pub fn wrapping<'a>(name: &str, args: &'a [Arg]) -> Option<Wrapping<'a>> {
    let wrapper = find(name).wraps?;
    let needs_no_verb =
        wrapper.verbs.is_empty() || wrapper.verbs.iter().any(|it| matches!(it, Verb::Optional));
    let without_verb = || needs_no_verb.then(|| Wrapping { wrapper, global: Vec::new(), args });
    with_verb(wrapper, args).or_else(without_verb)
}

fn with_verb<'a>(wrapper: &'static Wrapper, mut args: &'a [Arg]) -> Option<Wrapping<'a>> {
    wrapper.verbs.first()?;
    let mut global = Vec::new();
    loop {
        let given = wrapper.options.leading(args);
        let is_open = given.options.last().is_some_and(Given::may_take_next);
        global.extend(given.options);
        if let Some(args) = wrapper.verbs.iter().find_map(|verb| verb.rest_of(given.rest)) {
            return Some(Wrapping { wrapper, global, args });
        }
        // The word that is no verb may be the value of an option that we do not know.
        args = given.rest.get(1..).filter(|_| is_open)?;
    }
}

impl Verb {
    /// What follows the verb, if the arguments start with it.
    fn rest_of(self, args: &[Arg]) -> Option<&[Arg]> {
        let after = |words: &[&str]| {
            let (start, rest) = args.split_at_checked(words.len())?;
            start.iter().map(|arg| &arg.text).eq(words).then_some(rest)
        };
        match self {
            Self::Words(words) => after(words),
            Self::BeforeInterpreter(words) => {
                after(words).filter(|rest| rest.first().is_some_and(runs_javascript))
            }
            Self::Optional => None,
        }
    }
}

fn runs_javascript(name: &Arg) -> bool {
    matches!(
        find(&name.text).runs,
        Runs::Interpreter(Language::Bun | Language::Deno | Language::Node)
    )
}
