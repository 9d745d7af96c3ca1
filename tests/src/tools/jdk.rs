//! The JDKs that translated programs are run on.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::{Run, list, root};

#[derive(Clone, Debug)]
pub struct Jdk {
    pub home: PathBuf,
}

impl Jdk {
    /// The user's own: `JAVA_HOME`, or the one whose `javac` is on the `PATH`.
    pub fn usual() -> Result<Self> {
        if let Some(home) = std::env::var_os("JAVA_HOME") {
            return Ok(Self { home: home.into() });
        }
        let javac = super::on_path("javac").context("no JDK: install version 17 or later")?.canonicalize()?;
        Ok(Self { home: javac.ancestors().nth(2).context("javac is not inside a JDK")?.to_owned() })
    }

    /// A given feature release: `NESTEDVM_JDK_<release>`, an installed one, or conda-forge's.
    pub fn release(release: u32) -> Result<Self> {
        let variable = format!("NESTEDVM_JDK_{release}");
        if let Some(home) = std::env::var_os(&variable) {
            return Ok(Self { home: home.into() });
        }
        let installed = list(Path::new("/usr/lib/jvm")).unwrap_or_default();
        let mut candidates = Self::usual().into_iter().chain(installed.into_iter().map(|home| Self { home }));
        let is_wanted = |jdk: &Self| {
            jdk.home.join("bin/javac").exists()
                && jdk.version().is_some_and(|text| text.split('.').next() == Some(&release.to_string()))
        };
        if let Some(jdk) = candidates.find(is_wanted) {
            return Ok(jdk);
        }
        let prefix = super::conda(&[&format!("openjdk={release}")]).with_context(|| {
            format!("JDK {release} is not installed; if it is, set {variable} to its home")
        })?;
        Ok(Self { home: prefix.join("lib/jvm") })
    }

    /// Such as `17.0.15`.
    pub fn version(&self) -> Option<String> {
        let release = std::fs::read_to_string(self.home.join("release")).ok()?;
        let quoted = release.lines().find_map(|line| line.strip_prefix("JAVA_VERSION="))?;
        Some(quoted.trim_matches('"').to_owned())
    }

    /// Compiles one file of the repository, with warnings as errors, into a temporary folder.
    pub fn compile(&self, source: &str, class_path: &OsStr) -> Result<TempDir> {
        let classes = tempfile::tempdir()?;
        let mut javac = self.tool("javac");
        javac.args(["-Xlint:all,-classfile", "-Werror", "-cp"]).arg(class_path).arg("-d").arg(classes.path());
        javac.arg(root().join(source)).stdout_text()?;
        Ok(classes)
    }

    /// A command for `java`, `javac`, `javap` and so on.
    pub fn tool(&self, name: &str) -> Command {
        Command::new(self.home.join("bin").join(name))
    }
}
