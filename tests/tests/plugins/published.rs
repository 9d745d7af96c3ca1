//! What is published, and the ways to use it that need no plugin.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use nestedvm_tests::builds::publish::{Destination, Sidecars, host_classifier, publish};
use nestedvm_tests::builds::{Builds, Project, VERSION};
use nestedvm_tests::java_api::build_library;
use nestedvm_tests::libraries::ZLIB;
use nestedvm_tests::{Jdk, Run, root, sidecar, tools};

use crate::support::{Log, example_project, jar_listing};

fn artifact(repository: &Path, name: &str, ending: &str) -> PathBuf {
    repository.join(format!("dev/nestedvm/{name}/{VERSION}/{name}-{VERSION}{ending}"))
}

fn artifacts(repository: &Path) -> [PathBuf; 10] {
    [
        ("nestedvm-runtime", ".jar"),
        ("nestedvm-runtime", "-sources.jar"),
        ("nestedvm-runtime", "-javadoc.jar"),
        ("nestedvm-loader", ".jar"),
        ("nestedvm-loader", "-sources.jar"),
        ("nestedvm-loader", "-javadoc.jar"),
        ("nestedvm-maven-plugin", ".jar"),
        ("nestedvm-gradle-plugin", ".jar"),
        ("dev.nestedvm.gradle.plugin", ".pom"),
        ("nestedvm-sidecar", &format!("-{}.exe", host_classifier())),
    ]
    .map(|(name, ending)| artifact(repository, name, ending))
}

pub fn repository(builds: &Builds) -> Result<()> {
    for file in artifacts(&builds.repository()) {
        let sum = Command::new("sha1sum").arg(&file).stdout_text()?;
        let published = fs::read_to_string(format!("{}.sha1", file.display()))?;
        ensure!(sum[..40] == published, "{} has the checksum {published}", file.display());
    }
    let plugin = artifact(&builds.repository(), "nestedvm-maven-plugin", ".jar");
    jar_listing(&plugin)?.has("META-INF/m2e/lifecycle-mapping-metadata.xml").map(drop)
}

pub fn classifiers(builds: &Builds) -> Result<()> {
    let hosts = [
        ("Linux", "amd64", "linux-x86_64"),
        ("Linux", "aarch64", "linux-aarch_64"),
        ("Mac OS X", "x86_64", "osx-x86_64"),
        ("Mac OS X", "aarch64", "osx-aarch_64"),
        ("Windows Server 2022", "amd64", "windows-x86_64"),
        ("Windows 11", "aarch64", "windows-aarch_64"),
        ("FreeBSD", "amd64", "none"),
        ("Linux", "x86", "none"),
    ];
    let mut java = Jdk::usual()?.tool("java");
    java.arg("-cp").arg(artifact(&builds.repository(), "nestedvm-maven-plugin", ".jar"));
    java.arg(root().join("tests/plugins/Classifiers.java"));
    let printed = java.args(hosts.iter().flat_map(|host| [host.0, host.1])).stdout_text()?;
    ensure!(printed.lines().eq(hosts.map(|host| host.2)), "the classifiers are:\n{printed}");
    Ok(())
}

/// The published loader needs nothing but its place on the module path.
pub fn loader(builds: &Builds) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let elf = folder.path().join("zlib.elf");
    build_library(&ZLIB, "-O2", &[], &elf)?;
    let modules = [builds.runtime_jar(), artifact(&builds.repository(), "nestedvm-loader", ".jar")];
    let mut java = Jdk::usual()?.tool("java");
    java.arg("--module-path").arg(std::env::join_paths(modules)?).arg("--add-modules=dev.nestedvm");
    java.arg(root().join("tests/tests/loader/Zlib.java")).arg(elf);
    java.env("NESTEDVM_CACHE_DIR", folder.path()).stdout_text().map(drop)
}

pub fn shell_example(_: &Builds) -> Result<()> {
    let project = Project::copy("examples/shell")?;
    let tools = [tools::zig()?, sidecar()?].map(|tool| tool.with_file_name(""));
    let path = std::env::var_os("PATH").context("no PATH")?;
    let path = std::env::join_paths(tools.into_iter().chain(std::env::split_paths(&path)))?;
    let mut script = Command::new(project.path("run.sh"));
    script.arg("shell").env("PATH", path).env("LC_ALL", "C.UTF-8");
    Log::of_success(&mut script)?.has("Hello from C, shell").map(drop)
}

/// The examples work from the local repository alone.
pub fn install(builds: &Builds) -> Result<()> {
    let local = builds.local_repository();
    publish(builds, &Sidecars::with_host(&sidecar()?)?, Destination::Local(Some(&local)))?;
    for file in artifacts(&local) {
        ensure!(file.is_file(), "{} was not installed", file.display());
    }
    let project = example_project("gradle")?;
    let location = format!("-Dmaven.repo.local={}", local.display());
    Log::of_success(builds.gradle(&project)?.args([&location, "run"]))?.has("Hello from C, Gradle")?;
    let project = example_project("maven")?;
    Log::of_success(builds.maven(&project)?.args(["-P!published", "compile"]))?
        .has("Generated com.acme.Lib")?;
    Ok(())
}
