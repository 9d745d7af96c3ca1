//! `cargo xtask lint`: each language's formatter and linter, with warnings as errors.
//! `javac -Xlint:all -Werror` runs wherever Java is compiled.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use nestedvm_tests::{Jdk, PathText, Run, tools};

#[derive(clap::Args, Default)]
pub struct Args {
    /// Reformat the files, where otherwise bad formatting is an error
    #[arg(long)]
    fix: bool,
    /// The linters to run [default: all]
    linters: Vec<Linter>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Linter {
    Rustfmt,
    ClangFormat,
    JavaFormat,
    Checkstyle,
    Actionlint,
    RuffFormat,
    Ruff,
    Mypy,
    Clippy,
}

pub fn run(args: &Args) -> Result<()> {
    let linters = if args.linters.is_empty() { Linter::value_variants() } else { &args.linters };
    let mut failed = Vec::new();
    for &linter in linters {
        if !command(linter, args.fix)?.status()?.success() {
            failed.push(linter);
        }
    }
    ensure!(failed.is_empty(), "{failed:?} found problems; `cargo xtask lint --fix` mends formatting");
    Ok(())
}

fn command(linter: Linter, fix: bool) -> Result<Command> {
    let mode = |fixing: &'static str, checking| if fix { fixing } else { checking }.split_whitespace();
    let mut command = Command::new("cargo");
    match linter {
        Linter::Rustfmt => command.args(["fmt", "--all"]).args(mode("", "--check")),
        Linter::Clippy => {
            command.args(["clippy", "--quiet", "--workspace", "--all-targets", "--", "-Dwarnings"])
        }
        Linter::ClangFormat => {
            command = Command::new(
                tools::pypi("clang-format", "20.1.8")?.join("clang_format/data/bin/clang-format"),
            );
            command.args(mode("-i", "--dry-run --Werror")).args(files(&["c", "h", "cpp", "hpp"])?)
        }
        Linter::JavaFormat => {
            command = java_tool("com.google.googlejavaformat:google-java-format:1.28.0")?;
            for package in ["api", "code", "file", "parser", "tree", "util"] {
                command.arg(format!("--add-exports=jdk.compiler/com.sun.tools.javac.{package}=ALL-UNNAMED"));
            }
            command.arg("com.google.googlejavaformat.java.Main");
            command.args(mode("--replace", "--dry-run --set-exit-if-changed")).args(files(&["java"])?)
        }
        Linter::Actionlint => {
            command = Command::new(tools::conda(&["--no-deps", "actionlint=1.7.12"])?.join("bin/actionlint"));
            &mut command
        }
        Linter::RuffFormat => {
            command = ruff()?;
            command.arg("format").args(mode("", "--check")).args(files(&["py"])?)
        }
        Linter::Ruff => {
            command = ruff()?;
            command.arg("check").args(files(&["py"])?)
        }
        Linter::Mypy => {
            command = tools::python(&[("mypy", "2.4.1"), tools::RATTLER])?;
            command.args(["-m", "mypy", "--strict", "--cache-dir=target/mypy"]).args(files(&["py"])?)
        }
        Linter::Checkstyle => {
            command = java_tool("com.puppycrawl.tools:checkstyle:12.3.1")?;
            command
                .args(["com.puppycrawl.tools.checkstyle.Main", "-c", "checkstyle.xml"])
                .args(files(&["java"])?)
        }
    };
    Ok(command)
}

fn ruff() -> Result<Command> {
    let mut ruff = Command::new(tools::pypi("ruff", "0.17.5")?.join("bin/ruff"));
    ruff.env("RUFF_NO_CACHE", "true");
    Ok(ruff)
}

fn java_tool(artifact: &str) -> Result<Command> {
    let mut java = Jdk::usual()?.tool("java");
    java.args(["-XX:TieredStopAtLevel=1", "-cp"]).arg(tools::maven_class_path(&[artifact])?);
    Ok(java)
}

/// The files with one of these suffixes that Git does not ignore.
fn files(suffixes: &[&str]) -> Result<Vec<PathBuf>> {
    let listing = Command::new("git").args(["ls-files", "-z", "-co", "--exclude-standard"]).stdout_text()?;
    let paths = listing.split('\0').map(Path::new);
    Ok(paths.filter(|path| suffixes.contains(&path.suffix()) && path.exists()).map(Path::to_owned).collect())
}
