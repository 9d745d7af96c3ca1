//! Reads an input file, within the limit on its size.

use super::{Error, MAX_FILE_BYTES};
use goblin::elf::header::ELFMAG;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// Enough to say what a file is.
const PREFIX_BYTES: u64 = 512;

/// Reads a file, or standard input if the path is `-`.
pub fn read(path: &Path) -> Result<Vec<u8>, Error> {
    if path == Path::new("-") {
        return read_stream(io::stdin(), 0);
    } else if path.is_dir() {
        return Err(Error::Foreign("a folder".to_owned()));
    }
    let file = File::open(path).map_err(unreadable)?;
    let length = file.metadata().map_err(unreadable)?.len();
    read_stream(file, length)
}

/// Of a file that is not ELF this reads only the start, so that a huge one is refused at once.
fn read_stream(mut stream: impl Read, stated_length: u64) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    stream.by_ref().take(PREFIX_BYTES).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.starts_with(ELFMAG) {
        // A pipe states no length, so the limit is checked both before and after reading.
        check_size(stated_length)?;
        bytes.reserve(stated_length as usize);
        stream.take(MAX_FILE_BYTES).read_to_end(&mut bytes).map_err(unreadable)?;
        check_size(bytes.len() as u64)?;
    }
    Ok(bytes)
}

fn unreadable(error: io::Error) -> Error {
    Error::Unreadable(format!("cannot read this file: {error}"))
}

fn check_size(size: u64) -> Result<(), Error> {
    let remedy = "remove its debug information with `strip --strip-debug`, or split the program";
    if size > MAX_FILE_BYTES {
        Err(Error::TooLarge { what: "the file", limit: MAX_FILE_BYTES, remedy })
    } else {
        Ok(())
    }
}
