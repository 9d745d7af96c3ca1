//! The commands: each parses its arguments, calls the library and reports.

mod argfile;
mod batch;
mod cache;
mod inspect;
mod load;
mod outputs;
mod report;
mod run;
mod source;
mod source_root;
mod translate;

use crate::RUNTIME;
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand, ValueHint};
use nestedvm::cc::{self, Language};
use nestedvm::package::Manifest;
use outputs::Outputs;
use report::{Failure, Reporter, Result};
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

const EXAMPLES: &str = "\
Examples:
  nestedvm cc hello.c -o hello.elf
  nestedvm run hello.elf -- world
  nestedvm translate hello.elf -o hello.jar && java -jar hello.jar world

@FILE stands for the arguments in FILE, one on each line.";

/// Translates MIPS Linux programs and libraries into plain JVM bytecode.
#[derive(Parser)]
#[command(name = "nestedvm", bin_name = "nestedvm", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Translate an ELF file into a jar, or into Java source
    Translate(translate::Arguments),
    /// Translate a program, or find it in the cache, and run it
    Run(run::Arguments),
    /// Show a file's ABI, exports, system calls and functions
    Inspect(inspect::Arguments),
    /// Compile C for NestedVM with zig or a cross GCC; add --library for a library
    #[command(disable_help_flag = true)]
    Cc(CompilerArguments),
    /// Compile C++ in the same way
    #[command(name = "c++", disable_help_flag = true)]
    Cxx(CompilerArguments),
    /// Translate several files into one folder, for build tools
    Batch(batch::Arguments),
    /// Send a cached jar to nestedvm-loader
    #[command(hide = true)]
    Load(load::Arguments),
    /// Send nestedvm-loader the code for a file that a guest has executed or mapped
    #[command(hide = true)]
    LoadForGuest(load::GuestArguments),
    /// Write the runtime's jar, which Java source and jars made with --no-runtime need
    Runtime {
        /// The jar to write
        #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
        output: PathBuf,
    },
    /// Print the JSON schema of the manifest
    Schema,
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(nestedvm completions bash)")]
    Completions { shell: clap_complete::Shell },
}

#[derive(clap::Args)]
struct CompilerArguments {
    /// The compiler's arguments
    #[arg(trailing_var_arg = true, allow_hyphen_values = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
}

/// Exits with 2 on wrong usage.
pub fn main(arguments: Vec<OsString>) -> ExitCode {
    let arguments =
        argfile::expand(arguments).unwrap_or_else(|error| Cli::command().error(ErrorKind::Io, error).exit());
    let (own, sources) = batch::split_off_sources(&arguments);
    let command = Cli::parse_from(own).command;
    let reporter = Reporter::new(match &command {
        Command::Translate(arguments) => arguments.reporting,
        Command::Batch(arguments) => arguments.reporting,
        Command::Run(arguments) => report::Arguments::human(arguments.timings),
        _ => report::Arguments::human(false),
    });
    reporter.guard(|| {
        match command {
            Command::Translate(arguments) => translate::execute(&arguments, &reporter)?,
            Command::Run(arguments) => return run::execute(&arguments, &reporter),
            Command::Inspect(arguments) => inspect::execute(&arguments, &reporter)?,
            Command::Cc(compiler) => return compile(Language::C, compiler),
            Command::Cxx(compiler) => return compile(Language::Cxx, compiler),
            Command::Batch(arguments) => batch::execute(&arguments, sources, &reporter)?,
            Command::Load(arguments) => load::execute(&arguments, &reporter)?,
            Command::LoadForGuest(arguments) => load::execute_for_guest(&arguments)?,
            Command::Runtime { output } => {
                let mut outputs = Outputs::apart_from([]);
                outputs.stage(&output, RUNTIME.jar().map_err(Failure::at(&output))?)?;
                outputs.commit()?;
            }
            Command::Schema => print(&json(&schemars::schema_for!(Manifest)))?,
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "nestedvm", &mut script);
                print(&script)?;
            }
        }
        Ok(ExitCode::SUCCESS)
    })
}

fn compile(language: Language, CompilerArguments { arguments }: CompilerArguments) -> Result<ExitCode> {
    cc::run(language, arguments).map_err(|error| Failure(error.to_string()))
}

/// A reader that has seen enough, such as `head`, is no failure.
fn print(bytes: &[u8]) -> Result<()> {
    match io::stdout().write_all(bytes) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Failure::at("standard output")(error)),
        _ => Ok(()),
    }
}

fn json(value: &impl serde::Serialize) -> Vec<u8> {
    let text = serde_json::to_string_pretty(value).expect("every key is a string");
    (text + "\n").into_bytes()
}
