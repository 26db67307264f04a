//! Assignments, and the builtins that change nothing but the shell's own state.

use std::rc::Rc;

use super::{
    Input, Outcome, SureReader,
    names::{is_harmless_setting, is_own},
    value::SureValue,
};
use crate::{
    Arg,
    tree::{Assign, Simple},
};

const STEERS: &str = "it sets a variable that changes what programs do";
/// The names after `-o` that change only how a shell reports and ends on errors.
pub const SHELL_OPTIONS: &[&str] = &["errexit", "nounset", "pipefail", "xtrace"];

impl SureReader<'_> {
    pub(super) fn command(&mut self, simple: &Simple, args: Vec<Arg>) -> Outcome {
        if simple.words.is_empty() {
            return simple.assignments.iter().try_for_each(|it| self.assignment(it));
        }
        let words: Option<Vec<_>> = args.iter().map(|arg| arg.as_word()).collect();
        let words = words.unwrap_or_default();
        let is_read = words.first() == Some(&"read");
        for assign in simple.assignments.iter().filter(|it| !(is_read && it.name == "IFS")) {
            self.setting(assign)?;
        }
        if let Some(separators) = simple.assignments.iter().find(|it| it.name == "IFS") {
            self.value(&separators.value)?;
        }
        match words.as_slice() {
            ["export"] if !simple.declared.is_empty() => {
                simple.declared.iter().try_for_each(|it| self.setting(it))?;
            }
            _ if !simple.declared.is_empty() => return Err(STEERS),
            ["set", options @ ..] if only_reports_errors(options) => {}
            ["read", "-r", names @ ..] | ["read", names @ ..] if self.input == Input::Piped => {
                names.iter().try_for_each(|name| self.assign(name, SureValue::anything()))?;
            }
            ["break" | "continue"] | ["break" | "continue", "1" | "2" | "3"] => {
                self.left_early.get_or_insert_with(|| self.state.clone()).join(&self.state);
            }
            [":" | "wait"] => {}
            _ => {
                let after_cd = self.folders_after(&args);
                self.note(args);
                if let Some(folders) = after_cd {
                    let moved = super::SureState { folders: folders.clone(), ..self.state.clone() };
                    self.state.join(&moved);
                    self.after_cd = Some(folders);
                }
            }
        }
        Ok(())
    }

    fn assignment(&mut self, assign: &Assign) -> Outcome {
        if !is_own(&assign.name) || assign.is_array {
            return self.setting(assign);
        }
        let value = self.value(&assign.value)?;
        self.assign(&assign.name, value)
    }

    pub(super) fn assign(&mut self, name: &str, value: SureValue) -> Outcome {
        if !is_own(name) {
            return Err(STEERS);
        }
        Rc::make_mut(&mut self.state.variables).insert(name.into(), value);
        Rc::make_mut(&mut self.state.assigned).insert(name.into());
        Ok(())
    }

    /// A variable that programs get.
    fn setting(&mut self, assign: &Assign) -> Outcome {
        let value = self.value(&assign.value)?.into_arg();
        if assign.is_array || !is_harmless_setting(&assign.name, &value) {
            return Err(STEERS);
        }
        // Shells differ in whether a value before a builtin lasts.
        Rc::make_mut(&mut self.state.variables).remove(&assign.name);
        Ok(())
    }

    /// Where the shell is after this command has worked, if it is `cd`.
    fn folders_after(&self, args: &[Arg]) -> Option<Rc<[Arg]>> {
        let (_, operands) = args.split_first().filter(|(program, _)| program.text == "cd")?;
        Some(match operands {
            [] => [Arg::literal("~")].into(),
            [folder] if !folder.glob && !folder.splits && !folder.text.starts_with(['-', '+']) => {
                self.state.folders.iter().map(|from| folder.seen_from(from)).collect()
            }
            _ => [Arg::any_words()].into(),
        })
    }
}

/// `set -euo pipefail` and the like.
fn only_reports_errors(options: &[&str]) -> bool {
    let is_switch = |word: &&str| {
        let letters = word.strip_prefix(['-', '+']).filter(|letters| !letters.is_empty());
        letters.is_some_and(|letters| letters.chars().all(|letter| "eEuxo".contains(letter)))
    };
    options.first().is_some_and(is_switch)
        && options.iter().all(|word| is_switch(word) || SHELL_OPTIONS.contains(word))
}
