//! Does what a page says, in a folder of its own: saves its C, runs its commands, then its Java.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use nestedvm_tests::builds::Project;
use nestedvm_tests::loader::LoaderJars;
use nestedvm_tests::manual::Page;
use nestedvm_tests::tools::{debian, zig};
use nestedvm_tests::{Jdk, PathText, Run, jar, list, sidecar, workloads};

/// Commands of the manual that come from Debian, and their packages.
const TOOLS: [(&str, &str); 5] = [
    ("jq", "jq"),
    ("make", "make"),
    ("cmake", "cmake"),
    ("mipsel-linux-gnu-gcc", "g++-mipsel-linux-gnu"),
    ("mipsel-linux-gnu-gfortran", "gfortran-mipsel-linux-gnu"),
];

const PACKAGES: &str = "dev.nestedvm dev.nestedvm.loader java.io java.nio.file java.time java.util";

pub fn follow(page: &Page, jars: &LoaderJars) -> Result<()> {
    let folder = Project::copy("tests/tests/manual/files")?;
    // The library that the Java API introduces serves the other pages too.
    save_sources(&Page::read("docs/java-api.md")?, &folder)?;
    for unnamed in save_sources(page, &folder)? {
        folder.write("snippet.c", unnamed)?;
        shell(&folder, "nestedvm cc --library -c snippet.c")?;
    }
    if page.blocks("sh").concat().contains("lua.elf") {
        let lua = workloads::ALL.iter().find(|workload| workload.name() == "lua").context("no Lua")?;
        folder.add("lua.elf", &lua.build("zig-O2")?)?;
    }
    let preparation = format!("before-{}.sh", page.path.stem());
    if folder.path(&preparation).exists() {
        shell(&folder, &format!(". ./{preparation}"))?;
    }
    for block in page.blocks("sh") {
        // Cargo's commands are checked apart, since they would run these tests again.
        let script: String = block.split_inclusive('\n').filter(|line| !line.contains("cargo ")).collect();
        expect_prints(&script, "# prints ", &shell(&folder, &script)?)?;
    }
    run_java(page, &folder, jars)
}

/// Saves the C blocks that start with their file's name in a comment, and returns the others.
fn save_sources<'a>(page: &'a Page, folder: &Project) -> Result<Vec<&'a str>> {
    let mut unnamed = Vec::new();
    for block in page.blocks("c") {
        let name = block.lines().next().and_then(|line| line.strip_prefix("// "));
        match name.filter(|name| name.ends_with(".c")) {
            Some(name) => folder.write(name, block)?,
            None => unnamed.push(block),
        }
    }
    Ok(unnamed)
}

fn shell(folder: &Project, script: &str) -> Result<String> {
    for (program, package) in TOOLS {
        if script.split_whitespace().any(|word| word == program) {
            debian::program(program, &[package])?;
        }
    }
    let tools = [sidecar()?.with_file_name(""), zig()?.with_file_name(""), Jdk::usual()?.home.join("bin")];
    let path = std::env::var_os("PATH").context("no PATH")?;
    let mut bash = Command::new("bash");
    // Unlike `-e`, this also notices a failure before `&&`.
    let script = script.replace(" && ", "\n");
    bash.args(["-euo", "pipefail", "-c", &script]).env("NESTEDVM_CACHE_DIR", folder.path("cache"));
    bash.env("PATH", std::env::join_paths(tools.into_iter().chain(std::env::split_paths(&path)))?);
    bash.env("LC_ALL", "C.UTF-8").current_dir(folder).stdout_text()
}

fn run_java(page: &Page, folder: &Project, jars: &LoaderJars) -> Result<()> {
    let statements = page.blocks("java").into_iter().filter(|block| !block.starts_with("module "));
    let body: String = statements.map(|block| format!("{{\n{block}}}\n")).collect();
    if body.is_empty() {
        return Ok(());
    }
    let imports: String = PACKAGES.split(' ').map(|package| format!("import {package}.*; ")).collect();
    let main = format!("public static void main(String[] args) throws Exception {{\n{body}}}");
    folder.write("Manual.java", format!("package com.acme; {imports} class Manual {{ {main} }}"))?;
    let made =
        list(folder.as_ref())?.into_iter().filter(|file| file.suffix() == "jar" || file.name() == "classes");
    let mut java = jar::java(&Jdk::usual()?);
    java.arg("-cp").arg(std::env::join_paths([jars.runtime(), jars.loader()].into_iter().chain(made))?);
    java.arg("Manual.java").env("NESTEDVM_CACHE_DIR", folder.path("cache")).env("LC_ALL", "C.UTF-8");
    expect_prints(&body, "// prints ", &java.current_dir(folder).stdout_text()?)
}

/// The output has what each comment promises, in order. ", then " separates lines.
fn expect_prints(code: &str, marker: &str, output: &str) -> Result<()> {
    let mut lines = output.lines();
    for (_, promise) in code.lines().filter_map(|line| line.split_once(marker)) {
        for wanted in promise.split(", then ") {
            ensure!(lines.any(|line| line == wanted), "expected {wanted:?} in:\n{output}");
        }
    }
    Ok(())
}
