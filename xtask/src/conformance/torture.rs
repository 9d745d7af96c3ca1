//! GCC's self-checking execution tests, which abort when they find a wrong result.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use nestedvm_tests::tools::debian;
use nestedvm_tests::{Build, Invocation, PathText, Run, cache, list, oracle};

use super::{Case, Prepared, Ready};

pub const CONFIGS: [&str; 4] = ["gcc-O0", "gcc-O2", "zig-O2", "gcc-O2-be-stripped"];

/// It prints addresses on its stack, which differ from one kernel to another, so only its verdict counts.
pub const PRINTS_ADDRESSES: &str = "return-addr";

/// Many of the tests predate C99, which Clang enforces unless told not to.
const OLD_C: &str = "-w -Wno-implicit-function-declaration -Wno-implicit-int -Wno-int-conversion \
                     -Wno-incompatible-pointer-types -Wno-return-type";

fn folder() -> Result<PathBuf> {
    let entry = cache::entry("sources/gcc-12-torture", |folder| {
        let files = list(&debian::unpacked("gcc-12-source", "mipsel")?.join("usr/src/gcc-12"))?;
        let is_gcc = |file: &&PathBuf| file.name().starts_with("gcc-12") && file.suffix() == "xz";
        let archive = files.iter().find(is_gcc).context("gcc-12-source holds no archive")?;
        let mut tar = Command::new("tar");
        tar.args(["--wildcards", "--strip-components=3", "-xf"]).arg(archive).current_dir(folder);
        // A few tests include files from gcc.dg.
        tar.args(["*/testsuite/gcc.c-torture/execute", "*/testsuite/gcc.dg"]).stdout_text().map(drop)
    })?;
    Ok(entry.join("gcc.c-torture/execute"))
}

pub fn names() -> Result<Vec<String>> {
    let mut names = Vec::new();
    for prefix in ["", "ieee/"] {
        let files = list(&folder()?.join(prefix))?;
        names.extend(
            files.iter().filter(|file| file.suffix() == "c").map(|file| format!("{prefix}{}", file.stem())),
        );
    }
    Ok(names)
}

pub fn prepare(case: &Case) -> Result<Prepared> {
    let source = folder()?.join(format!("{}.c", case.name));
    let text = fs::read(&source).with_context(|| format!("there is no test {}", case.name))?;
    let mut build = Build::new(&case.config, source)?.flags(OLD_C.split_whitespace());
    build = build.flags(String::from_utf8_lossy(&text).lines().flat_map(requested_flags));
    if case.name.starts_with("ieee/") {
        build = build.flags(["-fno-inline"]);
    }
    // Clang never finishes a few of the tests.
    let Ok(elf) = build.within(30).executable() else { return Ok(Err("do not compile")) };
    let expected = oracle::qemu_within(&elf, &Invocation::default(), 10)?;
    Ok(if expected.status == 0 { Ok(Ready { elf, expected }) } else { Err("fail under qemu") })
}

/// The flags in a DejaGnu directive such as `{ dg-options "-fwrapv" }`, unless it is for certain targets.
fn requested_flags(line: &str) -> Vec<&str> {
    let directive = ["dg-options", "dg-additional-options"].iter().find_map(|name| line.split_once(name));
    let flags =
        directive.filter(|(_, rest)| !rest.contains("target")).and_then(|(_, rest)| rest.split('"').nth(1));
    flags.unwrap_or_default().split_whitespace().collect()
}
