//! The files from which Gemini CLI puts its settings together.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use super::{CLIENT, SETTINGS};
use crate::setup::{Places, file::TextFile, json};

pub(super) fn read(path: &Path) -> Result<Value> {
    json::parse_commented(&TextFile::read(path.into())?)
}

/// Each file that parses, from the weakest to the strongest.
pub(super) struct GeminiSettings(pub Vec<(PathBuf, Value)>);

impl GeminiSettings {
    pub(super) fn paths(places: &Places, project: Option<&Path>) -> Vec<PathBuf> {
        let defaults = Places::managed_folder(CLIENT).join("system-defaults.json");
        let mut paths = vec![defaults, places.file(CLIENT, false)];
        paths.extend(project.map(|project| project.join(".gemini").join(SETTINGS)));
        paths.push(places.file(CLIENT, true));
        paths.dedup();
        paths
    }

    pub(super) fn load(places: &Places, project: Option<&Path>) -> Self {
        let paths = Self::paths(places, project).into_iter();
        Self(paths.filter_map(|path| read(&path).ok().map(|value| (path, value))).collect())
    }

    /// The value that counts, and its file.
    pub(super) fn get(&self, pointer: &str) -> Option<(&Path, &Value)> {
        self.0.iter().rev().find_map(|(path, value)| Some((&**path, value.pointer(pointer)?)))
    }

    /// The texts of a list in all the files, each with its file.
    pub(super) fn listed<'a>(
        &'a self,
        pointer: &'a str,
    ) -> impl Iterator<Item = (&'a Path, &'a str)> {
        self.0.iter().flat_map(move |(path, value)| {
            texts(value.pointer(pointer)).into_iter().map(move |text| (&**path, text))
        })
    }
}

/// A text, or a list of texts.
pub(super) fn texts(value: Option<&Value>) -> Vec<&str> {
    match value {
        Some(Value::Array(items)) => items.iter().filter_map(Value::as_str).collect(),
        value => value.and_then(Value::as_str).into_iter().collect(),
    }
}
