//! The shell lines in the transcripts that a client keeps.

use std::{
    io::{self, BufRead, Read},
    path::{Path, PathBuf},
};

use jiff::Timestamp;
use judge::ssh::McpCall;
use memchr::memmem;
use serde_json::Value;
use shell::Dialect;

use super::{Client, places::Places};

/// As for an event. A longer row is passed over.
const MAX_ROW_BYTES: u64 = 64 << 20;

/// A line that an agent once asked to run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PastLine {
    /// The id of the tool call. A resumed session repeats its earlier calls.
    pub id: String,
    pub session: PastSession,
    pub time: Option<Timestamp>,
    pub line: String,
    pub dialect: Dialect,
    /// The MCP tool that was used in place of a shell. The line then only shows it.
    pub mcp: Option<McpCall>,
}

/// Where a line was to run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PastSession {
    pub client: Client,
    pub id: String,
    pub cwd: PathBuf,
}

pub fn folder(client: Client, places: &Places) -> PathBuf {
    places.folder(client).join(client.0.transcripts.folder)
}

/// The transcripts at or below a path.
pub fn transcripts(path: &Path, depth: usize) -> impl Iterator<Item = walkdir::DirEntry> + use<> {
    let walk =
        walkdir::WalkDir::new(path).max_depth(depth).sort_by_file_name().into_iter().flatten();
    walk.filter(|entry| {
        let is_rows = entry.path().extension().is_some_and(|end| end.eq_ignore_ascii_case("jsonl"));
        !entry.file_type().is_dir() && (is_rows || entry.depth() == 0)
    })
}

/// Gives each line of a transcript of any client to `take`, and counts the broken rows.
pub fn read(
    mut rows: impl BufRead,
    name: &str,
    mut take: impl FnMut(PastLine),
) -> io::Result<usize> {
    let signs = Client::all().flat_map(|client| client.0.transcripts.signs);
    let signs: Vec<_> = signs.map(memmem::Finder::new).collect();
    let start = |client| PastSession { client, id: name.into(), cwd: PathBuf::new() };
    let mut sessions: Vec<_> = Client::all().map(start).collect();
    let (mut row, mut broken) = (Vec::new(), 0);
    while (&mut rows).take(MAX_ROW_BYTES).read_until(b'\n', &mut row)? > 0 {
        if row.len() as u64 == MAX_ROW_BYTES {
            rows.skip_until(b'\n')?;
        }
        let text = sys::files::decode(&row);
        let text = text.as_bytes().trim_ascii();
        let is_object = text.starts_with(b"{") && text.ends_with(b"}");
        if !text.is_empty() && (!is_object || signs.iter().any(|sign| sign.find(text).is_some())) {
            match serde_json::from_slice::<Value>(text) {
                Ok(row) => {
                    for session in &mut sessions {
                        let lines = session.client.0.transcripts.lines;
                        lines(&row, session).into_iter().for_each(&mut take);
                    }
                }
                Err(_) => broken += 1,
            }
        }
        row.clear();
    }
    Ok(broken)
}

/// The text at a place in a row.
pub(super) fn text<'a>(row: &'a Value, pointer: &str) -> Option<&'a str> {
    row.pointer(pointer)?.as_str()
}

/// The rows of a transcript from `offset` on that hold `sign`. It looks no further than 64 MiB.
pub(super) fn rows_with(path: &Path, offset: u64, sign: &str) -> impl Iterator<Item = Value> {
    use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
    let open =
        |mut file: std::fs::File| file.seek(SeekFrom::Start(offset)).map(|_| file.take(64 << 20));
    let file = sys::files::open(path).and_then(open);
    let rows =
        file.into_iter().flat_map(|file| BufReader::new(file).split(b'\n').map_while(Result::ok));
    let rows = rows.filter(move |row| memchr::memmem::find(row, sign.as_bytes()).is_some());
    rows.filter_map(|row| serde_json::from_slice(&row).ok())
}
