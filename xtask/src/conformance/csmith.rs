//! Csmith's random programs, which are free of undefined behaviour and print checksums of their state.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};
use nestedvm_tests::tools::debian;
use nestedvm_tests::{Build, Invocation, Run, cache, oracle};

use super::{Case, Prepared, Ready};

/// Enough to leave over 1,000 programs, since about one in eight runs all but for ever.
const SEEDS: u32 = 1200;

const CONFIGS: [&str; 7] =
    ["gcc-O2", "zig-O2", "gcc-O0", "gcc-Os-be-stripped", "zig-O1-be", "gcc-O3-stripped", "zig-Os-stripped"];

/// Makes a program print a checksum after each variable, which shows where a difference begins.
pub const ARGUMENTS: &[&str] = &["1"];

pub fn seeds() -> Vec<String> {
    (1..=SEEDS).map(|seed| seed.to_string()).collect()
}

pub fn config(seed: &str) -> Result<&'static str> {
    Ok(CONFIGS[seed.parse::<usize>().context("a seed is a number")? % CONFIGS.len()])
}

pub fn prepare(case: &Case) -> Result<Prepared> {
    let csmith = debian::program("csmith", &["csmith", "libcsmith-dev"])?;
    let name = format!("csmith{}.c", case.name);
    let folder = cache::entry(&format!("csmith/{}", case.name), |folder| {
        fs::write(folder.join("platform.info"), "integer size = 4\npointer size = 4\n")?;
        let program = Command::new(csmith).args(["--seed", &case.name]).current_dir(folder).stdout_text()?;
        Ok(fs::write(folder.join(&name), program)?)
    })?;
    let elf =
        Build::new(&case.config, folder.join(name))?.flags(["-w", "-I/usr/include/csmith"]).executable()?;
    let expected = oracle::qemu_within(&elf, &Invocation::with_args(ARGUMENTS), 1)?;
    Ok(if expected.status == 0 { Ok(Ready { elf, expected }) } else { Err("do not finish under qemu") })
}
