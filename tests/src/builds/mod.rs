//! Real Gradle and Maven builds of copied projects, against artifacts published from this checkout.

mod project;
pub mod publish;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
pub use project::Project;

use crate::cache::Key;
use crate::{Run, root, sidecar, tools};

/// The version of everything that is published.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Short builds are over before the optimising compiler has paid for itself.
const QUICK_JVM: &str = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx1g";

/// A release of Gradle and one of Maven.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Versions {
    /// Gradle 9.3 and the Maven on the `PATH`.
    Usual,
    /// Gradle 8.11 and Maven 3.9.
    Other,
}

impl Versions {
    fn gradle(self) -> Result<Command> {
        let package = if self == Self::Usual { "gradle=9.3.1" } else { "gradle=8.11.1" };
        let mut gradle = Command::new(tools::conda(&["--no-deps", package])?.join("bin/gradle"));
        gradle.arg("--console=plain");
        Ok(gradle)
    }

    fn maven(self) -> Result<Command> {
        let mut maven = Command::new(match self {
            Self::Usual => "mvn".into(),
            Self::Other => tools::conda(&["--no-deps", "maven=3.9.16"])?.join("bin/mvn"),
        });
        maven.args(["--batch-mode", "--no-transfer-progress"]);
        Ok(maven)
    }
}

/// A Gradle home, a local Maven repository and a published repository, all under `target/` and apart
/// from the user's own. One exists at a time, and its Gradle daemon ends with it.
pub struct Builds {
    folder: PathBuf,
    versions: Versions,
    jvm_options: &'static str,
    _lock: File,
}

impl Builds {
    /// Publishes this checkout, unless it is as it was the last time.
    pub fn start() -> Result<Self> {
        Self::start_with(Versions::Usual)
    }

    pub fn start_with(versions: Versions) -> Result<Self> {
        let folder = root().join("target/builds");
        fs::create_dir_all(&folder)?;
        let lock = File::create(folder.join("lock"))?;
        lock.lock()?;
        let mut builds = Self { folder, versions: Versions::Usual, jvm_options: QUICK_JVM, _lock: lock };
        builds.write_maven_settings()?;
        builds.publish()?;
        if versions != builds.versions {
            builds.stop_daemon()?;
            builds.versions = versions;
        }
        builds.forget_downloads()?;
        remove(&builds.folder.join("gradle-home/caches/build-cache-1"))?;
        Ok(builds)
    }

    /// Runs the tools with the JVM options that users have, for timing.
    pub fn with_default_jvm(mut self) -> Result<Self> {
        self.stop_daemon()?;
        self.jvm_options = "-Xmx512m";
        Ok(self)
    }

    /// What `cargo xtask dist` would write, with the sidecar under test as its only one.
    pub fn repository(&self) -> PathBuf {
        self.folder.join("repository")
    }

    /// Maven's local repository.
    pub fn local_repository(&self) -> PathBuf {
        self.folder.join("maven-local")
    }

    pub fn runtime_jar(&self) -> PathBuf {
        self.repository()
            .join(format!("dev/nestedvm/nestedvm-runtime/{VERSION}/nestedvm-runtime-{VERSION}.jar"))
    }

    /// Makes Maven fetch NestedVM's artifacts anew, and forget what test projects installed.
    pub fn forget_downloads(&self) -> Result<()> {
        ["dev/nestedvm", "com/acme"].iter().try_for_each(|group| remove(&self.local_repository().join(group)))
    }

    /// Gradle in `project`. Its `mavenLocal()` is the published repository.
    pub fn gradle(&self, project: impl AsRef<Path>) -> Result<Command> {
        let mut gradle = self.versions.gradle()?;
        gradle.env("GRADLE_USER_HOME", self.folder.join("gradle-home")).env("LC_ALL", "C.UTF-8");
        gradle.env("GRADLE_OPTS", self.jvm_options).arg(format!("-Dorg.gradle.jvmargs={}", self.jvm_options));
        // A test run that is killed cannot stop its daemon.
        gradle.args(["-Dorg.gradle.daemon.idletimeout=300000", "--warning-mode=fail"]);
        gradle.arg(format!("-Dmaven.repo.local={}", self.repository().display())).current_dir(project);
        Ok(gradle)
    }

    /// Maven in `project`. It downloads from the published repository, and checks the checksums.
    pub fn maven(&self, project: impl AsRef<Path>) -> Result<Command> {
        let mut maven = self.versions.maven()?;
        maven.env("MAVEN_OPTS", self.jvm_options).env("LC_ALL", "C.UTF-8");
        // Global settings leave the user's own, with any mirror, in force.
        maven.arg("--global-settings").arg(self.folder.join("settings.xml"));
        maven.arg(format!("-Dmaven.repo.local={}", self.local_repository().display())).current_dir(project);
        Ok(maven)
    }

    fn write_maven_settings(&self) -> Result<()> {
        let url = publish::file_url(&self.repository());
        let place = format!(
            "<id>published</id><url>{url}</url><releases><checksumPolicy>fail</checksumPolicy></releases>"
        );
        let settings = format!(
            "<settings><profiles><profile><id>published</id>\
             <repositories><repository>{place}</repository></repositories>\
             <pluginRepositories><pluginRepository>{place}</pluginRepository></pluginRepositories>\
             </profile></profiles>\
             <activeProfiles><activeProfile>published</activeProfile></activeProfiles></settings>"
        );
        Ok(fs::write(self.folder.join("settings.xml"), settings)?)
    }

    fn publish(&self) -> Result<()> {
        let sidecar = sidecar()?;
        let mut git = Command::new("git");
        git.args([
            "ls-files",
            "-z",
            "-co",
            "--exclude-standard",
            "runtime-java",
            "gradle-plugin",
            "maven-plugin",
        ]);
        let mut key = Key::default().with(VERSION).with_file(&sidecar)?;
        for name in git.current_dir(root()).stdout_text()?.split_terminator('\0') {
            key = key.with(name).with(fs::read(root().join(name)).unwrap_or_default());
        }
        let stamp = self.repository().join(format!("{}.stamp", key.hex()));
        if !stamp.exists() {
            remove(&self.repository())?;
            let sidecars = publish::Sidecars::with_host(&sidecar)?;
            publish::publish(self, &sidecars, publish::Destination::Folder(&self.repository()))?;
            fs::write(stamp, "")?;
        }
        Ok(())
    }

    fn stop_daemon(&self) -> Result<()> {
        self.gradle(&self.folder)?.arg("--stop").stdout_text().map(drop)
    }
}

impl publish::Tools for Builds {
    fn gradle(&self, project: &Path) -> Result<Command> {
        Builds::gradle(self, project)
    }

    fn maven(&self, project: &Path) -> Result<Command> {
        Builds::maven(self, project)
    }
}

impl Drop for Builds {
    fn drop(&mut self) {
        if let Err(error) = self.stop_daemon() {
            eprintln!("cannot stop Gradle's daemon: {error:#}");
        }
    }
}

/// Deletes a folder if it exists.
pub fn remove(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    Ok(())
}
