//! The command of a line that led to a connection. A stop is remembered by that command, so that
//! it asks in any later line, whatever stands round it.
//!
//! The hook notes each command of a line as a [`Lead`]. The gate looks for one of them among the
//! processes above ssh: in `git commit && git push | tail`, it finds `git push`.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use shell::{Arg, Command, Reading, program_name};

use crate::text::digest;

const MAX_LEADS: usize = 64;
/// As in `/usr/bin/env bash ./deploy.sh`, before the program that the line names.
const MAX_INTERPRETER_WORDS: usize = 2;
/// They stand round a command, and start no ssh.
const BYSTANDERS: &[&str] = &[
    "", "[", "cat", "cd", "date", "echo", "exit", "export", "false", "grep", "head", "ls", "popd",
    "printf", "pushd", "pwd", "set", "sleep", "sort", "tail", "tee", "test", "true", "wc",
];

/// One command of a line, as digests, because its text may hold a secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lead {
    /// All its words.
    words: String,
    /// How many of its first words its process will have just so, and these words.
    fixed: (usize, String),
    /// It has no further word, which the shell would expand.
    is_whole: bool,
    folders: Vec<PathBuf>,
}

/// A process above ssh.
#[derive(Clone, Copy, Debug)]
pub struct Ancestor<'a> {
    pub words: &'a [String],
    pub folder: Option<&'a std::path::Path>,
}

/// What a stop is remembered by.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StopOrigin {
    /// The digests of the command as the line spelled it, and as it ran.
    pub commands: Vec<String>,
    pub folders: Vec<PathBuf>,
    /// The command to repeat, where its process was found.
    pub shown: Option<String>,
}

/// The digest of a command, whichever folder its program is named with.
pub fn command_digest(command: &Command) -> String {
    words_digest(&command.args.iter().map(|arg| arg.text.as_str()).collect::<Vec<_>>())
}

fn words_digest(words: &[&str]) -> String {
    let program = program_name(words.first().unwrap_or(&""));
    digest(&[&[program.as_str()], words.get(1..).unwrap_or_default()].concat())
}

impl Lead {
    /// The commands that stand in the line itself, and may start ssh.
    pub fn all(reading: &Reading) -> Vec<Self> {
        let may_lead = |it: &&Command| it.place.is_none() && !BYSTANDERS.contains(&&*it.program());
        reading.commands.iter().filter(may_lead).take(MAX_LEADS).map(Self::of).collect()
    }

    fn of(command: &Command) -> Self {
        let stays = |(place, arg): &(usize, &Arg)| {
            *place == 0 || (arg.as_word().is_some() && !arg.braces && !arg.text.starts_with('~'))
        };
        let fixed = command.args.iter().enumerate().take_while(stays);
        let fixed: Vec<_> = fixed.map(|(_, arg)| arg.text.as_str()).collect();
        Self {
            words: command_digest(command),
            fixed: (fixed.len(), words_digest(&fixed)),
            is_whole: fixed.len() == command.args.len(),
            folders: command.cwds.to_vec(),
        }
    }

    fn fits(&self, words: &[&str]) -> bool {
        let (count, fixed) = &self.fixed;
        let start = words.get(..*count).map(words_digest);
        start.as_ref() == Some(fixed) && (!self.is_whole || words.len() == *count)
    }
}

impl StopOrigin {
    /// `ancestors` go from ssh upwards. `None` when the command cannot be told.
    pub fn find(leads: &[Lead], ancestors: &[Ancestor<'_>]) -> Option<Self> {
        for ancestor in ancestors {
            let words: Vec<_> = match ancestor.words {
                // npm and others write a title over their arguments.
                [title] => title.split(' ').collect(),
                words => words.iter().map(String::as_str).collect(),
            };
            for own in (0..=MAX_INTERPRETER_WORDS).filter_map(|skipped| words.get(skipped..)) {
                let fitting = leads.iter().filter(|lead| lead.fits(own));
                if let Some(lead) = fitting.max_by_key(|lead| lead.fixed.0) {
                    return Some(Self::of_process(lead, own, ancestor));
                }
            }
        }
        // A program that hands its process over leaves no trace.
        let [only] = leads else { return None };
        Some(Self {
            commands: vec![only.words.clone()],
            folders: only.folders.clone(),
            shown: None,
        })
    }

    fn of_process(lead: &Lead, words: &[&str], process: &Ancestor<'_>) -> Self {
        let mut commands = vec![lead.words.clone(), words_digest(words)];
        commands.dedup();
        // git and make change their folder, and the line may have one that only the shell knew.
        let folders = match process.folder.map(PathBuf::from) {
            Some(folder) if lead.folders.contains(&folder) => vec![folder],
            other => lead.folders.iter().cloned().chain(other).collect(),
        };
        let shown = Command::of(words.iter().copied().map(Arg::literal).collect()).shown();
        Self { commands, folders, shown: Some(shown) }
    }
}

#[cfg(test)]
mod tests {
    use shell::testing::nowhere;

    use super::*;
    use crate::Intent;

    fn reading(line: &str) -> Reading {
        Intent::of_line(line, &nowhere()).reading
    }

    fn origin(line: &str, processes: &[&str]) -> Option<StopOrigin> {
        let words: Vec<_> = processes.iter().map(|it| shlex::split(it).unwrap()).collect();
        let ancestors = words.iter().map(|words| Ancestor { words, folder: None });
        StopOrigin::find(&Lead::all(&reading(line)), &ancestors.collect::<Vec<_>>())
    }

    #[test]
    fn the_command_is_found_whatever_stands_round_it_and_asks_in_the_retry() {
        for (line, processes, retry) in [
            ("git commit -m x && git push prod", &["git push prod"][..], "git push prod | tail -5"),
            ("make -j4 >log 2>&1; ls", &["sh -c x", "make -j4"], "time make -j4"),
            ("make; ./go.sh a", &["/bin/bash ./go.sh a"], "./go.sh a"),
            ("make; python3 r.py", &["/opt/py/bin/python3 r.py"], "timeout 9 python3 r.py"),
            ("make; npm run ship", &["node x", "'npm run ship'"], "npm run ship"),
            ("git add .; git push a $(b)", &["git push a main"], "git push a main"),
            ("git add .; git push a $(b)", &["git push a main"], "git push a $(b)"),
            ("cd a && wrapper x | tail -20", &["tool --real"], "wrapper x"),
        ] {
            let found = origin(line, processes).unwrap_or_else(|| panic!("{line}"));
            let remembered = |line| {
                let commands = reading(line).commands;
                commands.iter().any(|it| found.commands.contains(&command_digest(it)))
            };
            assert!(remembered(retry), "{line}");
            assert!(!remembered("git commit -m x; git add .; make; git push other"), "{line}");
        }
        assert_eq!(origin("one; two", &["three"]), None);
    }

    #[test]
    fn its_folder_is_the_one_that_the_line_changed_to() {
        let found = origin("cd svc && git push", &["git push"]).unwrap();
        assert!(found.folders.iter().any(|folder| folder.ends_with("svc")), "{found:?}");
        assert_eq!(found.shown.as_deref(), Some("git push"));
    }
}
