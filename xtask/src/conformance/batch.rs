//! Runs many translated programs in one JVM.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use nestedvm_tests::process::escape_invalid;
use nestedvm_tests::{Build, Jar, Jdk, Outcome, Run, jar};
use tempfile::TempDir;

pub struct Batch {
    sidecar: PathBuf,
    jdk: Jdk,
    class_path: OsString,
    _files: (Jar, TempDir),
}

impl Batch {
    pub fn new(sidecar: PathBuf, jdk: Jdk) -> Result<Self> {
        // Any jar carries the runtime that belongs to the sidecar.
        let runtime =
            Jar::translate(&Build::new("zig-O2", "tests/programs/basics/hello.c")?.executable()?, &[])?;
        let classes = jdk.compile("xtask/java/BatchRunner.java", runtime.path.as_os_str())?;
        let class_path = std::env::join_paths([classes.path(), &runtime.path])?;
        Ok(Self { sidecar, jdk, class_path, _files: (runtime, classes) })
    }

    /// For each program, how it ended, or why it could not be run.
    pub fn run(&self, elfs: &[&Path], arguments: &[&str]) -> Result<Vec<Result<Outcome>>> {
        let options = ["--no-runtime", "--class=guest.Program"];
        let jars: Vec<_> = elfs.iter().map(|elf| Jar::translate_with(&self.sidecar, elf, &options)).collect();
        let mut waiting: Vec<&Path> = jars.iter().flatten().map(|jar| jar.path.as_path()).collect();
        while let Some(&first) = waiting.first() {
            let mut java = jar::java(&self.jdk);
            // These programs are short, so C2 would only burn time; tests/programs/hot covers it.
            java.args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp"]).arg(&self.class_path);
            let ending = java.arg("BatchRunner").args(&waiting).arg("--").args(arguments).outcome()?;
            // If a program takes the JVM down, the next JVM starts with it, and then it gets the blame.
            if !first.with_extension("status").exists() {
                let status = ending.status.max(1).to_string();
                for (suffix, text) in [("stdout", ""), ("stderr", &ending.stderr), ("status", &status)] {
                    fs::write(first.with_extension(suffix), text)?;
                }
            }
            waiting.retain(|jar| !jar.with_extension("status").exists());
        }
        Ok(jars.into_iter().map(|jar| read_outcome(&jar.context("cannot translate")?.path)).collect())
    }
}

fn read_outcome(jar: &Path) -> Result<Outcome> {
    let text = |suffix| fs::read(jar.with_extension(suffix)).map(|bytes| escape_invalid(&bytes));
    Ok(Outcome { status: text("status")?.parse()?, stdout: text("stdout")?, stderr: text("stderr")? })
}
