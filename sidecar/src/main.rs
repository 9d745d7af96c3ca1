//! The `nestedvm` command. `docs/cli.md` is its manual.

mod cli;

use nestedvm::package::Runtime;
use std::process::ExitCode;

/// Compiled by `build.rs`.
static RUNTIME: Runtime = Runtime {
    classes: include!(concat!(env!("OUT_DIR"), "/classes.rs")),
    syscall_table: include_str!(concat!(env!("OUT_DIR"), "/syscalls.tsv")),
};

fn main() -> ExitCode {
    cli::main(std::env::args_os().collect())
}
