//! The jars that `run` and `load` keep: private to the user, bounded, and whole after any crash.

use super::outputs::{TEMPORARY_PREFIX, write_beside};
use super::report::{Failure, Reporter, Result};
use super::source::Source;
use nestedvm::load::File;
use nestedvm::package::{Compression, Layout, VERSION, sha256};
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, fs, io};

const MAX_BYTES: u64 = 512 << 20;
/// A file this young may be about to be opened by a JVM, or renamed by another `nestedvm`.
const GRACE: Duration = Duration::from_secs(60);

pub struct Cache {
    folder: PathBuf,
}

pub struct Jar {
    pub key: String,
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

impl Cache {
    pub fn open() -> Result<Cache> {
        let homeless =
            || Failure("there is no home folder for the cache\n  set NESTEDVM_CACHE_DIR".to_owned());
        let folder = root().ok_or_else(homeless)?.join("jars");
        create_private(&folder).map_err(unusable(&folder))?;
        Ok(Cache { folder })
    }

    pub fn jar(&self, source: &Source, bundle_runtime: bool, reporter: &Reporter) -> Result<Jar> {
        let layout = Layout { bundle_runtime, compression: Compression::None, ..Layout::default() };
        let places: Vec<_> = source
            .inputs
            .objects
            .iter()
            .map(|it| (it.role, &it.names, &it.path_end, it.is_searched))
            .collect();
        let key = key(&(&source.settings, &layout, places), source.inputs.files())?;
        self.find_or_build(key, || Ok(source.package(&layout, reporter)?.jar))
    }

    /// The jar for `key`, made by `build` if it is not there or is damaged.
    pub fn find_or_build(&self, key: String, build: impl FnOnce() -> Result<Vec<u8>>) -> Result<Jar> {
        let path = self.folder.join(format!("{key}.jar"));
        if let Ok(bytes) = read_whole(&path) {
            return Ok(Jar { key, path, bytes });
        }
        let bytes = build()?;
        store(&path, &bytes).and_then(|()| self.evict()).map_err(unusable(&self.folder))?;
        Ok(Jar { key, path, bytes })
    }

    /// Removes the least recently used jars, and whatever a crash left behind.
    fn evict(&self) -> io::Result<()> {
        let described = |entry: io::Result<fs::DirEntry>| {
            let entry = entry.ok()?;
            let metadata = entry.metadata().ok()?;
            let age = metadata.modified().ok()?.elapsed().unwrap_or_default();
            Some((age, metadata.len(), entry.file_name().into_string().ok()?))
        };
        let mut files: Vec<_> = fs::read_dir(&self.folder)?.filter_map(described).collect();
        files.sort();
        let mut total = 0;
        for (age, size, name) in files {
            let is_ours = name.strip_suffix(".jar").is_some_and(|key| key.len() == 64);
            total += if is_ours { size } else { 0 };
            if age > GRACE && (is_ours && total > MAX_BYTES || name.starts_with(TEMPORARY_PREFIX)) {
                // Another process may have got there first, or on Windows have the jar open.
                let _ = fs::remove_file(self.folder.join(name));
            }
        }
        Ok(())
    }
}

/// Builds of one version can differ, so the executable's size and time count too.
pub fn key<'a>(options: &impl Debug, files: impl IntoIterator<Item = &'a File>) -> Result<String> {
    let build = env::current_exe().and_then(fs::metadata).and_then(|it| Ok((it.len(), it.modified()?)));
    let build = build.map_err(Failure::at("the nestedvm executable"))?;
    let contents: Vec<&[u8]> = files.into_iter().map(|file| &file.bytes[..]).collect();
    let sizes: Vec<_> = contents.iter().map(|bytes| bytes.len()).collect();
    let context = format!("{VERSION} {build:?} {options:?} {sizes:?}\0");
    Ok(sha256(&[&[context.as_bytes()], &contents[..]].concat()))
}

/// Reads a jar, checks the sum of each entry, and marks it as used.
fn read_whole(path: &Path) -> io::Result<Vec<u8>> {
    // On Windows this fails while a JVM runs the jar, which then cannot be removed either.
    let _ = fs::File::options().write(true).open(path).and_then(|jar| jar.set_modified(SystemTime::now()));
    let bytes = fs::read(path)?;
    let mut archive = zip::ZipArchive::new(io::Cursor::new(&bytes))?;
    for index in 0..archive.len() {
        io::copy(&mut archive.by_index(index)?, &mut io::sink())?;
    }
    Ok(bytes)
}

fn store(path: &Path, jar: &[u8]) -> io::Result<()> {
    let file = write_beside(path, jar)?;
    file.as_file().sync_all()?;
    match file.persist(path) {
        // On Windows, a process that stored the same jar first may be running it.
        Err(error) if !path.is_file() => Err(error.error),
        _ => Ok(()),
    }
}

fn root() -> Option<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let caches = || match env::consts::OS {
        "windows" => variable("LOCALAPPDATA"),
        "macos" => Some(env::home_dir()?.join("Library/Caches")),
        _ => variable("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache"))),
    };
    variable("NESTEDVM_CACHE_DIR").or_else(|| Some(caches()?.join("nestedvm")))
}

/// Changing the mode also fails if the folder is another user's, whose jars must not be run.
fn create_private(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    #[cfg(unix)]
    fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    Ok(())
}

fn unusable(folder: &Path) -> impl Fn(io::Error) -> Failure {
    move |error| {
        Failure::at(folder)(format!(
            "cannot use this cache: {error}\n  set NESTEDVM_CACHE_DIR to a folder of your own"
        ))
    }
}
