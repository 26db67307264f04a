//! The one reader of ssh's configuration files. It splits their lines and follows `Include`; a
//! [`Visitor`] gives the lines their meaning, and decides what to do about a fault.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

/// A line that is neither empty nor a comment, such as `HostName = db1`.
pub struct Directive<'a> {
    pub file: &'a Path,
    /// Counted from 1.
    pub number: usize,
    /// As it is written. ssh takes it in any letter case.
    pub keyword: &'a str,
    /// The rest of the line, after the blanks and the one `=` that may follow the keyword.
    pub value: &'a str,
}

/// How far the reading has come when a file is entered.
#[derive(Clone, Copy)]
pub struct Reach {
    /// The number of `Include` lines that lead to the file.
    pub depth: usize,
    /// The number of files so far, with this one.
    pub files: usize,
}

/// One use of the configuration. It is told of files and lines in the order in which ssh reads them.
pub trait Visitor {
    type Error;

    /// Gives a file's text. A file can include itself, so this must set a limit to `reach`.
    fn enter(&mut self, file: &Path, reach: Reach) -> Result<String, Self::Error>;

    /// Takes any line but an `Include`.
    fn directive(&mut self, line: &Directive<'_>) -> Result<(), Self::Error>;

    /// Gives the files that an `Include` names, which are read next.
    fn include(&mut self, line: &Directive<'_>) -> Result<Vec<PathBuf>, Self::Error>;

    /// The file that was entered last has ended, and with it its last `Host` or `Match` block.
    fn leave(&mut self) {}
}

/// Reads a file and all that it includes.
pub fn read<V: Visitor>(file: &Path, visitor: &mut V) -> Result<(), V::Error> {
    follow(file, 0, &mut 0, visitor)
}

fn follow<V: Visitor>(
    file: &Path,
    depth: usize,
    files: &mut usize,
    visitor: &mut V,
) -> Result<(), V::Error> {
    *files += 1;
    let text = visitor.enter(file, Reach { depth, files: *files })?;
    for (number, line) in (1..).zip(text.lines().map(str::trim_ascii)) {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let (keyword, rest) = line.split_at(line.find([' ', '\t', '=']).unwrap_or(line.len()));
        let rest = rest.trim_ascii_start();
        let value = rest.strip_prefix('=').unwrap_or(rest).trim_ascii_start();
        let line = Directive { file, number, keyword, value };
        if keyword.eq_ignore_ascii_case("include") {
            for included in visitor.include(&line)? {
                follow(&included, depth + 1, files, visitor)?;
            }
        } else {
            visitor.directive(&line)?;
        }
    }
    visitor.leave();
    Ok(())
}

/// The words of a value, without quotes and a comment. `None` if a quote is not closed.
pub fn words(value: &str) -> Option<Vec<String>> {
    shlex::split(value.trim_start_matches([' ', '\t', '=']))
}

/// What the pattern of an `Include` stands for now.
#[derive(Default)]
pub struct Matches {
    /// In the order in which ssh reads them. A path need not exist if its last part is no glob.
    pub paths: Vec<PathBuf>,
    /// Why a folder could not be listed. The other folders were.
    pub error: Option<io::Error>,
    /// A name was not UTF-8, so ssh may match it otherwise.
    pub has_odd_name: bool,
}

/// Looks for a pattern below `start`, keeping at most `limit` paths. `fits` holds one part of the
/// pattern against a name. The `glob` crate would skip a name that is not UTF-8, which ssh reads.
pub fn matching(
    start: &Path,
    pattern: &Path,
    limit: usize,
    fits: fn(&str, &str) -> bool,
) -> Matches {
    let mut found = Matches { paths: vec![start.into()], ..Matches::default() };
    for part in pattern {
        let glob = part.to_string_lossy();
        if !glob.contains(['*', '?', '[']) {
            found.paths.iter_mut().for_each(|path| path.push(part));
            continue;
        }
        for folder in std::mem::take(&mut found.paths) {
            if let Err(error) = found.add(&Path::new(".").join(folder), |name| fits(&glob, name)) {
                found.error = Some(error);
            }
        }
        found.paths.sort();
        found.paths.truncate(limit);
    }
    found
}

impl Matches {
    fn add(&mut self, folder: &Path, fits: impl Fn(&str) -> bool) -> io::Result<()> {
        if !folder.is_dir() {
            return Ok(());
        }
        for entry in fs::read_dir(folder)? {
            let name = entry?.file_name();
            self.has_odd_name |= name.to_str().is_none();
            if fits(&name.to_string_lossy()) {
                self.paths.push(folder.join(name));
            }
        }
        Ok(())
    }
}

/// As ssh matches a file's name: only a glob that starts with a dot finds a hidden file.
pub fn fits_as_in_ssh(glob: &str, name: &str) -> bool {
    let is_hidden = name.starts_with('.') && !glob.starts_with('.');
    !is_hidden && fast_glob::glob_match(glob, name)
}
