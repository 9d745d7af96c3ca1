//! Building the sidecar for other platforms, with conda-forge's Rust. Windows needs Microsoft's
//! libraries, so only the GitHub workflow builds it.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use nestedvm_tests::tools::{self, debian};
use nestedvm_tests::{Run, cache, root};

/// The platform on which the cross tools run.
pub const HOST: &str = "linux-x86_64";

const RUST_VERSION: &str = "1.94.0";

pub struct Platform {
    pub classifier: &'static str,
    target: &'static str,
    linker: Linker,
}

enum Linker {
    /// A GCC and its Debian packages. It links glibc statically, so any distribution will do.
    Gcc(&'static str, &'static [&'static str]),
    /// A target of `zig cc`.
    Zig(&'static str),
}

pub const PLATFORMS: &[Platform] = &[
    Platform {
        classifier: "linux-x86_64",
        target: "x86_64-unknown-linux-gnu",
        linker: Linker::Gcc("gcc", &["gcc", "libc6-dev"]),
    },
    Platform {
        classifier: "linux-aarch_64",
        target: "aarch64-unknown-linux-gnu",
        linker: Linker::Gcc("aarch64-linux-gnu-gcc", &["gcc-aarch64-linux-gnu", "libc6-dev-arm64-cross"]),
    },
    Platform {
        classifier: "osx-x86_64",
        target: "x86_64-apple-darwin",
        linker: Linker::Zig("x86_64-macos.11.0"),
    },
    Platform {
        classifier: "osx-aarch_64",
        target: "aarch64-apple-darwin",
        linker: Linker::Zig("aarch64-macos.11.0"),
    },
];

impl Platform {
    pub fn build(&self) -> Result<PathBuf> {
        eprintln!("building nestedvm for {}", self.classifier);
        let (linker, flags) = match self.linker {
            Linker::Gcc(gcc, packages) => {
                (debian::program(gcc, packages)?, "-Ctarget-feature=+crt-static -Cstrip=symbols")
            }
            Linker::Zig(target) => (zig_linker(target)?, "-Cstrip=none"),
        };
        let folder = root().join("target/cross");
        let variable = format!("CARGO_TARGET_{}", self.target.to_uppercase().replace('-', "_"));
        let mut cargo = Command::new("cargo");
        cargo.args(["build", "--release", "--locked", "--package", "nestedvm", "--target", self.target]);
        cargo.arg("--target-dir").arg(&folder).env("RUSTC", rustc()?);
        cargo
            .env(format!("{variable}_LINKER"), linker)
            .env(format!("{variable}_RUSTFLAGS"), flags)
            .visibly()?;
        Ok(folder.join(self.target).join("release/nestedvm"))
    }
}

fn rustc() -> Result<PathBuf> {
    let libraries = PLATFORMS.iter().map(|platform| format!("rust-std-{}={RUST_VERSION}", platform.target));
    let packages: Vec<_> = [format!("rust={RUST_VERSION}")].into_iter().chain(libraries).collect();
    Ok(tools::conda(&packages.iter().map(String::as_str).collect::<Vec<_>>())?.join("bin/rustc"))
}

/// A script that links with `zig cc`. Rust asks for libiconv, which zig lacks and nothing here calls.
fn zig_linker(target: &str) -> Result<PathBuf> {
    let zig = tools::zig()?;
    let folder = cache::entry(&format!("tools/zig-{}-linker-{target}", tools::ZIG_VERSION), |folder| {
        let script = format!(
            "#!/bin/sh\n\
             for argument; do shift; [ \"$argument\" = -liconv ] || set -- \"$@\" \"$argument\"; done\n\
             exec '{}' cc -target {target} -s \"$@\"\n",
            zig.display().to_string().replace('\'', r"'\''")
        );
        fs::write(folder.join("cc"), script)?;
        Command::new("chmod").arg("+x").arg(folder.join("cc")).visibly()
    })?;
    Ok(folder.join("cc"))
}
