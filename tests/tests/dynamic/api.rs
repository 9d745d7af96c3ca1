//! The typed API of a shared library.

use std::fs;
use std::path::Path;
use std::process::Command;

use nestedvm_tests::java_api::cc;
use nestedvm_tests::tools::debian;
use nestedvm_tests::{Jar, Jdk, Result, Run, ensure, jar, root};

use crate::{folder_of, library, source, text};

/// `bonus` lists what follows the first parameter of that import.
fn check(library: &Path, options: &[&str], bonus: &str) -> Result<()> {
    let jar = Jar::translate(library, &[&["--class", "com.acme.Shapes"], options].concat())?;
    let caller = jar.path.with_file_name("UseShapes.java");
    let text = fs::read_to_string(root().join("tests/tests/dynamic/java/UseShapes.java"))?;
    fs::write(&caller, text.replace("/* BONUS */", bonus))?;
    let output = jar::java(&Jdk::usual()?).arg("-cp").arg(&jar.path).arg(caller).stdout_text()?;
    ensure!(output == "42 7.5 41\ncopied 6\n42\nshapes.c\n", "{output}");
    Ok(())
}

#[test]
fn from_gcc_with_its_own_debug_information() -> Result<()> {
    check(
        &library(if nestedvm_tests::full() { "gcc-O2-g-be" } else { "gcc-O2-g" }, "shapes.c", &[])?,
        &[],
        "",
    )
}

#[test]
fn from_gcc_with_a_separate_debug_file() -> Result<()> {
    let folder = folder_of(&[&library("gcc-O2-g", "shapes.c", &[])?])?;
    let objcopy = |arguments: &str| {
        Command::new("mipsel-linux-gnu-objcopy").args(arguments.split(' ')).current_dir(&folder).stdout_text()
    };
    objcopy("--only-keep-debug --compress-debug-sections=zlib shapes.so shapes.debug")?;
    objcopy("--strip-all shapes.so bare.so")?;
    objcopy("--add-gnu-debuglink=shapes.debug bare.so linked.so")?;
    let debug_file = folder.path().join("shapes.debug");
    check(&folder.path().join("bare.so"), &["--debug-file", text(&debug_file)], "")?;

    let manifest = folder.path().join("manifest.json");
    Jar::translate(&folder.path().join("linked.so"), &["--manifest", text(&manifest)])?;
    let manifest: serde_json::Value = serde_json::from_slice(&fs::read(manifest)?)?;
    let inputs = manifest["inputs"].as_array().into_iter().flatten();
    let names: Vec<_> = inputs.filter_map(|input| input["name"].as_str()).collect();
    assert_eq!(names, ["linked.so", "libc.so.6", "ld.so.1", "shapes.debug"]);
    let digest = Command::new("sha256sum").arg(&debug_file).stdout_text()?;
    assert_eq!(manifest["inputs"][3]["sha256"], digest[..64]);
    ensure!(manifest["exports"].to_string().contains("double weight(const struct box *box)"));
    Ok(())
}

#[test]
fn from_zig_with_musl() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let library = folder.path().join("shapes.so");
    cc("cc", "zig")?.args(["-shared", "-g", &source("shapes.c"), "-o"]).arg(&library).stdout_text()?;
    check(&library, &["--sysroot", text(&debian::unpacked("musl", "mipsel")?)], ", int b, int c, int d")
}

#[test]
fn debug_information_as_debian_packs_it() -> Result<()> {
    let sysroot = folder_of(&[&library("gcc-O2-g", "shapes.c", &[])?])?;
    debian::sysroot(&["libc6"], sysroot.path())?;
    debian::program("dwz", &["dwz"])?;
    let script = r#"set -e
        id=$(mipsel-linux-gnu-readelf -n shapes.so | sed -n 's|.*Build ID: \(..\)|\1/|p')
        mkdir -p usr/lib/debug/.dwz "usr/lib/debug/.build-id/${id%/*}"
        cp shapes.so twin.so
        dwz -m usr/lib/debug/.dwz/shared.debug -M /usr/lib/debug/.dwz/shared.debug shapes.so twin.so
        mipsel-linux-gnu-objcopy --only-keep-debug shapes.so "usr/lib/debug/.build-id/$id.debug"
        mipsel-linux-gnu-strip shapes.so"#;
    Command::new("sh").args(["-c", script]).current_dir(&sysroot).stdout_text()?;
    check(&sysroot.path().join("shapes.so"), &["--sysroot", text(sysroot.path())], "")
}
