//! Reads an input file, within the limit on its size.

use super::{Error, MAX_FILE_BYTES};
use goblin::elf::header::ELFMAG;
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// Enough to say what a file is.
const PREFIX_BYTES: u64 = 512;

/// Of a file that is not ELF this reads only the start, so that a huge one is refused at once.
pub fn read(path: &Path) -> Result<Vec<u8>, Error> {
    let unreadable = |error| Error::Unreadable(format!("cannot read this file: {error}"));
    if path.is_dir() {
        return Err(Error::Foreign("a folder".to_owned()));
    }
    let mut file = File::open(path).map_err(unreadable)?;
    let mut bytes = Vec::new();
    file.by_ref().take(PREFIX_BYTES).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.starts_with(ELFMAG) {
        // A pipe states no length, so the limit is checked both before and after reading.
        let stated = file.metadata().map_err(unreadable)?.len();
        check_size(stated)?;
        bytes.reserve(stated as usize);
        file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).map_err(unreadable)?;
        check_size(bytes.len() as u64)?;
    }
    Ok(bytes)
}

fn check_size(size: u64) -> Result<(), Error> {
    let remedy = "remove its debug information with `strip --strip-debug`, or split the program";
    if size > MAX_FILE_BYTES {
        Err(Error::TooLarge { what: "the file", limit: MAX_FILE_BYTES, remedy })
    } else {
        Ok(())
    }
}
