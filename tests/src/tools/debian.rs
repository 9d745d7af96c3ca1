//! Debian's packages: installed (which needs root), or merely unpacked into the cache (which does not).

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::on_path;
use crate::{PathText, Run, cache, list};

/// The path of `program`, after installing `packages` if it is not on the `PATH`.
pub fn program(program: &str, packages: &[&str]) -> Result<PathBuf> {
    // A program appears before the rest of its installation is over, so look under the lock.
    let _lock = cache::lock("apt")?;
    if on_path(program).is_none() {
        let command = format!("sudo apt-get install {}", packages.join(" "));
        ensure!(on_path("apt-get").is_some(), "{program} is missing; on Debian it comes from `{command}`");
        let is_root = Command::new("id").arg("-u").stdout_text()?.trim() == "0";
        ensure!(is_root, "{program} is missing and installing it needs root: run `{command}`");
        eprintln!("installing {}", packages.join(" "));
        Command::new("apt-get").arg("update").outcome()?;
        let mut install = Command::new("apt-get");
        install.args(["install", "--yes", "--no-install-recommends", "-o", "DPkg::Lock::Timeout=600"]);
        install.args(packages).env("DEBIAN_FRONTEND", "noninteractive").stdout_text()?;
    }
    on_path(program).with_context(|| format!("{} did not provide {program}", packages.join(" ")))
}

/// The files of a binary package for an architecture such as `mipsel`, as they would be under `/`.
pub fn unpacked(package: &str, architecture: &str) -> Result<PathBuf> {
    cache::entry(&format!("sources/{package}-{architecture}"), |folder| {
        let download = tempfile::tempdir_in(folder)?;
        private_apt(architecture, false)?.args(["download", package]).current_dir(&download).stdout_text()?;
        Command::new("dpkg-deb").arg("--extract").args(list(download.path())?).arg(folder).stdout_text()?;
        Ok(())
    })
}

/// Unpacks mipsel packages over each other, as they would be installed.
pub fn sysroot(packages: &[&str], folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    for package in packages {
        Command::new("cp").arg("-a").arg(unpacked(package, "mipsel")?.join(".")).arg(folder).stdout_text()?;
    }
    Ok(())
}

/// The upstream sources of a package.
pub fn source(package: &str) -> Result<PathBuf> {
    cache::entry(&format!("sources/{package}-source"), |folder| {
        let download = tempfile::tempdir_in(folder)?;
        let mut apt = private_apt("mipsel", true)?;
        apt.args(["source", "--download-only", package]).current_dir(&download).stdout_text()?;
        let is_upstream = |file: &PathBuf| file.stem().ends_with(".orig.tar");
        let archive = list(download.path())?.into_iter().find(is_upstream).context("no upstream archive")?;
        let mut tar = Command::new("tar");
        tar.args(["--strip-components=1", "-xf"]).arg(archive).current_dir(folder).stdout_text().map(drop)
    })
}

/// `apt-get` on package lists of its own, so that the system's state is neither needed nor changed.
fn private_apt(architecture: &str, sources: bool) -> Result<Command> {
    let apt = |state: &Path| {
        let mut apt = Command::new("apt-get");
        let mut set = |option: &str, value: &Path| {
            apt.arg("-o").arg(format!("{option}={}", value.display()));
        };
        set("Dir::State::Lists", &state.join("lists"));
        set("Dir::State::status", Path::new("/dev/null"));
        set("Dir::Cache", state);
        set("Dir::Etc::SourceList", Path::new("/dev/null"));
        set("Dir::Etc::SourceParts", &state.join("sources"));
        set("APT::Architecture", Path::new(architecture));
        set("APT::Architectures::", Path::new(architecture));
        apt
    };
    let kind = if sources { "deb-src" } else { "deb" };
    let state = cache::entry(&format!("tools/apt-{kind}-{architecture}"), |state| {
        eprintln!("fetching Debian's {kind} lists for {architecture}");
        fs::create_dir_all(state.join("lists/partial"))?;
        fs::create_dir(state.join("sources"))?;
        let parts = list(Path::new("/etc/apt/sources.list.d")).context("this needs a Debian system")?;
        for file in parts.into_iter().chain(["/etc/apt/sources.list".into()]) {
            let text = fs::read_to_string(&file).unwrap_or_default();
            // Only Debian's own archive has other architectures and sources.
            if text.contains("debian") {
                fs::write(state.join("sources").join(file.name()), with_kind(&text, kind))?;
            }
        }
        apt(state).arg("update").stdout_text().map(drop)
    })?;
    Ok(apt(&state))
}

/// Rewrites a list of repositories, in either of apt's formats, to `deb` or `deb-src`.
fn with_kind(repositories: &str, kind: &str) -> String {
    let rewrite = |line: &str| match line.split_once(' ') {
        Some(("Types:", _)) => format!("Types: {kind}\n"),
        Some(("deb", rest)) => format!("{kind} {rest}\n"),
        _ => format!("{line}\n"),
    };
    repositories.lines().map(rewrite).collect()
}
