//! `cargo xtask test`: every suite, in one table.

use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;
use nestedvm_tests::{Run, sidecar};

use crate::lint;

type Suite = fn(&Args) -> Result<()>;

const SUITES: &[(&str, Suite)] = &[
    ("lint", |_| lint::run(&lint::Args::default())),
    ("sidecar", |args| args.command("cargo")?.args(["test", "--package", "nestedvm"]).visibly()),
    ("runtime", |args| args.maven("runtime-java/parent")),
    ("end-to-end", |args| {
        args.command("cargo")?
            .args(["test", "--no-fail-fast", "-p", "nestedvm-tests", "-p", "xtask"])
            .visibly()
    }),
    ("conformance", |args| crate::conformance::test(args.full)),
    ("demo", |_| crate::demo::run()),
];

#[derive(clap::Args)]
pub struct Args {
    /// Add the long suites: every configuration, every conformance test
    #[arg(long)]
    pub full: bool,
    /// The suites to run [default: all]
    #[arg(value_parser = PossibleValuesParser::new(SUITES.iter().map(|(name, _)| name)))]
    suites: Vec<String>,
}

impl Args {
    /// A command whose environment names the sidecar and says whether this is a full run.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Result<Command> {
        let mut command = Command::new(program);
        command.env("NESTEDVM_SIDECAR", sidecar()?).envs(self.full.then_some(("NESTEDVM_FULL", "1")));
        Ok(command)
    }

    pub fn maven(&self, module: &str) -> Result<()> {
        self.command("mvn")?
            .args(["--batch-mode", "--no-transfer-progress", "verify"])
            .current_dir(module)
            .visibly()
    }
}

pub fn run(args: &Args) -> Result<()> {
    let mut summary = String::new();
    let mut failed = Vec::new();
    for (name, suite) in SUITES {
        if args.suites.is_empty() || args.suites.iter().any(|wanted| wanted == name) {
            println!("\n==== {name}");
            let start = Instant::now();
            let result = suite(args);
            if let Err(error) = &result {
                eprintln!("error: {error:#}");
                failed.push(*name);
            }
            let verdict = if result.is_ok() { "ok" } else { "FAILED" };
            summary += &format!("{name:<14}{verdict:<8}{:>5} s\n", start.elapsed().as_secs());
        }
    }
    print!("\n{summary}");
    ensure!(failed.is_empty(), "failed: {}", failed.join(", "));
    Ok(())
}
