//! The shell lines that Claude Code runs, with no event of their own, as it loads a skill.
//! A slash command is a skill too.

mod document;
mod folders;
mod template;
#[cfg(test)]
mod tests;

use std::path::Path;

use document::Document;
use folders::{DocumentKind, SkillFolders};
use shell::Dialect;

use crate::event::{Skill, SkillLine};

/// Each line is read on its own, so their number is bounded.
const MAX_LINES: usize = 200;

/// What calling the skill of this name would run.
pub(super) fn called(cwd: &Path, name: &str, arguments: &str) -> Skill {
    let mut search =
        SkillSearch { folders: SkillFolders::of_session(cwd), skill: Skill::default() };
    search.add_skill(name, arguments, true);
    // Arguments may hold lines of their own, whether or not we find the file.
    for line in template::inline_lines(arguments) {
        search.add_line(SkillLine { line, dialect: Dialect::Posix, file: None });
    }
    search.skill
}

/// What the skills that this subagent starts with would run.
pub(super) fn preloaded(cwd: &Path, agent: &str) -> Skill {
    let mut search =
        SkillSearch { folders: SkillFolders::of_session(cwd), skill: Skill::default() };
    search.add_agent(agent);
    search.skill
}

struct SkillSearch {
    folders: SkillFolders,
    skill: Skill,
}

impl SkillSearch {
    /// A skill that is called may start a subagent; one that is preloaded starts none.
    fn add_skill(&mut self, name: &str, arguments: &str, is_called: bool) {
        for document in self.documents(DocumentKind::Skill, name) {
            self.add_lines(&document, arguments);
            for agent in document.words("agent").iter().filter(|_| is_called) {
                self.add_agent(agent);
            }
        }
    }

    fn add_agent(&mut self, name: &str) {
        for document in self.documents(DocumentKind::Agent, name) {
            for skill in document.words("skills") {
                self.add_skill(skill, "", false);
            }
        }
    }

    fn documents(&mut self, kind: DocumentKind, name: &str) -> Vec<Document> {
        let documents = self.folders.find(kind, name);
        for document in &documents {
            if let Some(problem) = &document.problem {
                self.skill.problem = Some(format!("{}: {problem}", document.path.display()));
            }
        }
        documents
    }

    fn add_lines(&mut self, document: &Document, arguments: &str) {
        let Some(lines) = template::lines(document, arguments, self.folders.project()) else {
            let file = document.path.display();
            self.skill.problem = Some(format!("{file} is too large with these arguments"));
            return;
        };
        // Where its PowerShell tool is off, the client gives such lines to bash.
        let mut dialects = vec![Dialect::Posix];
        if document.words("shell").iter().any(|shell| shell.eq_ignore_ascii_case("powershell")) {
            dialects.push(Dialect::PowerShell);
        }
        for line in lines {
            for &dialect in &dialects {
                let file = Some(document.path.clone());
                self.add_line(SkillLine { line: line.clone(), dialect, file });
            }
        }
    }

    fn add_line(&mut self, new: SkillLine) {
        let lines = &mut self.skill.lines;
        if lines.iter().any(|old| old.line == new.line && old.dialect == new.dialect) {
            return;
        }
        if lines.len() < MAX_LINES {
            lines.push(new);
        } else {
            self.skill.problem = Some(format!("the skill has more than {MAX_LINES} commands"));
        }
    }
}
