//! Building the plugins, the runtime and the loader, and publishing them with the sidecars.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use super::{VERSION, Versions, remove};
use crate::cache::Key;
use crate::{PathText, Run, list, root};

pub enum Destination<'a> {
    /// Maven's local repository, or a folder that stands for it.
    Local(Option<&'a Path>),
    /// A repository that can be served as it is, with metadata and checksums.
    Folder(&'a Path),
}

/// The Gradle and Maven that do the building.
pub trait Tools {
    fn gradle(&self, project: &Path) -> Result<Command>;
    fn maven(&self, project: &Path) -> Result<Command>;
}

/// Tools with the user's own settings, which leave no daemon behind.
pub struct UserTools;

impl Tools for UserTools {
    fn gradle(&self, project: &Path) -> Result<Command> {
        let mut gradle = Versions::Usual.gradle()?;
        gradle.arg("--no-daemon").current_dir(project);
        Ok(gradle)
    }

    fn maven(&self, project: &Path) -> Result<Command> {
        let mut maven = Versions::Usual.maven()?;
        maven.current_dir(project);
        Ok(maven)
    }
}

/// The executables to publish, one for each classifier.
pub struct Sidecars(TempDir);

impl Sidecars {
    pub fn new() -> Result<Self> {
        Ok(Self(tempfile::tempdir()?))
    }

    pub fn with_host(executable: &Path) -> Result<Self> {
        let sidecars = Self::new()?;
        sidecars.add(&host_classifier(), executable)?;
        Ok(sidecars)
    }

    pub fn add(&self, classifier: &str, executable: &Path) -> Result<()> {
        fs::copy(executable, self.0.path().join(format!("{classifier}.exe")))?;
        Ok(())
    }

    /// Writes what the loader's jar holds: the version, and each executable with its digest.
    pub fn write_bundle(&self, folder: &Path) -> Result<()> {
        fs::create_dir_all(folder)?;
        for executable in list(self.0.path())? {
            let copy = folder.join(executable.name());
            fs::copy(&executable, &copy)?;
            fs::write(copy.with_extension("digest"), Key::default().with_file(&executable)?.hex())?;
        }
        Ok(fs::write(folder.join("version"), VERSION)?)
    }
}

/// This machine's classifier, as the plugins spell it.
pub fn host_classifier() -> String {
    format!("{}-{}", OS.replace("macos", "osx"), ARCH.replace("aarch64", "aarch_64"))
}

/// The paths in `destination` are absolute.
pub fn publish(tools: &impl Tools, sidecars: &Sidecars, destination: Destination) -> Result<()> {
    let (maven_arguments, gradle_arguments): (Vec<String>, Vec<String>) = match destination {
        Destination::Local(folder) => {
            let location = folder.map(|folder| format!("-Dmaven.repo.local={}", folder.display()));
            let with_location = |task: &str| [task.to_owned()].into_iter().chain(location.clone()).collect();
            (with_location("install"), with_location("publishToMavenLocal"))
        }
        Destination::Folder(folder) => (
            vec![
                "deploy".to_owned(),
                "-Dmaven.install.skip".to_owned(),
                format!("-DaltDeploymentRepository=dist::{}", file_url(folder)),
            ],
            vec!["publish".to_owned(), format!("-Prepository={}", folder.display())],
        ),
    };
    let bundle = tempfile::tempdir()?;
    sidecars.write_bundle(bundle.path())?;
    // Maven would keep the executables of an earlier run.
    remove(&root().join("runtime-java/loader/target"))?;
    for module in ["runtime-java/parent", "maven-plugin"] {
        eprintln!("publishing {module}");
        let mut maven = tools.maven(&root().join(module))?;
        maven.args(["-Dmaven.test.skip", &format!("-Drevision={VERSION}")]);
        maven.arg(format!("-Dsidecars={}", bundle.path().display()));
        maven.args(&maven_arguments).stdout_text()?;
    }
    eprintln!("publishing gradle-plugin and the sidecar");
    let mut gradle = tools.gradle(&root().join("gradle-plugin"))?;
    gradle.arg(format!("-Psidecars={}", sidecars.0.path().display())).arg("validatePlugins");
    gradle.args(gradle_arguments).stdout_text().map(drop)
}

pub fn file_url(folder: &Path) -> String {
    let escape = |byte: &u8| match byte {
        b'/' | b'.' | b'-' | b'_' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => char::from(*byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    format!("file://{}", folder.as_os_str().as_encoded_bytes().iter().map(escape).collect::<String>())
}
