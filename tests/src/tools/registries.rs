//! Pinned packages from PyPI, crates.io, Maven Central and conda-forge, each through its own client.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::cache::{self, Key};
use crate::{Run, list};

/// A conda client that needs only Python.
pub const RATTLER: (&str, &str) = ("py-rattler", "0.28.0");

/// The folder into which a Python package is installed.
pub fn pypi(name: &str, version: &str) -> Result<PathBuf> {
    cache::entry(&format!("tools/{name}-{version}"), |folder| {
        eprintln!("fetching {name} {version} from PyPI");
        let mut pip = Command::new("python3");
        pip.args(["-m", "pip", "install", "--no-compile", "--target"]).arg(folder);
        pip.arg(format!("{name}=={version}")).stdout_text().map(drop)
    })
}

/// `python3`, able to import these packages (names and versions).
pub fn python(packages: &[(&str, &str)]) -> Result<Command> {
    let folders = packages.iter().map(|(name, version)| pypi(name, version)).collect::<Result<Vec<_>>>()?;
    let mut python = Command::new("python3");
    python.env("PYTHONPATH", std::env::join_paths(folders)?);
    Ok(python)
}

/// The prefix into which conda-forge packages such as `gradle=9.3.1` are installed.
/// `--no-deps` may stand among them.
pub fn conda(packages: &[&str]) -> Result<PathBuf> {
    let entry = cache::entry(&format!("tools/conda-{}", packages.join("+").replace('=', "-")), |folder| {
        eprintln!("fetching {} from conda-forge", packages.join(" "));
        let mut install = python(&[RATTLER])?;
        install.args(["-c", include_str!("conda_install.py")]).arg(folder.join("prefix"));
        install.args(packages).stdout_text().map(drop)
    })?;
    Ok(entry.join("prefix"))
}

/// The unpacked files of a crate. Many `-sys` crates bundle a C library's sources.
pub fn crate_source(name: &str, version: &str) -> Result<PathBuf> {
    let entry = cache::entry(&format!("sources/{name}-{version}"), |folder| {
        eprintln!("fetching {name} {version} from crates.io");
        let package = tempfile::tempdir_in(folder)?;
        let manifest = format!(
            "[workspace]\n[package]\nname = 'fetch'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n\
             [dependencies]\n{name} = {{ version = '={version}', default-features = false }}\n"
        );
        fs::write(package.path().join("Cargo.toml"), manifest)?;
        fs::write(package.path().join("lib.rs"), "")?;
        Command::new("cargo").arg("vendor").current_dir(&package).stdout_text()?;
        Ok(fs::rename(package.path().join("vendor").join(name), folder.join(name))?)
    })?;
    Ok(entry.join(name))
}

/// A class path of `group:artifact:version` jars and their dependencies.
pub fn maven_class_path(artifacts: &[&str]) -> Result<OsString> {
    let key = Key::default().with(artifacts.join(" ")).hex();
    let entry = cache::entry(&format!("tools/maven-{key}"), |folder| {
        eprintln!("fetching {} from Maven Central", artifacts.join(" "));
        let coordinates = |artifact: &str| -> String {
            let tags = ["groupId", "artifactId", "version"].iter().zip(artifact.split(':'));
            tags.map(|(tag, value)| format!("<{tag}>{value}</{tag}>")).collect()
        };
        let dependencies: String =
            artifacts.iter().map(|a| format!("<dependency>{}</dependency>", coordinates(a))).collect();
        let pom = format!(
            "<project><modelVersion>4.0.0</modelVersion>{}<dependencies>{dependencies}</dependencies></project>",
            coordinates("dev.nestedvm:fetch:1")
        );
        fs::write(folder.join("pom.xml"), pom)?;
        let goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies";
        let mut maven = Command::new("mvn");
        maven.args(["--batch-mode", "--quiet", goal, "-DoutputDirectory=jars"]);
        maven.current_dir(folder).stdout_text().map(drop)
    })?;
    Ok(std::env::join_paths(list(&entry.join("jars"))?)?)
}
