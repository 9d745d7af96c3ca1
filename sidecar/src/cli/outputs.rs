//! Writes files so that a failure or a crash leaves each earlier one whole.

use super::report::{Failure, Result};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tempfile::TempPath;

/// Marks a file that is still being written.
pub const TEMPORARY_PREFIX: &str = ".nestedvm-";

enum Staged {
    File(TempPath),
    /// For a device or pipe such as `/dev/null`, which must not be replaced.
    Bytes(Vec<u8>),
}

/// Files that take their places only once all are written.
pub struct Outputs {
    inputs: Vec<PathBuf>,
    staged: Vec<(PathBuf, Staged)>,
    obsolete: Vec<PathBuf>,
}

impl Outputs {
    /// Refuses to overwrite any of `inputs`.
    pub fn apart_from<'a>(inputs: impl IntoIterator<Item = &'a Path>) -> Outputs {
        let inputs = inputs.into_iter().filter_map(|input| input.canonicalize().ok()).collect();
        Outputs { inputs, staged: Vec::new(), obsolete: Vec::new() }
    }

    pub fn stage(&mut self, path: &Path, bytes: Vec<u8>) -> Result<()> {
        let refuse = |cause| Err(Failure::at(path)(format!("{cause}\n  name another file to write")));
        if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
            return refuse("this is a folder");
        }
        if is_stream(path) {
            self.staged.push((path.to_owned(), Staged::Bytes(bytes)));
            return Ok(());
        }
        let target = resolve(path).map_err(unwritable(path))?;
        if self.inputs.contains(&target) {
            return refuse("this is the input");
        }
        if self.staged.iter().any(|(other, _)| *other == target) {
            return refuse("two outputs would go to this file");
        }
        let temporary = write_beside(&target, &bytes).map_err(unwritable(path))?;
        self.staged.push((target, Staged::File(temporary.into_temp_path())));
        Ok(())
    }

    /// Has a file removed before any takes its place.
    pub fn remove(&mut self, path: PathBuf) {
        self.obsolete.push(path);
    }

    /// Files take their places in the order in which they were staged.
    pub fn commit(mut self) -> Result<()> {
        // Writing to a device is what can still fail, so it goes before the first rename.
        self.staged.sort_by_key(|(_, staged)| matches!(staged, Staged::File(_)));
        self.staged.into_iter().try_for_each(|(target, staged)| {
            if matches!(staged, Staged::File(_)) {
                self.obsolete
                    .drain(..)
                    .try_for_each(|path| fs::remove_file(&path).map_err(unwritable(&path)))?;
            }
            match staged {
                Staged::File(temporary) => temporary.persist(&target).map_err(|error| error.error),
                Staged::Bytes(bytes) => fs::File::options()
                    .append(true)
                    .open(&target)
                    .and_then(|mut stream| stream.write_all(&bytes)),
            }
            .map_err(unwritable(&target))
        })
    }
}

/// A temporary file in the folder of `target`, and so one rename away from it.
pub fn write_beside(target: &Path, bytes: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    let create = |path: &Path| fs::File::create_new(path);
    let folder = target.parent().unwrap_or(target);
    let mut file = tempfile::Builder::new().prefix(TEMPORARY_PREFIX).make_in(folder, create)?;
    if let Ok(earlier) = target.metadata() {
        file.as_file().set_permissions(earlier.permissions())?;
    }
    file.as_file_mut().write_all(bytes)?;
    Ok(file)
}

/// `/dev/stdout` is a stream even when it leads to a regular file.
fn is_stream(path: &Path) -> bool {
    let is_device =
        ["/dev", "/dev/fd", "/proc/self/fd"].iter().any(|folder| path.parent() == Some(Path::new(folder)));
    path.exists() && (is_device || !path.is_file())
}

/// Follows links, and creates the folder if need be.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if !path.exists() => {
            fs::create_dir_all(folder)?;
            Ok(folder.canonicalize()?.join(name))
        }
        _ => path.canonicalize(),
    }
}

fn unwritable(path: &Path) -> impl Fn(io::Error) -> Failure {
    move |error| Failure::at(path)(format!("cannot write this file: {error}"))
}
