//! Files that cannot be translated, and outputs that cannot be written.

use std::fs;
use std::process::Command;

use nestedvm_tests::tools::{debian, zig};
use nestedvm_tests::{Result, Run, root};

use crate::{Folder, assert_fails, build};

/// One message that says what `input` is and how to build a right one; nothing is written or changed.
fn assert_refused(folder: &Folder, input: &str, what: &str) -> Result<()> {
    fs::write(folder.path("earlier.jar"), "earlier")?;
    let before = folder.names("")?;
    let outcome = folder.nestedvm(&format!("translate {input} -o earlier.jar --manifest new.json"))?;
    assert_fails(&outcome, 1, what);
    let lines: Vec<_> = outcome.stderr.lines().collect();
    assert!(lines[0].starts_with(&format!("error: {input}: ")), "{lines:?}");
    assert!(lines.len() == 2 && lines[1].contains("`zig cc -target mipsel-linux-musleabihf"), "{lines:?}");
    assert_eq!(outcome.stdout, "");
    assert_eq!(folder.names("")?, before);
    assert_eq!(fs::read_to_string(folder.path("earlier.jar"))?, "earlier");
    Ok(())
}

fn compile_bare(folder: &Folder, compiler: Command, flags: &str) -> Result<()> {
    let source = root().join("tests/tests/cli/programs/bare.c");
    folder.prepare(compiler, flags).args(["-nostdlib", "-o", "input"]).arg(source).stdout_text().map(drop)
}

fn cross_tool(name: &str) -> Result<Command> {
    Ok(Command::new(debian::program(&format!("mipsel-linux-gnu-{name}"), &["gcc-mipsel-linux-gnu"])?))
}

#[test]
fn files_that_are_not_whole_elf_files() -> Result<()> {
    let folder = Folder::new()?;
    let elf = fs::read(folder.path("report.elf"))?;
    for (bytes, what) in [
        (&b""[..], "an empty file"),
        (&elf[..20], "truncated"),
        (&elf[..elf.len() / 2], "truncated"),
        (&elf[1..], "without the ELF signature"),
        (b"int main() {}\n", "a text file"),
        (b"#!/bin/sh\n", "a script"),
        (b"PK\x03\x04", "a zip or jar"),
        (b"\0asm\x01\0\0\0", "WebAssembly"),
    ] {
        fs::write(folder.path("input"), bytes)?;
        assert_refused(&folder, "input", what)?;
    }
    assert_refused(&folder, "missing.elf", "No such file")?;
    assert_refused(&folder, ".", "a folder")?;
    assert_refused(&folder, "/dev/zero", "without the ELF signature")
}

#[test]
fn other_kinds_of_mips_file() -> Result<()> {
    let folder = Folder::new()?;
    for (flags, what) in [
        ("-static -mabi=64 -march=mips64r2", "MIPS64"),
        ("-static -mabi=n32 -march=mips64r2", "n32"),
        ("-static -march=mips32r6", "R6"),
        ("-static -mmicromips", "microMIPS"),
        ("-static -mips16 -msoft-float -Wl,--unresolved-symbols=ignore-all", "MIPS16"),
        ("-static -mfp64", "FP64"),
        ("-static -mfp64 -mmsa", "MSA"),
        ("-static -mdsp", "DSP"),
        ("-c", "an object file"),
    ] {
        compile_bare(&folder, cross_tool("gcc")?, flags)?;
        assert_refused(&folder, "input", what)?;
    }
    folder.prepare(cross_tool("ar")?, "rc input.a input").stdout_text()?;
    assert_refused(&folder, "input.a", "an archive")
}

#[test]
fn a_program_for_x86_64() -> Result<()> {
    let folder = Folder::new()?;
    compile_bare(&folder, Command::new(zig()?), "cc -target x86_64-freestanding -O2 -Wl,-e,__start")?;
    assert_refused(&folder, "input", "x86-64")
}

#[test]
fn run_and_inspect_refuse_in_the_same_words() -> Result<()> {
    let folder = Folder::new()?;
    fs::copy(build("zig-O2", "bare.c")?.object()?, folder.path("bare.o"))?;
    let translated = folder.nestedvm("translate bare.o -o bare.jar")?;
    assert_fails(&translated, 1, "an object file");
    assert_eq!(folder.nestedvm("run bare.o")?, translated);
    assert_eq!(folder.nestedvm("inspect bare.o")?, translated);
    Ok(())
}

#[test]
fn wrong_usage_exits_with_2() -> Result<()> {
    let folder = Folder::new()?;
    for (arguments, part) in [
        ("", "Usage"),
        ("translate report.elf", "--output"),
        ("translate report.elf -o a.jar --class com.int.Tool", "`int`"),
        ("translate report.elf -o a.jar --artifact com.acme:tool", "group:name:version"),
        ("translate report.elf -o a.jar --artifact a:../b:1", "group:name:version"),
        ("translate @missing", "missing"),
        ("run report.elf --mount /a=a,/b=b", "comma"),
        ("batch --output-dir out --source report.elf --colour", "--colour"),
    ] {
        assert_fails(&folder.nestedvm(arguments)?, 2, part);
    }
    assert_eq!(folder.names("")?, ["report.elf"]);
    Ok(())
}

#[test]
fn outputs_are_all_written_or_none_and_never_replace_the_input() -> Result<()> {
    let folder = Folder::new()?;
    let elf = fs::read(folder.path("report.elf"))?;
    fs::write(folder.path("a.jar"), "earlier")?;
    for (options, part) in [
        ("-o ./report.elf", "is the input"),
        ("-o a.jar --manifest report.elf", "is the input"),
        ("-o a.jar --manifest ./a.jar", "two outputs"),
        ("-o a.jar --manifest .", "a folder"),
        ("-o a.jar --manifest a.jar/b.json", "cannot write"),
        ("-o a.jar --manifest /dev/full", "cannot write"),
        ("-o a.jar --class dev.nestedvm.Launcher", "package of the runtime"),
    ] {
        assert_fails(&folder.nestedvm(&format!("translate report.elf {options}"))?, 1, part);
        assert_eq!(folder.names("")?, ["a.jar", "report.elf"]);
        assert_eq!(fs::read(folder.path("a.jar"))?, b"earlier", "{options}");
    }
    assert_eq!(fs::read(folder.path("report.elf"))?, elf);
    Ok(())
}
