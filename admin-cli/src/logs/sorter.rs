//! Sorting more than fits in memory, through temporary files that have no name.
//!
//! The `extsort` crate does not fit. It limits items and not bytes, keeps every file open, and
//! leaves its files of records behind when the command is interrupted.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, BufWriter, Seek, Write},
    marker::PhantomData,
};

use anyhow::{Context, Result};
use serde::{Serialize, de::DeserializeOwned};

const MAX_HELD_BYTES: usize = 16 << 20;
/// Roughly what a line takes in memory besides its text.
const LINE_BYTES: usize = 48;
/// macOS lets a process open 256 files.
const MAX_FILES: usize = 64;
const NO_ROOM: &str = "cannot sort the records in the temporary folder; TMPDIR names another";

/// A key, a tab and an item as JSON, so that lines sort as their keys do.
type Line = String;
type Lines = Box<dyn Iterator<Item = io::Result<Line>>>;

/// Takes items in any order, and gives them back in the order of their keys, one for each key.
pub(super) struct Sorter<T> {
    held: Vec<Line>,
    held_bytes: usize,
    max_held_bytes: usize,
    /// Each is sorted in itself.
    files: Vec<Lines>,
    item: PhantomData<T>,
}

impl<T: Serialize + DeserializeOwned> Sorter<T> {
    pub(super) fn new() -> Self {
        Self::holding(MAX_HELD_BYTES)
    }

    pub(super) fn holding(max_held_bytes: usize) -> Self {
        let (held, files) = (Vec::new(), Vec::new());
        Self { held, held_bytes: 0, max_held_bytes, files, item: PhantomData }
    }

    /// The key counts as its JSON text, so a number in it needs a fixed width.
    pub(super) fn add(&mut self, key: impl Serialize, item: &T) -> Result<()> {
        let line = [serde_json::to_string(&key)?, serde_json::to_string(item)?].join("\t");
        self.held_bytes += line.len() + LINE_BYTES;
        self.held.push(line);
        if self.held_bytes > self.max_held_bytes {
            let held = self.take_held();
            self.files.push(store(held).context(NO_ROOM)?);
        }
        if self.files.len() >= MAX_FILES {
            let all = store(merge(std::mem::take(&mut self.files)));
            self.files.push(all.context(NO_ROOM)?);
        }
        Ok(())
    }

    pub(super) fn sorted(mut self) -> impl Iterator<Item = Result<T>> {
        let held = self.take_held();
        self.files.push(held);
        let mut last_key = String::new();
        let first_of_its_key = move |line: io::Result<Line>| {
            let line = line.context(NO_ROOM)?;
            let (key, item) = line.split_once('\t').context(NO_ROOM)?;
            if key == last_key {
                return Ok(None);
            }
            key.clone_into(&mut last_key);
            Ok(Some(serde_json::from_str(item)?))
        };
        merge(self.files).map(first_of_its_key).filter_map(Result::transpose)
    }

    fn take_held(&mut self) -> Lines {
        let mut held = std::mem::take(&mut self.held);
        held.sort_unstable();
        self.held_bytes = 0;
        Box::new(held.into_iter().map(Ok))
    }
}

fn store(lines: Lines) -> io::Result<Lines> {
    let mut writer = BufWriter::new(tempfile::tempfile()?);
    for line in lines {
        writeln!(writer, "{}", line?)?;
    }
    let mut file: File = writer.into_inner()?;
    file.rewind()?;
    Ok(Box::new(BufReader::new(file).lines()))
}

/// An error comes as soon as it is met.
fn merge(sources: Vec<Lines>) -> Lines {
    Box::new(itertools::kmerge_by(sources, |a: &io::Result<Line>, b: &io::Result<Line>| {
        match (a, b) {
            (Ok(a), Ok(b)) => a < b,
            _ => a.is_err(),
        }
    }))
}
