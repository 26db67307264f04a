//! The files and the environment that a tool finds when the line starts it.

use std::{
    cell::{Cell, RefCell},
    path::Path,
    rc::Rc,
};

use super::{Text, text::ANYTHING};
use crate::{
    Arg, MAX_BYTES, Stream, paths,
    walk::{Walker, scripts::WrittenFile},
};

/// In bytes handled, for one start of a tool.
const MAX_WORK: usize = 8 << 20;

pub(super) struct Project<'a> {
    walker: &'a Walker<'a>,
    /// Where the tool starts.
    pub folder: &'a Path,
    texts: RefCell<Vec<Rc<str>>>,
    work: Cell<usize>,
}

impl<'a> Project<'a> {
    pub(super) fn new(walker: &'a Walker<'a>, folder: &'a Path) -> Self {
        Self { walker, folder, texts: RefCell::default(), work: Cell::new(0) }
    }

    /// The text of each file that was read.
    pub(super) fn into_texts(self) -> Vec<Rc<str>> {
        self.texts.into_inner()
    }

    /// Counts work, and says whether to go on. Recipes use only the ample part of the line's
    /// budget, so that their size never makes a line ask.
    pub(super) fn spend(&self, work: usize) -> bool {
        self.work.set(self.work.get().saturating_add(work));
        let budget = self.walker.budget;
        budget.is_ample() && self.work.get() <= MAX_WORK && budget.spend(work.min(MAX_BYTES) / 8)
    }

    pub(super) fn exists(&self, path: &Path) -> bool {
        self.walker.written.contains_key(&paths::key(path))
            || self.walker.context.files.real(path).is_some()
    }

    pub(super) fn list(&self, folder: &Path) -> Vec<String> {
        let mut names = self.walker.context.files.list(folder).unwrap_or_default();
        names.sort();
        names
    }

    /// A file's text, if we know what it holds by then.
    pub(super) fn read(&self, path: &Path) -> Option<Rc<str>> {
        let text = match self.walker.written.get(&paths::key(path)) {
            None => self.walker.context.files.text(path, &|head| !head.contains(&0))?,
            Some(WrittenFile { content: Stream::Text(text), keeps_disk: false }) => {
                text.to_string()
            }
            Some(_) => return None,
        };
        (text.len() <= MAX_BYTES && self.spend(text.len())).then_some(())?;
        let text: Rc<str> = text.replace("\r\n", "\n").into();
        self.texts.borrow_mut().push(text.clone());
        Some(text)
    }

    /// A variable that the line sets. Any other may still be in the agent's environment.
    pub(super) fn variable(&self, name: &str) -> Option<Text> {
        let variables = &self.walker.scope.variables;
        if let Some(value) = variables.certain(name) {
            return Some(Text::sure(value));
        }
        match variables.get(name) {
            Some(it) => Some(Text::guess(name, it.guess.as_deref().unwrap_or(ANYTHING))),
            None if name == "HOME" => {
                Some(Text::guess(name, paths::in_bash(self.walker.context.home)))
            }
            None if name == "PWD" => Some(Text::guess(name, paths::in_bash(self.folder))),
            None => None,
        }
    }

    /// The names of the variables that the line sets.
    pub(super) fn variable_names(&self) -> impl Iterator<Item = &str> {
        self.walker.scope.variables.names()
    }
}

/// Whether an argument may be any option, target or setting.
pub(super) fn is_open(arg: &Arg) -> bool {
    arg.splits || (!arg.is_literal() && !arg.known().contains('='))
}
