//! Only the person loosens anything: what an agent's call would do to our own set-up.

mod commands;
mod settings;
mod targets;
#[cfg(test)]
mod tests;
mod writers;

use std::path::Path;

use targets::{Reach, Target, Targets};

use crate::{
    clients::FileEdit,
    consent::sentence,
    decide::Verdict,
    dirs::Dirs,
    files,
    shell::{Command, Reading},
};

const HANDS_OVER: &str = "only the user can say this, by typing it";

/// Something that a call would change, or hand over.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Finding {
    pub verdict: Verdict,
    pub text: String,
    pub reason: String,
}

pub(crate) struct Guard<'a> {
    dirs: &'a Dirs,
    cwd: &'a Path,
    targets: Targets<'a>,
}

impl Finding {
    fn ask(text: String, reason: impl Into<String>) -> Self {
        Self { verdict: Verdict::Ask, text, reason: reason.into() }
    }

    fn hand_over(text: String) -> Self {
        Self { verdict: Verdict::Deny, text, reason: HANDS_OVER.into() }
    }
}

impl<'a> Guard<'a> {
    pub(crate) fn new(dirs: &'a Dirs, cwd: &'a Path) -> Self {
        Self { dirs, cwd, targets: Targets::new(dirs, cwd) }
    }

    pub(crate) fn line(&self, reading: &Reading) -> Vec<Finding> {
        let of_command =
            |command| commands::judge(command, self.dirs).or_else(|| self.writes(command));
        let mut findings: Vec<_> = reading.commands.iter().filter_map(of_command).collect();
        for command in reading.commands.iter().filter(|command| command.program() == "apply_patch")
        {
            let patch = format!(
                "{}\n{}",
                crate::shell::Arg::join(command.arguments()),
                command.stdin.source()
            );
            let edits = crate::clients::patch_edits(&patch);
            findings.extend(
                command.cwds.iter().flat_map(|cwd| Guard::new(self.dirs, cwd).edits(&edits)),
            );
        }
        findings.extend(commands::blind(reading));
        findings.dedup();
        findings
    }

    pub(crate) fn edits(&self, edits: &[FileEdit]) -> Vec<Finding> {
        let of_edit = |edit: &FileEdit| {
            let path = self.dirs.locate(self.cwd, &edit.path);
            let reason = self
                .targets
                .at(&path, Reach::File)
                .into_iter()
                .find_map(|target| reason(&target, |old| settings::after(old, &edit.change)))?;
            Some(Finding::ask(format!("edit {}", files::join(self.cwd, &path).display()), reason))
        };
        edits.iter().filter_map(of_edit).collect()
    }

    /// Texts that a tool hands to a scheduler or another agent.
    pub(crate) fn delegation(texts: &[String]) -> Vec<Finding> {
        texts
            .iter()
            .filter(|text| sentence::loosens(text))
            .map(|text| Finding::hand_over(text.clone()))
            .collect()
    }

    fn writes(&self, command: &Command) -> Option<Finding> {
        for touch in writers::touches(command) {
            for cwd in command.cwds.iter() {
                for target in
                    self.targets.at(&self.dirs.locate(cwd, Path::new(&touch.path)), touch.reach)
                {
                    if let Some(reason) =
                        reason(&target, |old| settings::after_command(&target, old, &touch.effect))
                    {
                        let shown = command.shown();
                        let text = if shown.contains(&touch.shown) {
                            shown
                        } else {
                            format!("{shown} > {}", touch.shown)
                        };
                        return Some(Finding::ask(text.trim().into(), reason));
                    }
                }
            }
        }
        None
    }
}

/// Why a change to a target asks, if it does. `after` gives the file's new text, where known.
fn reason(target: &Target, after: impl FnOnce(&str) -> Option<String>) -> Option<String> {
    match target {
        Target::Whole(what) => Some(format!("it changes {what}")),
        Target::Settings(path, kind) => settings::difference(path, *kind, after),
    }
}
