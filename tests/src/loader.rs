//! The loader's jar and the runtime's, built without Maven, and Java that uses them.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use crate::builds::publish::Sidecars;
use crate::{Jdk, Run, jar, list, root, sidecar};

/// A class path, deleted when dropped.
pub struct LoaderJars {
    folder: TempDir,
}

impl LoaderJars {
    /// The jars, and the classes of `sources`, which are files of the repository.
    pub fn with_classes(sidecar_executable: &Path, sources: &[&str]) -> Result<Self> {
        let jars = Self { folder: tempfile::tempdir()? };
        Command::new(sidecar_executable).args(["runtime", "-o"]).arg(jars.runtime()).stdout_text()?;
        let main = root().join("runtime-java/loader/src/main");
        let content = jars.folder.path().join("content");
        let mut javac = jars.javac(&content)?;
        javac.args(["-XDstringConcat=inline", "-sourcepath", "maven-plugin/src/main/java"]);
        javac.args(list(&main.join("java/dev/nestedvm/loader"))?).stdout_text()?;
        Sidecars::with_host(sidecar_executable)?
            .write_bundle(&content.join("dev/nestedvm/loader/sidecars"))?;
        let mut jar = Jdk::usual()?.tool("jar");
        jar.arg("cf").arg(jars.loader()).arg("-C").arg(content).args([".", "-C"]).arg(main.join("resources"));
        jar.arg(".").stdout_text()?;
        if !sources.is_empty() {
            jars.javac(&jars.classes())?.args(sources).stdout_text()?;
        }
        Ok(jars)
    }

    /// The jars alone, with the sidecar under test.
    pub fn new() -> Result<Self> {
        Self::with_classes(&sidecar()?, &[])
    }

    pub fn runtime(&self) -> PathBuf {
        self.folder.path().join("runtime.jar")
    }

    pub fn loader(&self) -> PathBuf {
        self.folder.path().join("loader.jar")
    }

    pub fn classes(&self) -> PathBuf {
        self.folder.path().join("classes")
    }

    fn javac(&self, output: &Path) -> Result<Command> {
        let mut javac = Jdk::usual()?.tool("javac");
        javac.args(["-J-XX:TieredStopAtLevel=1", "--release=17", "-Xlint:all,-path", "-Werror", "-d"]);
        javac.arg(output).arg("-cp").arg(std::env::join_paths([self.runtime(), self.loader()])?);
        javac.current_dir(root());
        Ok(javac)
    }

    /// `java` with all three on its class path.
    pub fn java(&self, jdk: &Jdk, cache: &Path) -> Result<Command> {
        let mut java = jar::java(jdk);
        java.arg("-cp").arg(std::env::join_paths([self.classes(), self.runtime(), self.loader()])?);
        java.env("NESTEDVM_CACHE_DIR", cache);
        Ok(java)
    }
}
