//! Files as collectors and logrotate pack them. The first bytes tell the kind, and not the name.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use anyhow::{Result, bail};
use flate2::read::MultiGzDecoder;

const BUFFER_BYTES: usize = 256 << 10;
const ZSTD: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

/// The text in a plain or gzipped stream.
pub(super) fn unpack<'a>(stream: impl Read + 'a) -> Result<impl BufRead + 'a> {
    let (start, stream) = peek(stream)?;
    let text: Box<dyn Read + 'a> = if start.starts_with(&[0x1f, 0x8b]) {
        let (start, text) = peek(MultiGzDecoder::new(stream))?;
        ensure_text(&start)?;
        Box::new(text)
    } else {
        ensure_text(&start)?;
        Box::new(stream)
    };
    Ok(BufReader::with_capacity(BUFFER_BYTES, text))
}

/// The first bytes of a stream, and the whole stream.
fn peek(mut stream: impl Read) -> io::Result<(Vec<u8>, impl Read)> {
    let mut start = Vec::new();
    stream.by_ref().take(8).read_to_end(&mut start)?;
    Ok((start.clone(), Cursor::new(start).chain(stream)))
}

fn ensure_text(start: &[u8]) -> Result<()> {
    let (kind, unpacker) = match start {
        _ if start.starts_with(&ZSTD) => ("zstd", "zstd -dc"),
        // The collector's file exporter puts a length before each packed batch.
        _ if start.get(4..) == Some(&ZSTD) => bail!(
            "it holds batches packed with zstd; take `compression` out of the collector's file \
             exporter, and gzip its rotated files instead"
        ),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => ("xz", "xz -dc"),
        [b'B', b'Z', b'h', ..] => ("bzip2", "bzip2 -dc"),
        [b'P', b'K', 3, 4, ..] => ("zip", "unzip -p"),
        [0x1f, 0x8b, ..] => ("gzip twice", "gzip -dc"),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [b'{', 0, ..] | [0, b'{', 0, ..] => {
            bail!("it is UTF-16, as Windows PowerShell's `>` writes it; save it as UTF-8")
        }
        _ => return Ok(()),
    };
    bail!("it is packed with {kind}; pipe it through `{unpacker}`, and give - as the file")
}
