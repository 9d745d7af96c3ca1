//! Takes a program through `--emit java` and javac.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;
use zip::write::SimpleFileOptions;

use crate::class_file::{ensure_methods_compile, method_sizes};
use crate::{Jar, Jdk, PathText, Run, list};

pub const EMIT_JAVA: &str = "--emit=java";

/// A translation's sources, with the runtime's jar. It is deleted when dropped.
pub struct SourceRoot {
    folder: TempDir,
    manifest: Value,
}

/// A short run is over before the optimising compiler has paid for itself.
pub fn quick_javac(jdk: &Jdk) -> Command {
    let mut javac = jdk.tool("javac");
    javac.args(["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC"]);
    javac
}

/// The files below a folder, sorted.
pub fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let below = |path: PathBuf| if path.is_dir() { files(&path) } else { Ok(vec![path]) };
    Ok(list(folder)?.into_iter().map(below).collect::<Result<Vec<_>>>()?.concat())
}

impl SourceRoot {
    /// `options` include [`EMIT_JAVA`].
    pub fn translate(sidecar: &Path, elf: &Path, options: &[&str]) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let mut translate = Command::new(sidecar);
        translate.arg("translate").arg(std::path::absolute(elf)?).args(options);
        translate.args(["-o", "src", "--manifest", "manifest.json"]).current_dir(&folder).stdout_text()?;
        Command::new(sidecar).args(["runtime", "-o", "runtime.jar"]).current_dir(&folder).stdout_text()?;
        let manifest = serde_json::from_slice(&fs::read(folder.path().join("manifest.json"))?)?;
        Ok(Self { folder, manifest })
    }

    pub fn sources(&self) -> Result<Vec<PathBuf>> {
        Ok(files(&self.path("src"))?.into_iter().filter(|file| file.suffix() == "java").collect())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Fails on any warning, and on any byte that is not ASCII.
    pub fn compile(&self, javac: &mut Command) -> Result<()> {
        javac.args(["-Xlint:all", "-Werror", "-encoding", "US-ASCII", "-cp", "runtime.jar", "-d", "classes"]);
        let outcome = javac.args(self.sources()?).current_dir(&self.folder).outcome()?;
        ensure!(outcome.status == 0 && outcome.stderr.is_empty(), "javac: {}", outcome.stderr);
        Ok(())
    }

    /// Packs what was compiled as `nestedvm translate` would have, and checks the sizes of its methods.
    pub fn into_jar(self) -> Result<Jar> {
        let entry = self.manifest["entryClass"].as_str().context("no entry class")?;
        let bound = self.manifest["statistics"]["largestMethod"].as_u64().context("no statistics")? as usize;
        let path = self.path("program.jar");
        let mut zip = zip::ZipWriter::new(File::create(&path)?);
        let mut add = |name: &str, bytes: &[u8]| -> Result<()> {
            zip.start_file(name, SimpleFileOptions::default())?;
            Ok(zip.write_all(bytes)?)
        };
        // A line that starts with a space continues the one before.
        let class: Vec<String> = format!("{entry}_Main").chars().map(String::from).collect();
        add("META-INF/MANIFEST.MF", format!("Main-Class: {}\n", class.join("\n ")).as_bytes())?;
        for root in [self.path("classes"), self.path("src")] {
            for file in files(&root)?.iter().filter(|file| file.suffix() != "java") {
                let (name, bytes) = (file.strip_prefix(&root)?.to_string_lossy(), fs::read(file)?);
                let suffix = file.stem().rsplit('_').next().unwrap_or_default();
                if file.suffix() == "class" && suffix.trim_start_matches('F').parse::<u32>().is_ok() {
                    // The statistics leave out the methods that the translator made up.
                    let methods =
                        method_sizes(&bytes)?.into_iter().filter(|method| !method.0.starts_with('$'));
                    let largest = methods.map(|method| method.1).max();
                    ensure!(largest <= Some(bound), "{name} has {largest:?} bytes in a method, over {bound}");
                }
                add(&name, &bytes)?;
            }
        }
        let mut runtime = zip::ZipArchive::new(File::open(self.path("runtime.jar"))?)?;
        for index in 0..runtime.len() {
            let file = runtime.by_index(index)?;
            if file.name().starts_with("dev/") {
                zip.raw_copy_file(file)?;
            }
        }
        zip.finish()?;
        let jar = Jar { path, _folder: self.folder };
        ensure_methods_compile(&jar)?;
        Ok(jar)
    }
}
