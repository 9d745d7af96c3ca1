//! One cache for downloads, builds and oracle results, shared by all clones and safe to use from
//! many threads and processes at once.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

/// `NESTEDVM_TEST_CACHE`, or `nestedvm-dev` in the user's cache folder.
pub fn folder() -> PathBuf {
    let variable = |name| std::env::var_os(name).map(PathBuf::from);
    variable("NESTEDVM_TEST_CACHE").unwrap_or_else(|| {
        let home = || std::env::home_dir().expect("a home folder").join(".cache");
        variable("XDG_CACHE_HOME").unwrap_or_else(home).join("nestedvm-dev")
    })
}

/// A digest of everything that an entry's content depends on.
#[derive(Clone, Default)]
pub struct Key(Sha256);

impl Key {
    pub fn with(mut self, part: impl AsRef<[u8]>) -> Self {
        self.0.update((part.as_ref().len() as u64).to_le_bytes());
        self.0.update(part);
        self
    }

    pub fn with_file(self, path: &Path) -> Result<Self> {
        Ok(self.with(fs::read(path).with_context(|| format!("cannot read {}", path.display()))?))
    }

    pub fn hex(self) -> String {
        format!("{:x}", self.0.finalize())[..20].to_owned()
    }
}

/// Excludes other users of `name` until the file is dropped.
pub fn lock(name: &str) -> Result<File> {
    let path = folder().join(format!("{name}.lock"));
    fs::create_dir_all(path.parent().expect("inside the cache"))
        .with_context(|| format!("cannot create {}; set NESTEDVM_TEST_CACHE", folder().display()))?;
    let file = File::options().create(true).append(true).open(path)?;
    file.lock()?;
    Ok(file)
}

/// The folder `name` (such as `tools/zig-0.15.2`), which `fill` populates the first time.
///
/// Installed tools remember their own path, so an entry is filled in place, not renamed into it. Text
/// in the lock file marks it complete.
pub fn entry(name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let path = folder().join(name);
    let mut lock = lock(name)?;
    if lock.metadata()?.len() == 0 || !path.is_dir() {
        lock.set_len(0)?;
        if path.exists() {
            fs::remove_dir_all(&path)?;
        }
        fs::create_dir(&path)?;
        fill(&path)?;
        lock.write_all(b"complete\n")?;
    }
    Ok(path)
}
