//! The table as seen by the test that runs its rows against the real programs.

use policy_schema::{Profile, ReadRules};
use shell::{Arg, Budget, Input, options::Takes};

use super::{
    Listing, Step, listing,
    row::{Harmless, List, Operands, Read, Role},
    table,
};

/// One row of the table of reads.
#[derive(Clone, Copy)]
pub struct RowView(&'static Read);

/// A subcommand, under any of its names.
pub struct VerbView {
    pub names: &'static [&'static str],
    /// The options that may stand before it.
    pub before: Vec<OptionView>,
}

#[derive(Clone, Copy)]
pub struct OptionView {
    pub name: &'static str,
    pub takes: Takes,
    /// The command is a read only with one such option.
    pub is_needed: bool,
}

impl RowView {
    pub fn all() -> impl Iterator<Item = Self> {
        table::rows().map(Self)
    }

    pub fn programs(self) -> &'static [&'static str] {
        self.0.programs
    }

    /// Whether an operand may be a host to connect to.
    pub fn is_network(self) -> bool {
        self.0.profile == Some(Profile::Network)
    }

    pub fn verbs(self) -> Vec<VerbView> {
        let verbs = self.0.verbs.iter();
        verbs.map(|verb| VerbView { names: verb.names, before: options(verb.before) }).collect()
    }

    /// `None` when the row takes every option.
    pub fn options(self) -> Option<Vec<OptionView>> {
        match self.0.harmless {
            Harmless::All => None,
            Harmless::Listed(list) => Some(options(list)),
        }
    }

    /// The operands that it takes, if it takes only certain words.
    pub fn listed_operands(self) -> &'static [&'static str] {
        match self.0.operands {
            Operands::Only(words) => words,
            _ => &[],
        }
    }

    /// A line whose last command this row accepts.
    pub fn example(self) -> &'static str {
        self.0.examples.0
    }

    /// The arguments that follow the row's subcommands.
    pub fn after_verbs(self, args: &[Arg]) -> Option<&[Arg]> {
        self.0.subcommand(args).map(|found| found.rest)
    }

    /// Whether this row accepts the command at the end of a pipe, and it is a read under the rules.
    pub fn accepts(self, words: &[String], rules: ReadRules<'_>, budget: &Budget<'_>) -> bool {
        let args: Vec<_> = words.iter().map(|word| Arg::literal(word.as_str())).collect();
        let step = Step::of_command(args, Input::Piped, budget);
        let found = step.command.args.get(1..).and_then(|args| self.0.subcommand(args));
        found.is_some_and(|found| self.0.accepts(&found, &step.command).is_ok())
            && matches!(listing(&step, rules), Listing::Read { needs, .. } if needs.lack(rules).is_empty())
    }
}

fn options(list: List) -> Vec<OptionView> {
    let mut all = Vec::new();
    for group in list {
        let (takes, is_needed) = (group.takes, group.role == Role::Needed);
        all.extend(group.names.iter().map(|name| OptionView { name, takes, is_needed }));
    }
    all
}
