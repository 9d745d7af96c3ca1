//! The project's own commands. Each is a module with an `Args` and a `run`.

mod demo;
mod lint;
mod test;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Builds, tests and measures NestedVM")]
enum Task {
    /// Compile a C program from examples/, translate it and run the jar
    Demo,
    /// Check formatting and run every language's linter
    Lint(lint::Args),
    /// Lint, then run all the tests, fetching what they need
    Test(test::Args),
}

fn main() -> ExitCode {
    let result = run(Task::parse()).inspect_err(|error| eprintln!("error: {error:#}"));
    ExitCode::from(u8::from(result.is_err()))
}

fn run(task: Task) -> Result<()> {
    std::env::set_current_dir(nestedvm_tests::root())?;
    match task {
        Task::Demo => demo::run(),
        Task::Lint(args) => lint::run(&args),
        Task::Test(args) => test::run(&args),
    }
}
