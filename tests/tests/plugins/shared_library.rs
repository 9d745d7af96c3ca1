//! `examples/zlib` in both plugins: Debian's `libz.so.1`, and what makes it be translated again.

use std::fs;

use anyhow::Result;
use nestedvm_tests::builds::{Builds, Project};
use nestedvm_tests::java_api::ZLIB_PACKAGES;
use nestedvm_tests::tools::debian;

use crate::support::{self, Log};

const ROUND_TRIPS: &str = "zlib 1.\nC to Java: same\nJava to C: same";
const LIBC: &str = "sysroot/lib/mipsel-linux-gnu/libc.so.6";

fn project() -> Result<Project> {
    let project = Project::copy("examples/zlib")?;
    debian::sysroot(&ZLIB_PACKAGES, &project.path("sysroot"))?;
    project.write("sysroot/lib/mipsel-linux-gnu/libunused.so", "")?;
    Ok(project)
}

/// Puts a C library that differs by a byte at `path`.
fn other_libc(project: &Project, path: &str) -> Result<()> {
    project.write(path, [fs::read(project.path(LIBC))?, vec![0]].concat())
}

pub fn gradle(builds: &Builds) -> Result<()> {
    let project = project()?;
    project.replace("build.gradle", "sysroot = ", "libraryPath.from('first')\nsysroot = ")?;
    let gradle = |task| {
        builds.gradle(&project).map(|mut gradle| {
            gradle.args(["--configuration-cache", task]);
            gradle
        })
    };
    Log::of_success(&mut gradle("run")?)?.has(ROUND_TRIPS)?;
    project.write("sysroot/lib/mipsel-linux-gnu/libunused.so", "changed")?;
    Log::of_success(&mut gradle("translateElf")?)?.has(":translateElf UP-TO-DATE")?;
    other_libc(&project, "first/libc.so.6")?;
    Log::of_success(&mut gradle("translateElf")?)?
        .ran(":translateElf")?
        .has("Configuration cache entry reused")?;
    fs::remove_file(project.path("sysroot/lib/mipsel-linux-gnu/ld.so.1"))?;
    Log::of_failure(&mut gradle("translateElf")?)?
        .has("cannot find the library ld.so.1, which libz.so.1 needs")?;
    Ok(())
}

pub fn maven(builds: &Builds) -> Result<()> {
    let project = project()?;
    project.replace("pom.xml", "<sysroot>", "<libraryPath><folder>first</folder></libraryPath><sysroot>")?;
    let compile = || Log::of_success(builds.maven(&project)?.arg("compile"));
    compile()?;
    support::java(&[project.path("target/classes"), builds.runtime_jar()], "com.acme.Main")?
        .has(ROUND_TRIPS)?;
    compile()?.has("Nothing to translate")?;
    other_libc(&project, "first/libc.so.6")?;
    compile()?.has("Generated com.acme.Zlib")?;
    Ok(())
}
