//! The Maven plugin.

use std::fs::{self, File};

use anyhow::{Result, ensure};
use nestedvm_tests::builds::{Builds, Project, VERSION, remove};

use crate::support::{self, APP_OUTPUT, Log, answer_elf, example_project, java};

const TRANSLATE: &str = "generate-sources";
const GENERATED: &str = "Generated com.acme.Lib";
const UP_TO_DATE: &str = "the classes are up to date";
const OWN_SIDECAR: &str = "-Dnestedvm.sidecar=own sidecar";

fn build(builds: &Builds, project: &Project, arguments: &[&str]) -> Result<Log> {
    Log::of_success(builds.maven(project)?.args(arguments))
}

pub fn example(builds: &Builds) -> Result<()> {
    let project = example_project("maven")?;
    let maven = |arguments: &[&str]| build(builds, &project, arguments);
    let run = || java(&[project.path("target/hello-1.0.jar"), builds.runtime_jar()], "com.acme.Main");
    maven(&["package", "nestedvm:help", "-Ddetail"])?
        .has(GENERATED)?
        .has("nestedvm:test-translate\nnestedvm.skip")?;
    run()?.has("Hello from C, Maven")?;
    maven(&[TRANSLATE, "nestedvm:translate"])?.has(UP_TO_DATE)?;

    let time = fs::metadata(project.path("lib.elf"))?.modified()?;
    project.add("lib.elf", &answer_elf(1)?)?;
    File::open(project.path("lib.elf"))?.set_modified(time)?;
    maven(&["--offline", "package"])?.has(GENERATED)?;
    run()?.has("answer 1")?;

    fs::remove_file(project.path("target/classes/com/acme/Lib.image"))?;
    maven(&[TRANSLATE])?.has(GENERATED)?;

    project.replace("pom.xml", "com.acme.Lib", "org.other.Lib")?;
    maven(&[TRANSLATE])?.has("Generated org.other.Lib")?;
    let left = fs::read_dir(project.path("target/classes/com/acme"))?.count();
    ensure!(
        left == 1 && project.path("target/classes/com/acme/Main.class").exists(),
        "{left} files are left"
    );

    for edition in [1, 2] {
        support::own_sidecar(&project, edition)?;
        maven(&[TRANSLATE, OWN_SIDECAR])?.has("Generated org.other.Lib")?;
    }
    Ok(())
}

pub fn failures(builds: &Builds) -> Result<()> {
    let project = example_project("maven")?;
    let fail = |arguments: &[&str]| Log::of_failure(builds.maven(&project)?.arg(TRANSLATE).args(arguments));
    fail(&["-Dos.arch=riscv64"])?.has("on riscv64")?.has("nestedvm.sidecar")?;
    let warning = support::use_elf_with_warning(&project)?;
    build(builds, &project, &[TRANSLATE])?.has(&format!("[WARNING] {warning}"))?;

    let again = "<execution><id>again</id><goals><goal>translate</goal></goals></execution></executions>";
    project.replace("pom.xml", "</executions>", again)?;
    fail(&[])?.has("the executions default and again both generate com/acme/Lib")?;

    project.replace("pom.xml", "com.acme.Lib", "com.acme.Main")?;
    fail(&[])?.has("also defines com.acme.Main")?;

    let error = support::break_elf(&project)?;
    fail(&[])?.has(&error)?;
    build(builds, &project, &[TRANSLATE, "-Dnestedvm.skip"])?.has("Skipped")?;

    let runtime = format!("<artifactId>nestedvm-runtime</artifactId>\n      <version>{VERSION}</version>");
    project.replace(
        "pom.xml",
        &runtime,
        "<artifactId>nestedvm-runtime</artifactId><version>0.0.1</version>",
    )?;
    fail(&["--offline"])?.has("the project has version 0.0.1")?.has(&runtime)?;
    project.replace("pom.xml", "<dependencies>", "<!--")?;
    project.replace("pom.xml", "</dependencies>", "-->")?;
    fail(&[])?.has("does not depend on it")?.has(&runtime)?;
    Ok(())
}

