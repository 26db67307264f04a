//! make's variables: who may set one, and when its value is sure.

use super::{Make, Text, expand::find_outside};

#[derive(Clone)]
pub(super) struct MakeVariable {
    pub value: MakeValue,
    rank: Rank,
    is_sure: bool,
}

#[derive(Clone)]
pub(super) enum MakeValue {
    /// Expanded at each use, as after `=`.
    Deferred(String),
    Expanded(Text),
}

/// An assignment has no effect on a variable of a higher rank.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    File,
    CommandLine,
    Override,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operator {
    Set,
    Append,
    Default,
}

#[derive(Clone)]
pub(super) struct MakeAssignment {
    pub name: String,
    pub operator: Operator,
    pub value: MakeValue,
    pub rank: Rank,
    pub exports: bool,
    pub is_sure: bool,
}

/// The parts of `NAME += VALUE`, if the line is an assignment.
pub(super) fn split(line: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = line.split_at(find_outside(line, b":=")?);
    let value = rest.trim_start_matches(':').strip_prefix('=')?;
    let name = before.strip_suffix(['+', '?', '!']).unwrap_or(before);
    let operator = line.get(name.len()..line.len() - value.len())?;
    Some((name.trim(), operator, value.trim_start()))
}

impl Make<'_> {
    pub(super) fn assignment(&mut self, line: &str, is_sure: bool) -> Option<MakeAssignment> {
        let (name, operator, value) = split(line)?;
        Some(self.assignment_of(name, operator, value, is_sure))
    }

    pub(super) fn assignment_of(
        &mut self,
        name: &str,
        operator: &str,
        value: &str,
        is_sure: bool,
    ) -> MakeAssignment {
        let words = self.expand(name);
        self.all_unsteady |= !words.is_sure();
        let words = words.likely();
        let mut words = words.split_whitespace();
        let name = words.next_back().unwrap_or_default().to_owned();
        let has = |modifier| words.clone().any(|word| word == modifier);
        if has("private") {
            self.unsteady.insert(name.clone());
        }
        let (operator, value) = match operator {
            "=" => (Operator::Set, MakeValue::Deferred(value.into())),
            "+=" => (Operator::Append, MakeValue::Deferred(value.into())),
            "?=" => (Operator::Default, MakeValue::Deferred(value.into())),
            "!=" => (Operator::Set, MakeValue::Expanded(self.shell(value))),
            _ => (Operator::Set, MakeValue::Expanded(self.expand(value))),
        };
        let rank = if has("override") { Rank::Override } else { Rank::File };
        MakeAssignment { name, operator, value, rank, exports: has("export"), is_sure }
    }

    pub(super) fn assign(&mut self, assignment: &MakeAssignment) {
        let MakeAssignment { name, operator, value, rank, exports, is_sure } = assignment.clone();
        if exports {
            *self.exported.entry(name.clone()).or_default() |= is_sure;
        }
        if let ("MAKEFLAGS", MakeValue::Deferred(flags)) = (name.as_str(), &value) {
            self.take_flags(flags);
        } else if let ("MAKEFLAGS", MakeValue::Expanded(flags)) = (name.as_str(), &value) {
            self.take_flags(&flags.code());
        }
        let old = self.variables.get(&name);
        if old.is_some_and(|old| old.rank > rank || operator == Operator::Default) {
            return;
        }
        if rank == Rank::Override && !is_sure {
            self.unsteady.insert(name.clone());
        }
        let is_new = old.is_none();
        let outside = self.project.variable(&name);
        let yields = self.environment_wins && rank == Rank::File;
        let variable = match (operator, outside) {
            (Operator::Append, _) if !is_new => return self.append(&name, value, rank, is_sure),
            (_, Some(outside)) if yields || operator == Operator::Default => {
                // make expands what it finds in the environment.
                let is_sure = !outside.likely().contains('$');
                MakeVariable { value: MakeValue::Expanded(outside), rank, is_sure }
            }
            // The agent's environment may hold the name.
            _ => MakeVariable {
                value,
                rank,
                is_sure: is_sure && operator == Operator::Set && !yields,
            },
        };
        self.variables.insert(name, variable);
    }

    /// Against `override` and `-e`, a target's own variable wins in some cases and not in others.
    pub(super) fn assign_for_target(&mut self, assignment: &MakeAssignment) {
        let is_overridden =
            self.variables.get(&assignment.name).is_some_and(|old| old.rank == Rank::Override);
        self.assign(assignment);
        if let Some(variable) = self.variables.get_mut(&assignment.name) {
            variable.is_sure &= !is_overridden && !self.environment_wins;
        }
    }

    /// A Makefile can give itself options. Those that set variables leave none sure.
    fn take_flags(&mut self, flags: &str) {
        let sets_variables = |word: &str| match word.strip_prefix("--") {
            Some(long) => long.starts_with('e'),
            None => word.contains(['e', 'E', '=']),
        };
        if flags.split_whitespace().any(sets_variables) {
            self.all_unsteady = true;
            self.exported.insert("MAKEFLAGS".into(), false);
        }
    }

    fn append(&mut self, name: &str, more: MakeValue, rank: Rank, is_sure: bool) {
        let is_expanded = matches!(self.value(name), Some(MakeValue::Expanded(_)));
        let more = match more {
            MakeValue::Deferred(text) if is_expanded => MakeValue::Expanded(self.expand(&text)),
            other => other,
        };
        let Some(variable) = self.variables.get_mut(name) else { return };
        variable.is_sure &= is_sure && !self.environment_wins;
        variable.rank = rank;
        match (&mut variable.value, more) {
            (MakeValue::Deferred(text), MakeValue::Deferred(more)) => {
                text.extend([if text.is_empty() { "" } else { " " }, &more]);
            }
            (MakeValue::Expanded(text), MakeValue::Expanded(more)) => {
                text.push(if *text == Text::default() { "" } else { " " });
                text.append(&more);
            }
            _ => variable.is_sure = false,
        }
    }

    /// An assignment to this name may have run, though it likely has not.
    pub(super) fn doubt(&mut self, name: &str) {
        if let Some(variable) = self.variables.get_mut(name).filter(|it| it.rank == Rank::File) {
            variable.is_sure = false;
        }
    }

    /// Sets one of make's own variables.
    pub(super) fn define(&mut self, name: &str, value: Text) {
        let variable =
            MakeVariable { value: MakeValue::Expanded(value), rank: Rank::File, is_sure: true };
        self.variables.insert(name.into(), variable);
    }

    pub(super) fn value(&self, name: &str) -> Option<&MakeValue> {
        self.variables.get(name).map(|variable| &variable.value)
    }

    pub(super) fn lookup(&mut self, name: &str) -> Text {
        if let Some((_, value)) = self.locals.iter().rfind(|(local, _)| local == name) {
            return value.clone();
        }
        let Some(variable) = self.variables.get(name).cloned() else { return self.outside(name) };
        let is_sure = variable.is_sure
            && !self.unsteady.contains(name)
            && (!self.all_unsteady || variable.rank == Rank::CommandLine);
        let value = match variable.value {
            MakeValue::Deferred(text) => self.expand(&text),
            MakeValue::Expanded(text) => text,
        };
        // The question shows the name that the recipe uses, and not that of a function.
        let is_one_guess = value.guesses().next().is_some_and(|(_, it)| it == value.likely());
        value.sure_if(is_sure && !is_one_guess, name)
    }

    /// The value of a name that no Makefile sets.
    fn outside(&self, name: &str) -> Text {
        match name {
            "MAKE" => Text::sure("make"),
            "SHELL" => Text::sure("/bin/sh"),
            "CURDIR" => Text::sure(crate::paths::in_bash(&self.folder)),
            "CC" | "CXX" | "AR" | "RM" => Text::guess(name, name.to_lowercase()),
            _ => {
                let value = self.project.variable(name).unwrap_or_else(|| Text::guess(name, ""));
                let is_steady = !self.all_unsteady && !self.unsteady.contains(name);
                let is_plain = !value.likely().contains('$');
                value.sure_if(is_steady && is_plain, name)
            }
        }
    }

    /// What make adds to a recipe's environment or changes in it.
    pub(super) fn environment(&mut self) -> Vec<(String, Text)> {
        let mut names = self.exported.clone();
        for name in self.project.variable_names() {
            // make hands on its own value of a variable that it has inherited.
            if self.variables.contains_key(name)
                || self.unsteady.contains(name)
                || self.all_unsteady
            {
                let is_inherited = self.project.variable(name).is_some_and(|it| it.is_sure());
                *names.entry(name.into()).or_default() |= is_inherited;
            }
        }
        let value = |(name, is_sure): (String, bool)| {
            let value = self.lookup(&name).sure_if(is_sure, &name);
            (name, value)
        };
        let mut names: Vec<_> = names.into_iter().collect();
        names.sort();
        names.into_iter().map(value).collect()
    }
}
