//! The Gradle plugin. Every build uses the configuration cache, and fails on a deprecation warning.

use std::process::Command;

use anyhow::{Result, ensure};
use nestedvm_tests::builds::{Builds, Project, VERSION};
use nestedvm_tests::root;

use crate::server::Server;
use crate::support::{self, APP_OUTPUT, Log, answer_elf, example_project, jar_listing};

const TRANSLATE: &str = ":translateElf";
const REUSED: &str = "Configuration cache entry reused";
const OWN_SIDECAR: &str = "-Pnestedvm.sidecar=own sidecar";

fn command(builds: &Builds, project: &Project, arguments: &[&str]) -> Result<Command> {
    let mut gradle = builds.gradle(project)?;
    gradle.arg("--configuration-cache").args(arguments);
    Ok(gradle)
}

fn build(builds: &Builds, project: &Project, arguments: &[&str]) -> Result<Log> {
    Log::of_success(&mut command(builds, project, arguments)?)
}

pub fn example(builds: &Builds) -> Result<()> {
    let project = example_project("gradle")?;
    let run = || build(builds, &project, &["--build-cache", "run", "installDist"]);
    run()?.ran(TRANSLATE)?.has("Hello from C, Gradle")?;
    let mut installed = Command::new(project.path("build/install/hello/bin/hello"));
    Log::of_success(installed.env("LC_ALL", "C.UTF-8"))?.has("Hello from C, Gradle")?;
    run()?.has(":translateElf UP-TO-DATE")?.has(":compileJava UP-TO-DATE")?.has(REUSED)?;

    // No sidecar exists for this processor, so the entry was found without regard to the platform.
    let elsewhere = example_project("gradle")?;
    build(builds, &elsewhere, &["--build-cache", "-Dos.arch=riscv64", "run"])?
        .has(":translateElf FROM-CACHE")?
        .has("Hello from C, Gradle")?;

    project.add("lib.elf", &answer_elf(1)?)?;
    run()?.ran(TRANSLATE)?.has("answer 1")?.has(REUSED)?;

    project.replace(
        "build.gradle",
        "source 'lib.elf'",
        "source('lib.elf') { className = 'com.acme.Lib' }",
    )?;
    project.replace("src/main/java/com/acme/Main.java", "import nestedvm.lib.Lib;", "")?;
    run()?.ran(TRANSLATE)?.has("answer 1")?;
    jar_listing(&project.path("build/libs/hello.jar"))?.has("com/acme/Lib.class")?.lacks("nestedvm")?;

    let with_own_sidecar = || build(builds, &project, &[TRANSLATE, OWN_SIDECAR]);
    support::own_sidecar(&project, 1)?;
    with_own_sidecar()?.ran(TRANSLATE)?;
    with_own_sidecar()?.has(":translateElf UP-TO-DATE")?;
    support::own_sidecar(&project, 2)?;
    with_own_sidecar()?.ran(TRANSLATE)?.has(REUSED)?;
    Ok(())
}

pub fn failures(builds: &Builds) -> Result<()> {
    let project = example_project("gradle")?;
    let fail = |arguments: &[&str]| Log::of_failure(&mut command(builds, &project, arguments)?);
    fail(&[TRANSLATE, "-Dos.arch=riscv64"])?.has("on riscv64")?.has("nestedvm.sidecar")?;
    support::own_sidecar(&project, 1)?;
    let warning = support::use_elf_with_warning(&project)?;
    build(builds, &project, &[TRANSLATE, "--warn", "-Dos.arch=riscv64", OWN_SIDECAR])?.has(&warning)?;

    let error = support::break_elf(&project)?;
    fail(&[TRANSLATE])?.has(&error)?;

    project.add("lib.elf", &answer_elf(1)?)?;
    project.replace("build.gradle", "source 'lib.elf'", "source('lib.elf') { className = 'not a class' }")?;
    fail(&[TRANSLATE])?.has("not a class")?;
    Ok(())
}

/// Two ELF files, one of them a task's output, in a module that is tested, published and consumed.
pub fn library(builds: &Builds) -> Result<()> {
    let project = support::library_project("gradle")?;
    project.replace("settings.gradle", "@VERSION@", VERSION)?;
    build(builds, &project, &["test", "publish", "run"])?
        .ran(":library:test")?
        .ran(":library:javadoc")?
        .has(APP_OUTPUT)?
        .has("in module com.acme.library")?;
    let jars = "published/com/acme/library/1.0/library-1.0";
    support::check_library(builds, &project, jars, "library/build/nestedvm/main/jars")?;

    // Incremental compilation of a module, and a consumer that sees class folders rather than the jar.
    project.replace("library/src/main/java/com/acme/library/Answers.java", " and \"", " & \"")?;
    std::fs::remove_file(project.path("app/src/main/java/module-info.java"))?;
    project.replace("app/build.gradle", "mainModule = 'com.acme.app'", "")?;
    build(builds, &project, &["run"])?.has("1 & 2, 1")?.has(":library:translateElf UP-TO-DATE")?;

    project.replace("settings.gradle", "'library', ", "")?;
    project.replace("app/build.gradle", "project(':library')", "'com.acme:library:1.0'")?;
    build(builds, &project, &["run"])?.has(APP_OUTPUT)?;
    Ok(())
}

pub fn offline(builds: &Builds) -> Result<()> {
    let server = Server::start(builds.repository())?;
    let mirror = format!("maven {{ url = '{}' }}", server.url);
    let run = |arguments| {
        let project = example_project("gradle")?;
        project.replace("settings.gradle", "mavenLocal()", &mirror)?;
        project.replace("build.gradle", "mavenLocal()", &mirror)?;
        build(builds, &project, arguments)?.ran(TRANSLATE)?.has("Hello from C, Gradle").map(drop)
    };
    run(&["run"])?;
    let online = server.requests();
    run(&["run", "--offline"])?;
    ensure!(online > 0 && server.requests() == online, "{online} requests, then {}", server.requests());
    Ok(())
}

pub fn kotlin(builds: &Builds) -> Result<()> {
    let project = example_project("gradle")?;
    std::fs::remove_file(project.path("build.gradle"))?;
    std::fs::remove_dir_all(project.path("src"))?;
    project.add("build.gradle.kts", &root().join("tests/plugins/build.gradle.kts"))?;
    project.replace("build.gradle.kts", "@VERSION@", VERSION)?;
    project.add("lib.elf", &answer_elf(2)?)?;
    build(builds, &project, &["run"])?.has("answer 2").map(drop)
}
