//! The lines of a trace file, which can be read more than once and are never held all at once.

use anyhow::{Context, Result, anyhow};
use karakuri_core::host::text::decode;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek};
use std::path::Path;

/// Passes each line of a trace to a function, from the first line on. The last line is `None` if it
/// is cut within a character.
pub type Lines<'a> = Box<dyn Fn(&mut dyn FnMut(Option<&str>) -> Result<()>) -> Result<()> + 'a>;

/// Opens a file, or standard input for `-`.
pub fn open(path: &Path) -> Result<Lines<'static>> {
    let name = path.display().to_string();
    let file = open_seekable(path).with_context(|| format!("cannot read {name}"))?;
    // A game may still be writing, and every pass must see the same lines.
    let length = file.metadata()?.len();
    Ok(Box::new(move |visit| {
        (&file).rewind()?;
        let mut transcoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
        let mut reader = BufReader::new(transcoder.utf8_passthru(true).build((&file).take(length)));
        let (mut bytes, mut number) = (Vec::new(), 0);
        while reader.read_until(b'\n', &mut bytes).with_context(|| format!("cannot read {name}"))?
            > 0
        {
            number += 1;
            match decode(&bytes) {
                Ok(text) => text.lines().try_for_each(|line| visit(Some(line)))?,
                // A game that crashes can stop within a character of its last line.
                Err(_) if number > 1 && !bytes.ends_with(b"\n") => visit(None)?,
                Err(error) => return Err(anyhow!("{name}:{number}:{}: {error}", error.column)),
            }
            bytes.clear();
        }
        Ok(())
    }))
}

/// A pipe can be read only once, so its bytes are copied to a temporary file.
fn open_seekable(path: &Path) -> std::io::Result<File> {
    let mut pipe: Box<dyn Read> = match path == Path::new("-") {
        true => Box::new(std::io::stdin()),
        false if path.metadata()?.is_file() => return File::open(path),
        false => Box::new(File::open(path)?),
    };
    let mut copy = tempfile::tempfile()?;
    std::io::copy(&mut pipe, &mut copy)?;
    Ok(copy)
}
