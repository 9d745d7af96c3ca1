//! The plugins take a jar and a manifest that release 0.1.0 wrote, and put them on today's runtime.

use std::fs;

use anyhow::Result;
use nestedvm_tests::builds::{Builds, Project, VERSION};
use nestedvm_tests::root;

use crate::support::{Log, example_project, java};

/// Answers `batch @FILE` as the release did.
const REPLAY: &str = r#"#!/bin/sh
out=$(sed -n 's/^--output-dir=//p' "${2#@}")
cp "STORED.jar" "$out/com.acme.Stored.jar"
cp "STORED.json" "$out/com.acme.Stored.json"
printf '{"type":"artifact","input":"lib.elf","entryClass":"com.acme.Stored","sourcesJar":null,'
printf '"jar":"%s","manifest":"%s"}\n' "$out/com.acme.Stored.jar" "$out/com.acme.Stored.json"
"#;

fn project(example: &str) -> Result<Project> {
    let (project, stored) = (example_project(example)?, root().join("tests/tests/release"));
    fs::remove_file(project.path("src/main/java/com/acme/Main.java"))?;
    project.add("src/main/java/Caller.java", &stored.join("Caller.java"))?;
    project.add("lib.elf", &stored.join("0.1.0/stored.elf"))?;
    project.add("stored.jar", &stored.join("0.1.0/stored.jar"))?;
    project.add("stored.json", &stored.join("0.1.0/stored.json"))?;
    // A plugin insists on a sidecar of its own version.
    project.replace("stored.json", r#""version": "0.1.0""#, &format!(r#""version": "{VERSION}""#))?;
    project.write("replay", REPLAY.replace("STORED", &project.path("stored").to_string_lossy()))?;
    Ok(project)
}

fn check(builds: &Builds, project: &Project, class_folders: &[&str]) -> Result<()> {
    let folders = class_folders.iter().map(|folder| project.path(folder));
    let class_path: Vec<_> = folders.chain([builds.runtime_jar()]).collect();
    java(&class_path, "Caller")?.has(include_str!("../release/Caller.out")).map(drop)
}

pub fn gradle(builds: &Builds) -> Result<()> {
    let project = project("gradle")?;
    Log::of_success(builds.gradle(&project)?.args(["-Pnestedvm.sidecar=replay", "classes"]))?;
    check(builds, &project, &["build/classes/java/main", "build/nestedvm/main/classes"])
}

pub fn maven(builds: &Builds) -> Result<()> {
    let project = project("maven")?;
    Log::of_success(builds.maven(&project)?.args(["-Dnestedvm.sidecar=replay", "compile"]))?;
    check(builds, &project, &["target/classes"])
}
