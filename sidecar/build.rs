//! Compiles the Java runtime for the binary to embed, so that translating needs no JDK.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// These keep a short-lived JVM quick.
const JVM_FLAGS: [&str; 2] = ["-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"];

fn main() -> ExitCode {
    match embed_runtime() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn embed_runtime() -> Result<()> {
    // `cargo package` copies what the link points to. Git on Windows may check a link out as a text file.
    let sources =
        Path::new(if Path::new("runtime").is_dir() { "runtime" } else { "../runtime-java/src/main/java" });
    println!("cargo::rerun-if-changed={}", sources.display());
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    let classes = out.join("classes");
    if classes.exists() {
        fs::remove_dir_all(&classes)?;
    }

    run(jdk_tool("javac")
        .current_dir(sources)
        .args(JVM_FLAGS.map(|flag| format!("-J{flag}")))
        .args(["--release", "17", "-encoding", "UTF-8", "-proc:none", "-XDstringConcat=inline", "-d"])
        .arg(&classes)
        .args(files(sources)?.iter().filter(|name| name.ends_with(".java"))))?;
    let syscalls = run(jdk_tool("java").current_dir(&classes).args(JVM_FLAGS).args([
        "-cp",
        ".",
        "dev.nestedvm.kernel.SyscallTable",
    ]))?;
    fs::write(out.join("syscalls.tsv"), syscalls)?;

    let entry = |name: &String| {
        format!("({name:?}, include_bytes!(concat!(env!(\"OUT_DIR\"), \"/classes/\", {name:?}))),\n")
    };
    let entries: String = files(&classes)?.iter().map(entry).collect();
    Ok(fs::write(out.join("classes.rs"), format!("&[\n{entries}]\n"))?)
}

fn jdk_tool(name: &str) -> Command {
    let home = env::var_os("JAVA_HOME").filter(|home| !home.is_empty());
    Command::new(home.map_or_else(|| name.into(), |home| Path::new(&home).join("bin").join(name)))
}

fn run(command: &mut Command) -> Result<Vec<u8>> {
    let tool = command.get_program().display().to_string();
    let output = command.stderr(Stdio::inherit()).output().map_err(|error| {
        format!(
            "cannot run {tool}: {error}\n  building nestedvm needs JDK 17 or later, on PATH or in JAVA_HOME"
        )
    })?;
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(format!("{tool} failed on the runtime").into())
    }
}

/// Every file under `folder`, relative to it with `/` between names, sorted.
fn files(folder: &Path) -> Result<Vec<String>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().display().to_string();
        if entry.path().is_dir() {
            found.extend(files(&entry.path())?.iter().map(|inner| format!("{name}/{inner}")));
        } else {
            found.push(name);
        }
    }
    found.sort();
    Ok(found)
}
