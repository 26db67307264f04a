//! Reading records, one line at a time.

use std::{
    fs::File,
    io::{self, BufRead, Read},
    path::Path,
};

use anyhow::{Context, Result, bail};
use judge::text::printable;
use records::{Record, otlp_records};

use super::packing;

/// Far above a collector's largest batch.
const MAX_LINE_BYTES: usize = 64 << 20;

/// Hands over each record of a file, and returns how many lines or records it had to skip.
pub(crate) fn read(path: &Path, each: impl FnMut(Record)) -> Result<u64> {
    let name = printable(&path.to_string_lossy());
    let damage = if path == Path::new("-") {
        scan(io::stdin(), each)
    } else if path.is_dir() {
        bail!("{name} is a folder; name the files in it, as in {}", path.join("*").display());
    } else {
        File::open(path).map_err(Into::into).and_then(|file| scan(file, each))
    };
    let damage = damage.with_context(|| format!("cannot read {name}"))?;
    if let Some(line) = damage.first_line {
        tracing::warn!("{name}: skipped {} damaged, the first in line {line}", damage.count);
    }
    if damage.ends_early {
        tracing::warn!("{name}: the gzip data is cut or broken, so later records may be missing");
    }
    Ok(damage.count)
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Damage {
    pub count: u64,
    pub first_line: Option<u64>,
    /// The rest of a gzipped file could not be unpacked.
    pub ends_early: bool,
}

impl Damage {
    fn note(&mut self, line: u64) {
        self.count += 1;
        self.first_line.get_or_insert(line);
    }
}

/// A torn line, as a crashed collector leaves it, must not hide the rest of a file.
pub(crate) fn scan(stream: impl Read, mut each: impl FnMut(Record)) -> Result<Damage> {
    let mut text = packing::unpack(stream)?;
    let (mut bytes, mut damage, mut understood) = (Vec::new(), Damage::default(), false);
    for number in 1.. {
        bytes.clear();
        match text.by_ref().take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut bytes) {
            Ok(0) => break,
            Ok(length) if length > MAX_LINE_BYTES => bail!("line {number} is longer than 64 MiB"),
            Ok(_) => {}
            // The system's own errors have a code, and the unpacker's have none.
            Err(error) if error.raw_os_error().is_none() && understood => {
                damage.note(number);
                damage.ends_early = true;
                break;
            }
            Err(error) => return Err(error.into()),
        }
        let Ok(line) = sys::files::decode_utf8(&bytes) else {
            damage.note(number);
            continue;
        };
        let line = line.trim_ascii().as_bytes();
        if line.is_empty() {
        } else if let Ok(records) = otlp_records(line) {
            understood = true;
            records.for_each(|record| record.map_or_else(|_| damage.note(number), &mut each));
        } else if let Ok(record) = serde_json::from_slice(line) {
            understood = true;
            each(record);
        } else {
            damage.note(number);
        }
    }
    if damage.count > 0 && !understood {
        bail!(
            "no line is OTLP JSON or a record of `maisecrets log --json`; \
             the file must be UTF-8, plain or gzipped, with one JSON object a line"
        );
    }
    Ok(damage)
}
