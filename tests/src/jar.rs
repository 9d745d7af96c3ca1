//! The product under test: the sidecar, and the jars that it writes.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow};
use tempfile::TempDir;

use crate::java_source::{EMIT_JAVA, SourceRoot, quick_javac};
use crate::{Invocation, Jdk, Outcome, PathText, Run, root};

/// The `nestedvm` executable: `NESTEDVM_SIDECAR`, or this checkout's, freshly built.
pub fn sidecar() -> Result<PathBuf> {
    static BUILT: OnceLock<Result<PathBuf>> = OnceLock::new();
    BUILT.get_or_init(|| sidecar_in_profile("dev")).as_ref().cloned().map_err(|error| anyhow!("{error:#}"))
}

/// Like [`sidecar`], in a given Cargo profile.
pub fn sidecar_in_profile(profile: &str) -> Result<PathBuf> {
    if let Some(path) = std::env::var_os("NESTEDVM_SIDECAR") {
        return Ok(std::path::absolute(path)?);
    }
    let mut cargo = Command::new("cargo");
    cargo.args(["build", "--quiet", "--package", "nestedvm", "--profile", profile]).current_dir(root());
    let messages = cargo.arg("--message-format=json-render-diagnostics").stdout_text()?;
    let executable = |line: &str| {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        message["executable"].as_str().map(PathBuf::from)
    };
    messages.lines().find_map(executable).context("cargo built no executable")
}

/// A translated program, deleted when dropped.
pub struct Jar {
    pub path: PathBuf,
    pub(crate) _folder: TempDir,
}

impl Jar {
    /// Runs `nestedvm translate` with extra `options`, and if [`EMIT_JAVA`] is among them, javac.
    pub fn translate(elf: &Path, options: &[&str]) -> Result<Self> {
        Self::translate_with(&sidecar()?, elf, options)
    }

    pub fn translate_with(sidecar: &Path, elf: &Path, options: &[&str]) -> Result<Self> {
        if options.contains(&EMIT_JAVA) {
            let source = SourceRoot::translate(sidecar, elf, options)?;
            source.compile(&mut quick_javac(&Jdk::usual()?))?;
            return source.into_jar();
        }
        let folder = tempfile::tempdir()?;
        let path = folder.path().join(format!("{}.jar", elf.stem()));
        Command::new(sidecar).arg("translate").arg(elf).arg("-o").arg(&path).args(options).stdout_text()?;
        Ok(Self { path, _folder: folder })
    }

    /// `java -jar`, with no flags.
    pub fn command(&self, jdk: &Jdk) -> Command {
        let mut java = java(jdk);
        java.arg("-jar").arg(&self.path);
        java
    }

    pub fn run(&self, jdk: &Jdk, invocation: &Invocation) -> Result<Outcome> {
        invocation.run(&mut self.command(jdk))
    }

    /// Every file in the jar.
    pub fn entries(&self) -> Result<Vec<Entry>> {
        let mut archive = zip::ZipArchive::new(File::open(&self.path)?)?;
        let count = archive.len();
        let read = |index| {
            let mut file = archive.by_index(index)?;
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes)?;
            Ok(Entry { name: file.name().to_owned(), compressed_size: file.compressed_size(), bytes })
        };
        (0..count).map(read).collect()
    }
}

pub struct Entry {
    pub name: String,
    pub compressed_size: u64,
    pub bytes: Vec<u8>,
}

/// `java`. If `NESTEDVM_RUNTIME` names a jar or a folder of classes, it overrides any bundled runtime.
pub fn java(jdk: &Jdk) -> Command {
    let mut java = jdk.tool("java");
    if let Some(runtime) = std::env::var_os("NESTEDVM_RUNTIME") {
        let mut option = OsString::from("-Xbootclasspath/a:");
        option.push(root().join(runtime));
        java.arg(option);
    }
    java
}
