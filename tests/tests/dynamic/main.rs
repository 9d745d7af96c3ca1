//! Dynamic executables and shared libraries. `qemu-user` says what `ld.so` does.

mod api;
mod debian;
mod linking;
mod refusals;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use nestedvm_tests::{Build, Context, Invocation, Jar, Jdk, Outcome, PathText, Result, jar};
use tempfile::TempDir;

fn source(name: &str) -> String {
    format!("tests/tests/dynamic/c/{name}")
}

/// Builds a source as a shared library that needs these others.
fn library(config: &str, name: &str, needed: &[&PathBuf]) -> Result<PathBuf> {
    Build::new(config, source(name))?.sources(needed).shared_library()
}

/// A new folder with copies of these files.
fn folder_of(files: &[&PathBuf]) -> Result<TempDir> {
    let folder = tempfile::tempdir()?;
    for file in files {
        fs::copy(file, folder.path().join(file.name()))?;
    }
    Ok(folder)
}

fn text(path: &Path) -> &str {
    path.to_str().expect("the tests' paths are text")
}

/// Runs a program under `qemu-user`, with `sysroot` as its root.
fn qemu(sysroot: &Path, program: &Path, options: &[&str], invocation: &Invocation) -> Result<Outcome> {
    let emulator = nestedvm_tests::oracle::qemu_command(program)?;
    invocation.run(Command::new(emulator.get_program()).arg("-L").arg(sysroot).args(options).arg(program))
}

/// Runs a jar, and also returns how many instructions it interpreted.
fn run_counting(jar: &Jar, invocation: &Invocation) -> Result<(Outcome, u64)> {
    let mut java = jar::java(&Jdk::usual()?);
    let outcome = invocation.run(java.args(["-Dnestedvm.statistics=true", "-jar"]).arg(&jar.path))?;
    let count =
        outcome.stderr.lines().find_map(|line| line.strip_prefix("interpreted instructions: ")?.parse().ok());
    let count = count.with_context(|| format!("{outcome:?}"))?;
    Ok((outcome, count))
}