/// Eight modules that all translate, built in parallel before any of NestedVM has been downloaded.
pub fn generated_sources(builds: &Builds) -> Result<()> {
    let project = example_project("maven")?;
    project.add("lib.elf", &answer_elf(3)?)?;
    let compile = |expected: &str| {
        build(builds, &project, &["compile"])?.has(expected)?;
        java(&[project.path("target/classes"), builds.runtime_jar()], "com.acme.Lib")?
            .has("answer 3")
            .map(drop)
    };
    let (source, emit) = (project.path("target/generated-sources/nestedvm-default"), "<emit>java</emit>");
    project.replace("pom.xml", "</className>", &format!("</className>{emit}"))?;
    compile(GENERATED)?;
    fs::remove_file(project.path("target/classes/com/acme/Lib_0.class"))?;
    compile(UP_TO_DATE)?;
    fs::remove_file(source.join("com/acme/Lib_0.java"))?;
    build(builds, &project, &[TRANSLATE])?.has(GENERATED)?;

    // The compiler must not take the translator's classes for its own stale ones.
    project.replace("pom.xml", emit, "")?;
    compile(GENERATED)?;
    ensure!(!source.exists(), "the sources remain");
    Ok(())
}

pub fn reactor(builds: &Builds) -> Result<()> {
    let project = support::library_project("maven")?;
    project.replace("pom.xml", "@VERSION@", VERSION)?;
    project.add("app/app.elf", &answer_elf(1)?)?;
    let plain: Vec<_> = (1..=6).map(|number| (format!("plain{number}"), number % 3 + 1)).collect();
    for (name, answer) in &plain {
        let pom = format!("{name}/pom.xml");
        project.add(&pom, &project.path("plain-module.xml"))?;
        project.replace(&pom, "plain", name)?;
        project.add(&format!("{name}/{name}.elf"), &answer_elf(*answer)?)?;
        project.replace("pom.xml", "</modules>", &format!("<module>{name}</module></modules>"))?;
    }
    builds.forget_downloads()?;
    build(builds, &project, &["-T4", "install"])?.has("Tests run: 2, Failures: 0")?.lacks("thread-safe")?;
    for (name, answer) in &plain {
        let class_path = [project.path(&format!("{name}/target/{name}-1.0.jar")), builds.runtime_jar()];
        java(&class_path, &format!("nestedvm.{name}.P{}", &name[1..]))?.has(&format!("answer {answer}"))?;
    }
    support::check_library(
        builds,
        &project,
        "library/target/library-1.0",
        "library/target/nestedvm/main/default/jars",
    )?;
    let installed = builds.local_repository().join("com/acme");
    support::jar_listing(&installed.join("plain1/1.0/plain1-1.0-sources.jar"))?.has("Plain1.java")?;

    let mut modular = nestedvm_tests::Jdk::usual()?.tool("java");
    let jars = ["app/1.0/app-1.0.jar", "library/1.0/library-1.0.jar"].map(|jar| installed.join(jar));
    modular.arg("-p").arg(std::env::join_paths(jars.into_iter().chain([builds.runtime_jar()]))?);
    Log::of_success(modular.args(["-m", "com.acme.app/com.acme.app.App"]))?
        .has(APP_OUTPUT)?
        .has("in module com.acme.library")?;

    // Alone, the application gets the library from the local repository.
    remove(&project.path("library"))?;
    remove(&project.path("app/target"))?;
    build(builds, &project, &["--offline", "--file=app", "package"])?.has("Generated nestedvm.app.App")?;
    let fat = project.path("app/target/fat.jar");
    support::jar_listing(&fat)?.lacks("dev/nestedvm/")?.lacks("com/acme/generated")?;
    java(std::slice::from_ref(&fat), "com.acme.app.App")?.has("1 and 2, 1 from shaded.generated.First")?;
    java(&[fat], "nestedvm.app.App")?.has("answer 1")?;
    Ok(())
}
