//! Tools and third-party sources, fetched on first use.

pub mod debian;
mod jdk;
mod registries;

use std::path::PathBuf;

use anyhow::Result;
pub use jdk::Jdk;
pub use registries::{RATTLER, conda, crate_source, maven_class_path, pypi, python};

pub const ZIG_VERSION: &str = "0.15.2";

/// The `zig` executable.
pub fn zig() -> Result<PathBuf> {
    Ok(pypi("ziglang", ZIG_VERSION)?.join("ziglang/zig"))
}

/// The executable of that name on the `PATH`.
pub fn on_path(program: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH")?;
    std::env::split_paths(&path).map(|folder| folder.join(program)).find(|file| file.is_file())
}
