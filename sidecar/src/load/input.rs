//! Reads an input file, within the limit on its size.

use super::{Error, MAX_FILE_BYTES, Search};
use goblin::elf::header::ELFMAG;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// Enough to say what a file is.
const PREFIX_BYTES: u64 = 512;

/// A file that has been read.
#[derive(Debug, Default)]
pub struct File {
    /// As it was named or found, which may be by a link.
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

impl File {
    pub fn read(path: &Path, search: &Search) -> Result<File, Error> {
        let target = if path == Path::new("-") { path.to_owned() } else { search.follow(path) };
        Ok(File { path: path.to_owned(), bytes: read(&target)? })
    }

    /// `None` unless there is a regular file at the path.
    pub(super) fn find(path: &Path, search: &Search) -> Option<Result<File, Error>> {
        search.follow(path).is_file().then(|| File::read(path, search))
    }

    /// Without its folder, which must not show in any output.
    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().display().to_string()
    }
}

/// Reads a file, or standard input if the path is `-`.
fn read(path: &Path) -> Result<Vec<u8>, Error> {
    if path == Path::new("-") {
        return read_stream(io::stdin(), 0);
    } else if path.is_dir() {
        return Err(Error::Foreign("a folder".to_owned()));
    }
    let file = fs::File::open(path).map_err(unreadable)?;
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
