//! What the end-to-end tests and `cargo xtask` share: toolchains, cached builds, the oracle and the
//! sidecar under test. `docs/testing.md` is the guide.

pub mod builds;
pub mod cache;
pub mod class_file;
pub mod compile;
pub mod jar;
pub mod java_api;
pub mod java_source;
pub mod libraries;
pub mod loader;
pub mod manual;
pub mod oracle;
pub mod process;
pub mod program;
pub mod tools;
pub mod workloads;

use std::path::{Path, PathBuf};
use std::sync::Mutex;

pub use anyhow::{Context, Result, bail, ensure};
pub use compile::{Build, Config};
pub use jar::{Jar, sidecar};
pub use process::{Invocation, Outcome, Run};
pub use tools::Jdk;

/// The top folder of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the crate is inside the workspace")
}

/// Whether the long suites are wanted (`cargo xtask test --full`).
pub fn full() -> bool {
    std::env::var_os("NESTEDVM_FULL").is_some()
}

/// The entries of a folder, sorted.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = folder.read_dir().with_context(|| format!("cannot list {}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// Maps `items` on every core, keeping their order.
pub fn parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let queue = Mutex::new(items.iter().enumerate());
    let next = || queue.lock().expect("no worker panics").next();
    let mut results: Vec<(usize, R)> = std::thread::scope(|scope| {
        let worker = || std::iter::from_fn(next).map(|(index, item)| (index, work(item))).collect::<Vec<_>>();
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(worker)).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("no worker panics")).collect()
    });
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// The parts of a path that tests select and name things by; empty where there is none.
pub trait PathText {
    fn name(&self) -> &str;
    fn stem(&self) -> &str;
    fn suffix(&self) -> &str;
}

impl PathText for Path {
    fn name(&self) -> &str {
        self.file_name().and_then(|text| text.to_str()).unwrap_or_default()
    }

    fn stem(&self) -> &str {
        self.file_stem().and_then(|text| text.to_str()).unwrap_or_default()
    }

    fn suffix(&self) -> &str {
        self.extension().and_then(|text| text.to_str()).unwrap_or_default()
    }
}
