//! Reading records, one line at a time.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::Path,
};

use anyhow::{Context, Result, bail};
use judge::text::printable;
use records::{Record, otlp_records};

/// Far above a collector's largest batch.
const MAX_LINE_BYTES: usize = 64 << 20;

/// Hands over each record of a file, and returns how many lines or records it had to skip.
pub(super) fn read(path: &Path, each: impl FnMut(Record)) -> Result<u64> {
    let name = path.display();
    let stream: Box<dyn Read> = if path == Path::new("-") {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path).with_context(|| format!("cannot read {name}"))?)
    };
    let damage = scan(BufReader::with_capacity(256 << 10, stream), each)
        .with_context(|| format!("cannot read {name}"))?;
    if let Some(line) = damage.first_line {
        let name = printable(&name.to_string());
        tracing::warn!("{name}: skipped {} damaged, the first in line {line}", damage.count);
    }
    Ok(damage.count)
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Damage {
    pub count: u64,
    pub first_line: Option<u64>,
}

/// A torn line, as a crashed collector leaves it, must not hide the rest of a file.
pub(super) fn scan(mut stream: impl BufRead, mut each: impl FnMut(Record)) -> Result<Damage> {
    let (mut bytes, mut damage, mut understood) = (Vec::new(), Damage::default(), false);
    for number in 1.. {
        bytes.clear();
        match stream.by_ref().take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut bytes)? {
            0 => break,
            length if length > MAX_LINE_BYTES => bail!("line {number} is longer than 64 MiB"),
            _ => {}
        }
        let line = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii();
        let mut damaged = || {
            damage.count += 1;
            damage.first_line.get_or_insert(number);
        };
        if line.is_empty() {
        } else if let Ok(records) = otlp_records(line) {
            understood = true;
            records.for_each(|record| record.map_or_else(|_| damaged(), &mut each));
        } else if let Ok(record) = serde_json::from_slice(line) {
            understood = true;
            each(record);
        } else {
            damaged();
        }
    }
    if damage.count > 0 && !understood {
        bail!(
            "no line is OTLP JSON or a record of `maisecrets log --json`; \
             the file must be uncompressed UTF-8, with one JSON object a line"
        );
    }
    Ok(damage)
}
