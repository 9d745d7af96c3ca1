//! How libraries are found, and what is said when they or their symbols are not.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use nestedvm_tests::tools::debian;
use nestedvm_tests::{Build, Result, Run, ensure, sidecar};

use crate::{folder_of, library, text};

const CONFIG: &str = "gcc-O2-dynamic";

/// A program that needs `mix` from `helper.so`, and that library.
fn program() -> Result<(PathBuf, PathBuf)> {
    let helper = library(CONFIG, "helper.c", &[])?;
    let source = "unsigned mix(unsigned); int main(void) { return mix(0); }";
    Ok((Build::from_text(CONFIG, "mixer.c", source)?.sources([&helper]).executable()?, helper))
}

fn refused(input: &Path, options: &[&str], parts: &[&str]) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let jar = folder.path().join("out.jar");
    let outcome =
        Command::new(sidecar()?).arg("translate").arg(input).args(options).arg("-o").arg(&jar).outcome()?;
    ensure!(outcome.status == 1 && !jar.exists(), "{outcome:?}");
    ensure!(
        parts.iter().all(|part| outcome.stderr.contains(part)),
        "expected {parts:?} in\n{}",
        outcome.stderr
    );
    Ok(())
}

#[test]
fn a_missing_or_unfit_library() -> Result<()> {
    let (program, helper) = program()?;
    let folder = folder_of(&[&library("gcc-O2-be", "helper.c", &[])?])?;
    let (options, path) = (["-L", text(folder.path())], folder.path().join("helper.so"));
    let missing = "cannot find the library helper.so, which mixer.elf needs";
    refused(&program, &options, &[missing, options[1], "another byte order", "/usr/mipsel-linux-gnu/lib"])?;
    fs::write(&path, &fs::read(&helper)?[..500])?;
    refused(&program, &options, &[text(&path), "truncated"])?;
    fs::copy(&helper, &path)?;
    refused(
        &program,
        &[&options[..], &["--dlopen", "absent.so"]].concat(),
        &["absent.so, which --dlopen needs"],
    )?;
    refused(&program, &["--sysroot", "absent"], &["the sysroot absent is not a folder"])?;
    refused(&helper, &["--debug-file", text(&program)], &["belongs to another build"])
}

#[test]
fn a_missing_symbol_or_version() -> Result<()> {
    let (program, _) = program()?;
    let folder = tempfile::tempdir()?;
    let (options, path) = (["-L", text(folder.path())], folder.path().join("helper.so"));
    fs::copy(library(CONFIG, "provider.c", &[])?, &path)?;
    refused(&program, &options, &["nothing defines `mix`, which mixer.elf needs", text(&path), "libc.so.6"])?;

    let mut libc = fs::read("/usr/mipsel-linux-gnu/lib/libc.so.6")?;
    let version = libc.windows(11).position(|name| name == b"GLIBC_2.34\0").expect("glibc has this version");
    libc[version] = b'X';
    fs::write(folder.path().join("libc.so.6"), libc)?;
    refused(&program, &options, &["libc.so.6 lacks version GLIBC_2.34, which mixer.elf needs"])?;

    let reader =
        Build::from_text("gcc-O2-g", "reader.c", "extern int level; int get(void) { return level; }")?;
    refused(&reader.shared_library()?, &[], &["the variable `level`"])
}

#[test]
fn absolute_links_stay_in_the_sysroot() -> Result<()> {
    let (program, helper) = program()?;
    let sysroot = tempfile::tempdir()?;
    let inside = |path: &str| sysroot.path().join(path);
    debian::sysroot(&["libc6"], sysroot.path())?;
    fs::create_dir(inside("opt"))?;
    fs::copy(&helper, inside("opt/helper.so.1"))?;
    fs::copy(&program, inside("opt/mixer"))?;
    symlink("/opt", inside("lib/elsewhere"))?;
    symlink("/lib/elsewhere/../../../opt/helper.so.1", inside("lib/helper.so"))?;
    symlink("/opt/mixer", inside("mixer"))?;
    let mut list = Command::new(sidecar()?);
    list.args(["batch", "--list-inputs", "--source", "mixer", "--sysroot", "."]).current_dir(&sysroot);
    let listing = list.stdout_text()?;
    let digest = Command::new("sha256sum").arg(&helper).stdout_text()?;
    ensure!(listing.contains(&format!("{}  ./lib/helper.so\n", &digest[..64])), "{listing}");

    fs::remove_file(inside("opt/helper.so.1"))?;
    symlink("/lib/helper.so", inside("opt/helper.so.1"))?;
    refused(&inside("mixer"), &["--sysroot", text(sysroot.path())], &["cannot find the library helper.so"])
}
