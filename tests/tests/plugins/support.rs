//! Inputs and assertions that the tests of both plugins use.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use nestedvm_tests::builds::{Builds, Project};
use nestedvm_tests::{Build, Jdk, Run, sidecar};

/// What `tests/plugins/app` prints first, unless it is shaded.
pub const APP_OUTPUT: &str = "1 and 2, 1 from com.acme.generated.First";

/// All that a build wrote.
pub struct Log(String);

impl Log {
    pub fn of_success(command: &mut Command) -> Result<Self> {
        Self::of(command, 0)
    }

    pub fn of_failure(command: &mut Command) -> Result<Self> {
        Self::of(command, 1)
    }

    fn of(command: &mut Command, status: i32) -> Result<Self> {
        let outcome = command.outcome()?;
        let text = outcome.stdout + &outcome.stderr;
        ensure!(outcome.status == status, "{command:?} ended with status {}:\n{text}", outcome.status);
        Ok(Self(text))
    }

    /// Checks for each line of `text`, since build tools prefix and indent lines.
    pub fn has(&self, text: &str) -> Result<&Self> {
        for line in text.lines() {
            ensure!(self.0.contains(line.trim()), "expected {line:?} in:\n{}", self.0);
        }
        Ok(self)
    }

    pub fn lacks(&self, text: &str) -> Result<&Self> {
        ensure!(!self.0.contains(text), "did not expect {text:?} in:\n{}", self.0);
        Ok(self)
    }

    /// Checks that a Gradle task did its work: no outcome follows its name.
    pub fn ran(&self, task: &str) -> Result<&Self> {
        self.has(&format!("> Task {task}"))?.lacks(&format!("> Task {task} "))
    }
}

/// A program that prints `answer N`, and whose function `answer` returns N.
pub fn answer_elf(answer: u32) -> Result<PathBuf> {
    Build::new("zig-O2-g", "tests/plugins/answer.c")?.flags([format!("-DANSWER={answer}")]).executable()
}

/// A copy of `examples/NAME`, with its C compiled.
pub fn example_project(name: &str) -> Result<Project> {
    let project = Project::copy(format!("examples/{name}"))?;
    project.add("lib.elf", &Build::new("zig-O2", format!("examples/{name}/lib.c"))?.executable()?)?;
    Ok(project)
}

/// A library with three ELF files and an application, with the build files of `tool`.
pub fn library_project(tool: &str) -> Result<Project> {
    let project = Project::copy("tests/plugins/sources")?;
    project.overlay(format!("tests/plugins/{tool}"))?;
    for (name, answer) in [("first", 1), ("second", 2), ("third", 3)] {
        project.add(&format!("library/{name}.elf"), &answer_elf(answer)?)?;
    }
    Ok(project)
}

/// Puts a script that runs the sidecar at `own sidecar`. Each `edition` has other content.
pub fn own_sidecar(project: &Project, edition: u32) -> Result<()> {
    project.write("own sidecar", format!("#!/bin/sh\n# {edition}\nexec '{}' \"$@\"\n", sidecar()?.display()))
}

/// Replaces `lib.elf` with a file that is cut short, and returns the sidecar's complaint.
pub fn break_elf(project: &Project) -> Result<String> {
    project.write("lib.elf", &fs::read(answer_elf(1)?)?[..100])?;
    sidecar_says(project, "error")
}

/// Replaces `lib.elf` with one that makes an unsupported system call, and returns the sidecar's warning.
pub fn use_elf_with_warning(project: &Project) -> Result<String> {
    let source =
        "#include <sys/swap.h>\nint main(int argc, char **argv) { return argc > 5 && swapoff(*argv); }";
    project.add("lib.elf", &Build::from_text("zig-O2", "swap.c", source)?.executable()?)?;
    sidecar_says(project, "warning")
}

fn sidecar_says(project: &Project, kind: &str) -> Result<String> {
    let mut translate = Command::new(sidecar()?);
    translate.args(["translate", "--message-format=json", "-o"]).arg(project.path("direct.jar"));
    let output = translate.arg(project.path("lib.elf")).outcome()?.stdout;
    let mut messages = output.lines().filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok());
    let message = messages.find(|message| message["type"] == kind);
    let text = message.and_then(|message| message["message"].as_str().map(str::to_owned));
    text.with_context(|| format!("the sidecar gave no {kind}: {output}"))
}

pub fn java(class_path: &[PathBuf], class: &str) -> Result<Log> {
    let mut java = Jdk::usual()?.tool("java");
    Log::of_success(
        java.env("LC_ALL", "C.UTF-8").arg("-cp").arg(std::env::join_paths(class_path)?).arg(class),
    )
}

/// The names in a jar, a line each.
pub fn jar_listing(jar: &Path) -> Result<Log> {
    let archive = zip::ZipArchive::new(File::open(jar).with_context(|| jar.display().to_string())?)?;
    Ok(Log(archive.file_names().collect::<Vec<_>>().join("\n")))
}

/// Checks the jars of the library project, given their common path, such as `target/library-1.0`.
pub fn check_library(builds: &Builds, project: &Project, jars: &str, manifests: &str) -> Result<()> {
    jar_listing(&project.path(&format!("{jars}.jar")))?
        .has("com/acme/generated/First.class\nnestedvm/second/Second.image")?
        .lacks("Third")?
        .lacks("dev/nestedvm")?;
    jar_listing(&project.path(&format!("{jars}-sources.jar")))?
        .has("com/acme/generated/First.java\ncom/acme/library/Answers.java")?
        .has("com/acme/generated/Readable_0.java")?;
    java(&[project.path(&format!("{jars}.jar")), builds.runtime_jar()], "com.acme.generated.Readable")?
        .has("answer 2")?;
    let manifest = fs::read(project.path(manifests).join("com.acme.generated.First.json"))?;
    let options = &serde_json::from_slice::<serde_json::Value>(&manifest)?["options"];
    ensure!(
        options["faithfulFrames"] == true && options["lineNumbers"] == false,
        "options were lost: {options}"
    );
    Ok(())
}
