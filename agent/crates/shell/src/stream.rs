//! What flows into or out of a command. Files are named here and read only when needed.

use std::{collections::HashSet, path::PathBuf, rc::Rc};

use super::Files;

const MAX_FILES: usize = 64;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Stream {
    #[default]
    Nothing,
    Text(Rc<str>),
    /// One of these files.
    File(Rc<[PathBuf]>),
    /// Something made at run time, by commands with this text and from these files.
    Made(Rc<str>, Rc<[PathBuf]>),
}

impl Stream {
    pub(super) fn made(source: &str) -> Self {
        Self::Made(source.into(), [].into())
    }

    /// The text in it, or the text of what makes it.
    pub fn source(&self) -> &str {
        match self {
            Self::Text(text) | Self::Made(text, _) => text,
            Self::Nothing | Self::File(_) => "",
        }
    }

    pub fn files(&self) -> &[PathBuf] {
        match self {
            Self::File(files) | Self::Made(_, files) => files,
            Self::Nothing | Self::Text(_) => &[],
        }
    }

    pub(super) fn concatenate(mut streams: Vec<Self>) -> Self {
        streams.retain(|stream| *stream != Self::Nothing);
        if streams.len() < 2 {
            return streams.pop().unwrap_or_default();
        }
        let texts: Vec<_> = streams.iter().map(Self::source).collect();
        if streams.iter().all(|stream| matches!(stream, Self::Text(_))) {
            return Self::Text(texts.concat().into());
        }
        Self::Made(
            each_line_once(&texts).into(),
            streams.iter().flat_map(Self::files).take(MAX_FILES).cloned().collect(),
        )
    }

    /// With the files' text in place of their names.
    pub fn loaded(&self, files: &dyn Files) -> Self {
        let texts =
            self.files().iter().filter_map(|path| files.text(path, &|head| !head.contains(&0)));
        match self {
            Self::Nothing | Self::Text(_) => self.clone(),
            Self::File(_) => Self::Text(texts.collect::<Vec<_>>().join("\n").into()),
            Self::Made(source, _) => {
                Self::made(&texts.fold(source.to_string(), |all, text| all + "\n" + &text))
            }
        }
    }
}

/// Every command of a loop may pass the loop's input on, so that repeats would pile up.
fn each_line_once(texts: &[&str]) -> String {
    let (mut seen, mut lines) = (HashSet::new(), Vec::new());
    let mut continues = false;
    for line in texts.iter().flat_map(|text| text.split('\n')) {
        // A name may be spelt across a continued line.
        let is_continued = std::mem::replace(&mut continues, line.ends_with('\\'));
        if is_continued || continues || seen.insert(line) {
            lines.push(line);
        }
    }
    lines.join("\n")
}
