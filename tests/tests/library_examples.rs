//! The examples that call real libraries, built by the plugins and compared with native builds.

use std::fs;
use std::path::Path;
use std::process::Command;

use nestedvm_tests::builds::{Builds, Project};
use nestedvm_tests::java_api::{EXAMPLES, build_library};
use nestedvm_tests::libraries::{FREETYPE, JPEG, Library, MSPACK, font};
use nestedvm_tests::{Context, Jdk, PathText, Result, Run, ensure, full, list, root};

#[test]
fn examples_match_the_native_libraries() -> Result<()> {
    let builds = Builds::start()?;
    jpeg(&builds).context("jpeg")?;
    freetype(&builds).context("freetype")?;
    cab(&builds).context("cab")?;
    sqlite(&builds).context("sqlite")
}

/// Optimising these libraries takes minutes.
fn level() -> &'static str {
    if full() { "-O2" } else { "-O0" }
}

fn project(name: &str) -> Result<Project> {
    let (_, library) = EXAMPLES.iter().find(|example| example.0 == name).context("no such example")?;
    let project = Project::copy(format!("examples/{name}"))?;
    build_library(library, level(), &[], &project.path(&format!("{name}.elf")))?;
    Ok(project)
}

fn native(library: &Library, name: &str) -> Result<Command> {
    Ok(Command::new(library.link("native-O0", format!("tests/api/oracles/{name}.c"))?.executable()?))
}

fn pictures(project: &Project, file: &str) -> Result<String> {
    let mut java = Jdk::usual()?.tool("java");
    java.arg(root().join("tests/api/oracles/Pictures.java")).arg(file).env("LC_ALL", "C.UTF-8");
    java.current_dir(project).stdout_text()
}

/// Packages a Maven example, and returns the command that runs it.
fn maven_main(builds: &Builds, project: &Project) -> Result<Command> {
    builds.maven(project)?.arg("compile").stdout_text()?;
    let class_path = std::env::join_paths([Path::new("target/classes"), &builds.runtime_jar()])?;
    let mut java = Jdk::usual()?.tool("java");
    java.arg("-cp").arg(class_path).arg("com.acme.Main").env("LC_ALL", "C.UTF-8").current_dir(project);
    Ok(java)
}

fn jpeg(builds: &Builds) -> Result<()> {
    let project = project("jpeg")?;
    pictures(&project, "in.jpg")?;
    builds.gradle(&project)?.args(["run", "--args=in.jpg out.png"]).stdout_text()?;
    let expected = native(&JPEG, "jpeg")?.arg(project.path("in.jpg")).stdout_text()?;
    ensure!(expected.starts_with("301 203\n") && pictures(&project, "out.png")? == expected);

    let refused = builds.gradle(&project)?.args(["run", "--args=out.png again.png"]).outcome()?;
    ensure!(refused.stderr.contains("IllegalArgumentException: Not a JPEG file"), "{refused:?}");
    Ok(())
}

fn freetype(builds: &Builds) -> Result<()> {
    let project = project("freetype")?;
    let line = ["64", "FreeType, on the JVM @ 64 px"];
    maven_main(builds, &project)?.arg(font()?).args(line).arg("out.png").stdout_text()?;
    let expected = native(&FREETYPE, "freetype")?.arg(font()?).args(line).stdout_text()?;
    ensure!(expected.len() > 100_000 && pictures(&project, "out.png")? == expected);
    Ok(())
}

fn cab(builds: &Builds) -> Result<()> {
    let project = project("cab")?;
    let cabinet = (MSPACK.sources)()?.join("../test/test_files/cabd/mszip_lzx_qtm.cab");
    let listing = maven_main(builds, &project)?.arg(&cabinet).arg("out").stdout_text()?;
    let expected = tempfile::tempdir()?;
    assert_eq!(listing, native(&MSPACK, "cab")?.arg(&cabinet).current_dir(&expected).stdout_text()?);
    let files = list(expected.path())?;
    assert_eq!(files.len(), 3);
    for file in files {
        assert_eq!(fs::read(project.path("out").join(file.name()))?, fs::read(file)?);
    }
    Ok(())
}

fn sqlite(builds: &Builds) -> Result<()> {
    let project = project("sqlite")?;
    let rows = builds.gradle(&project)?.args(["--quiet", "run"]).stdout_text()?;
    assert_eq!(rows, "name=Earth score=1.5\nname=Mars score=3.0\nname=Venus score=NULL\n");
    Ok(())
}
