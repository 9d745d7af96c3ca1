//! The project's own commands. Each is a module with an `Args` and a `run`.

mod bench;
mod bench_library;
mod bench_linux;
mod bench_loader;
mod bench_plugins;
mod conformance;
mod demo;
mod dist;
mod example;
mod install;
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
    /// Fetch and compile the C library that an example calls
    Example(example::Args),
    /// Publish the plugins, the runtime, the loader and this machine's sidecar to the local Maven repository
    Install(install::Args),
    /// Write a Maven repository with the plugins, the runtime, the loader and sidecars for several platforms
    Dist(dist::Args),
    /// Measure speed against native code, start-up, translation time and size
    Bench(bench::Args),
    /// Run GCC's torture tests or Csmith's programs and compare with qemu-user
    Conformance(conformance::Args),
    /// Measure calls, callbacks, copies and new instances of a library with JMH
    BenchLibrary(bench_library::Args),
    /// Measure the time that the Gradle or the Maven plugin adds to a build
    BenchPlugins(bench_plugins::Args),
    /// Measure system calls, confined and not, against native code
    BenchLinux(bench_linux::Args),
    /// Measure loading a library at run time, with an empty cache and from the cache
    BenchLoader(bench_loader::Args),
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
        Task::Example(args) => example::run(&args),
        Task::Install(args) => install::run(&args),
        Task::Dist(args) => dist::run(&args),
        Task::Bench(args) => bench::run(&args),
        Task::Conformance(args) => conformance::run(&args),
        Task::BenchLibrary(args) => bench_library::run(&args),
        Task::BenchPlugins(args) => bench_plugins::run(&args),
        Task::BenchLinux(args) => bench_linux::run(&args),
        Task::BenchLoader(args) => bench_loader::run(&args),
        Task::Lint(args) => lint::run(&args),
        Task::Test(args) => test::run(&args),
    }
}

#[cfg(test)]
mod tests {
    use clap::error::ErrorKind;
    use nestedvm_tests::manual::Page;

    use super::*;

    #[test]
    fn the_manuals_commands_parse() -> Result<()> {
        for words in Page::all()?.iter().flat_map(|page| page.commands("cargo xtask")) {
            // The prose may name a task without its arguments.
            let error = Task::try_parse_from(&words[1..]).err();
            let error = error.filter(|error| error.kind() != ErrorKind::MissingRequiredArgument);
            assert!(error.is_none(), "{words:?}: {error:?}");
        }
        Ok(())
    }
}
