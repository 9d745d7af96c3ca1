//! Builds C libraries for the typed Java API, as a user would: through `nestedvm cc`.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail};

use crate::libraries::{FREETYPE, JPEG, Library, MSPACK, SQLITE};
use crate::tools::{self, debian};
use crate::{Run, root, sidecar};

/// The folders under `examples/` that call a real library. Each expects `<folder>.elf`.
pub const EXAMPLES: [(&str, &Library); 4] =
    [("jpeg", &JPEG), ("freetype", &FREETYPE), ("cab", &MSPACK), ("sqlite", &SQLITE)];

/// The Debian packages that `examples/zlib` expects in its folder `sysroot`.
pub const ZLIB_PACKAGES: [&str; 2] = ["zlib1g", "libc6"];

/// `nestedvm cc` or `nestedvm c++` in the repository's folder. `compiler` is `zig`, or a CPU for GCC.
pub fn cc(driver: &str, compiler: &str) -> Result<Command> {
    let path = match compiler {
        "zig" => tools::zig()?,
        "mips" | "mipsel" => {
            let packages = [&format!("g++-{compiler}-linux-gnu")[..], &format!("libc6-dev-{compiler}-cross")];
            debian::program(&format!("{compiler}-linux-gnu-g++"), &packages)?;
            debian::program(&format!("{compiler}-linux-gnu-gcc"), &packages)?
        }
        _ => bail!("no such compiler: {compiler}"),
    };
    let mut command = Command::new(sidecar()?);
    command.arg(driver).env("NESTEDVM_CC", path).current_dir(root());
    Ok(command)
}

/// Builds the unmodified sources of `library`, and any `more` files, at a `level` such as `-O2`.
/// zig caches the objects.
pub fn build_library(library: &Library, level: &str, more: &[PathBuf], elf: &Path) -> Result<()> {
    let mut command = cc("cc", "zig")?;
    command.args(["--library", level]).args(library.flags("zig")?).args(library.source_files()?).args(more);
    command.arg("-o").arg(elf).stdout_text().map(drop)
}
